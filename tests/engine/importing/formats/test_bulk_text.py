"""The quick reader of large text files, against the cells that were written."""

import csv
import io
import random

import numpy as np
import pytest

from engine.domain.progress import Progress
from engine.importing.cells import byte_cells
from engine.importing.formats import delimited

pytestmark = pytest.mark.usefixtures("as_if_large")

ROWS = 1500
LATE_NAMES = ["总氮", "Końcowy", "a name far longer than any in the head of the file", "x" * 8, "x" * 16, "", "a, b"]


@pytest.mark.parametrize("seed", range(12))
def test_every_cell_is_read_as_written(seed, monkeypatch):
    monkeypatch.setattr(delimited, "_read_all", lambda *_: pytest.fail("read line by line"))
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

    sheet = delimited.read_delimited(text.getvalue().encode(), Progress())

    assert [sheet.row(row) for row in range(sheet.height)] == [row + [""] * (4 - len(row)) for row in rows]


def test_cells_that_share_a_fingerprint_stay_apart(monkeypatch):
    monkeypatch.setattr(byte_cells, "_fingerprints", lambda cells: np.zeros(len(cells), np.uint64))
    cells = np.array([b"Aeration tank 1", b"Aeration tank 2"] * 200, "S16")
    codes, shared = byte_cells.shared_cells(cells)
    assert shared[codes].tolist() == cells.tolist()
    stock = byte_cells.CellStock()
    positions = [stock.add(cells[:2]) for _ in range(3)]
    assert stock.cells[np.concatenate(positions)].tolist() == cells[:6].tolist()


def test_times_that_come_again_for_each_tag_are_hardly_stocked_again():
    stock, times = byte_cells.CellStock(), np.arange(100).astype("S16")
    for _ in range(20):
        for piece in np.split(times, 10):
            positions = stock.add(piece)
            assert stock.cells[positions].tolist() == piece.tolist()
    assert len(stock.cells) <= 2 * len(times)
