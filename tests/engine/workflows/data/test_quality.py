import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.cleaning.preprocessing import GapFilling, PreprocessingOptions, ScalingMethod
from engine.domain.errors import ClearwellError
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.plant.readings import append_readings
from engine.plant.tags import add_tags
from engine.workflows.analysis.statistics import plant_statistics, preview_preprocessing
from engine.workflows.data.exclusions import exclude_period, take_back_exclusion
from engine.workflows.data.quality import review_plant, review_tag

TIMES = pd.date_range("2024-01-01 01:00", periods=801, freq="h", tz="UTC")


def store(workspace, table):
    tags = add_tags(workspace.plant, [Tag(name, parameter=name) for name in table])
    for tag in tags:
        column = table[tag.name].dropna()
        append_readings(workspace.plant, [(tag, make_readings(column.index, column))], 1)
    return tags


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(7, 0.2, (801, 3)), TIMES, ["DO", "pH", "TN"])


def test_the_review_shows_gaps_and_one_communications_fault(workspace, table):
    table.iloc[200:400, 2] = np.nan
    table.iloc[600:604] = 0
    table.iloc[700, 0] = 20
    store(workspace, table)
    review = review_plant(workspace, None, Progress())
    assert [tag.covered.mean() for tag in review.tags] == pytest.approx([1, 1, 0.75])
    assert np.flatnonzero(review.tags[2].covered < 0.5).tolist() == list(range(100, 200))
    assert np.flatnonzero(review.tags[0].faulty).tolist() == [300, 301]
    spike, outage = review.findings
    assert (spike.flag, spike.start, spike.first_value) == (Flag.SPIKE, TIMES[700], 20)
    assert (outage.flag, outage.start, outage.end, len(outage.tags)) == (Flag.COMMUNICATIONS, *TIMES[[600, 603]], 3)
    assert review.faults == (outage,)
    assert review_plant(workspace, pd.Timedelta(days=7), Progress()).findings == (spike,)


def test_an_exclusion_covers_its_last_day_and_can_be_taken_back(workspace, table):
    tag, other, _ = store(workspace, table)
    exclude_period(workspace, [tag], "2024-01-03", "2024-01-04", "probe calibrated", "Operator")
    review = review_tag(workspace, tag.id, None)
    assert (review.quality.faults, review.quality.readings) == (48, 801)
    assert review_tag(workspace, other.id, None).exclusions == ()
    take_back_exclusion(workspace, review.exclusions[0], "Operator")
    assert review_tag(workspace, tag.id, None).quality.faults == 0
    with pytest.raises(ClearwellError, match="ends before"):
        exclude_period(workspace, [tag], "2024-01-03 10:00", "2024-01-03 09:00", "note", "Operator")


def test_statistics_agree_with_scipy_and_leave_out_faults(workspace, table):
    table["TN"] = np.exp(5 * (table["DO"] - 7))
    table["flow"] = 3.0
    table.iloc[-1, 1] = 99
    store(workspace, table)
    found = plant_statistics(workspace, None, pd.Timedelta(hours=1), Progress())
    normal, with_fault, skewed, constant = found.descriptions
    values = table["TN"].to_numpy()
    assert (skewed.mean, skewed.deviation, skewed.skewness, skewed.shapiro_w) == pytest.approx(
        (values.mean(), values.std(ddof=1), stats.skew(values, bias=False), stats.shapiro(values).statistic)
    )
    lower, upper = np.percentile(values, [25, 75])
    assert skewed.box.high_whisker == values[values <= upper + 1.5 * (upper - lower)].max()
    assert skewed.shapiro_p < 0.001 < normal.shapiro_p
    assert (with_fault.count, constant.shapiro_p) == (800, None)
    assert normal.bin_counts.sum() == constant.bin_counts.sum() == 801
    assert found.pearson.loc["DO", "TN"] == pytest.approx(stats.pearsonr(table["DO"], values).statistic)


def test_the_preview_counts_what_the_papers_steps_remove_and_fill(workspace):
    values = pd.Series(np.tile([1.0, 2, 3], 267), TIMES)
    values.iloc[[100, 200]] = 9, np.nan
    values.iloc[300:310] = np.nan
    [tag] = store(workspace, values.to_frame("TN"))
    options = PreprocessingOptions(iqr_rule=True, short_gaps=GapFilling.INTERPOLATE, scaling=ScalingMethod.MIN_MAX)
    result = preview_preprocessing(workspace, tag.id, None, options, Progress()).result
    assert (result.removed.tolist(), result.filled, result.after.isna().sum()) == ([9], 2, 10)
    assert result.after.iloc[99:102].tolist() == [0, 0.5, 1]
