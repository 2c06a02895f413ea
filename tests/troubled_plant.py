"""A simulated plant whose true values are known, and whose exports meet the troubles of ordinary days.

python -m tests.troubled_plant FIRST_SEED COUNT    tries the promise on many of them
"""

import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.errors import NeedsAnswerError
from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind, Cause, Status
from engine.domain.watching.limits import Level, Limit
from engine.workflows.alarms.check_state import CheckState
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import acknowledge, alarm_history, limit_statuses, open_alarms
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.merges import merge_tags
from engine.workflows.data.watches import find_tag, list_tags
from engine.workflows.ingest.history import undo_import
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant

HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
ZONE = "Europe/Berlin"
HISTORY_DAYS, LIVE_DAYS, CALM_DAYS = 15, 12, 5
SIGNAL_TROUBLES = ("zeros", "gap", "frozen", "gap code", "over range", "bad text", "slower", "faster", "held")
FILE_TROUBLES = ("late", "repeated", "corrected", "undone", "micrograms", "missing column", "renamed", "restart")


@dataclass(frozen=True)
class Point:
    name: str
    usual: float
    swing: float
    threshold: float
    breaching: float
    averaging: pd.Timedelta | None = None

    @property
    def sign(self):
        return 1 if self.breaching > self.threshold else -1


