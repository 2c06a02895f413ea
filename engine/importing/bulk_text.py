"""The body of a large delimited file, read by pandas in pieces, on several cores.

The head shows which columns hold plain numbers. Those are parsed as numbers, and the rest stay text.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.byte_cells import NO_CELLS, WORD, characters, shared_cells
from engine.importing.cells import Column, Sheet
from engine.importing.cores import as_finished, looked_up, on_all_cores
from engine.importing.texts import Kind, Texts
from engine.importing.values import proven_mark

_PIECE_BYTES = 4 * size_limits.MEGABYTE
_FIRST_PIECES = 2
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
        cut = [at for at, cells in enumerate(columns) if cells.dtype.kind == "S" and characters(cells)[:, -1].any()]
        return self.parse(piece, text_types | dict.fromkeys(cut, "object")) if cut else list(map(_part, columns))


def read_in_bulk(head: Sheet, data: bytes, start: int, progress: Progress) -> Sheet | None:
    """None when later rows are wider than the head, which pandas cannot read."""
    width, pieces = len(head.columns), list(_pieces(data, start))
    lines = sum(on_all_cores(lambda piece: np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")), pieces))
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
    parts = [[_part(np.array(column.texts.at(column.codes), object))] for column in head.columns]
    try:
        for wave in (pieces[:_FIRST_PIECES], pieces[_FIRST_PIECES:]):
            for parsed in as_finished(partial(parser.parse, text_types=text_types), wave):
                for column, part in zip(parts, parsed, strict=True):
                    column.append(part)
                progress.report((len(parts[0]) - 1) / len(pieces))
            # Where words such as "Bad" stand among numbers, pandas would make a string of every cell.
            worded = [at for at, column in enumerate(parts) if all(part.texts is not None for part in column)]
            text_types = {at: _text_type(head.columns[at]) for at in worded} | text_types
    except pd.errors.ParserError:
        return None
    return Sheet("", on_all_cores(_join, parts), separator=head.separator)


def _pieces(data: bytes, start: int) -> Iterator[memoryview]:
    """Cut at line ends. One that falls inside quotes makes pandas fail, and the file is then read line by line."""
    while start < len(data):
        stop = data.find(b"\n", start + _PIECE_BYTES) + 1 or len(data)
        yield memoryview(data)[start:stop]
        start = stop


def _is_plain(column: Column) -> bool:
    """Mostly numbers or blanks near the head's end, and no codes such as 02177000 whose zeros count."""
    end = column.take(slice(-50, None))
    has_codes = any(re.fullmatch(r"0\d+", text) for text in column.texts.at(column.codes))
    return bool((end.kinds <= Kind.NUMBER).mean() > 0.5) and not has_codes


def _text_type(column: Column) -> str:
    """Bytes with a little room to spare, unless the texts are long."""
    longest = max(len(text.encode()) for text in column.texts.at(column.codes[-50:]))
    return f"S{(longest + 1) // WORD * WORD + WORD}" if longest < _LONGEST_SHORT_TEXT else "object"


def _part(cells: np.ndarray) -> _Part:
    if cells.dtype.kind in "fiu":
        return _Part(cells.astype(np.float64, copy=False))
    if cells.dtype.kind == "S":
        return _Part(*shared_cells(cells))
    codes, texts = pd.factorize(pd.Series(cells, dtype="str"))
    return _Part(codes, np.append(np.asarray(texts, object), ""))  # a missing cell has the code -1


def _join(parts: list[_Part]) -> Column:
    """Empties `parts`, so that the whole file is never in memory twice."""
    worded = [part.texts for part in parts if part.texts is not None]
    positions, texts = _merge_texts(worded)
    ends = np.cumsum([len(part.cells) for part in parts])
    codes = np.zeros(ends[-1], np.int32)
    numbers = np.broadcast_to(np.nan, ends[-1]) if len(worded) == len(parts) else np.empty(ends[-1])
    for part, end in zip(parts, ends, strict=True):
        rows = slice(end - len(part.cells), end)
        if part.texts is not None:
            codes[rows] = next(positions).take(part.cells)
        if numbers.flags.writeable:
            numbers[rows] = part.cells if part.texts is None else np.nan
    parts.clear()
    return Column.from_codes(numbers, codes, texts)


def _merge_texts(pieces: list[np.ndarray]) -> tuple[Iterator[np.ndarray], Texts]:
    """Piece by piece, where its texts stand among the column's."""
    strings = [piece for piece in pieces if piece.dtype == object]
    short = [piece for piece in pieces if piece.dtype != object]
    of_string, texts = pd.factorize(np.concatenate([np.array([""], object), *strings]))
    of_short, packed = shared_cells(np.concatenate([NO_CELLS, *short]))
    is_filled = characters(packed)[:, 0] > 0
    of_short = looked_up(np.arange(len(texts), len(texts) + len(packed), dtype=np.int32) * is_filled, of_short)
    next_string = iter(np.split(of_string[1:], np.cumsum([len(piece) for piece in strings])))
    next_short = iter(np.split(of_short, np.cumsum([len(piece) for piece in short], dtype=int)))
    positions = (next(next_string if piece.dtype == object else next_short) for piece in pieces)
    return positions, Texts(texts[1:], packed)
