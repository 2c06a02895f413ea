"""One open plant: the alarm banner, the side bar and the screens."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.domain.display.style import GAP
from engine.domain.language import tr
from engine.workflows.plants.opening import plant_details
from gui.alarms.banner import AlarmBanner
from gui.live.example_player import ExamplePlayer
from gui.live.sources_off import SourcesOff
from gui.live.waiting_files import WaitingFiles
from gui.logbook.waiting_strip import WaitingHandover
from gui.screen import Screen
from gui.screens import SCREENS, build_screen
from gui.session import PlantSession
from gui.widgets.basics import column, row
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.scrolling_page import ScrollingPage
from gui.widgets.side_bar import SideBar

_CROWDED = {"alarms": 0, "permit": 480, "data": 0, "drivers": 540, "models": 540}
"""The screens that scroll as a whole on a small display, with the height that their plots and calendars need.

The others have parts that scroll.
"""


class PlantView(QWidget):
    def __init__(self, session: PlantSession, first_screen: str) -> None:
        super().__init__()
        self.session = session
        self.simulated = plant_details(session.workspace).simulated
        self.banner = AlarmBanner(session)
        self.waiting_files = WaitingFiles(session)
        self.sources_off = SourcesOff(session)
        self.waiting_handover = WaitingHandover(session)
        self.player = ExamplePlayer(session) if self.simulated else None
        self.notice = ElidedLabel(
            tr("Simulated example plant. Drop your own exports here to start a real one."), "muted"
        )
        self._screens: dict[str, Screen] = {}
        self._pages: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self.side_bar = SideBar([tr(title) for title in SCREENS.values()], quiet_from=list(SCREENS).index("data"))
        self.banner.counted.connect(partial(self.side_bar.show_badge, list(SCREENS).index("alarms")))
        self.side_bar.currentRowChanged.connect(lambda _: self._show_current())
        self._lay_out()
        session.screen_wanted.connect(self.show_screen)
        self.show_screen(first_screen if first_screen in SCREENS else next(iter(SCREENS)))

    @property
    def current(self) -> str:
        return list(SCREENS)[self.side_bar.currentRow()]

    def show_screen(self, name: str, tag_id: int | None = None) -> None:
        if tag_id is not None:
            self.screen_named(name).show_tag(tag_id)
        self.side_bar.setCurrentRow(list(SCREENS).index(name))

    def screen_named(self, name: str) -> Screen:
        if name not in self._screens:
            screen = self._screens[name] = build_screen(name, self.session)
            self._pages[name] = ScrollingPage(screen, _CROWDED[name]) if name in _CROWDED else screen
            self._stack.addWidget(self._pages[name])
        return self._screens[name]

    def _show_current(self) -> None:
        self.screen_named(self.current)
        self._stack.setCurrentWidget(self._pages[self.current])

    def _lay_out(self) -> None:
        side = column(self.side_bar)
        side.setContentsMargins(0, GAP, 0, 0)
        body = row(side, self._stack, grow=self._stack)
        strips = self.waiting_files, self.sources_off, self.waiting_handover
        layout = column(self.banner, *strips, body, grow=body, margins=False)
        layout.setSpacing(0)
        if self.player:
            strip = row(self.notice, self.player, grow=self.notice)
            strip.setContentsMargins(10, 4, 10, 0)
            layout.insertLayout(2, strip)
        self.setLayout(layout)
