from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from engine.domain.forecasts import Contribution, Explanation, Forecast, InputRole
from engine.plant.file import PlantFile
from engine.plant.forecasts import FORECASTS, add_forecast
from engine.workflows.forecasts.rounding import rounded

ORIGIN = pd.Timestamp("2025-03-01", tz="UTC")


def forecast_of(size, inputs=10, steps=24):
    """Its pulls grow a hundredfold over the horizon, and each input matters half as much as the one before."""
    rng = np.random.default_rng(0)
    pulls = size / 10 * rng.normal(size=(inputs, steps)) * np.geomspace(0.01, 1, steps) / 2 ** np.c_[:inputs]
    base = size * rng.uniform(1, 2, steps)
    median = base + pulls.sum(axis=0)
    parts = (
        Contribution(f"AI{n}", InputRole.OTHER_TAG, tuple(values), rng.normal(), ORIGIN, rng.random(), rng.normal())
        for n, values in enumerate(pulls)
    )
    times = tuple(pd.date_range(ORIGIN, periods=steps + 1, freq="15min")[1:])
    curves = (tuple(median + size * side / 7) for side in (0, -1, 1))
    return Forecast("TN", "mg/L", "auto", ORIGIN, size, times, *curves, Explanation(tuple(base), tuple(parts)))


def pulls_of(forecast):
    return np.array([each.values for each in forecast.explanation.contributions])


@pytest.mark.parametrize("size", [1e-6, 0.3, 12, -4e7])
def test_it_stays_close_in_any_unit_and_still_adds_up(size):
    exact = forecast_of(size)
    kept = rounded(exact)
    for curve in ("median", "lower", "upper"):
        np.testing.assert_allclose(getattr(kept, curve), getattr(exact, curve), rtol=5e-7)
    assert (abs(pulls_of(kept) - pulls_of(exact)) <= abs(pulls_of(exact)).max(axis=0) / 200).all()
    np.testing.assert_allclose(kept.explanation.base + pulls_of(kept).sum(axis=0), kept.median, rtol=1e-10)


def test_a_forecast_that_nothing_pulls_on_is_its_own_base():
    kept = rounded(forecast_of(12, inputs=0))
    assert kept.explanation == Explanation(kept.median, ())


def test_it_is_stored_in_a_third_of_the_room_and_comes_back_the_same(tmp_path):
    exact = forecast_of(12)
    with closing(PlantFile.create(tmp_path / "plant.clearwell", "UTC")) as plant:
        for forecast in (exact, rounded(exact)):
            add_forecast(plant, 1, forecast, ORIGIN)
        [(before,), (after,)] = plant.rows("SELECT octet_length(explanation) FROM forecasts ORDER BY number")
        assert after < before / 3
        assert FORECASTS.latest(plant, 1) == rounded(exact)
