"""The reader of delimited text, against the cells that were written."""

import csv
import io
import random

import pandas as pd
import pytest

from engine.domain.errors import CancelledError
from engine.domain.progress import Progress
from engine.importing.formats import delimited
from engine.importing.formats.csv_columns import read_columns

pytestmark = pytest.mark.usefixtures("small_chunks")

ROWS = 1500
LATE_NAMES = [
    "总氮",
    "Końcowy",
    "a name far longer than any in the first chunk",
    "x" * 8,
    "x" * 16,
    "",
    "a, b",
    "a\nb",
]


@pytest.mark.parametrize("seed", range(12))
def test_every_cell_is_read_as_written(seed):
    chance = random.Random(seed)
    rows = [["Time", "Tag", "Value", "Remark"]]
    for row in range(ROWS):
        is_odd = row > 400 and chance.random() < 0.01
        time = f"2025-03-{1 + row // 3 % 28:02} {row // 84:02}:00"
        tag = chance.choice(LATE_NAMES if is_odd else ["TN", "DO", "Ammonia 1", "Ammonia 2"])
        value = chance.choice(["Bad", "<0.5", ""]) if is_odd else f"{chance.uniform(1, 9):.4g}"
        cells = [time, tag, value, "checked" if is_odd else ""]
        rows.append(cells[: chance.randrange(5)] if is_odd and chance.random() < 0.3 else cells)
    text = io.StringIO()
    csv.writer(text, lineterminator=chance.choice(["\n", "\r\n"])).writerows(rows)

    sheet = delimited.read_delimited(text.getvalue(), Progress())

    assert [sheet.row(row) for row in range(sheet.height)] == [row + [""] * (4 - len(row)) for row in rows]


@pytest.mark.parametrize("seed", range(60))
def test_ragged_and_oddly_quoted_text_is_split_as_the_csv_module_does(seed):
    chance = random.Random(seed)
    separator = chance.choice(",; \t¦")
    pieces = ["a", "总氮", separator, separator * chance.choice([2, 30]), "\n", "\n" * 20, '"', " "]
    text = "".join(chance.choices(pieces, [9, 2, 8, 1, 3, 0.5, chance.random() * (separator != "¦"), 1], k=4000))
    rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))

    columns = read_columns(text, separator, Progress())

    expected = [[cell.strip() for cell in row] + [""] * (len(columns) - len(row)) for row in rows]
    assert len(columns) == max(map(len, rows))
    assert [[column.text(row) for column in columns] for row in range(len(columns[0]))] == expected


@pytest.mark.parametrize("order", ["by time", "by tag", "each at its own time"])
def test_a_long_file_gives_the_times_and_numbers_that_were_written(order):
    """The times vary in length, and only the later cells have spaces round them."""
    chance = random.Random(0)
    cells = [(minute, tag) for minute in range(ROWS // 3) for tag in ("TN", "DO", "Outlet pH")]
    lines, written = ["时间,Tag,Value"], []
    for row, (minute, tag) in enumerate(sorted(cells, key=lambda cell: cell[1]) if order == "by tag" else cells):
        late = chance.randrange(60_000) if order == "each at its own time" else 0
        time = pd.Timestamp("2025-03-01") + pd.Timedelta(minutes=minute, milliseconds=late)
        stamp = f"{time:%Y-%m-%d %H:%M:%S.%f}".rstrip("0").rstrip(".")
        padding = " " * (row > 1000 and chance.random() < 0.1)
        lines.append(",".join(f"{padding}{cell}{padding}" for cell in (stamp, tag, row / 8)))
        written.append(([stamp, tag], (time - time.normalize()) // pd.Timedelta(microseconds=1), row / 8))

    sheet = delimited.read_delimited("\n".join(lines) + "\n", Progress())

    times, _, values = (column.take(slice(1, None)) for column in sheet.columns)
    texts = [sheet.row(row)[:2] for row in range(1, sheet.height)]
    assert list(zip(texts, times.texts.times.clock[times.codes], values.plain_numbers(), strict=True)) == written


def test_cancel_is_heard_between_chunks(monkeypatch):
    progress, parsed, read_csv = Progress(), [], pd.read_csv

    def parse_then_cancel(*arguments, **options):
        parsed.append(read_csv(*arguments, **options))
        progress.cancel()
        return parsed[-1]

    monkeypatch.setattr(pd, "read_csv", parse_then_cancel)
    with pytest.raises(CancelledError):
        read_columns("2025-03-04,1\n" * 5000, ",", progress)
    assert len(parsed) == 1
