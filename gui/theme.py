"""Applies the visual language of `engine.domain.display.style` to Qt.

The window rebuilds its screens when the theme changes, so a widget may read `colours()` once, as it is built.
"""

from importlib.resources import files
from pathlib import Path

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from engine.domain.display.style import DARK, LIGHT, RADIUS, TYPE_SCALE, Colours

__all__ = ["DARK", "LIGHT", "apply_theme", "colours", "font", "translucent"]

_current = LIGHT


def colours() -> Colours:
    """Return the colours of the theme in use."""
    return _current


def translucent(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def font(size: str = "", *, bold: bool = False) -> QFont:
    """Return the PC's own font at one of the `TYPE_SCALE` sizes, for a widget that paints its text."""
    scaled = QApplication.font()
    scaled.setPointSizeF(scaled.pointSizeF() * TYPE_SCALE.get(size, 1))
    scaled.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled


def apply_theme(*, dark: bool) -> None:
    global _current
    _current = DARK if dark else LIGHT
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setStyle("Fusion")
    application.setPalette(_palette(_current))
    application.setStyleSheet(_variants(_current) + _controls(_current))


def _palette(c: Colours) -> QPalette:
    palette = QPalette(QColor(c.panel), QColor(c.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (c.panel, (role.Base, role.ToolTipBase)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent, (role.Highlight, role.Link, role.Accent)),
        (c.on_strong, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    palette.setColor(role.AlternateBase, translucent(c.grid, 0.4))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, translucent(c.muted, 0.6))
    return palette


def _variants(c: Colours) -> str:
    """Return the styles that a widget takes through `setProperty("variant", ...)`."""
    size = {name: f"font-size: {font(name).pointSizeF():.1f}pt" for name in TYPE_SCALE}
    return f"""
        QFrame[variant="card"] {{ background: {c.panel}; border: 1px solid {c.border}; border-radius: {RADIUS}px; }}
        QScrollArea[variant="clear"] {{ background: transparent; }}
        QToolBar[variant="strip"] {{ background: {c.band}; border: none; padding: 2px; }}
        QLabel[variant="heading"] {{ {size["heading"]}; font-weight: 600; }}
        QLabel[variant="title"] {{ {size["title"]}; font-weight: 600; }}
        QLabel[variant="figure"] {{ {size["figure"]}; font-weight: 600; }}
        QLabel[variant="strong"] {{ font-weight: 600; }}
        QLabel[variant="muted"] {{ color: {c.muted}; }}
        QLabel[variant="small"] {{ color: {c.muted}; {size["small"]}; }}
        QLabel[variant="alarm"] {{ color: {c.alarm}; font-weight: 600; }}
        QLabel[variant="warning"] {{ color: {c.warning}; font-weight: 600; }}
        QLabel[variant="fault"] {{ color: {c.fault}; font-weight: 600; }}
        QPushButton[variant="primary"]:enabled {{
            background: {c.accent}; border-color: {c.accent}; color: {c.on_strong};
        }}
        QPushButton[variant="primary"]:focus, QPushButton[variant="primary"]:hover {{ border-color: {c.text}; }}
        QPushButton[variant="quiet"] {{ background: transparent; border-color: transparent; padding: 2px 8px; }}
        QPushButton[variant="quiet"]:enabled {{ color: {c.accent}; }}
        QPushButton[variant="quiet"]:focus, QPushButton[variant="quiet"]:hover {{ border-color: {c.accent}; }}
        QListWidget[variant="navigation"] {{ background: {c.window}; border: none; outline: none; }}
    """


def _controls(c: Colours) -> str:
    """Return the flat look of Qt's own controls."""
    icons = Path(str(files("resources") / "icons")).as_posix()
    outlined = f"background: {c.panel}; border: 1px solid {c.border}; border-radius: 4px;"
    return f"""
        QPushButton {{ {outlined} padding: 4px 12px; outline: none; }}
        QComboBox {{ {outlined} padding: 4px 8px; }}
        QLineEdit {{ {outlined} padding: 3px 4px; }}
        QPlainTextEdit {{ {outlined} }}
        QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: none; padding: 0; }}
        QPushButton:hover, QComboBox:hover {{ border-color: {c.muted}; }}
        QPushButton:focus, QComboBox:focus, QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {c.accent}; }}
        QPushButton:pressed, QPushButton:checked {{ background: {c.band}; border-color: {c.accent}; }}
        QPushButton:disabled, QComboBox:disabled, QLineEdit:disabled {{ background: transparent; }}
        QPushButton::menu-indicator {{ subcontrol-position: right center; right: 3px; }}
        QComboBox::drop-down {{ border: none; width: 20px; }}
        QComboBox::down-arrow, QPushButton::menu-indicator {{
            image: url("{icons}/chevron.svg"); width: 10px; height: 10px;
        }}
        QListView::indicator, QCheckBox::indicator {{
            width: 12px; height: 12px; border: 1px solid {c.muted}; border-radius: 2px; background: {c.panel};
        }}
        QListView::indicator:checked, QCheckBox::indicator:checked {{
            background: {LIGHT.accent}; border-color: {c.accent}; image: url("{icons}/tick.svg");
        }}
        QTableView, QListView {{
            border: 1px solid {c.border}; selection-background-color: {c.band}; selection-color: {c.text};
        }}
        QListView::item {{ padding: 2px; }}
        QHeaderView {{ background: {c.panel}; }}
        QHeaderView::section {{
            background: {c.panel}; color: {c.muted}; border: none; border-bottom: 1px solid {c.border};
            padding: 4px 3px;
        }}
        QTabWidget::pane {{ border: none; border-top: 1px solid {c.border}; top: -1px; }}
        QTabBar::tab {{ color: {c.muted}; padding: 6px 14px; border-bottom: 2px solid transparent; }}
        QTabBar::tab:hover {{ color: {c.text}; }}
        QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
        QScrollBar {{ background: transparent; }}
        QScrollBar:vertical {{ width: 12px; }}
        QScrollBar:horizontal {{ height: 12px; }}
        QScrollBar::handle {{ background: {c.border}; border-radius: 4px; margin: 2px; }}
        QScrollBar::handle:vertical {{ min-height: 28px; }}
        QScrollBar::handle:horizontal {{ min-width: 28px; }}
        QScrollBar::handle:hover {{ background: {c.muted}; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        QProgressBar {{ background: {c.border}; border: none; border-radius: 3px; }}
        QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}
        QStatusBar::item {{ border: none; }}
    """
