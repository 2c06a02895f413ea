"""Five years of 20 one-minute tags, simulated: memory to import and export them, and the cost of one more day."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from engine.domain.progress import Progress
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant, open_plant
from engine.workflows.workspace import Workspace
from tests.benchmarks.bench_import import minute_table, write_csv
from tests.benchmarks.measure import Result, seconds

START = pd.Timestamp("2020-01-01")
YEAR = pd.Timedelta(days=366)
DAY_ROWS = 1440
_MEASURED_COMMAND = """
import sys
from engine.cli.app import run
assert run(sys.argv[1:]) == 0
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def run(scratch: Path) -> Iterator[Result]:
    plant = scratch / "long.clearwell"
    years = [write_csv(minute_table(START + n * YEAR, 366 * DAY_ROWS), scratch / f"{n}.csv") for n in range(5)]
    yield Result("Import 53 M readings in five files: peak memory", _peak("import", plant, *years), "GB", at_most=2)
    with open_plant(plant) as old, create_plant(scratch / "new.clearwell") as new:
        into_old, into_new = (_one_day(workspace, scratch) for workspace in (old, new))
    detail = f"{into_old:.2f} s against {into_new:.2f} s"
    yield Result("Import a day into five years, against a new plant", into_old / into_new, "x time", 1.5, detail=detail)
    yield Result("Export 53 M readings: peak memory", _peak("export", plant, scratch / "all.csv"), "GB", at_most=2)


def _peak(*arguments: object) -> float:
    """Of the command in a process of its own. Linux only."""
    command = [sys.executable, "-c", _MEASURED_COMMAND, *map(str, arguments)]
    return int(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1]) / 1e6


def _one_day(workspace: Workspace, scratch: Path) -> float:
    """The median of nine exports, each of which overlaps the last by a day."""
    table, times = minute_table(START + 5 * YEAR, 10 * DAY_ROWS), []
    for day in range(9):
        path = write_csv(table[day * DAY_ROWS : (day + 2) * DAY_ROWS], scratch / "day.csv")
        times.append(seconds(lambda: import_files(workspace, [path], ImportOptions(), Progress())))  # noqa: B023
    return sorted(times)[4]
