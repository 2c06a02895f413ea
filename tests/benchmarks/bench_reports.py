"""A month's compliance report for twenty limits, on ten analysers that log each minute and ten laboratory tags."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.limits import Calendar, Level, Limit
from engine.reports.periods import NamedPeriod
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.permits.outlooks import period_outlooks
from engine.workflows.plants.opening import create_plant
from engine.workflows.workspace import Workspace
from tests.benchmarks.measure import Result, seconds
from tests.report_files import save_named_report

AVERAGING = (None, pd.Timedelta(days=1), Calendar.WEEK, Calendar.MONTH, Calendar.YEAR)


def run(scratch: Path) -> Iterator[Result]:
    with create_plant(scratch / "permit.clearwell", "UTC") as workspace:
        fill(workspace, scratch)
        for suffix in ("pdf", "xlsx"):
            out = scratch / f"month.{suffix}"
            taken = seconds(lambda out=out: save_named_report(workspace, NamedPeriod.LAST_MONTH, out, Progress()))
            yield Result(f"A month's compliance report for 20 limits, as {suffix}", taken, "s", at_most=3)
        yield Result("The outlooks of 16 running periods, as kept", seconds(lambda: period_outlooks(workspace)), "s")
        workspace.checks.endings.clear()
        yield Result("The same, drawn afresh", seconds(lambda: period_outlooks(workspace)), "s")


def fill(workspace: Workspace, scratch: Path) -> None:
    random, now = np.random.default_rng(0), workspace.clock.now().tz_localize(None)
    for name, step, count in (("Analyser", "min", 130 * 1440), ("Lab", "D", 800)):
        times = pd.date_range(end=now.floor(step), periods=count, freq=step, name="Time")
        swell = np.sin((times - times[0]) / pd.Timedelta(days=3)).to_numpy()[:, None]
        values = (5 + swell + random.normal(0, 0.2, (count, 10))).round(3)
        pd.DataFrame(values, times, [f"{name} {n} (mg/L)" for n in range(10)]).to_csv(scratch / f"{name}.csv")
        import_files(workspace, [scratch / f"{name}.csv"], ImportOptions(), Progress())
    for tag, averaging in zip(list_tags(workspace), cycle(AVERAGING)):
        set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(5.95 if averaging else 6.7),), averaging=averaging))
    evaluate_alarms(workspace, Progress())
