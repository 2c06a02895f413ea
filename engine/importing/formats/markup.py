"""Reads HTML tables and Excel 2003 XML, both of which web reports save with the extension .xls."""

from html.parser import HTMLParser

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.importing import size_limits
from engine.importing.cells.sheet import Sheet, Span

_ROWS = ("tr", "row")
_CELLS = ("td", "th", "cell")
_TITLES = ("caption", "h1", "h2", "h3", "h4", "p")


def read_markup(text: str) -> list[Sheet]:
    if text.lower().rfind("table>") < max(text.lower().rfind(f"<{name}") for name in _ROWS):
        raise ClearwellError(tr("Its table stops short, so it is only half written. Export or copy it again."))
    parser = _TableParser()
    parser.feed(text)
    parser.close()
    return [sheet.finish() for sheet in parser.sheets if sheet.rows]


class _GrowingSheet:
    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: list[list[str]] = []
        self._merged: list[Span] = []
        self._covered_until: dict[int, int] = {}
        self._width = 0

    def add_cell(self, first_column: int, across: int, down: int) -> None:
        if not self.rows:
            self.rows.append([])
        row, cells = len(self.rows) - 1, self.rows[-1]
        column = max(len(cells), first_column)
        while self._covered_until.get(column, -1) >= row:
            column += 1
        self._width = max(self._width, column + across)
        size_limits.check_cells(len(self.rows), self._width, size_limits.WORKBOOK_CELLS)
        cells.extend([""] * (column + 1 - len(cells)))
        if across > 1 or down > 1:
            self._merged.append(((row, column), (row + down - 1, column + across - 1)))
            self._covered_until.update(dict.fromkeys(range(column, column + across), row + down - 1))

    def finish(self) -> Sheet:
        size_limits.check_cells(len(self.rows), self._width, size_limits.WORKBOOK_CELLS)
        return Sheet.of(self.name, [[" ".join(cell.split()) for cell in row] for row in self.rows], self._merged)


class _TableParser(HTMLParser):
    """Puts a page's tables and titles on one sheet, since a header is often a table of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.sheets = [_GrowingSheet("")]
        self._in_cell = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        sheet, tag = self.sheets[-1], tag.rpartition(":")[2]
        named = {name.rpartition(":")[2]: value or "" for name, value in attrs}
        counts = {name: int(value) for name, value in named.items() if value.isdecimal() and len(value) < 9}
        if tag == "worksheet":
            self.sheets.append(_GrowingSheet(named.get("name", "")))
        elif tag in _ROWS or (tag in _TITLES and not self._in_cell):
            sheet.rows.append([])
            self._in_cell = tag in _TITLES
            if self._in_cell:
                sheet.add_cell(0, 1, 1)
        elif tag in _CELLS:
            across = max(counts.get("colspan", 1), counts.get("mergeacross", 0) + 1)
            down = max(counts.get("rowspan", 1), counts.get("mergedown", 0) + 1)
            sheet.add_cell(counts.get("index", 1) - 1, across, down)
            self._in_cell = True
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag.rpartition(":")[2] in (*_CELLS, *_ROWS, "table"):
            self._in_cell = False

    def handle_data(self, data: str) -> None:
        if self._in_cell and self.sheets[-1].rows:
            self.sheets[-1].rows[-1][-1] += data
