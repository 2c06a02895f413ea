"""Keeps the forecasts of a live plant current without working each one out again at every poll."""

import pandas as pd

from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.plant.deliveries import ImportMark, import_mark, spans_since
from engine.plant.forecasts import FORECASTS
from engine.plant.tags import TAGS
from engine.workflows.alarms.evidence import stored_ids
from engine.workflows.data.flagging import stored_sources
from engine.workflows.data.watches import list_watches
from engine.workflows.forecasts.updates import current_forecast, update_forecasts
from engine.workflows.workspace import Workspace

_REVIEW_EVERY = pd.Timedelta(hours=1)  # a judgement: a refit falls due over days, and looking costs a whole grid

_Spans = dict[int, tuple[pd.Timestamp, pd.Timestamp]]


class LiveForecasts:
    """A forecast starts from the last complete step, so readings that fall within the next one leave it as it is."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._mark: ImportMark | None = None
        self._is_afresh = True
        self._tags: list[Tag] = []
        self._reviewed: pd.Timestamp | None = None

    def start_afresh(self) -> None:
        """Note a change other than a source's readings, after which nothing can be taken to be the same."""
        self._is_afresh = True

    def update(self, progress: Progress, *, is_refitting: bool = False) -> bool:
        """Issue the forecasts that may have changed, and tell whether there were any.

        While it `is_refitting`, a source's readings leave alone the tags that have no forecast yet. The refit issues
        their first, and looking for their models at every poll would hold up the alarms.
        """
        workspace = self._workspace
        earlier_tags, self._tags = self._tags, TAGS.all(workspace.plant)
        if self._tags != earlier_tags:  # a source has brought a new tag, so the models must be fitted again
            self.start_afresh()
        since, self._mark, self._is_afresh = None if self._is_afresh else self._mark, None, False
        mark, watches = import_mark(workspace.plant), list_watches(workspace)
        spans = spans_since(workspace.plant, since) if since else None
        if spans is None or any(earliest < workspace.clock.now() - _REVIEW_EVERY for earliest, _ in spans.values()):
            self._reviewed = None  # history has come, which may be enough for a first model
        unchanged = set() if spans is None else self._unchanged([tag for tag, _ in watches], spans)
        if is_refitting and spans is not None:
            unchanged |= {tag.id for tag, _ in watches if FORECASTS.latest(workspace.plant, tag.id) is None}
        update_forecasts(workspace, progress, unchanged)
        self._mark = mark
        return since is None or any(watch.estimate or tag.id not in unchanged for tag, watch in watches)

    def claim_review(self) -> bool:
        """Tell whether it is time to look for models that are due, which the caller must then do."""
        now = self._workspace.clock.now()
        if self._reviewed and abs(now - self._reviewed) < _REVIEW_EVERY:
            return False
        self._reviewed = now
        return True

    def _unchanged(self, watched: list[Tag], spans: _Spans) -> set[int]:
        workspace = self._workspace
        tags = {tag.id: tag for tag in self._tags}
        if not spans or not spans.keys().isdisjoint(stored_ids(tag for tag in tags.values() if tag.known_ahead)):
            return set()
        earliest, latest = min(first for first, _ in spans.values()), max(last for _, last in spans.values())

        def is_unchanged(tag: Tag) -> bool:
            forecast, state = current_forecast(workspace, tag.id), workspace.checks.states.get(tag.id)
            if not (forecast and state) or tag.delay or not forecast.origin < earliest <= latest < forecast.times[0]:
                return False
            own = [spans[number][1] for number in stored_ids(stored_sources(tag, tags)) if number in spans]
            return not own or max(own) + state.interval <= forecast.times[0]  # another reading is due in this step

        return {tag.id for tag in watched if is_unchanged(tag)}
