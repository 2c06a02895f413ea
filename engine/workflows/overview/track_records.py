"""Says how far a tag's forecasts can be trusted: from those issued, or from a backtest until they are enough."""

from dataclasses import dataclass

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Alarm, AlarmKind
from engine.domain.watching.watches import Watch
from engine.forecasting.evaluation.scores import score
from engine.forecasting.evaluation.track_record import describe_scores, track_record
from engine.forecasting.studies.plans import StudyKind
from engine.plant import journal
from engine.plant.forecasts import FORECASTS
from engine.workflows.analysis.study_records import RESULTS, study_key
from engine.workflows.forecasts.grids import load_grid, resolve_timing
from engine.workflows.workspace import Workspace

_RECORD_ROWS = 2000  # the latest steps over which issued forecasts are scored
_LAST_BREACHES = 12  # a judgement: few enough to be recent, and enough to mean something


@dataclass(frozen=True)
class ForecastRecord:
    sentence: str = ""
    worsened: bool = False
    needs_backtest: bool = False


def forecast_record(workspace: Workspace, watch: Watch, progress: Progress) -> ForecastRecord:
    """Give the record from what is stored, which trains nothing."""
    try:
        grid = load_grid(workspace, watch, last_rows=_RECORD_ROWS, inputs=(), progress=progress)
    except NotEnoughHistoryError:
        return ForecastRecord()
    issued = FORECASTS.points(workspace.plant, watch.tag_id, grid.values.index[0], grid.values.index[-1])
    live, warned = (
        track_record(issued, grid),
        _describe_warnings(journal.alarms_during(workspace.plant, None, None, watch.tag_id)),
    )
    if score(issued, grid).overall.enough:
        worse = tr("Lately its forecasts have been worse than usual.") if live.worsened else ""
        return ForecastRecord(" ".join(filter(None, (worse, live.sentence, warned))), live.worsened)
    key = study_key(watch.tag_id, StudyKind.SERVICE, grid.step, resolve_timing(workspace, watch).steps)
    tested = next((each for each in RESULTS.all(workspace.plant, key) if each.choice == watch.model), None)
    if tested is None or not tested.overall.enough:
        return ForecastRecord(f"{live.sentence} {warned}".strip(), needs_backtest=tested is None)
    sentence = tr("Tested on past readings. {score}", score=describe_scores(tested.card, grid.tags[grid.target].unit))
    return ForecastRecord(f"{sentence} {warned}".strip())


def backtest_for_record(workspace: Workspace, watch: Watch, progress: Progress) -> None:
    """Run and keep the backtest that the Models screen shows too."""
    from engine.workflows.analysis.studies import open_study, run_study

    study = open_study(workspace, watch, StudyKind.SERVICE, [watch.model], progress.part(0, 0.05))
    try:
        run_study(workspace, study, progress.part(0.05, 1))
    finally:
        workspace.heavy.release()  # or a window that only watches would hold this child's memory for good


def _describe_warnings(alarms: list[Alarm]) -> str:
    """Count the latest breaches that a warning stood for when they began. Those from before any watch are left out."""
    sounded = [alarm for alarm in alarms if not alarm.historic and not alarm.withdrawn]
    breaches = [alarm for alarm in sounded if alarm.kind is AlarmKind.MEASURED][-_LAST_BREACHES:]
    warnings = [alarm for alarm in sounded if alarm.kind is AlarmKind.FORECAST]
    warned = sum(any(_foretold(warning, breach) for warning in warnings) for breach in breaches)
    if len(breaches) > 1:
        return tr("Warned of {warned} of the last {count} breaches.", warned=warned, count=len(breaches))
    return (
        ""
        if not breaches
        else tr("It warned of the last breach.")
        if warned
        else tr("It did not warn of the last breach.")
    )


def _foretold(warning: Alarm, breach: Alarm) -> bool:
    same_limit = warning.condition.limit_id == breach.condition.limit_id
    still_stood = warning.condition.ended is None or warning.condition.ended >= breach.condition.started
    return same_limit and warning.raised_at < breach.raised_at and still_stood
