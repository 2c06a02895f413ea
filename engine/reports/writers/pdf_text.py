"""Sets plain text in the PDF's one font, which is embedded and covers Chinese, so that it reads the same on any PC."""

import unicodedata
from functools import cache
from importlib.resources import files
from io import BytesIO
from xml.sax.saxutils import escape

from reportlab import platypus
from reportlab.lib.colors import Color, HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from engine.domain.display.style import SYMBOLS
from engine.domain.watching.alarms import AlarmKind
from engine.reports.writers import colours

FONT = "WenQuanYiMicroHei"
WHOLE = (0, 0), (-1, -1)
"""The first and last cell of any table."""
# The font has no superscript minus, as in mg·L⁻¹, nor the subscript of BOD₅, and draws the numeral of Ⅴ类 blank.
_STAND_INS = str.maketrans("⁻₀₅₆₇₈₉Ⅴ", "¯056789V")
_BOLD_STROKE = 0.035  # of the font's size; chosen by eye


@cache
def register_font() -> None:
    font = files("resources") / "fonts" / "wqy-microhei.ttc"
    pdfmetrics.registerFont(TTFont(FONT, BytesIO(font.read_bytes())))


def colour(code: str) -> Color:
    return HexColor(f"#{code}")


def text_style(size: float, ink: str = colours.INK, bold: bool = False, **more: object) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=FONT, fontSize=size, leading=1.35 * size, textColor=colour(ink), bold=bold, **more
    )


def drawable(text: str) -> str:
    return text.translate(_STAND_INS)


def with_symbol(text: str, kind: AlarmKind | None) -> str:
    return f"{SYMBOLS[kind]} {text}" if kind else text


def fitted(text: str, size: float, width: float) -> str:
    """Shorten a line of text to a width."""
    if pdfmetrics.stringWidth(text, FONT, size) <= width:
        return text
    text = text[: int(width)]
    while text and pdfmetrics.stringWidth(f"{text}…", FONT, size) > width:
        text = text[:-1]
    return f"{text}…"


def paragraph(text: str, style: ParagraphStyle) -> platypus.Paragraph:
    """Make a paragraph of plain text, which ReportLab would otherwise read as markup."""
    if any(unicodedata.east_asian_width(character) == "W" for character in text):
        style = style.clone("", wordWrap="CJK")  # Chinese has no spaces to break a line at
    return _Paragraph(escape(drawable(text)).replace("\n", "<br/>"), style)


class _Paragraph(platypus.Paragraph):
    def draw(self) -> None:
        """Draw bold text by stroking its outlines too, since the font has one weight."""
        if self.style.bold:
            self.canv.setStrokeColor(self.style.textColor)
            self.canv.setLineWidth(_BOLD_STROKE * self.style.fontSize)
            self.canv.addLiteral("2 Tr")
        super().draw()
