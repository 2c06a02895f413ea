"""Lists the limits of the plant, or of one tag, with the buttons that change them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.alarms.wording.limits import describe_limit, describe_settings
from engine.alarms.wording.periods import describe_period
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Limit
from engine.service.events import Change
from engine.workflows.alarms.limits import all_limits, periods_so_far, remove_limit, tags_to_watch
from engine.workflows.alarms.shelving import take_tag_out_of_service
from gui.alarms.limits.editor import LimitEditor
from gui.alarms.limits.standard_dialog import StandardDialog
from gui.alarms.signing import out_of_service_notice
from gui.dialogs.base import Dialog
from gui.dialogs.signing import SigningDialog
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import TableView
from gui.widgets.tag_picker import TagPicker


class LimitsTab(Screen):
    depends_on = Change.LIMITS | Change.TAGS | Change.READINGS

    def __init__(self, session: PlantSession, only_tag_id: int | None = None) -> None:
        super().__init__(session)
        self._only, self._followed = only_tag_id, 0
        self._limits: Sequence[tuple[Tag, Limit]] = ()
        self.tags, self.table, self.periods = TagPicker(), TableView(), label(wrap=True)
        self.add_button = button(tr("Add a limit to this tag…"), self._add, primary=True)
        self.standard_button = button(tr("Apply a standard…"), lambda: StandardDialog(session, self).open())
        self.change_button = button(tr("Change…"), self._change)
        self.remove_button = button(tr("Remove…"), self._remove)
        self.service_button = button(tr("Take out of service…"), self._take_out_of_service)
        self.table.selection_changed.connect(self._follow_row)
        self.table.doubleClicked.connect(self._change)
        self.pages = EmptyStateStack(self.table)
        changes = self.change_button, self.remove_button, self.service_button
        top = row(self.tags, self.add_button, self.standard_button, STRETCH, *changes)
        self.setLayout(column(top, self.pages, self.periods, grow=self.pages))
        self.standard_button.setHidden(only_tag_id is not None)

    def refresh(self) -> None:
        workspace, only = self.session.workspace, self._only

        def load() -> tuple[list[Tag], list[tuple[Tag, Limit]], list[str]]:
            limits = [(tag, limit) for tag, limit in all_limits(workspace) if only in (None, tag.id)]
            averaged = dict.fromkeys(tag for tag, limit in limits if limit.averaging)
            periods = [f"{tag.name} · {describe_period(p)}" for tag in averaged for p in periods_so_far(workspace, tag)]
            return [tag for tag in tags_to_watch(workspace) if only in (None, tag.id)], limits, periods

        self.session.load(self, load, lambda loaded: self._show(*loaded))

    def _show(self, tags: Sequence[Tag], limits: Sequence[tuple[Tag, Limit]], periods: Sequence[str]) -> None:
        chosen = [limit.id for _, limit in self._chosen()]
        self._limits = limits
        self.tags.set_tags(tags)
        self.periods.setText("\n".join(periods))
        rows = [(tag.name, describe_limit(limit), describe_settings(limit)) for tag, limit in limits]
        self.table.show_rows([tr("Tag"), tr("Limit"), tr("Settings")], rows)
        self.table.selectRow(next((at for at, (_, limit) in enumerate(limits) if limit.id in chosen), 0))
        self.add_button.setEnabled(bool(tags))
        for each in (self.change_button, self.remove_button, self.service_button):
            each.setEnabled(bool(limits))
        if limits:
            self.pages.show_content()
        elif tags:
            self.pages.show_advice(tr("No limits yet. Pick a tag above, and add one."))
        else:
            self.pages.show_advice(tr("There are no tags yet. Drop an export on the window first."))

    def _chosen(self) -> list[tuple[Tag, Limit]]:
        return [self._limits[at] for at in self.table.selected_rows()]

    def _follow_row(self) -> None:
        """Offer the selected row's tag for a new limit, unless the row was only selected again by a reload."""
        for tag, limit in self._chosen():
            if limit.id != self._followed:
                self._followed = limit.id
                self.tags.choose(tag.id)

    def _add(self) -> None:
        if self.tags.tag:
            LimitEditor(self.session, self, self.tags.tag).open()

    def _change(self) -> None:
        for tag, limit in self._chosen():
            LimitEditor(self.session, self, tag, limit).open()

    def _remove(self) -> None:
        for tag, limit in self._chosen():
            remove = partial(remove_limit, self.session.workspace, limit.id)
            about = f"{tag.name} · {describe_limit(limit)}"
            SigningDialog(self.session, self, tr("Remove"), about, remove, Change.ALARMS | Change.LIMITS).open()

    def _take_out_of_service(self) -> None:
        for tag, _ in self._chosen():
            act = partial(take_tag_out_of_service, self.session.workspace, tag.id)
            SigningDialog(self.session, self, tr("Take out of service"), out_of_service_notice(tag.name), act).open()


class LimitsDialog(Dialog):
    """Shows the limits of one tag, or of all, from another screen."""

    def __init__(self, session: PlantSession, parent: QWidget, tag_id: int | None = None) -> None:
        super().__init__(parent, tr("Limits"))
        self.limits = LimitsTab(session, tag_id)
        self.arrange(column(self.limits), row(STRETCH, button(tr("Close"), self.accept)))
        self.resize(900, 340 if tag_id else 520)
        self.finished.connect(lambda: session.abandon(self.limits))
