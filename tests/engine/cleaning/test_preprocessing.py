from functools import partial

import numpy as np
import pandas as pd
import pytest

from engine.cleaning import preprocessing as methods

NAN = np.nan
TRAINING = pd.Series([-2.0, -0.5, 0, 1, 3])


@pytest.mark.parametrize(
    "method",
    [
        partial(methods.drop_iqr_outliers, reference=TRAINING),
        partial(methods.fill_with_mean, reference=TRAINING),
        partial(methods.fill_short_gaps, longest=3),
        partial(methods.savitzky_golay, window=9),
        partial(methods.min_max, reference=TRAINING),
        partial(methods.z_score, reference=TRAINING),
    ],
)
def test_later_rows_change_nothing(method):
    rng = np.random.default_rng(0)
    values = pd.Series(rng.standard_t(2, 200)).mask(rng.random(200) < 0.1)
    whole = method(values)
    assert not whole.equals(values)
    for cut in range(1, 200, 11):
        pd.testing.assert_series_equal(method(values[:cut]), whole[:cut])


def test_statistics_come_from_the_reference():
    reference, values = pd.Series([1.0, 2, 3, 4, 5]), pd.Series([-1.5, -1, 7, 7.5, NAN])
    np.testing.assert_equal(methods.drop_iqr_outliers(values, reference).to_numpy(), [NAN, -1, 7, NAN, NAN])
    assert methods.fill_with_mean(values, reference).iloc[-1] == 3
    assert methods.min_max(values, reference)[2] == 1.5
    assert methods.z_score(values, reference)[2] == pytest.approx(4 / np.sqrt(2))
    assert methods.z_score(pd.Series([2.0, 2.0]), pd.Series([2.0, 2.0])).tolist() == [0, 0]


def test_short_gaps_are_filled_along_a_line():
    values = pd.Series([1, 2, NAN, NAN, 8, NAN, NAN, NAN, 0, NAN])
    np.testing.assert_equal(methods.fill_short_gaps(values, 2).to_numpy(), [1, 2, 3, 3, 8, 10, 12, NAN, 0, -2])
    np.testing.assert_equal(methods.interpolate_closed_gaps(values, 2).to_numpy(), [1, 2, 4, 6, 8, *[NAN] * 3, 0, NAN])


def test_savitzky_golay_is_the_end_of_a_fitted_polynomial():
    values = pd.Series(np.random.default_rng(0).normal(size=30))
    fitted = np.polyval(np.polyfit(np.arange(9), values[12:21], 2), 8)
    assert methods.savitzky_golay(values, 9, 2)[20] == pytest.approx(fitted)
