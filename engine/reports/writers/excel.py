"""Writes a document as a workbook: a sheet for each section, with real dates and numbers, and Excel's own charts."""

import math
import re
import textwrap
from collections.abc import Sequence
from datetime import date
from io import BytesIO

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.worksheet import Worksheet

from engine.domain.display.numbers import format_number
from engine.domain.display.style import SYMBOLS
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind
from engine.reports.document import (
    Banner,
    Cell,
    Document,
    Footnote,
    MarkedCell,
    ReportChart,
    ReportColumn,
    ReportTable,
    SignatureLines,
    marked,
)
from engine.reports.writers import colours
from engine.reports.writers.axes import time_ticks, value_ticks
from engine.reports.writers.sheets import NOT_IN_XML

_TIME_FORMAT, _DATE_FORMAT = "yyyy-mm-dd hh:mm", "yyyy-mm-dd"
_CHART_ROWS = 19  # the rows that a chart of 9 cm covers
_COLUMN_PADDING = 5  # characters, for the indent and for fonts that run wide
_LINE_POINTS, _TALLEST_ROW_POINTS = 15, 409  # Excel's usual and greatest heights of a row
_LONGEST_SHEET_NAME = 31  # Excel's limit
_LINE_LENGTH = 130  # the characters of a paragraph that fit across a printed page
_NOT_IN_SHEET_NAMES = re.compile(r"[\\/*?:\[\]'\x00-\x1f]")
_EMU_A_POINT = 12_700


def write_excel(document: Document, progress: Progress) -> bytes:
    book = Workbook()
    book.remove(book.active)
    book.properties.creator, book.properties.title = "Clearwell", _legal(document.title)
    pages = [_Page(book, section.title, document) for section in document.sections]
    for index, (page, section) in enumerate(zip(pages, document.sections, strict=True)):
        progress.report(index / len(pages))
        for block in section.blocks:
            match block:
                case str():
                    page.add_paragraph(block)
                case Footnote():
                    page.add_paragraph(block.text, Font(name="Calibri", size=10, color=colours.MUTED))
                case Banner():
                    page.add_banner(block)
                case SignatureLines():
                    page.add_signature(block)
                case ReportTable():
                    page.add_table(block)
                case ReportChart():
                    data = _Page(book, tr("Data for {chart}", chart=block.title), document)
                    page.add_chart(_native_chart(block, data))
    output = BytesIO()
    book.save(output)
    return output.getvalue()


