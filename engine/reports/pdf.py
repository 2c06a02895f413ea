"""Writes a document as an A4 PDF. Its font is embedded and covers Chinese, so it reads the same on any PC."""

import unicodedata
from dataclasses import replace
from functools import cache
from importlib.resources import files
from io import BytesIO
from xml.sax.saxutils import escape

import pandas as pd
from reportlab import platypus
from reportlab.lib.enums import TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.numbers import format_number
from engine.domain.progress import Progress
from engine.reports import colours
from engine.reports.document import Block, Cell, Document, ReportChart, ReportColumn, ReportTable
from engine.reports.pdf_chart import TrendDrawing, colour

_FONT = "WenQuanYiMicroHei"
_MARGIN = 40
_FRAME_PADDING = 6  # ReportLab's own, inside the margins
_WIDTH = A4[0] - 2 * (_MARGIN + _FRAME_PADDING)
_POINTS_A_CHARACTER = 5.6  # of a column's width, unless the table must shrink to fit the page
_ROWS_A_TABLE = 200  # longer tables are split, since ReportLab measures all remaining rows again on each page


def _style(size: float, ink: str = colours.INK, **more: object) -> ParagraphStyle:
    return ParagraphStyle("", fontName=_FONT, fontSize=size, leading=1.35 * size, textColor=colour(ink), **more)


_TITLE = _style(18, spaceAfter=2)
_SUBTITLE = _style(9, colours.MUTED)
_SECTION = _style(13, spaceBefore=16, spaceAfter=4)
_TABLE_TITLE = _style(9.5, spaceBefore=9, spaceAfter=3)
_BODY = _style(9, spaceBefore=3, spaceAfter=3)
_WORDS, _NUMBERS = _style(8, alignment=TA_LEFT), _style(8, alignment=TA_RIGHT)
_TABLE_STYLE = (
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("BACKGROUND", (0, 0), (-1, 0), colour(colours.HEADING_FILL)),
    ("LINEBELOW", (0, 0), (-1, -1), 0.4, colour(colours.RULE)),
    *((side, (0, 0), (-1, -1), 4) for side in ("LEFTPADDING", "RIGHTPADDING")),
    *((side, (0, 0), (-1, -1), 2) for side in ("TOPPADDING", "BOTTOMPADDING")),
)


def write_pdf(document: Document, progress: Progress) -> bytes:
    _register_font()
    story = [_paragraph(document.title, _TITLE), _paragraph(document.subtitle, _SUBTITLE)]
    for index, section in enumerate(document.sections):
        progress.report(index / len(document.sections))
        room = 250 if isinstance(section.blocks[0], ReportChart) else 90
        story += [platypus.CondPageBreak(room), _paragraph(section.title, _SECTION)]
        for block in section.blocks:
            story += _flowables(block)

    def mark_page(canvas: Canvas, template: platypus.SimpleDocTemplate) -> None:
        progress.check()
        left = _MARGIN + _FRAME_PADDING
        canvas.setFont(_FONT, 7.5)
        canvas.setFillColor(colour(colours.MUTED))
        canvas.drawString(left, 24, document.subtitle)
        canvas.drawRightString(left + _WIDTH, 24, tr("Page {number}", number=template.page))
        canvas.setFont(_FONT, 9)
        canvas.setFillColor(colour(colours.LIMIT))
        canvas.drawString(left, A4[1] - 30, document.notice)

    output = BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    template = platypus.SimpleDocTemplate(output, pagesize=A4, title=document.title, author="Clearwell", **margins)
    template.build(story, onFirstPage=mark_page, onLaterPages=mark_page)
    return output.getvalue()


@cache
def _register_font() -> None:
    font = files("resources") / "fonts" / "wqy-microhei.ttc"
    pdfmetrics.registerFont(TTFont(_FONT, BytesIO(font.read_bytes())))


def _flowables(block: Block) -> list[platypus.Flowable]:
    match block:
        case str():
            return [_paragraph(block, _BODY)]
        case ReportChart():
            return [TrendDrawing(block, _WIDTH, _FONT)]
        case ReportTable():
            title = [platypus.CondPageBreak(70), _paragraph(block.title, _TABLE_TITLE)] if block.title else []
            starts = range(0, len(block.rows), _ROWS_A_TABLE)
            return [*title, *(_table(replace(block, rows=block.rows[at : at + _ROWS_A_TABLE])) for at in starts)]


def _table(table: ReportTable) -> platypus.Table:
    columns, rows = table.columns, table.rows
    styles = [_NUMBERS if numeric else _WORDS for numeric in table.numeric]
    texts = [[column.heading for column in columns], *(list(map(_cell_text, row, columns)) for row in rows)]
    scale = min(_POINTS_A_CHARACTER, _WIDTH / sum(column.width for column in columns))
    return platypus.Table(
        [list(map(_paragraph, row, styles)) for row in texts],
        colWidths=[column.width * scale for column in columns],
        style=_TABLE_STYLE,
        repeatRows=1,
        splitInRow=1,
        hAlign="LEFT",
    )


def _cell_text(cell: Cell, column: ReportColumn) -> str:
    if isinstance(cell, pd.Timestamp):
        return format_time(cell)
    if isinstance(cell, int | float):
        return format_number(cell) if column.decimals is None else f"{cell:z.{column.decimals}f}"
    return cell or ""


def _paragraph(text: str, style: ParagraphStyle) -> platypus.Paragraph:
    """Make a paragraph of plain text, which ReportLab would otherwise read as markup."""
    text = text.replace("⁻", "¯")  # as in mg·L⁻¹; the font has no superscript minus
    text = text.replace("Ⅴ", "V")  # as in Ⅴ类; the font draws that numeral blank
    if any(unicodedata.east_asian_width(character) == "W" for character in text):
        style = style.clone("", wordWrap="CJK")  # Chinese has no spaces to break a line at
    return platypus.Paragraph(escape(text).replace("\n", "<br/>"), style)
