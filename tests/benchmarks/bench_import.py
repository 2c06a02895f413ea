"""Importing against bare pandas. The readings are simulated."""

import itertools
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd

from engine.domain.progress import Progress
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant
from tests.benchmarks.measure import Result, seconds

TAGS = 20
CSV_BUDGET_SECONDS = 5
"""Or twice the time of a bare `read_csv` with dates parsed, if that is longer."""


def minute_table(start: str | pd.Timestamp, rows: int, tags: int = TAGS) -> pd.DataFrame:
    walks = np.random.default_rng(rows).normal(0, 0.01, (rows, tags)).cumsum(axis=0) + 20
    table = pd.DataFrame(walks.round(3), columns=[f"AIT_{number}" for number in range(tags)])
    table.insert(0, "Time", pd.date_range(start, periods=rows, freq="min"))
    return table


def write_csv(table: pd.DataFrame, path: Path) -> Path:
    duckdb.from_df(table).write_csv(str(path))
    return path


def run(scratch: Path) -> Iterator[Result]:
    plants = (scratch / f"{number}.clearwell" for number in itertools.count())

    def imported(path: Path, readings: int) -> float:
        times = []
        for _ in range(3):
            with create_plant(next(plants), "UTC") as workspace:
                added = []
                times.append(
                    seconds(lambda: added.append(import_files(workspace, [path], ImportOptions(), Progress()).added))  # noqa: B023
                )
                assert added == [readings]
        return min(times)

    book = _write_workbook(minute_table("2024-01-01", 50_000, TAGS - 1), scratch / "wide.xlsx")
    ours, theirs = imported(book, 950_000), seconds(lambda: pd.read_excel(book, engine="openpyxl"))
    detail = f"{ours:.2f} s against {theirs:.2f} s"
    yield Result("Import a 1 M-cell workbook, against read_excel", theirs / ours, "x faster", at_least=5, detail=detail)

    for shape, table in _shapes(minute_table("2024-01-01", 500_000)):
        path = write_csv(table, scratch / "export.csv")
        readings = 10_000_000 - int((table == "Bad").sum(axis=None))
        ours, theirs = imported(path, readings), seconds(partial(_read_csv, path), 3)
        budget = round(max(CSV_BUDGET_SECONDS, 2 * theirs), 1)
        yield Result(f"Import a 10 M-reading CSV: {shape}", ours, "s", budget, detail=f"read_csv {theirs:.2f} s")


def _shapes(wide: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    chance = np.random.default_rng(0)
    yield "wide", wide
    yield "wide, 200 tags", minute_table("2024-01-01", 50_000, 200)
    values = wide.drop(columns="Time")
    yield "wide, with states", wide[["Time"]].join(values.astype(str).mask(chance.random(values.shape) < 0.001, "Bad"))
    by_tag = wide.melt("Time", var_name="Tag", value_name="Value")
    yield "long, by tag", by_tag
    long = by_tag.sort_values("Time", kind="stable")
    yield "long, by time", long
    yield "long, with unit and quality", long.assign(Unit="mg/L", Quality=192)
    late = pd.to_timedelta(chance.integers(1000, 59_000, len(long)), "ms")
    yield "long, each at its own time", long.assign(Time=long["Time"] + late).sort_values("Time", kind="stable")


def _read_csv(path: Path) -> None:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        pd.read_csv(path, parse_dates=["Time"])


def _write_workbook(table: pd.DataFrame, path: Path) -> Path:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.append(list(table.columns))
    for row in table.itertuples(index=False):
        sheet.append(row)
    workbook.save(path)
    return path
