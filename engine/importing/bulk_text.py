"""The body of a large delimited file, read by pandas in pieces, on several cores.

The head shows which columns hold plain numbers. Those are parsed as numbers, and the rest stay text.
"""

import io
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.byte_cells import WORD, decoded, distinct_cells, may_be_cut_short
from engine.importing.cells import Column, Kind, Sheet, Texts
from engine.importing.values import proven_mark

_PIECE_BYTES = 4 * size_limits.MEGABYTE
_THREADS = min(4, os.cpu_count() or 1)
_LONGEST_SHORT_TEXT = 64
_NO_NUMBER = ["", "NaN", "NAN", "nan", "NA"]


@dataclass(frozen=True)
class _Part:
    """Some rows of one column: either numbers, or each cell's position among distinct texts."""

    cells: np.ndarray
    texts: np.ndarray | None = None
    """Strings, or bytes of one width."""


@dataclass(frozen=True)
class _Parser:
    separator: str
    width: int
    mark: str
    is_padded: bool

    def parse(self, piece: memoryview, text_types: dict[int, str]) -> list[_Part]:
        # Under a header of its own, a piece may start with a short or empty row.
        frame = pd.read_csv(
            io.BytesIO(self.separator.encode() * self.width + b"\n" + piece),
            sep=self.separator,
            header=0,
            names=range(self.width + 1),
            dtype={**text_types, self.width: "S1"},
            decimal=self.mark,
            na_values={at: _NO_NUMBER for at in range(self.width) if at not in text_types},
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=self.is_padded,
            low_memory=False,
        )
        *columns, beyond = (column.to_numpy() for _, column in frame.items())
        if not isinstance(frame.index, pd.RangeIndex) or (beyond != b"").any():
            raise pd.errors.ParserError
        cut = [at for at, cells in enumerate(columns) if cells.dtype.kind == "S" and may_be_cut_short(cells)]
        return self.parse(piece, text_types | dict.fromkeys(cut, "object")) if cut else list(map(_part, columns))


def read_in_bulk(head: Sheet, data: bytes, start: int, progress: Progress) -> Sheet | None:
    """None when later rows are wider than the head, which pandas cannot read."""
    width, pieces = len(head.columns), list(_pieces(data, start))
    lines = sum(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")) for piece in pieces)
    size_limits.check_cells(head.height + int(lines), width, size_limits.TEXT_CELLS)
    marks = [proven_mark([column]) for column in head.columns]
    mark = max(".,", key=lambda mark: (marks.count(mark), (mark == ",") == (head.separator == ";")))
    mark = "." if mark == head.separator else mark
    parser = _Parser(head.separator, width, mark, f"{head.separator} ".encode() in data[:start])
    text_types = {
        at: _text_type(column)
        for at, column in enumerate(head.columns)
        if marks[at] not in ("", mark) or not _is_plain(column)
    }
    parts = [[_Part(column.codes, column.texts.values)] for column in head.columns]
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for done, parsed in enumerate(pool.map(lambda piece: parser.parse(piece, text_types), pieces), 1):
            for column, part in zip(parts, parsed, strict=True):
                column.append(part)
            progress.report(done / len(pieces))
        return Sheet("", list(pool.map(_join, parts)), separator=head.separator)
    except pd.errors.ParserError:
        return None
    finally:
        pool.shutdown(cancel_futures=True)


def _pieces(data: bytes, start: int) -> Iterator[memoryview]:
    """Cut at line ends. One that falls inside quotes makes pandas fail, and the file is then read line by line."""
    while start < len(data):
        stop = data.find(b"\n", start + _PIECE_BYTES) + 1 or len(data)
        yield memoryview(data)[start:stop]
        start = stop


def _is_plain(column: Column) -> bool:
    """Mostly numbers or blanks near the head's end, and no codes such as 02177000 whose zeros count."""
    end = column.take(slice(-50, None))
    has_codes = any(re.fullmatch(r"0\d+", text) for text in column.texts.values)
    return bool((end.kinds <= Kind.NUMBER).mean() > 0.5) and not has_codes


def _text_type(column: Column) -> str:
    """Bytes with a little room to spare, unless the texts are long."""
    longest = max(len(text.encode()) for text in column.texts.values[column.codes[-50:]])
    return f"S{(longest + 1) // WORD * WORD + WORD}" if longest < _LONGEST_SHORT_TEXT else "object"


def _part(cells: np.ndarray) -> _Part:
    if cells.dtype.kind in "fiu":
        return _Part(cells.astype(np.float64, copy=False))
    if cells.dtype.kind == "S":
        return _Part(*distinct_cells(cells))
    codes, texts = pd.factorize(pd.Series(cells, dtype="str"))
    return _Part(codes, np.append(np.asarray(texts, object), ""))  # a missing cell has the code -1


def _join(parts: list[_Part]) -> Column:
    """Empties `parts`, so that the whole file is never in memory twice."""
    worded = [part.texts for part in parts if part.texts is not None]
    positions, texts = _merge_texts(worded)
    size = sum(len(part.cells) for part in parts)
    codes = np.zeros(size, np.int32)
    numbers = np.broadcast_to(np.nan, size) if len(worded) == len(parts) else np.full(size, np.nan)
    row = 0
    for part in parts:
        rows = slice(row, row := row + len(part.cells))
        if part.texts is None:
            numbers[rows] = part.cells
        else:
            codes[rows] = next(positions).take(part.cells)
    parts.clear()
    return Column(numbers, codes, texts)


def _merge_texts(pieces: list[np.ndarray]) -> tuple[Iterator[np.ndarray], Texts]:
    """Piece by piece, where its texts stand among the column's. Bytes are merged first, so each is decoded once."""
    strings = [piece for piece in pieces if piece.dtype == object]
    short = [np.zeros(1, f"S{WORD}"), *(piece for piece in pieces if piece.dtype != object)]
    of_string, texts = pd.factorize(np.concatenate(strings))  # the head's first text is the empty one
    of_short, more = distinct_cells(np.concatenate(short))
    of_short = np.where(of_short > 0, of_short + len(texts) - 1, 0)  # after the strings, but for the empty one
    next_string = iter(np.split(of_string, np.cumsum([len(piece) for piece in strings])))
    next_short = iter(np.split(of_short, np.cumsum([len(piece) for piece in short]))[1:])
    positions = (next(next_string if piece.dtype == object else next_short) for piece in pieces)
    return positions, Texts([*texts[1:], *decoded(more)[1:]])
