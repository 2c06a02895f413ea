"""Parses delimited text into columns with pandas, one chunk at a time.

The first chunk, which is the whole of a small file, is kept as text. It shows which columns hold plain numbers, and in
later chunks pandas parses those itself. Every line is a row, blank or not, so row numbers match a spreadsheet's.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pandas as pd

from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.arrays import WORD_BYTES, factorize_bytes
from engine.importing.cells.sheet import Column
from engine.importing.cells.texts import CellKind, Texts
from engine.importing.cells.values import proven_decimal_mark

# These sizes, in characters and rows, are judgements. The first chunk reaches past any preamble and header.
_FIRST_CHUNK_LENGTH = 200_000
# Later chunks are small enough for their memory to be reused, and Cancel is checked between them. A very wide file
# gets longer ones, since pandas has a fixed cost for each column of a chunk.
_CHUNK_LENGTH = 4_000_000
_COLUMNS_PER_CHUNK_LENGTH = 100
# The last rows of the first chunk, which lie below the header, stand for the rest of the file.
_TYPICAL_ROWS = slice(-50, None)
# Longer texts than this are remarks, for which a fixed width would waste memory.
_LONGEST_FIXED_WIDTH = 64
# In a sample of this many times the root of a column's length, 200 cells recur if each text is there twice.
_SAMPLE_FACTOR, _FEW_RECURRING = 20, 50

_NOT_ASCII = 128
_NO_NUMBER = ["", "NaN", "NAN", "nan", "NA"]


@dataclass
class _ChunkParser:
    """Parses the chunks of one file, and keeps what they show about its columns."""

    separator: str
    is_padded: bool
    """Whether its cells usually begin with spaces. Any others are stripped later, unless a quotation mark follows."""
    width: int = 1
    decimal_mark: str = "."
    dtypes: dict[int, str | None] = field(default_factory=dict)
    """By column: None for numbers, or a type of fixed-width bytes. Any other column is read as strings."""

    def parse(self, chunk: str, rows_before: int) -> list[np.ndarray]:
        """Return the chunk's columns. Raise `ParserError` if it ends inside quotation marks."""
        rows = rows_before + chunk.count("\n")
        while True:
            size_limits.check_cells(rows, self.width, size_limits.TEXT_CELLS)
            try:
                columns = self._read_csv(chunk)
            except pd.errors.ParserError as error:
                if not (wider_row := re.search(r"fields in line \d+, saw (\d+)", str(error))):
                    raise
                self.width = int(wider_row[1])
                continue
            if not (too_narrow := [at for at, cells in enumerate(columns) if _may_be_cut_off(cells)]):
                return columns
            self.dtypes |= dict.fromkeys(too_narrow, "object")

    def choose_dtypes(self, first_chunk: list[Column]) -> None:
        """Choose the decimal mark and each column's type for the later chunks."""
        marks = [proven_decimal_mark([column]) for column in first_chunk]
        usual_mark = "," if self.separator == ";" else "."
        possible = [mark for mark in ".," if mark != self.separator]
        self.decimal_mark = max(possible, key=lambda mark: (marks.count(mark), mark == usual_mark))
        for at, (column, mark) in enumerate(zip(first_chunk, marks, strict=True)):
            is_numeric = mark in ("", self.decimal_mark) and _holds_plain_numbers(column)
            self.dtypes[at] = None if is_numeric else _text_dtype(column)

    def _read_csv(self, chunk: str) -> list[np.ndarray]:
        # pandas takes the width from the first row, and pads shorter rows to it.
        empty_row = self.separator.join(['""'] * self.width) + "\n"
        dtypes = {at: self.dtypes.get(at, "object") for at in range(self.width)}
        frame = pd.read_csv(
            io.BytesIO((empty_row + chunk).encode()),
            sep=self.separator,
            header=None,
            dtype={at: dtype for at, dtype in dtypes.items() if dtype},
            decimal=self.decimal_mark,
            na_values={at: _NO_NUMBER for at, dtype in dtypes.items() if not dtype},
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=self.is_padded or '"' in chunk,  # which takes pandas half as long again
            low_memory=False,
        )
        return [cells.to_numpy()[1:] for _, cells in frame.items()]


def read_columns(text: str, separator: str, progress: Progress) -> list[Column]:
    """Parse text whose lines end in LF or CRLF. Its rows may differ in width."""
    if not separator.isascii():  # pandas splits on one byte
        text, separator = text.replace(separator, "\x1f"), "\x1f"
    by_column: list[list[np.ndarray]] = []
    rows = 0
    for chunk in _parse_chunks(text, separator, progress):
        by_column += [[np.full(rows, np.nan)] for _ in chunk[len(by_column) :]]  # columns that a wider row has added
        for parts, cells in zip(by_column, chunk, strict=True):
            parts.append(cells)
        rows += len(chunk[0])
    return [_join_chunks(by_column.pop(0)) for _ in range(len(by_column))]  # popped, to free each column's chunks