class _Page:
    """A sheet that is filled from the top down."""

    def __init__(self, book: Workbook, title: str, document: Document) -> None:
        self.sheet: Worksheet = book.create_sheet(_sheet_name(title, book.sheetnames))
        self.sheet.sheet_view.showGridLines = False
        self.sheet.page_setup.orientation, self.sheet.page_setup.fitToHeight = "landscape", 0
        self.sheet.sheet_properties.pageSetUpPr.fitToPage = True
        self.row = 1
        self.add_line(document.title, _bold(14))
        self.add_line(document.subtitle)
        if document.notice:
            self.add_line(document.notice, _bold(ink=colours.LIMIT))
        self.row += 1
        self.add_line(title, _bold(12))

    def add_line(self, text: str, font: Font | None = None) -> None:
        cell = self._put(1, text)
        if font:
            cell.font = font
        self.row += 1

    def add_paragraph(self, text: str, font: Font | None = None) -> None:
        """Write each sentence of a long paragraph in a row of its own, since a cell's text runs on past the page."""
        for line in re.split(r"(?<=\.) (?=[A-Z])|(?<=。)", text) if len(_widened(text)) > _LINE_LENGTH else [text]:
            if line.strip():
                self.add_line(line.strip(), font)

    def add_banner(self, banner: Banner) -> None:
        symbol = f"{SYMBOLS[banner.kind]} " if banner.kind else ""
        self.add_line(symbol + banner.text, _bold(14, colours.of_kind(banner.kind)))
        self.row += 1

    def add_signature(self, signature: SignatureLines) -> None:
        self.row += 1
        self.add_paragraph(signature.statement)
        for text in signature.labels:
            self.sheet.row_dimensions[self.row].height = 2 * _LINE_POINTS
            self._put(2, text)
            self.sheet.cell(self.row, 3).border = Border(bottom=Side("thin"))
            self.row += 1

    def add_table(self, table: ReportTable) -> range:
        """Write a table, and return the rows that it takes from the headings on."""
        if table.title:
            self.add_line(table.title, _bold())
        first = self.row
        sides = ("right" if numeric else "left" for numeric in table.numeric)
        alignments = [Alignment(wrap_text=True, vertical="top", horizontal=side, indent=1) for side in sides]
        for number, (column, alignment) in enumerate(zip(table.columns, alignments, strict=True), start=1):
            cell = self._put(number, column.heading)
            cell.font, cell.alignment = _bold(), alignment
            cell.fill = PatternFill("solid", fgColor=colours.HEADING_FILL)
            dimension = self.sheet.column_dimensions[cell.column_letter]
            dimension.width = max(dimension.width, column.width + _COLUMN_PADDING)
        self._make_room([column.heading for column in table.columns], table)
        for values in table.rows:
            self.row += 1
            for number, (column, value) in enumerate(zip(table.columns, values, strict=True), start=1):
                self._put(number, value, column.decimals).alignment = alignments[number - 1]
            self._make_room(values, table)
        self.row += 2
        return range(first, self.row - 1)

    def add_chart(self, chart: ScatterChart) -> None:
        self.sheet.add_chart(chart, f"A{self.row}")
        self.row += _CHART_ROWS

    def _make_room(self, values: Sequence[Cell], table: ReportTable) -> None:
        """Set the row's height, since not every spreadsheet program makes room for wrapped text by itself."""
        if (lines := max(map(_lines, values, table.columns))) > 1:
            self.sheet.row_dimensions[self.row].height = min(lines * _LINE_POINTS, _TALLEST_ROW_POINTS)

    def _put(self, column: int, content: Cell, decimals: int | None = None) -> SheetCell:
        cell, mark = self.sheet.cell(self.row, column), marked(content)
        value = content.value if isinstance(content, MarkedCell) else content
        symbol = f"{SYMBOLS[mark.kind]} " if mark.kind else ""
        if isinstance(value, str):
            cell.value = symbol + _legal(value)
            # openpyxl takes "=..." for a formula, and without the prefix so would Excel once the cell is edited.
            cell.data_type, cell.quotePrefix = "s", True
        elif isinstance(value, pd.Timestamp):
            cell.value, cell.number_format = value.tz_localize(None).to_pydatetime(), _TIME_FORMAT
        elif isinstance(value, date):
            cell.value, cell.number_format = value, _DATE_FORMAT
        elif value is not None and math.isfinite(value):
            places = len(format_number(value, mark.digits).partition(".")[2]) if decimals is None else decimals
            # The symbol is in the format, so that the cell stays a number.
            cell.value, cell.number_format = value, (f'"{symbol}"' if symbol else "") + f"{0:.{places}f}"
        if mark.kind:
            _emphasise(cell, mark.kind)
        return cell


def _emphasise(cell: SheetCell, kind: AlarmKind) -> None:
    ink, ground = colours.ink_and_ground(kind)
    cell.font = _bold(ink=ink)
    if ground:
        cell.fill = PatternFill("solid", fgColor=ground)


