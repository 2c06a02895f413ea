"""The Data screen opens on the operator's question, and keeps the engineer's statistics in its last two tabs."""

import pandas as pd

from engine.cleaning.quality import Finding
from engine.domain.language import tr, translatable
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from engine.workflows.data.quality import is_large
from engine.workflows.data.watches import list_tags
from engine.workflows.plants.opening import plant_details
from gui.data.files_tab import FilesTab
from gui.data.lab.sheet_dialog import open_lab_sheet
from gui.data.quality.coverage_tab import CoverageTab
from gui.data.quality.flags_tab import FlagsTab
from gui.data.statistics.preprocessing_tab import PreprocessingTab
from gui.data.statistics.tab import StatisticsTab
from gui.data.tab import DataSelection, DataTab
from gui.data.tags.tab import TagsTab
from gui.importing.flow import choose_files
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, drop_down, label, panel, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.lazy_tabs import LazyTab, LazyTabs
from gui.widgets.tag_picker import TagPicker

_PERIODS = {
    translatable("Last 7 days of data"): pd.Timedelta(days=7),
    translatable("Last 30 days of data"): pd.Timedelta(days=30),
    translatable("Last year of data"): pd.Timedelta(days=365),
    translatable("All data"): None,
}
# A large plant opens on the last 30 days, by judgement, since all its history is slow to check.
_LARGE_PLANT_PERIOD = 1


class DataScreen(Screen):
    depends_on = Change.TAGS | Change.READINGS

    coverage = LazyTab(translatable("Coverage"), CoverageTab)
    flags = LazyTab(translatable("Flags"), FlagsTab)
    tag_list = LazyTab(translatable("Tags"), TagsTab)
    files = LazyTab(translatable("Files"), FilesTab)
    statistics = LazyTab(translatable("Statistics"), StatisticsTab)
    preprocessing = LazyTab(translatable("Preprocessing"), PreprocessingTab)

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._tags: list[Tag] = []
        self.picker, self.period = TagPicker(), drop_down(map(tr, _PERIODS), -1, on_pick=self._pass_on_selection)
        self.tabs = LazyTabs(self)
        self.tabs.page_built.connect(self._connect_tab)
        self.picker.activated.connect(lambda: self._pass_on_selection())
        self.tabs.currentChanged.connect(lambda: self._offer_choices())
        self._import_buttons = [
            button(tr("Import files…"), lambda: choose_files(session, self), primary=primary)
            for primary in (False, True)
        ]
        self.lab_sheet = button(tr("Lab sheet…"), lambda: open_lab_sheet(session, self))
        self._lay_out()

    def refresh(self) -> None:
        workspace = self.session.workspace
        self.session.load(
            self,
            lambda: (list_tags(workspace), is_large(workspace), plant_details(workspace).simulated),
            lambda loaded: self._show_tags(*loaded),
        )

    def show_tag(self, tag_id: int) -> None:
        self._show_flags(tag_id, None)

    def _connect_tab(self, tab: DataTab) -> None:
        tab.tag_wanted.connect(self._show_flags)
        self._pass_on_selection()

    def _lay_out(self) -> None:
        top = row(
            label(tr("Data"), "heading"), self.picker, self.period, STRETCH, self.lab_sheet, self._import_buttons[0]
        )
        self.pages = EmptyStateStack(panel(column(top, self.tabs, margins=False)), self._import_buttons[1])
        self.setLayout(column(self.pages))
        self._offer_choices()

    def _show_tags(self, tags: list[Tag], large: bool, simulated: bool) -> None:
        for each in self._import_buttons:
            each.setVisible(not simulated)  # real readings never go into the example
        if tags != self._tags:  # or each live update would close the list under the user's hand
            self._tags = tags
            self.picker.set_tags(tags)
        if not tags:
            self.pages.show_advice(tr("There are no readings yet. Drop an export on this window to begin."))
            return
        if self.period.currentIndex() < 0:
            self.period.setCurrentIndex(_LARGE_PLANT_PERIOD if large else len(_PERIODS) - 1)
        self._pass_on_selection()
        self.pages.show_content()

    def _show_flags(self, tag_id: int, finding: Finding | None) -> None:
        self.picker.choose(tag_id)
        self._pass_on_selection()
        self.flags.zoom_to(finding)
        self.tabs.setCurrentWidget(self.flags)

    def _pass_on_selection(self) -> None:
        if self.picker.tag:
            selection = DataSelection(self._tags, self.picker.tag, list(_PERIODS.values())[self.period.currentIndex()])
            for tab in self.tabs.built_pages:
                tab.set_selection(selection)

    def _offer_choices(self) -> None:
        tab = self.tabs.current_page
        self.picker.setVisible(tab.uses_tag)
        self.period.setVisible(tab.uses_period)
