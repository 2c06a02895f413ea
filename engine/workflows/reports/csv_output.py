"""Tables as CSV: UTF-8, times in the plant's zone, and no text that a spreadsheet would run."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from engine.domain.clock import PlantClock
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.readings import stated_times
from engine.reports.writers.sheets import as_text
from engine.workflows.plants.opening import PLANT_SUFFIX
from engine.workflows.workspace import Workspace


def csv_text(table: pd.DataFrame, clock: PlantClock, *, header: bool = True) -> str:
    written = pd.DataFrame({as_text(name): _written(column, clock) for name, column in table.items()})
    return written.to_csv(index=False, header=header, lineterminator="\n")


def write_csv(workspace: Workspace, parts: Iterable[pd.DataFrame], out: Path) -> None:
    """Write consecutive pieces of one table to a file."""
    pieces = (csv_text(part, workspace.clock, header=index == 0) for index, part in enumerate(parts))
    write_csv_text(workspace, pieces, out)


def write_csv_text(workspace: Workspace, pieces: Iterable[str], out: Path) -> None:
    """Write a file that begins with a byte-order mark, without which Excel garbles µ and Chinese."""
    with atomic_write(workspace, out) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        file.writelines(pieces)


def csv_line(cells: Iterable[str]) -> str:
    """Join texts as cells, with no line end."""
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, cells))
    return line.getvalue().removesuffix("\r\n")


def iso_times(column: pd.Series, clock: PlantClock) -> np.ndarray:
    """Write times in the plant's zone. Each distinct date and time of day is formatted only once."""
    known = column.notna().to_numpy()
    times = pd.DatetimeIndex(stated_times(column[known])).tz_convert(clock.tz)
    wall = times.tz_localize(None).to_numpy()
    days = wall.astype("datetime64[D]")
    minutes = (wall - times.tz_convert(None).to_numpy()) // np.timedelta64(1, "m")
    unit: Literal["us", "s"] = "us" if np.any(wall != wall.astype("datetime64[s]")) else "s"
    written = np.empty(len(times), object)
    for offset in pd.unique(minutes):
        rows = minutes == offset
        zone = f"{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}" if clock.zone else ""
        (day, dates), (moment, moments) = pd.factorize(days[rows]), pd.factorize((wall - days)[rows])
        clocks = [text[text.index("T") :] + zone for text in np.datetime_as_string(days[0] + moments, unit).tolist()]
        written[rows] = np.datetime_as_string(dates, "D").astype(object)[day] + np.array(clocks, object)[moment]
    cells = np.full(len(column), "", object)
    cells[known] = written
    return cells


@contextmanager
def atomic_write(workspace: Workspace, out: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `out` only once it is whole."""
    if out.suffix.lower() == PLANT_SUFFIX or out.resolve() == workspace.plant.path.resolve():
        raise ClearwellError(tr("{file} is the name of a plant file. Choose another name to write to.", file=out))
    draft = out.parent / f"{out.name}.part"
    with writing_to(out):
        try:
            yield draft
            draft.replace(out)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing_to(out: Path) -> Iterator[None]:
    """Turn a failure of the disk into a plain message that names the file."""
    try:
        yield
    except OSError as failure:
        raise ClearwellError(tr("{file} could not be written: {reason}", file=out, reason=failure.strerror)) from None


def _written(column: pd.Series, clock: PlantClock) -> np.ndarray:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return iso_times(column, clock)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    codes, texts = pd.factorize(column, use_na_sentinel=False)
    return np.array([as_text(text) for text in texts], dtype=object)[codes]
