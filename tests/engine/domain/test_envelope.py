import numpy as np
import pandas as pd
import pytest

from engine.domain.display.envelope import Envelope

MINUTE = pd.Timedelta(minutes=1)


@pytest.mark.parametrize("seed", range(10))
def test_thinning_keeps_the_highest_and_lowest_reading_in_view(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(10, 200_000))
    values = random.standard_cauchy(count)
    envelope = Envelope(pd.date_range("2025-01-01", periods=count, freq="min", tz="UTC"), values, 2 * MINUTE)
    first, last = np.sort(random.integers(0, count, 2))

    stretch = envelope.between(envelope.seconds[first], envelope.seconds[last], 2000)

    assert len(stretch.values) <= 2010
    assert stretch.values.max() >= values[first : last + 1].max()
    assert stretch.values.min() <= values[first : last + 1].min()
    assert np.all(np.diff(stretch.seconds) > 0)


def test_a_long_gap_survives_thinning():
    times = pd.date_range("2025-01-01", periods=100_000, freq="min", tz="UTC").delete(slice(40_000, 60_000))
    envelope = Envelope(times, np.sin(np.arange(len(times))), 2 * MINUTE)
    stretch = envelope.between(envelope.seconds[0], envelope.seconds[-1], 1000)
    [at] = np.flatnonzero(~stretch.joined[:-1])
    assert stretch.seconds[at + 1] - stretch.seconds[at] > 20_000 * 60


def test_the_axis_shows_the_plants_own_time_and_never_runs_backwards():
    times = pd.date_range("2025-10-26 01:00", periods=9, freq="30min", tz="Europe/Amsterdam")
    seconds = Envelope(times, np.zeros(9), 90 * MINUTE).seconds
    assert [f"{pd.Timestamp(x, unit='s'):%H:%M}" for x in seconds[[0, -1]]] == ["01:00", "04:00"]
    assert np.all(np.diff(seconds) >= 0)
