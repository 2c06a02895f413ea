"""Sets a table in a PDF. Sizes are in points, and chosen by eye."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
from reportlab import platypus
from reportlab.lib.enums import TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth

from engine.domain.clock import format_time
from engine.domain.display.numbers import format_number
from engine.domain.watching.alarms import AlarmKind
from engine.reports.document import (
    Cell,
    ReportColumn,
    ReportTable,
    marked,
)
from engine.reports.writers import colours
from engine.reports.writers.pdf_text import (
    FONT,
    WHOLE,
    colour,
    drawable,
    paragraph,
    text_style,
    with_symbol,
)

_POINTS_A_CHARACTER = 5.6  # of a column's width, unless the table must shrink to fit the page
_ROWS_A_TABLE = 200  # longer tables are split, since ReportLab measures all remaining rows again on each page
_COLUMNS_A_TABLE = 8
_CELL_SIZE, _CELL_PADDING = 8, 4
_LONG_TEXT = 200  # characters
_SHORT_LINE = 65  # a column with no longer line never wraps
_LONGEST_WORD = 75  # a longer one is broken rather than take the other columns' room
_WORDS = re.compile(r"[\u2e80-\uffff]{1,3}|(?:▲ |■ |◆ )?[^\s\u2e80-\uffff]+")
"""What is not broken across lines. Chinese breaks anywhere, but a short heading should not."""
_TABLE_STYLE = (
    ("FONT", *WHOLE, FONT, _CELL_SIZE, 1.35 * _CELL_SIZE),
    ("TEXTCOLOR", *WHOLE, colour(colours.INK)),
    ("VALIGN", *WHOLE, "TOP"),
    ("BACKGROUND", (0, 0), (-1, 0), colour(colours.HEADING_FILL)),
    ("LINEBELOW", *WHOLE, 0.4, colour(colours.RULE)),
    *((side, *WHOLE, _CELL_PADDING) for side in ("LEFTPADDING", "RIGHTPADDING")),
    *((side, *WHOLE, 2) for side in ("TOPPADDING", "BOTTOMPADDING")),
)


def table_flowables(table: ReportTable, width: float) -> Iterator[platypus.Flowable]:
    for index, part in enumerate(_parts(table)):
        flowable = _table(part, width)
        yield platypus.KeepTogether([flowable]) if index and table.repeats_first_column else flowable


def _parts(table: ReportTable) -> Iterator[ReportTable]:
    others = np.arange(1, len(table.columns))
    across = math.ceil(len(others) / _COLUMNS_A_TABLE) if table.repeats_first_column else 1
    for part in np.array_split(others, across):
        shown = (0, *part)
        columns, rows = (
            tuple(table.columns[at] for at in shown),
            [tuple(row[at] for at in shown) for row in table.rows],
        )
        for first in range(0, len(rows), _ROWS_A_TABLE):
            yield replace(table, columns=columns, rows=tuple(rows[first : first + _ROWS_A_TABLE]))


def _table(table: ReportTable, width: float) -> platypus.Table:
    rows, numeric = [tuple(column.heading for column in table.columns), *table.rows], table.numeric
    widths = _widths(table.columns, rows, width)
    grounds = [
        ("BACKGROUND", (at, number), (at, number), colour(ground))
        for number, row in enumerate(rows)
        for at, cell in enumerate(row)
        if (ground := colours.ink_and_ground(marked(cell).kind)[1])
    ]
    alignments = [("ALIGN", (at, 0), (at, -1), "RIGHT") for at, is_number in enumerate(numeric) if is_number]
    return platypus.Table(
        [list(map(_cell, row, table.columns, widths, numeric)) for row in rows],
        colWidths=widths,
        style=[*_TABLE_STYLE, *alignments, *grounds],
        repeatRows=1,
        # A row is split between pages only where some text could not fit on one.
        splitInRow=int(any(len(str(marked(cell).value)) > _LONG_TEXT for row in rows for cell in row)),
        hAlign="LEFT",
        spaceAfter=6,
    )


def _widths(columns: Sequence[ReportColumn], rows: Sequence[Sequence[Cell]], room: float) -> list[float]:
    """Give each column its own width where the page has room. Otherwise only text that can wrap gives way."""
    texts = [
        {with_symbol(_cell_text(row[at], column), marked(row[at]).kind) for row in rows}
        for at, column in enumerate(columns)
    ]

    def widest(split: Callable[[str], list[str]]) -> np.ndarray:
        pieces = ({piece for text in column for piece in split(text)} for column in texts)
        sizes = [max((stringWidth(piece, FONT, _CELL_SIZE) for piece in each), default=0) for each in pieces]
        return np.array(sizes) + 2 * _CELL_PADDING + 1

    unwrapped = widest(str.splitlines)
    least = np.where(unwrapped <= _SHORT_LINE, unwrapped, widest(_WORDS.findall).clip(max=_LONGEST_WORD))
    wanted = np.maximum([column.width * _POINTS_A_CHARACTER for column in columns], least)
    if wanted.sum() <= room:
        return list(wanted)
    if least.sum() >= room:
        return list(least * room / least.sum())
    used = np.minimum(unwrapped, wanted)
    start, goal = (used, wanted) if used.sum() <= room else (least, used)
    return list(start + (goal - start) * (room - start.sum()) / (goal - start).sum())


def _cell(cell: Cell, column: ReportColumn, width: float, is_number: bool) -> str | platypus.Paragraph:
    """Set a cell. A plain string is many times quicker than a paragraph, and does for one unmarked line."""
    kind, text = marked(cell).kind, _cell_text(cell, column)
    if not kind and "\n" not in text and stringWidth(text, FONT, _CELL_SIZE) <= width - 2 * _CELL_PADDING:
        return drawable(text)
    return paragraph(with_symbol(text, kind), _cell_style(kind, is_number))


@cache
def _cell_style(kind: AlarmKind | None, is_number: bool) -> ParagraphStyle:
    ink = colours.ink_and_ground(kind)[0]
    return text_style(_CELL_SIZE, ink, bold=kind is not None, alignment=TA_RIGHT if is_number else TA_LEFT)


def _cell_text(cell: Cell, column: ReportColumn) -> str:
    if isinstance(cell, date):
        return format_time(cell) if isinstance(cell, pd.Timestamp) else cell.isoformat()
    value, digits = marked(cell).value, marked(cell).digits
    if isinstance(value, str):
        return value
    return format_number(value, digits) if column.decimals is None else f"{value:z.{column.decimals}f}"
