import numpy as np
import pandas as pd
import pytest

from engine.domain.measurements.grid import Grid
from engine.domain.measurements.tags import Tag
from engine.forecasting.evaluation.track_record import track_record

HOUR = pd.Timedelta(hours=1)


def record_with_errors(errors):
    """A steady climb of 1 an hour, so that the last reading, the best simple rule, is always out by 1."""
    times = pd.date_range("2025-01-01", periods=len(errors) + 1, freq=HOUR, tz="UTC")
    values = pd.Series(np.arange(len(times), dtype=float), times)
    observed = pd.DataFrame(dict.fromkeys(("mean", "lowest", "highest"), values))
    grid = Grid("TN", HOUR, {"TN": Tag("TN", "mg/L")}, values.to_frame("TN"), observed, pd.DataFrame())
    said = values.to_numpy()[1:] + errors
    issued = pd.DataFrame({"origin": times[:-1], "time": times[1:], "forecast": said, "lower": said, "upper": said})
    return track_record(issued, grid)


@pytest.mark.parametrize(
    ("error", "count", "words"),
    [
        (0.75, 40, "Typically within 0.75 mg/L at 1 h; 25 % better than the best simple rule (40 readings)."),
        (1.5, 40, "50 % worse"),
        (0.1, 29, "30 are needed"),
    ],
)
def test_the_record_in_plain_words(error, count, words):
    assert words in record_with_errors(np.full(count, error)).sentence


def test_the_operator_is_told_when_forecasts_worsen():
    assert not record_with_errors(np.full(200, 0.2)).worsened
    assert record_with_errors(np.repeat([0.2, 0.2, 0.2, 0.5], 50)).worsened
