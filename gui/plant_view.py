"""One open plant: the alarm banner, the side bar and the screens."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from engine.domain.language import tr
from engine.workflows.plants.opening import plant_details
from gui.alarms.banner import AlarmBanner
from gui.live.example_player import ExamplePlayer
from gui.live.waiting_files import WaitingFiles
from gui.screen import Screen
from gui.screens import SCREENS, build_screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, column, label, row

_SIDE_BAR_WIDTH = 112


class PlantView(QWidget):
    def __init__(self, session: PlantSession, first_screen: str) -> None:
        super().__init__()
        self.session = session
        self.simulated = plant_details(session.workspace).simulated
        self.banner = AlarmBanner(session)
        self.waiting_files = WaitingFiles(session)
        self.player = ExamplePlayer(session) if self.simulated else None
        self.notice = label(tr("Simulated example plant. Drop your own exports here to start a real one."), "muted")
        self._screens: dict[str, Screen] = {}
        self._stack = QStackedWidget()
        self.side_bar = QListWidget()
        self.side_bar.setProperty("variant", "navigation")
        self.side_bar.setFixedWidth(_SIDE_BAR_WIDTH)
        self.side_bar.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.side_bar.addItems([tr(title) for title in SCREENS.values()])
        self.side_bar.currentRowChanged.connect(lambda _: self._stack.setCurrentWidget(self.screen_named(self.current)))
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
            self._screens[name] = build_screen(name, self.session)
            self._stack.addWidget(self._screens[name])
        return self._screens[name]

    def _lay_out(self) -> None:
        body = row(self.side_bar, self._stack, grow=self._stack)
        layout = column(self.banner, self.waiting_files, body, grow=body, margins=False)
        layout.setSpacing(0)
        if self.player:
            strip = row(self.notice, STRETCH, self.player)
            strip.setContentsMargins(10, 4, 10, 0)
            layout.insertLayout(2, strip)
        self.setLayout(layout)
