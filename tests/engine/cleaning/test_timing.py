import pandas as pd
import pytest

from engine.cleaning.timing import choose_timing
from engine.domain.errors import ClearwellError


def timing(*durations):
    return choose_timing(*(None if text is None else pd.Timedelta(text) for text in durations))


@pytest.mark.parametrize(
    ("interval", "step", "horizon"),
    [
        ("10s", "15min", "6h"),
        ("10min", "20min", "6h"),
        ("47min", "1h", "24h"),
        ("2h 3s", "2h", "24h"),
        ("4h", "4h", "24h"),
        ("23h 40min", "1D", "3D"),
        ("7D", "7D", "21D"),
        ("31D", "30D", "90D"),
        ("400D", "30D", "90D"),
    ],
)
def test_defaults_follow_the_update_interval(interval, step, horizon):
    chosen = timing(interval, None, None)
    assert (chosen.step, chosen.horizon) == (pd.Timedelta(step), pd.Timedelta(horizon))


def test_a_given_horizon_shapes_the_step_and_is_never_cut_short():
    assert timing("1min", None, "7D").step == pd.Timedelta("4h")
    assert timing("1min", None, "5min").step == pd.Timedelta("5min")
    assert timing("4h", "4h", "10h").steps == 3


@pytest.mark.parametrize(
    ("step", "horizon", "said"),
    [
        ("0s", None, "step of"),
        ("400D", None, "step of 400d"),
        ("1min", None, "Try 4h"),
        ("4h", "0s", "horizon of"),
        ("4h", "1h", "shorter than one step"),
        ("1h", "300D", "7200 steps"),
    ],
)
def test_absurd_requests_are_refused(step, horizon, said):
    with pytest.raises(ClearwellError, match=said):
        timing("4h", step, horizon)