def _native_chart(chart: ReportChart, data: _Page) -> ScatterChart:
    native = ScatterChart()
    native.width, native.height, native.legend.position, native.display_blanks = 26, 9, "b", "gap"
    _set_axes(native, chart)
    data.add_line(
        tr("A long period is thinned for drawing, with its peaks and dips kept. An export has every reading.")
    )

    def plot(rows: range, column: int, colour: str, dash: str = "solid") -> Series:
        times = Reference(data.sheet, min_col=1, min_row=rows[0] + 1, max_row=rows[-1])
        values = Reference(data.sheet, min_col=column, min_row=rows[0], max_row=rows[-1])
        series = Series(values, times, title_from_data=True)
        series.smooth, series.marker.symbol = False, "none"
        series.graphicalProperties.line = LineProperties(solidFill=colour, w=_EMU_A_POINT * 5 // 4, prstDash=dash)
        native.series.append(series)
        return series

    def tabulate(headings: list[str], frame: pd.DataFrame) -> range:
        columns = (ReportColumn(tr("Time"), 16), *(ReportColumn(heading, 16) for heading in headings))
        return data.add_table(ReportTable("", columns, tuple(frame.itertuples(name=None))))

    if chart.limits:
        levels = pd.DataFrame([[line.value for line in chart.limits]] * 2, [chart.start, chart.end])
        rows = tabulate([f"{line.label} ({line.value:g})" for line in chart.limits], levels)
        for column in range(2, len(chart.limits) + 2):
            plot(rows, column, colours.LIMIT, "dash" if column == 2 else "sysDot")
    if len(chart.forecast):
        rows = tabulate([tr("Forecast"), tr("90 % from"), tr("90 % to")], chart.forecast[["median", "lower", "upper"]])
        for column, dash in ((2, "solid"), (3, "sysDot"), (4, "sysDot")):
            plot(rows, column, colours.FORECAST, dash)
    if len(chart.readings):
        series = plot(tabulate([chart.readings_name or tr("Readings")], chart.readings.to_frame()), 2, colours.INK)
        # A reading with a gap on both sides has no line.
        _mark_points(series, "circle", 4 if chart.are_samples else 2, colours.INK, joined=not chart.are_samples)
    if len(chart.figures):
        plot(tabulate([tr("Each period's figure")], chart.figures.to_frame()), 2, colours.FORECAST)
    if len(chart.exceedances):
        series = plot(tabulate([tr("Exceedances")], chart.exceedances.to_frame()), 2, colours.LIMIT)
        _mark_points(series, "triangle", 9, colours.LIMIT, joined=False)
    return native


def _mark_points(series: Series, symbol: str, size: int, colour: str, joined: bool) -> None:
    series.marker.symbol, series.marker.size = symbol, size
    series.marker.graphicalProperties = GraphicalProperties(solidFill=colour, ln=LineProperties(solidFill=colour))
    if not joined:
        series.graphicalProperties.line = LineProperties(noFill=True)


def _set_axes(native: ScatterChart, chart: ReportChart) -> None:
    times, values = native.x_axis, native.y_axis
    step, day = time_ticks(chart)[1], pd.Timedelta(days=1)
    # Excel counts its ticks from the start of the axis, so that has to be a round time.
    times.scaling.min, times.scaling.max = to_excel(chart.start.floor(min(step, day))), to_excel(chart.end)
    times.majorUnit = step / day
    times.number_format = "mm-dd hh:mm" if times.majorUnit < 1 else "yyyy-mm-dd"
    times.majorGridlines, times.tickLblPos = None, "low"
    values.scaling.min, *_, values.scaling.max = value_ticks(chart)
    values.number_format = "General"
    values.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill=colours.RULE))
    native.title = _legal(f"{chart.title} ({chart.unit})" if chart.unit else chart.title)
    native.title.overlay = times.delete = values.delete = False


def _bold(size: int = 11, ink: str = colours.INK) -> Font:
    return Font(name="Calibri", size=size, bold=True, color=ink)


def _lines(cell: Cell, column: ReportColumn) -> int:
    """Estimate how many lines a cell wraps to."""
    text = marked(cell).value
    if not isinstance(text, str):
        return 1
    return sum(len(textwrap.wrap(line, column.width + 2)) for line in _widened(text).splitlines())


def _widened(text: str) -> str:
    """Give letters that take as much room as the text. A Chinese character is twice as wide as one."""
    return "".join(character if character.isascii() else "xx" for character in text)


def _legal(text: str) -> str:
    """Replace the characters that XML, and so a workbook, cannot hold."""
    return NOT_IN_XML.sub(" ", text)


def _sheet_name(title: str, taken: list[str]) -> str:
    name = _NOT_IN_SHEET_NAMES.sub(" ", _legal(title))[:_LONGEST_SHEET_NAME].strip()
    # Excel keeps "History" for itself.
    if not name or name.casefold() in ("history", *(other.casefold() for other in taken)):
        suffix = f" ({len(taken) + 1})"
        return name[: _LONGEST_SHEET_NAME - len(suffix)] + suffix
    return name
