"""A plant whose clock a test sets, fed through the real importer."""

from dataclasses import replace
from itertools import repeat

import pandas as pd

from engine.alarms.profiles import standard_limits
from engine.domain.forecasts import BreachRisk, Contribution, Explanation, Forecast, InputRole
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind
from engine.plant.forecasts import add_forecast
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.alarms.limits import set_limit, thresholds_for
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.history import undo_import
from engine.workflows.ingest.importing import ImportOptions, import_files

MONDAY = pd.Timestamp("2025-03-03", tz="UTC")
HOUR = pd.Timedelta(hours=1)


def at(hour):
    return MONDAY + hour * HOUR


class AlarmPlant:
    def __init__(self, workspace):
        self.workspace = workspace

    @property
    def tag(self):
        return find_tag(self.workspace, "TN")

    @property
    def alarms(self):
        return open_alarms(self.workspace)

    @property
    def breaches(self):
        return [alarm for alarm in self.alarms if alarm.kind is AlarmKind.MEASURED]

    def set_clock(self, hour):
        clock = self.workspace.clock
        self.workspace.plant.clock = replace(clock, ahead=clock.ahead + (at(hour) - clock.now()))

    def check(self, hour=None):
        if hour is not None:
            self.set_clock(hour)
        return evaluate_alarms(self.workspace, Progress())

    def deliver(self, first_hour, values, now=None, folder=""):
        """Import hourly TN, just after its last reading unless `now` says otherwise, and check the alarms."""
        self.set_clock(first_hour + len(values) - 0.9 if now is None else now)
        path = self.workspace.plant.path.with_name("scada.csv")
        rows = (f"{at(hour):%Y-%m-%d %H:%M},{value}" for hour, value in enumerate(values, first_hour))
        path.write_text("\n".join(["Time,TN (mg/L)", *rows]))
        [import_id] = import_files(self.workspace, [path], ImportOptions(folder=folder), Progress()).import_ids
        self.check()
        return import_id

    def import_csv(self, text, now=None):
        if now is not None:
            self.set_clock(now)
        path = self.workspace.plant.path.with_name("other.csv")
        path.write_text(text)
        import_files(self.workspace, [path], ImportOptions(), Progress())

    def undo(self, import_id):
        undo_import(self.workspace, import_id, by="Operator")
        self.check()

    def require(self, grade="III", **settings):
        [limit] = next(each.limits for each in standard_limits(self.tag) if grade in each.grades)
        limit = set_limit(self.workspace, replace(limit, **settings), "Wei")
        self.check()
        return limit

    def forecast(self, origin, *probabilities, estimate=False, likely_times=()):
        """Store a forecast four hours long, with a probability for each level of the tag's limits."""
        times = (at(origin),) if estimate else tuple(at(origin + step) for step in range(1, 5))
        thresholds = thresholds_for(self.workspace, self.tag.id)
        risks = tuple(map(BreachRisk, thresholds, probabilities, likely_times or repeat(times[-1])))
        low, middle, high, rise = ((value,) * len(times) for value in (0.9, 1.1, 1.3, 0.3))
        why = Explanation((0.8,) * len(times), (Contribution("TN", InputRole.OWN_PAST, rise),))
        forecast = Forecast("TN", "mg/L", "auto", at(origin), 0.8, times, middle, low, high, why, risks)
        add_forecast(self.workspace.plant, self.tag.id, replace(forecast, is_estimate=estimate), at(origin))
        self.check()
