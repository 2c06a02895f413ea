"""The Models screen opens on the operator's question, and keeps the engineer's tools in the tabs behind."""

from engine.domain.language import tr, translatable
from engine.domain.measurements.tags import Tag
from engine.domain.watching.watches import Watch
from engine.forecasting.features.recipes import choice_title, describe_departures
from engine.models.titles import model_description
from engine.workflows.data.watches import list_watches
from engine.workflows.forecasts.models import unavailable_models
from gui.models.service_dialog import ask_to_put_in_service
from gui.models.studies_tab import StudiesTab
from gui.models.trust_tab import TrustTab
from gui.models.tuning_tab import TuningTab
from gui.session import PlantSession
from gui.tabs import TagScreen
from gui.widgets.basics import button, column, label, row
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.lazy_tabs import LazyTab


class ModelsScreen(TagScreen):
    trust = LazyTab(translatable("How far can I trust it?"), TrustTab)
    studies = LazyTab(translatable("Compare models"), StudiesTab)
    tuning = LazyTab(translatable("Tuning"), TuningTab)

    def __init__(self, session: PlantSession) -> None:
        overview = button(tr("Go to the Overview"), lambda: session.screen_wanted.emit("overview", None))
        super().__init__(session, overview)
        self._watches: dict[int, Watch] = {}
        self._networks_checked = False
        self.in_service = ElidedLabel(variant="muted", lines=2)
        self.restore = button("", self._restore_previous)
        self.unavailable = label(variant="fault", wrap=True)
        self.tabs.currentChanged.connect(self._check_networks)
        heading = label(tr("Forecasts of"), "heading")
        top = row(heading, self.picker, self.in_service, self.restore, grow=self.in_service)
        self.setLayout(column(top, self.unavailable, self.pages, grow=self.pages))
        self.restore.hide()
        self.unavailable.hide()

    def refresh(self) -> None:
        self.session.load(self, lambda: list_watches(self.session.workspace), self._show_watches)

    def _show_watches(self, watches: list[tuple[Tag, Watch]]) -> None:
        self._watches = {tag.id: watch for tag, watch in watches}
        advice = tr("Nothing is being forecast yet. Choose a tag to watch on the Overview.")
        self.offer_tags([tag for tag, _ in watches], advice)

    def follow_picker(self) -> None:
        watch = self._watches[self.picker.tag.id] if self.picker.tag else None
        self.in_service.setText(_describe_service(watch) if watch else "")
        previous = watch and watch.previous_model
        self.restore.setVisible(bool(previous))
        if previous:
            self.restore.setText(tr("Put {model} back", model=choice_title(previous)))
            self.restore.setToolTip(describe_departures(previous))
        super().follow_picker()

    def _restore_previous(self) -> None:
        if (tag := self.picker.tag) and (previous := self._watches[tag.id].previous_model):
            ask_to_put_in_service(self.session, self, tag.id, previous)

    def _check_networks(self) -> None:
        """Find out once whether TensorFlow loads. That takes seconds, so it waits for a tab that offers networks."""
        if not self._networks_checked:
            self._networks_checked = True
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


def _describe_service(watch: Watch) -> str:
    return tr(
        "In service: {model}. {about}", model=choice_title(watch.model), about=model_description(watch.model.label)
    )
