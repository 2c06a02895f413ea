"""Holds the base classes of the screens whose tabs are all about one chosen tag: Drivers and Models."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.service.events import Change
from engine.workflows.data.watches import watch_of
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import column
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.lazy_tabs import LazyTabs
from gui.widgets.result_pane import ResultPane
from gui.widgets.tag_picker import TagPicker

T = TypeVar("T")


class TagTab(Screen):
    """A tab that reloads when another tag is chosen at the top of its screen."""

    depends_on = Change.TAGS | Change.WATCHES
    tag_id = 0

    def show_tag(self, tag_id: int) -> None:
        if tag_id != self.tag_id:
            self.tag_id = tag_id
            self.abandon()
            self.note_change(self.depends_on)

    def abandon(self) -> None:
        """Drop what is still being loaded or calculated."""
        self.session.abandon(self)


class CalculatedTab(TagTab):
    """A tab whose content takes seconds to calculate, and so is not reloaded for new readings."""

    depends_on = Change.WATCHES

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.content = QWidget()
        self.pages = ResultPane(session, self.content, self.refresh)
        self.outer_layout = column(self.pages)
        self.setLayout(self.outer_layout)

    def calculate(
        self,
        title: str,
        work: Callable[[Watch, Progress], T],
        on_done: Callable[[T], object],
        on_partial: Callable[[T], object] | None = None,
    ) -> None:
        """Hide the content, and run `work` on the chosen tag's watch as a job."""
        workspace, tag_id = self.session.workspace, self.tag_id
        self.pages.show_advice(tr("Working it out. The first time can take a minute."))
        self.pages.calculate(title, lambda progress: work(watch_of(workspace, tag_id), progress), on_done, on_partial)

    def abandon(self) -> None:
        self.pages.abandon()


class TagScreen(Screen):
    """A screen with a tag picker and tabs that follow it. `buttons` go with the advice shown while it has no tags."""

    depends_on = Change.TAGS | Change.WATCHES

    def __init__(self, session: PlantSession, *buttons: QWidget) -> None:
        super().__init__(session)
        self.picker, self.tabs = TagPicker(), LazyTabs(self)
        self.tabs.page_built.connect(self._tell_of_tag)
        self.picker.activated.connect(lambda: self.follow_picker())
        self.pages = EmptyStateStack(self.tabs, *buttons)

    def show_tag(self, tag_id: int) -> None:
        self.picker.choose(tag_id)
        self.tabs.setCurrentIndex(0)
        self.follow_picker()

    def offer_tags(self, tags: Sequence[Tag], advice: str) -> None:
        """Fill the picker with the tags, or show the advice if there are none."""
        self.picker.set_tags(tags)
        self.follow_picker()
        self.pages.show_content_if(tags, advice)

    def follow_picker(self) -> None:
        """Pass the chosen tag on to every tab."""
        for tab in self.tabs.built_pages:
            self._tell_of_tag(tab)

    def _tell_of_tag(self, tab: TagTab) -> None:
        if self.picker.tag:
            tab.show_tag(self.picker.tag.id)