ONLINE = (
    Point("Outlet TN", 12, 1.5, 15, 20, DAY),
    Point("Outlet NH3-N", 2, 0.8, 5, 8),
    Point("Outlet DO", 5, 1, 2, 1.2),
)
SAMPLED = Point("Outlet TP", 0.25, 0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Breach:
    point: Point
    start: pd.Timestamp
    end: pd.Timestamp


class TroubledPlant:
    """With `healthy`, it has no breach and only such changes as lose nothing."""

    def __init__(self, folder, seed, healthy=False):
        self.random = random = np.random.default_rng(seed)
        self.folder, self.healthy = folder, healthy
        start = pd.Timestamp(random.choice(["2025-10-05", "2025-03-09", "2025-06-02"]), tz=ZONE)
        self.days = pd.date_range(start, periods=HISTORY_DAYS + LIVE_DAYS + CALM_DAYS + 1, freq="D")
        self.every = random.choice([DAY, DAY, DAY / 2])
        self.source_folder = "" if self.every == DAY else "share"
        self.zone = random.choice([ZONE, ZONE, None])
        self.step = int(random.choice([15, 30, 60]))
        self.breaches, self.troubles, self.wrongly_ok = [], Counter(), []
        self.times = pd.date_range(start, self.days[-1], freq="5min")
        self.truth = {point: self._true_signal(point) for point in ONLINE}
        self.logged = pd.DataFrame({point.name: self._logged(point) for point in ONLINE})
        self.samples = self._samples()
        self._files, self._renamed, self._missing = 0, {}, {}

    def run(self):
        """Return the breaches that went unheard, and every alarm that sounded."""
        with create_plant(self.folder / "plant.clearwell", self.zone) as self.workspace:
            reached, waiting = self.days[HISTORY_DAYS] + 7 * HOUR, []
            self._set_clock(reached + HOUR / 4)
            self._import(self._export(self.days[0] - HOUR, reached))
            self._import(self._lab_sheet(reached))
            self.limits = {point: self._set_limit(point) for point in (*ONLINE, SAMPLED)}
            self._check(reached)
            while (until := reached + self.every) < self.days[-1]:
                self._set_clock(until + HOUR / 4)
                waiting = self._deliver(reached, until, waiting)
                self._check(None if waiting else until)
                reached = until
            sounded = [record.alarm for record in alarm_history(self.workspace) if record.alarm.calls]
            ids = {each.limit.id: (each.tag.id, *each.tag.absorbed) for each in limit_statuses(self.workspace)}
        return [breach for breach in self.breaches if not self._was_heard(breach, sounded, ids)], sounded

    def _true_signal(self, point):
        hours = np.asarray((self.times - self.times[0]) / HOUR)
        wave = np.sin(2 * np.pi * hours / 24 + self.random.uniform(0, 6))
        truth = pd.Series(point.usual + point.swing * wave, self.times)
        for day in [] if self.healthy else self.random.choice(LIVE_DAYS - 2, 3, replace=False) + HISTORY_DAYS + 1:
            if point.averaging:
                start, end = self.days[day], self.days[day + 1]
            else:
                start = self.days[day] + self.random.integers(24) * HOUR
                end = start + self.random.integers(3, 30) * HOUR
            during = (self.times >= start) & (self.times < end)
            truth[during] = point.breaching * (1 + 0.05 * wave[during])
            self.breaches.append(Breach(point, start, end))
        return truth

    def _logged(self, point):
        """The cells of its column. A trouble is most often laid over a breach, to hide all of it or a part."""
        measured = (self.truth[point] * self.random.normal(1, 0.01, len(self.times))).round(3)
        cells, minutes = measured.astype(object), np.arange(len(self.times)) * 5
        kept = minutes % self.step == 0
        spans = [(each.start, each.end) for each in self.breaches if each.point == point]
        for start, end in [*spans, (self.days[HISTORY_DAYS + self.random.integers(1, LIVE_DAYS - 2)],) * 2]:
            trouble = self.random.choice(["slower", "faster", "held"] if self.healthy else [*SIGNAL_TROUBLES, "none"])
            start += self.random.integers(-12, 4) * HOUR
            end = max(end + self.random.integers(-3, 12) * HOUR, start + 16 * HOUR)
            during = (self.times >= start) & (self.times < end)
            self.troubles[str(trouble)] += 1
            if trouble in ("gap", "slower", "faster"):
                kept[during] = {"gap": False, "slower": minutes[during] % 120 == 0, "faster": True}[trouble]
            elif trouble == "held":
                cells[during] = measured.where(minutes % 120 == 0).ffill()[during]
            elif trouble != "none":
                over_range = f"{'>' if point.sign > 0 else '<'}{point.usual}"
                frozen = measured[: start - HOUR].iloc[-1]
                cells[during] = {"zeros": 0, "frozen": frozen, "gap code": -1, "over range": over_range}.get(
                    trouble, "Bad"
                )
        return cells.where(kept)

    def _samples(self):
        """A result on each weekday or once a week, and on some dates a second one."""
        days = self.days[self.days.day_of_week < self.random.choice([1, 5, 7])]
        rows = []
        for day in days:
            is_live = self.days[HISTORY_DAYS] < day < self.days[HISTORY_DAYS + LIVE_DAYS]
            values = list(SAMPLED.usual + self.random.uniform(-1, 1, self.random.choice([1, 1, 1, 2])) * SAMPLED.swing)
            if is_live and not self.healthy and self.random.random() < 0.4:
                values[self.random.integers(len(values))] = SAMPLED.breaching + self.random.uniform(0, 0.3)
                self.breaches.append(Breach(SAMPLED, day, day + HOUR))
            hidden = not self.healthy and is_live and self.random.random() < 0.1
            rows += [(day, ">0.2" if hidden else round(value, 3)) for value in values]
        return pd.DataFrame(rows, columns=["Date", f"{SAMPLED.name} (mg/L)"])

    def _deliver(self, reached, until, waiting):
        """Import the next export, and return those that are held back."""
        is_live = until < self.days[HISTORY_DAYS + LIVE_DAYS]
        options = ["repeated", "micrograms", "restart"] if self.healthy else FILE_TROUBLES
        trouble = self.random.choice(options) if is_live and self.random.random() < 0.5 else "none"
        self.troubles[str(trouble)] += 1
        point = ONLINE[self.random.integers(len(ONLINE))]
        if trouble == "restart":
            self.workspace.checks = CheckState()
        if trouble == "missing column":
            self._missing[point] = until + self.random.integers(3) * DAY
        if trouble == "renamed" and point not in self._renamed:
            self._renamed[point] = until + self.random.integers(1, 6) * DAY
        export = self._export(reached - self.random.choice([0, 0, 6]) * HOUR, until)
        column = export.columns[0]
        if trouble == "micrograms":
            numbers = pd.to_numeric(export[column], errors="coerce")
            export[column] = export[column].mask(numbers > 0, (numbers * 1000).round())
            export = export.rename(columns={column: column.replace("mg/L", "ug/L")})
        if trouble == "late":
            return [*waiting, export]
        if trouble == "corrected":
            mistyped = export.copy()
            mistyped.iloc[:3, 0] = ONLINE[0].usual
            self._import(mistyped)
            self._check(None)
        import_ids = self._import(export)
        if trouble == "undone" and import_ids:
            self._check(None)
            undo_import(self.workspace, *import_ids, by="Night shift")
            self._check(None)
        for again in [export] * (trouble in ("repeated", "undone")) + waiting:
            self._import(again)
        self._import(self._lab_sheet(until), folder="")
        self._merge_renamed(until)
        return []

    def _export(self, after, until):
        rows = self.logged[(self.times > after) & (self.times <= until)]
        rows = rows.drop(columns=[point.name for point, end in self._missing.items() if until <= end][:2])
        names = {point.name: f"{point.name} new" for point in self._renamed}
        rows = rows.rename(columns=names).add_suffix(" (mg/L)").dropna(how="all")
        return rows.set_axis(rows.index.strftime("%Y-%m-%d %H:%M")).rename_axis("Time")

    def _lab_sheet(self, until):
        rows = self.samples[self.samples["Date"] + DAY <= until]
        return rows.assign(Date=rows["Date"].dt.strftime("%Y-%m-%d")).set_index("Date")

    def _import(self, rows, folder=None):
        """An operator who is asked says that the file is right."""
        if not rows.apply(pd.to_numeric, errors="coerce").notna().any(axis=None):
            return []
        self._files += 1
        path = self.folder / f"{'lab' if rows.index.name == 'Date' else 'scada'} {self._files}.csv"
        rows.to_csv(path)
        options = ImportOptions(folder=self.source_folder if folder is None and self._files > 2 else "")
        try:
            return import_files(self.workspace, [path], options, Progress()).import_ids
        except NeedsAnswerError as asked:
            if self.healthy:
                raise
            answered = replace(options, answers={asked.question.key: asked.question.choices[0]})
            return import_files(self.workspace, [path], answered, Progress()).import_ids

    def _merge_renamed(self, until):
        tags = {tag.name: tag for tag in list_tags(self.workspace)}
        for point, noticed in self._renamed.items():
            pair = [tags.get(point.name), tags.get(f"{point.name} new")]
            if until >= noticed and all(pair) and pair[0].unit == pair[1].unit:
                merge_tags(self.workspace, *(tag.id for tag in self.random.permutation(pair)), by="Night shift")

    def _set_limit(self, point):
        tag, side = find_tag(self.workspace, point.name), Side.ABOVE if point.sign > 0 else Side.BELOW
        limit = Limit(tag.id, side, (Level(point.threshold),), "mg/L", averaging=point.averaging)
        return set_limit(self.workspace, limit, "Day shift").id

    def _check(self, delivered_until):
        """No limit may be ok when its tag was truly in breach through the last 16 hours of the export."""
        evaluate_alarms(self.workspace, Progress())
        acknowledge(self.workspace, [alarm.id for alarm in open_alarms(self.workspace)], "Night shift")
        statuses = {each.limit.id: each.status for each in limit_statuses(self.workspace)}
        for point in ONLINE if delivered_until else ():
            lately = self.truth[point][delivered_until - 16 * HOUR : delivered_until]
            is_in_breach = (point.sign * (lately - point.threshold) > 0).all()
            if is_in_breach and statuses[self.limits[point]] is Status.OK:
                self.wrongly_ok.append((point.name, delivered_until))

    def _was_heard(self, breach, sounded, tag_ids):
        """A sample or a day needs an alarm of its own. A fault must be of that tag or its source, at that time."""
        start, end, limit = self._on_its_clock(breach.start), self._on_its_clock(breach.end), self.limits[breach.point]
        by_itself = breach.point.averaging or breach.point == SAMPLED
        for condition in (alarm.condition for alarm in sounded):
            overlaps = condition.started < end and (condition.ended is None or condition.ended > start)
            if condition.cause is Cause.BREACH and condition.limit_id == limit:
                if start <= condition.started < end if by_itself else overlaps:
                    return True
            elif condition.cause.kind is AlarmKind.FAULT and overlaps:
                is_of_its_source = not condition.tag_id and ("lab" in condition.subject) == (breach.point == SAMPLED)
                if is_of_its_source or set(condition.tag_ids) & set(tag_ids[limit]):
                    return True
        return False

    def _on_its_clock(self, time):
        return time if self.zone else time.tz_localize(None).tz_localize("UTC")

    def _set_clock(self, time):
        clock = self.workspace.clock
        self.workspace.plant.clock = replace(clock, ahead=clock.ahead + (self._on_its_clock(time) - clock.now()))


def main(first_seed, count):
    totals, failed = Counter(), 0
    for seed in range(first_seed, first_seed + count):
        with tempfile.TemporaryDirectory() as scratch:
            plant = TroubledPlant(Path(scratch), seed, healthy=seed % 4 == 0)
            unheard, sounded = plant.run()
        if unheard or plant.wrongly_ok or (plant.healthy and sounded):
            failed += 1
            print(seed, unheard, plant.wrongly_ok, [each.condition for each in sounded if plant.healthy], flush=True)
        totals.update(plant.troubles, breaches=len(plant.breaches), unheard=len(unheard))
        totals.update(f"{'healthy' if plant.healthy else 'troubled'}: {alarm.kind}" for alarm in sounded)
    print(f"{count - failed} of {count} plants kept the promise. {dict(totals)}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
