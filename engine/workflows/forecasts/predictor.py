"""The life of a watched tag's stored model, which is the same for forecasts and estimates: train, predict and keep."""

import hashlib
from abc import ABC, abstractmethod
from typing import ClassVar

from engine.alarms.warnings import is_current
from engine.cleaning.timing import Timing
from engine.domain.forecasts import Forecast, ForecastTask
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.forecasting.serving import GridExtent, ModelKind
from engine.forecasting.training.storage import UnreadableModelError
from engine.forecasting.training.trained import MOST_ROWS
from engine.plant.database.encoding import to_json
from engine.plant.deliveries import import_mark
from engine.plant.forecasts import ForecastLog, add_forecast, load_model, save_model
from engine.plant.tags import get_tag
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.limits import limits_of, thresholds_for
from engine.workflows.data.flagging import EXCLUSIONS, tag_interval
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.grids import candidate_tags, pinned_names, with_counted
from engine.workflows.forecasts.rounding import rounded
from engine.workflows.workspace import Workspace


class Predictor(ABC):
    """One watch's stored model. A watch that differs from the saved one is a trial, and disturbs nothing."""

    kind: ClassVar[ModelKind]
    log: ClassVar[ForecastLog]
    # These two are parts of keys in the plant file, so their values must never change.
    model_key: ClassVar[str]
    record_key: ClassVar[str]

    def __init__(self, workspace: Workspace, watch: Watch) -> None:
        self._workspace = workspace
        self._watch = watch
        self._in_service = watch == self.settings_of(watch_of(workspace, watch.tag_id))
        self._key = f"{watch.tag_id}/{self.model_key}/{'service' if self._in_service else 'trial'}"
        timing = self._timing()
        self._task = ForecastTask(timing.steps, watch.model, pinned_names(workspace, watch))
        self._fingerprint = self._take_fingerprint(timing)
        self.model = load_model(workspace.plant, self._key, self._fingerprint)

    @staticmethod
    def settings_of(saved: Watch) -> Watch:
        """Return those settings of a saved watch that the model in service follows."""
        return saved

    def issue(self, progress: Progress) -> Forecast | None:
        """Predict with the model as it is, and keep the result if it is new. Return None while there is no model."""
        extent = self._extent(progress.part(0, 0))
        if extent is None:
            return None
        grid = self._grid(extent.tags, extent.rows, progress.part(0, 0.3))
        forecast = rounded(self._predict(grid, progress.part(0.3, 1)))
        if self._in_service and forecast != self.log.latest(self._workspace.plant, self._watch.tag_id):
            self._keep(forecast, extent, progress.part(1, 1))
        return forecast

    def has_current_forecast(self) -> bool:
        """Tell whether the last forecast that was kept is recent enough to raise a warning."""
        workspace, tag = self._workspace, get_tag(self._workspace.plant, self._watch.tag_id)
        latest = self.log.latest(workspace.plant, tag.id)
        return latest is not None and is_current(latest, workspace.clock.now(), tag_interval(workspace, tag))

    def is_due(self, progress: Progress) -> bool:
        """Tell whether the model is missing, unreadable or in need of a refit."""
        if self._extent(progress) is None:
            return True
        grid = self._grid((), MOST_ROWS, progress)  # a change to any input tag shows in the fingerprint
        return self._workspace.live.run(self.kind.needs_refit, self.model, grid, progress=progress)

    def train(self, progress: Progress) -> bytes:
        model = self._fit(progress)
        save_model(self._workspace.plant, self._key, self._fingerprint, model)
        self.model = model
        return model

    def ready_model(self, progress: Progress) -> bytes:
        """Return the stored model, after training it if it is missing or due."""
        return self.train(progress) if self.model is None or self.is_due(progress.part(0, 0)) else self.model

    def forecast(self, progress: Progress) -> Forecast:
        """Train the model if it needs it, and then predict with it."""
        self.ready_model(progress.part(0, 0.9))
        forecast = self.issue(progress.part(0.9, 1))
        assert forecast is not None
        return forecast

    @abstractmethod
    def _timing(self) -> Timing: ...

    @abstractmethod
    def _grid(self, inputs: tuple[str, ...] | None, rows: int, progress: Progress) -> Grid: ...

    def _fit(self, progress: Progress) -> bytes:
        grid = self._grid(None, MOST_ROWS, progress.part(0, 0.1))
        return self._workspace.training.run(self.kind.train_to_bytes, grid, self._task, progress=progress.part(0.1, 1))

    def _predict(self, grid: Grid, progress: Progress) -> Forecast:
        workspace, tag_id = self._workspace, self._watch.tag_id
        evidence = TagEvidence(workspace, get_tag(workspace.plant, tag_id))
        grid = with_counted(grid, evidence, limits_of(workspace, tag_id), grid.values.index[-1])
        thresholds = thresholds_for(workspace, tag_id)
        return workspace.live.run(self.kind.issue_from, self.model, grid, thresholds, progress=progress)

    def _keep(self, forecast: Forecast, extent: GridExtent, progress: Progress) -> None:
        add_forecast(self._workspace.plant, self._watch.tag_id, forecast, self._workspace.clock.now())

    def _extent(self, progress: Progress) -> GridExtent | None:
        try:
            return self._workspace.live.run(self.kind.extent, self.model, progress=progress) if self.model else None
        except UnreadableModelError:
            return None

    def _take_fingerprint(self, timing: Timing) -> str:
        """Hash everything, other than new readings, that would make training turn out differently."""
        plant = self._workspace.plant
        tags = [get_tag(plant, self._watch.tag_id), *candidate_tags(self._workspace, self._watch)]
        parts = [self._task, timing, import_mark(plant).undone, *tags, *EXCLUSIONS.all(plant)]
        return hashlib.sha256("".join(map(to_json, parts)).encode()).hexdigest()
