"""The body of a large delimited file, read by pandas in pieces.

The head shows which columns hold plain numbers. Those are parsed as numbers, and the rest stay text.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.cells import Column, Kind, Sheet, Texts
from engine.importing.values import proven_mark

_PIECE_BYTES = 4 * size_limits.MEGABYTE
_NO_NUMBER = ["", "NaN", "NAN", "nan", "NA"]


@dataclass(frozen=True)
class _Part:
    """Some rows of one column: either numbers, or each cell's position among distinct texts."""

    cells: np.ndarray
    texts: np.ndarray | None = None


def read_in_bulk(head: Sheet, data: bytes, start: int, progress: Progress) -> Sheet | None:
    """None when later rows are wider than the head, which pandas cannot read."""
    width = len(head.columns)
    size_limits.check_cells(data.count(b"\n"), width, size_limits.TEXT_CELLS)
    marks = [proven_mark([column]) for column in head.columns]
    mark = max(".,", key=lambda mark: (marks.count(mark), (mark == ",") == (head.separator == ";")))
    mark = "." if mark == head.separator else mark
    as_text = {
        at: object if 2 * len(column.texts.values) > len(column) else "category"  # quicker only where texts repeat
        for at, column in enumerate(head.columns)
        if marks[at] not in ("", mark) or not _is_plain(column)
    }
    is_padded = f"{head.separator} ".encode() in data[:start]

    def parse(piece: slice) -> list[_Part]:
        # Under a header of its own, a piece may start with a short or empty row.
        text = head.separator.encode() * width + b"\n" + data[piece]
        frame = pd.read_csv(
            io.BytesIO(text),
            sep=head.separator,
            header=0,
            names=range(width + 1),
            dtype=as_text,
            decimal=mark,
            na_values={at: _NO_NUMBER for at in range(width + 1) if at not in as_text},
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=is_padded,
            low_memory=False,
        )
        if not isinstance(frame.index, pd.RangeIndex) or frame[width].notna().any():
            raise pd.errors.ParserError
        return [_part(frame[at]) for at in range(width)]

    parts = [[_Part(column.codes, column.texts.values)] for column in head.columns]
    try:
        for piece in _pieces(data, start):
            for column, part in zip(parts, parse(piece), strict=True):
                column.append(part)
            progress.report(piece.stop / len(data))
    except pd.errors.ParserError:
        return None
    return Sheet("", [_join(parts.pop(0)) for _ in range(width)], separator=head.separator)


def _pieces(data: bytes, start: int) -> Iterator[slice]:
    """Cut at line ends. One that falls inside quotes makes pandas fail, and the file is then read line by line."""
    while start < len(data):
        stop = data.find(b"\n", start + _PIECE_BYTES) + 1 or len(data)
        yield slice(start, stop)
        start = stop


def _is_plain(column: Column) -> bool:
    """Mostly numbers or blanks near the head's end, and no codes such as 02177000 whose zeros count."""
    end = column.take(slice(-50, None))
    has_codes = any(re.fullmatch(r"0\d+", text) for text in column.texts.values)
    return bool((end.kinds <= Kind.NUMBER).mean() > 0.5) and not has_codes


def _part(column: pd.Series) -> _Part:
    if column.dtype.kind in "fiu":
        return _Part(column.to_numpy(np.float64))
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, texts = column.array.codes, column.array.categories
    elif pd.api.types.infer_dtype(column, skipna=False) == "string":
        codes, texts = np.arange(len(column), dtype=np.int32), column.to_numpy(object)
    else:
        codes, texts = pd.factorize(column.astype("str"))
    return _Part(codes, np.append(np.asarray(texts, object), ""))  # a missing cell has the code -1


def _join(parts: list[_Part]) -> Column:
    merged, distinct = pd.factorize(np.concatenate([part.texts for part in parts if part.texts is not None]))
    size = sum(len(part.cells) for part in parts)
    codes = np.zeros(size, np.int32)
    is_all_text = all(part.texts is not None for part in parts)
    numbers = np.broadcast_to(np.nan, size) if is_all_text else np.full(size, np.nan)
    row = known = 0
    for part in parts:
        rows = slice(row, row := row + len(part.cells))
        if part.texts is None:
            numbers[rows] = part.cells
        else:
            codes[rows] = merged[known : (known := known + len(part.texts))][part.cells]
    return Column(numbers, codes, Texts(distinct[1:]))  # the head's first text is the empty one
