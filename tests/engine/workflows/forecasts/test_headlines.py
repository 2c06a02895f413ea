from dataclasses import replace

import pandas as pd
import pytest

from engine.domain.forecasts import BreachRisk, Contribution, Explanation, Forecast, InputRole, Side
from engine.domain.watching.limits import Basis, Level, Limit
from engine.workflows.forecasts.headlines import cautions, headline

NOW = pd.Timestamp("2025-03-04 08:00", tz="Asia/Shanghai")
TIMES = tuple(NOW + pd.Timedelta(hours=hours) for hours in (6, 18))
CLASS_III = Limit(1, Side.ABOVE, (Level(1.0, "III"), Level(1.5, "IV")), "mg/L", Basis.CLASS)


def forecast(last_value, *probabilities):
    why = Explanation((1.0, 1.0), (Contribution("turbidity", InputRole.OTHER_TAG, (0.4, 0.6), 30.0, NOW),))
    risks = (BreachRisk(each, p, TIMES[0]) for each, p in zip(CLASS_III.thresholds, probabilities, strict=True))
    return Forecast("TN", "mg/L", "auto", NOW, last_value, TIMES, (1.4, 1.6), (1.2, 1.3), (1.7, 2.0), why, (*risks,))


@pytest.mark.parametrize(
    ("given", "said", "warns"),
    [
        ((0.9, 0.95, 0.78), "TN is likely (95 %) to pass 1 mg/L, Class III, by 02:00 tomorrow.", True),
        ((1.2, 1.0, 0.78), "TN is likely (78 %) to pass 1.5 mg/L, Class IV, by 02:00 tomorrow.", True),
        ((0.9, 1.0, 0.2), "TN is likely (99 %) to pass 1 mg/L, Class III, by 02:00 tomorrow.", True),
        ((0.9, 0.2, 0.1), "TN may (20 %) pass 1 mg/L, Class III, by 02:00 tomorrow.", False),
        ((1.2, 1.0, 0.02), "TN is expected to rise to about 1.60 mg/L (1.30 to 2.00) at 02:00 tomorrow.", False),
    ],
)
def test_the_headline_names_the_new_breach_that_matters_most(given, said, warns):
    found = headline(forecast(*given), [CLASS_III], NOW)
    assert found.text.startswith(said)
    assert "turbidity" in found.text
    assert found.is_warning is warns


def test_a_forecast_wholly_in_the_past_is_labelled_and_warns_of_nothing():
    later = NOW + pd.Timedelta(days=2)
    old = replace(forecast(0.9, 0.95, 0.78), missing_inputs=("pH",))
    assert not headline(old, [CLASS_III], later).is_warning
    assert [caution.split(":")[0] for caution in cautions(old, later)] == ["As of 2025-03-04 08", "Made without pH"]


@pytest.mark.parametrize(("day_starts", "said"), [(0, "The mean of TN is likely"), (7, "TN is expected to")])
def test_a_mean_is_the_headline_only_if_its_period_ends_within_the_horizon(day_starts, said):
    limit = replace(CLASS_III, averaging=pd.Timedelta(days=1), day_starts=pd.Timedelta(hours=day_starts))
    times = tuple(NOW + pd.Timedelta(hours=hours) for hours in (1, 18))
    issued = replace(forecast(0.9, 0, 0), times=times, risks=(BreachRisk(limit.thresholds[0], 0.8, times[-1]),))
    assert headline(issued, [limit], NOW).text.startswith(said)
