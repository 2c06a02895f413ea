"""The Models screen. It opens on the operator's question; the engineer's tools are in the tabs behind."""

from PySide6.QtWidgets import QTabWidget, QVBoxLayout

from engine.domain.language import tr
from engine.domain.tags import Tag
from engine.domain.watches import Watch
from engine.forecasting.features.recipes import describe_choice, describe_departures
from engine.workflows.data.watches import list_watches
from engine.workflows.forecasts.models import unavailable_models
from gui.models.service_dialog import ask_to_put_in_service
from gui.models.studies_tab import StudiesTab
from gui.models.trust_tab import TrustTab
from gui.models.tuning_tab import TuningTab
from gui.screen import Screen
from gui.session import Change, PlantSession
from gui.widgets.basics import button, label, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.tag_picker import TagPicker


class ModelsScreen(Screen):
    depends_on = Change.TAGS | Change.WATCHES

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._watches: dict[int, Watch] = {}
        self._networks_tried = False
        self.picker = TagPicker()
        self.picker.activated.connect(lambda: self._pass_on_tag())
        self.in_service = label(variant="muted", wrap=True)
        self.restore = button("", self._restore_previous)
        self.unavailable = label(variant="fault", wrap=True)
        self.trust, self.studies, self.tuning = TrustTab(session), StudiesTab(session), TuningTab(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.trust, tr("How far can I trust it?"))
        self.tabs.addTab(self.studies, tr("Compare models"))
        self.tabs.addTab(self.tuning, tr("Tuning"))
        self.tabs.currentChanged.connect(self._try_networks)
        overview = button(tr("Go to the Overview"), lambda: session.screen_wanted.emit("overview", None))
        self.pages = EmptyStateStack(self.tabs, overview)

        top = row(label(tr("Forecasts of"), "heading"), self.picker, self.in_service, self.restore)
        top.setStretchFactor(self.in_service, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.unavailable)
        layout.addWidget(self.pages, 1)
        self.restore.hide()
        self.unavailable.hide()

    def refresh(self) -> None:
        self.session.load(self, lambda: list_watches(self.session.workspace), self._show_watches)

    def show_tag(self, tag_id: int) -> None:
        self.picker.choose(tag_id)
        self.tabs.setCurrentWidget(self.trust)
        self._pass_on_tag()

    def _show_watches(self, watches: list[tuple[Tag, Watch]]) -> None:
        self._watches = {tag.id: watch for tag, watch in watches}
        self.picker.set_tags([tag for tag, _ in watches])
        self._pass_on_tag()
        if watches:
            self.pages.show_content()
        else:
            self.pages.show_advice(tr("Nothing is being forecast yet. Choose a tag to watch on the Overview."))

    def _pass_on_tag(self) -> None:
        watch = self._watches[self.picker.tag.id] if self.picker.tag else None
        self.in_service.setText(tr("In service: {model}", model=describe_choice(watch.model)) if watch else "")
        previous = watch and watch.previous_model
        self.restore.setVisible(bool(previous))
        if previous:
            self.restore.setText(tr("Put {model} back", model=describe_choice(previous)))
            self.restore.setToolTip(describe_departures(previous))
        if watch:
            for tab in (self.trust, self.studies, self.tuning):
                tab.show_tag(watch.tag_id)

    def _restore_previous(self) -> None:
        if (tag := self.picker.tag) and (previous := self._watches[tag.id].previous_model):
            ask_to_put_in_service(self.session, self, tag.id, previous)

    def _try_networks(self) -> None:
        """It takes seconds, so it waits until someone opens a tab that offers them."""
        if not self._networks_tried:
            self._networks_tried = True
            self.session.run(
                "", lambda progress: unavailable_models(self.session.workspace, progress), self._show_unavailable
            )

    def _show_unavailable(self, names: tuple[str, ...]) -> None:
        self.unavailable.setVisible(bool(names))
        self.unavailable.setText(
            tr(
                "TensorFlow cannot be loaded on this computer, so these models and the recipes that use them are "
                "unavailable: {names}. All the others work.",
                names=", ".join(names),
            )
        )
