import numpy as np
import pandas as pd
import pytest

from engine.advice.comparison import WhatIf
from engine.advice.levers import Lever
from engine.domain.measurements.tags import Tag
from tests.engine.explanation.forecasts import forecast_with, pull

SHOWERS = pd.Series([0.0, 0, 0, 9, 3, 0, 0, 0, 6, 0, 0])


@pytest.mark.parametrize(
    ("course", "caution"),
    [
        ((0, 8, 2), ""),
        ((0, 10, 0), "runs from 0 to 9.00 mm"),
        ((8, 8, 0), "averaged only from 0 to 4.00 mm"),
        ((1, 1, 1), "never stayed at this level for 3 h"),
    ],
)
def test_a_course_is_outside_the_history_by_its_peak_its_mean_or_its_length(course, caution):
    rain = Lever(Tag("Rain", "mm"), SHOWERS, (0, 0, 0), is_used=True)
    present, tried = (forecast_with(pull("Rain", 0, 0, effect)) for effect in (0, 1))
    said = " ".join(WhatIf(present, tried, {rain: course}, []).cautions)
    assert caution in said
    assert bool(said) == bool(caution)


def test_after_the_values_that_were_given_rain_stops_and_a_set_point_holds():
    plan = (8.0, *[np.nan] * 5)
    rain = Lever(Tag("Rain", "mm"), pd.Series([0, 0, 0, 6.0, 1, 0] * 50), plan, is_used=True)
    set_point = Lever(Tag("DO set point", "mg/L"), pd.Series(np.repeat([2.0, 3, 8], 300)), plan, is_used=True)
    assert rain.assumed_plan[0] == 8
    assert rain.assumed_plan[-1] == pytest.approx(0, abs=0.01)
    assert set_point.assumed_plan == pytest.approx([8] * 6, abs=0.05)
