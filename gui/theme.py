"""Defines the control-room colours (ISA-101): calm greys, with strong colour kept for what is abnormal.

The window rebuilds its screens when the theme changes, so a widget may read `colours()` once, as it is built.
"""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    text: str
    muted: str
    border: str
    reading: str
    accent: str
    """Forecasts, selections and the main button."""
    alarm: str
    """A measured breach."""
    warning: str
    """A forecast breach."""
    fault: str
    """Doubtful or missing data."""
    on_strong: str
    """Text on any of the last four."""
    series: tuple[str, ...]
    """For telling several calm things apart."""


LIGHT = Colours(
    window="#e9ebee",
    panel="#fafbfc",
    text="#1c2228",
    muted="#5b656f",
    border="#c5cad0",
    reading="#2f3942",
    accent="#2563a0",
    alarm="#c62828",
    warning="#a85a00",
    fault="#7b3fa0",
    on_strong="#ffffff",
    series=("#2563a0", "#3f8578", "#86744f", "#66718f", "#4fa0c4", "#73853f", "#96687f", "#7d858d"),
)
DARK = Colours(
    window="#1d2125",
    panel="#272c31",
    text="#e2e6ea",
    muted="#9ba5af",
    border="#454c54",
    reading="#cdd4da",
    accent="#6fb0ec",
    alarm="#ff7070",
    warning="#f2b041",
    fault="#c79af0",
    on_strong="#14171a",
    series=("#6fb0ec", "#6fc2b2", "#c7b285", "#a0abcc", "#8fd6f2", "#aec277", "#d19fb9", "#aab2ba"),
)

_current = LIGHT


def colours() -> Colours:
    """Return the colours of the theme in use."""
    return _current


def translucent(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def apply_theme(*, dark: bool) -> None:
    global _current
    _current = DARK if dark else LIGHT
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setStyle("Fusion")
    application.setPalette(_palette(_current))
    application.setStyleSheet(_style_sheet(_current))


def _palette(c: Colours) -> QPalette:
    palette = QPalette(QColor(c.panel), QColor(c.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (c.panel, (role.Base, role.ToolTipBase)),
        (c.window, (role.AlternateBase,)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent, (role.Highlight, role.Link, role.Accent)),
        (c.on_strong, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, translucent(c.muted, 0.6))
    return palette


def _style_sheet(c: Colours) -> str:
    """Return the styles of the variants, which a widget takes through `setProperty("variant", ...)`."""
    return f"""
        QFrame[variant="card"] {{ background: {c.panel}; border: 1px solid {c.border}; border-radius: 4px; }}
        QLabel[variant="heading"] {{ font-size: 12pt; font-weight: 600; }}
        QLabel[variant="figure"] {{ font-size: 20pt; font-weight: 600; }}
        QLabel[variant="muted"] {{ color: {c.muted}; }}
        QLabel[variant="alarm"] {{ color: {c.alarm}; font-weight: 600; }}
        QLabel[variant="warning"] {{ color: {c.warning}; font-weight: 600; }}
        QLabel[variant="fault"] {{ color: {c.fault}; font-weight: 600; }}
        QPushButton[variant="primary"] {{
            background: {c.border}; border: none; border-radius: 3px; padding: 5px 14px;
        }}
        QPushButton[variant="primary"]:enabled {{ background: {c.accent}; color: {c.on_strong}; }}
        QListView::indicator:unchecked, QCheckBox::indicator:unchecked {{
            width: 12px; height: 12px; border: 1px solid {c.muted}; background: {c.panel};
        }}
        QListWidget[variant="navigation"] {{ background: {c.window}; border: none; outline: none; font-size: 11pt; }}
        QListWidget[variant="navigation"]::item {{ padding: 10px 8px; border-left: 3px solid transparent; }}
        QListWidget[variant="navigation"]::item:selected {{
            background: {c.panel}; color: {c.text}; border-left: 3px solid {c.accent};
        }}
    """
