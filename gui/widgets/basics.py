"""Builds labels, buttons, layouts and dialogs the same way on every screen."""

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from engine.domain.display.style import GAP, PADDING
from gui.widgets.elided_label import ElidedLabel

STRETCH = None
"""Stands for empty space that takes up the spare room in a `row` or a `column`."""

_Item = QWidget | QLayout | None
_Growth = _Item | Mapping[_Item, int]
"""The item that takes the spare room, or the shares in which several take it."""


class Card(QFrame):
    """A bordered panel that stands out from the window behind it."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("variant", "card")


class TitledCard(Card):
    """A card with a heading above its content. What `grow` names takes the spare height."""

    def __init__(self, title: str, *items: _Item, grow: _Growth = None) -> None:
        super().__init__()
        self.title = ElidedLabel(title, "heading")
        layout = column(self.title, *items, grow=grow)
        layout.setContentsMargins(PADDING, GAP, PADDING, GAP)
        self.setLayout(layout)


def label(text: str = "", variant: str = "", *, wrap: bool = False) -> QLabel:
    """Return a label in one of the theme's variants. It shows no markup, since it may hold a name or a comment."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("variant", variant)
    return widget


def set_variant(widget: QWidget, variant: str) -> None:
    """Restyle a widget with another of the theme's variants."""
    if widget.property("variant") != variant:
        widget.setProperty("variant", variant)
        widget.style().polish(widget)


def set_optional_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide the label if there is none."""
    widget.setText(text)
    widget.setVisible(bool(text))


def button(text: str, on_click: Callable[[], object], *, primary: bool = False, quiet: bool = False) -> QPushButton:
    """Return a button. A screen has at most one that is `primary`, and a `quiet` one reads as a link."""
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("variant", "primary" if primary else "quiet" if quiet else "")
    widget.clicked.connect(lambda: on_click())
    return widget


def menu_button(text: str, menu: QMenu) -> QPushButton:
    """Return a button that opens the menu."""
    widget = QPushButton(f"{text} ")  # the space keeps the text clear of the arrow
    menu.setParent(widget, menu.windowFlags())
    widget.setMenu(menu)
    return widget


def check_box(text: str, is_ticked: bool) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setChecked(is_ticked)
    return widget


def drop_down(
    texts: Iterable[str] = (), chosen: int = 0, *, on_pick: Callable[[], object] | None = None, letters: int = 0
) -> QComboBox:
    """Return a list that calls `on_pick` when the user picks. `letters` fixes the width of one that starts empty."""
    widget, policy = QComboBox(minimumContentsLength=letters), QComboBox.SizeAdjustPolicy
    widget.addItems(list(texts))
    if not widget.count():  # it is filled later, perhaps while in view
        widget.setSizeAdjustPolicy(policy.AdjustToMinimumContentsLengthWithIcon if letters else policy.AdjustToContents)
    widget.setCurrentIndex(chosen)
    if on_pick:
        widget.activated.connect(lambda: on_pick())
    return widget


def row(*items: _Item, grow: _Growth = None, margins: bool = True) -> QBoxLayout:
    """Lay out the items from left to right. What `grow` names takes the spare width."""
    return _fill(QHBoxLayout(), items, grow, margins)


def column(*items: _Item, grow: _Growth = None, margins: bool = True) -> QBoxLayout:
    """Lay out the items from top to bottom. What `grow` names takes the spare height."""
    return _fill(QVBoxLayout(), items, grow, margins)


def panel(layout: QLayout) -> QWidget:
    """Return a plain widget that holds the layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """Return a frameless area that holds the layout, and scrolls up and down when that does not fit."""
    area = QScrollArea(widgetResizable=True)
    area.setProperty("variant", "clear")
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content = panel(layout)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    return area


def splitter(upper: QWidget, lower: QWidget, sizes: list[int]) -> QSplitter:
    """Return one widget above another, with a handle between them that can hide neither."""
    both = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
    both.addWidget(upper)
    both.addWidget(lower)
    both.setSizes(sizes)
    return both


def tab_widget(titles: Mapping[QWidget, str]) -> QTabWidget:
    """Return a tab widget with these pages, each under its title."""
    tabs = QTabWidget()
    for page, title in titles.items():
        tabs.addTab(page, title)
    return tabs


def _fill(layout: QBoxLayout, items: tuple[_Item, ...], grow: _Growth, margins: bool) -> QBoxLayout:
    shares = grow if isinstance(grow, Mapping) else {grow: 1}
    for item in items:
        if item is STRETCH:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item, shares.get(item, 0))
        else:
            layout.addWidget(item, shares.get(item, 0))
    if not margins:
        layout.setContentsMargins(0, 0, 0, 0)
    return layout
