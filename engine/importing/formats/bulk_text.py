"""The body of a large delimited file, read by pandas in pieces, on several cores.

The head shows which columns hold plain numbers. Those are parsed as numbers, and the rest stay text.
"""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, repeat

import numpy as np
import pandas as pd

from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.cells.byte_cells import WORD, characters
from engine.importing.cells.sheet import Column, Sheet
from engine.importing.cells.texts import CellKind
from engine.importing.cells.values import proven_mark
from engine.importing.cores import on_all_cores, streamed
from engine.importing.formats.gathering import Gathering, Part

_PIECE_BYTES = 4 * size_limits.MEGABYTE
_FIRST_PIECES = 2
_LONGEST_SHORT_TEXT = 64
_NO_NUMBER = ["", "NaN", "NAN", "nan", "NA"]


@dataclass(frozen=True)
class _Parser:
    separator: str
    width: int
    mark: str
    is_padded: bool

    def parse(self, piece: memoryview, text_types: dict[int, str]) -> list[Part]:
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
        return self.parse(piece, text_types | dict.fromkeys(cut, "object")) if cut else list(map(Part.of, columns))


def read_in_bulk(head: Sheet, data: bytes, start: int, progress: Progress) -> Sheet | None:
    """None when later rows are wider than the head, which pandas cannot read."""
    width = len(head.columns)
    pieces = list(_pieces(data, start, width))
    lines = sum(on_all_cores(lambda piece: np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")), pieces))
    rows = head.height + int(lines)
    size_limits.check_cells(rows, width, size_limits.TEXT_CELLS)
    marks = [proven_mark([column]) for column in head.columns]
    mark = max(".,", key=lambda mark: (marks.count(mark), (mark == ",") == (head.separator == ";")))
    mark = "." if mark == head.separator else mark
    parser = _Parser(head.separator, width, mark, f"{head.separator} ".encode() in data[:start])
    text_types = {
        at: _text_type(column.texts.at(column.codes[-50:]))
        for at, column in enumerate(head.columns)
        if marks[at] not in ("", mark) or not _is_plain(column)
    }
    columns = [Gathering(column, rows + 1) for column in head.columns]
    done = count(1)

    def gather(some: list[memoryview], text_types: dict[int, str]) -> list[Part]:
        parts: list[Part] = []
        for parts in streamed(partial(parser.parse, text_types=text_types), some):
            for column, part in zip(columns, parts, strict=True):
                column.add(part)
            progress.report(next(done) / len(pieces))
        return parts

    try:
        last = gather(pieces[:_FIRST_PIECES], text_types)
        # Where words such as "Bad" stand among numbers, pandas would make a string of every cell.
        worded = {at: part.texts for at, part in enumerate(last) if at not in text_types and part.texts is not None}
        room = _text_type(chain(*worded.values()))
        gather(pieces[_FIRST_PIECES:], text_types | dict.fromkeys(worded, room))
    except pd.errors.ParserError:
        return None
    return Sheet("", on_all_cores(Gathering.finish, columns), separator=head.separator)


def _pieces(data: bytes, start: int, width: int) -> Iterator[memoryview]:
    """Cut at line ends. One that falls inside quotes makes pandas fail, and the file is then read line by line."""
    # Each column of each piece has a fixed cost, so a wide file has larger pieces, once the first have been looked at.
    sizes = chain([_PIECE_BYTES // 2] * _FIRST_PIECES, repeat(_PIECE_BYTES * min(1 + width // 80, 8)))
    while start < len(data):
        stop = data.find(b"\n", start + next(sizes)) + 1 or len(data)
        yield memoryview(data)[start:stop]
        start = stop


def _is_plain(column: Column) -> bool:
    """Mostly numbers or blanks near the head's end, and no codes such as 02177000 whose zeros count."""
    end = column.take(slice(-50, None))
    whole = column.texts.at(np.flatnonzero(column.texts.by_shape(str.isdecimal, bool)))
    has_codes = any(len(text) > 1 and text[0] == "0" for text in whole)
    return bool((end.kinds <= CellKind.NUMBER).mean() > 0.5) and not has_codes


def _text_type(texts: Iterable[str]) -> str:
    """Bytes with a little room to spare, unless the texts are long."""
    longest = max((len(text.encode()) for text in texts), default=0)
    return f"S{(longest + 1) // WORD * WORD + WORD}" if longest < _LONGEST_SHORT_TEXT else "object"
