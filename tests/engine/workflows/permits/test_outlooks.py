import numpy as np
import pandas as pd
import pytest

from engine.alarms.warnings import warning_of_period
from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.outlooks import describe_outlook, outlook_in_brief
from engine.domain.forecasts import Side
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import Calendar, Level, Limit, Season
from engine.domain.watching.outlooks import PeriodOutlook
from engine.workflows.alarms.limits import set_limit
from engine.workflows.alarms.review import review_alarm
from engine.workflows.permits.outlooks import period_outlooks
from tests.alarm_plant import AlarmPlant, at

DAY = pd.Timedelta(days=1)


class LabPlant(AlarmPlant):
    def sample(self, first_day, values):
        """Import a result a day, on the morning after the last. Day 0 is 3 March 2025."""
        rows = (f"{at(24 * day):%Y-%m-%d},{value:.2f}" for day, value in enumerate(values, first_day))
        self.import_csv("\n".join(["Date,TN (mg/L)", *rows]), now=24 * (first_day + len(values)) + 8)
        self.check()

    def limit(self, value=10, **settings):
        limit = set_limit(self.workspace, Limit(self.tag.id, Side.ABOVE, (Level(value),), **settings), "Wei")
        self.check()
        return limit

    @property
    def warnings(self):
        return [alarm for alarm in self.alarms if alarm.kind is AlarmKind.FORECAST]


@pytest.fixture
def plant(workspace):
    return LabPlant(workspace)


def noise(level, count):
    return level + np.random.default_rng(count).normal(0, 0.5, count)


def test_a_month_is_warned_of_early_once_and_until_it_is_safe(plant, workspace):
    plant.sample(-60, noise(8, 60))
    limit = plant.limit(averaging=Calendar.MONTH)
    calm = period_outlooks(workspace)[limit.id]
    assert (plant.warnings, calm.chance, calm.is_warning) == ([], 0, False)
    assert outlook_in_brief(calm, limit).endswith("so far; the rest must stay under 10.1")

    plant.sample(0, [10, 11.5, 12.4, 12.9, 13.3, 13.1, 13.6])
    [warning] = plant.warnings
    said = describe_condition(warning.condition, workspace.clock.now())
    assert said.startswith("Mean of TN for March 2025: ")
    for words in (
        "chance of ending above 10 mg/L",
        "So far it is 11.",
        "The rest must average at most 9.",
        "in 22 days",
    ):
        assert words in said
    assert period_outlooks(workspace)[limit.id].is_warning

    plant.sample(7, [12.8])
    assert [(alarm.id, alarm.calls) for alarm in plant.warnings] == [(warning.id, 1)]
    plant.sample(8, noise(7, 25))
    assert not any(alarm.active for alarm in plant.warnings)
    assert "Mean for March 2025: 8." in review_alarm(workspace, warning.id).outcome


def test_each_month_has_a_warning_of_its_own(plant):
    plant.sample(-60, noise(12, 80))
    plant.limit(averaging=Calendar.MONTH)
    plant.sample(20, noise(12, 12))

    assert [(alarm.condition.outlook.start.month, alarm.active) for alarm in plant.warnings] == [(4, True), (3, False)]
    assert 3 in [alarm.condition.started.month for alarm in plant.breaches]


def test_old_results_and_a_limit_out_of_season_warn_of_nothing(plant, workspace):
    plant.sample(-60, noise(12, 60))
    summer = plant.limit(averaging=Calendar.WEEK, season=Season(6, 8))
    assert (period_outlooks(workspace), plant.warnings) == ({}, [])

    plant.check(24 * 120)

    outlook = period_outlooks(workspace)[summer.id]
    assert (outlook.chance, plant.warnings) == (None, [])
    assert "too few recent results" in describe_outlook(outlook, summer)


def test_a_warning_on_a_daily_mean_gives_the_days_end_and_not_the_horizon(plant, workspace):
    plant.deliver(0, noise(9, 72).round(2) / 10)
    plant.limit(1, averaging=DAY)
    plant.deliver(72, noise(13, 9).round(2) / 10)
    plant.forecast(80, 0.9)

    texts = []
    for hour in (81, 83):
        plant.check(hour)
        texts += [describe_condition(alarm.condition, at(hour)) for alarm in plant.warnings]

    assert all(text.startswith("Mean of TN for 2025-03-06") and "So far it is 1" in text for text in texts)
    assert [text.split("The period ends at ")[1] for text in texts] == [
        f"2025-03-07 00:00, in {h} h." for h in (15, 13)
    ]


def test_a_day_that_ends_within_the_horizon_has_the_forecasters_own_chance(plant, workspace):
    plant.deliver(0, noise(9, 93).round(2))
    limit = plant.limit(averaging=DAY)

    plant.forecast(92, 0.62, likely_times=[at(95)])

    assert [period_outlooks(workspace)[limit.id].chance, plant.warnings[0].condition.probability] == [0.62, 0.62]


def test_a_months_chance_may_wander_without_a_second_warning():
    limit, warned, standing = Limit(1, Side.ABOVE, (Level(10),), averaging=Calendar.MONTH), None, []
    for chance in (0.2, 0.35, 0.15, 0.4, 0.05, 0.2):
        outlook = PeriodOutlook(at(0), at(700), "mg/L", 10, chance=chance)
        warned = warning_of_period(outlook, limit, None, warned, "TN", at(1))
        standing.append(bool(warned))

    assert standing == [False, True, True, True, False, False]