def _parse_chunks(text: str, separator: str, progress: Progress) -> Iterator[list[np.ndarray]]:
    """Cut the text at line ends, and yield the columns of each chunk."""
    parser = _ChunkParser(separator, is_padded=separator == " " or f"{separator} " in text[:_FIRST_CHUNK_LENGTH])
    start, rows, size = 0, 0, _FIRST_CHUNK_LENGTH
    while start < len(text):
        progress.report(start / len(text))
        stop = text.find("\n", start + size) + 1 or len(text)
        try:
            columns = parser.parse(text[start:stop], rows)
        except pd.errors.ParserError as error:
            if "EOF inside string" not in str(error):
                raise
            if stop < len(text):  # that line end is inside a quoted cell
                size *= 2
                continue
            columns = parser.parse(text[start:] + '"', rows)
        if start == 0 and stop < len(text):
            parser.choose_dtypes([_join_chunks([cells]) for cells in columns])
        yield columns
        start, rows = stop, rows + len(columns[0])
        size = _CHUNK_LENGTH * (1 + parser.width // _COLUMNS_PER_CHUNK_LENGTH)


def _join_chunks(parts: list[np.ndarray]) -> Column:
    """Make one column of chunks that hold numbers, strings or fixed-width bytes."""
    size = sum(map(len, parts))
    has_numbers = any(cells.dtype.kind == "f" for cells in parts)
    numbers = np.full(size, np.nan) if has_numbers else np.broadcast_to(np.nan, size)  # which takes no memory
    codes = np.zeros(size, np.int32)
    texts: list[str] = []
    start = 0
    for dtype, alike in groupby(parts, key=lambda cells: cells.dtype):
        cells = np.concatenate(list(alike))
        rows = slice(start, start + len(cells))
        start = rows.stop
        if dtype.kind == "f":
            numbers[rows] = cells
            continue
        positions, distinct = _factorize(cells)
        new_codes = np.arange(len(texts) + 1, len(texts) + len(distinct) + 2, dtype=np.int32)
        is_empty = distinct == (b"" if dtype.kind == "S" else "")
        new_codes[np.append(is_empty, True)] = 0  # a missing cell has the position -1
        codes[rows] = new_codes[positions]
        if dtype.kind == "S" and rows.stop == size and distinct.view(np.uint8).max() < _NOT_ASCII:
            return Column.from_codes(numbers, codes, Texts(texts, distinct))
        texts += distinct.astype(np.dtypes.StringDType()).tolist() if dtype.kind == "S" else map(str, distinct)
    return Column.from_codes(numbers, codes, Texts(texts))


def _factorize(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's position among some texts, and those texts. They are distinct where that saves any work."""
    if cells.dtype.kind != "S":
        return pd.factorize(cells)
    return (np.arange(len(cells)), cells) if _seldom_recur(cells) else factorize_bytes(cells)


def _seldom_recur(cells: np.ndarray) -> bool:
    """Tell from a sample whether nearly all cells differ, as the times do where each reading has its own."""
    count = int(_SAMPLE_FACTOR * len(cells) ** 0.5)
    if count > len(cells):
        return False
    sample = cells[np.random.default_rng(0).choice(len(cells), count, replace=False)]
    return count - len(factorize_bytes(sample)[1]) < _FEW_RECURRING


def _holds_plain_numbers(column: Column) -> bool:
    """Tell whether it holds mostly numbers or blanks, and no codes such as 02177000 whose leading zeros count."""
    whole_numbers = column.texts.at(np.flatnonzero(column.texts.by_shape(str.isdecimal, bool)))
    has_codes = any(len(text) > 1 and text[0] == "0" for text in whole_numbers)
    return bool((column.kinds[_TYPICAL_ROWS] <= CellKind.NUMBER).mean() > 0.5) and not has_codes


def _text_dtype(column: Column) -> str:
    """Return a type of bytes with a little room to spare, which is parsed several times faster than strings."""
    longest = max(len(text.encode()) for text in column.texts.at(column.codes[_TYPICAL_ROWS]))
    words = (longest + 1) // WORD_BYTES + 1
    return f"S{words * WORD_BYTES}" if longest < _LONGEST_FIXED_WIDTH else "object"


def _may_be_cut_off(cells: np.ndarray) -> bool:
    """Tell whether a cell fills the whole of a fixed width."""
    return cells.dtype.kind == "S" and bool(cells.view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any())
