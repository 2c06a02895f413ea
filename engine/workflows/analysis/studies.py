"""Running studies a row at a time, and keeping each so that a study can resume."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.forecasting.evaluation.backtests import default_test_from
from engine.forecasting.features.recipes import choice_title
from engine.forecasting.studies import METHODS_VERSION
from engine.forecasting.studies.conclusions import describe_best
from engine.forecasting.studies.plans import Entrant, StudyKind, describe_entrant, plan, usual_seconds
from engine.forecasting.studies.results import StudyResult, evaluate, scoreboard
from engine.forecasting.training.trained import MOST_ROWS
from engine.plant.database.encoding import to_json
from engine.plant.records import Records
from engine.workflows.analysis.study_records import RESULTS, study_key
from engine.workflows.forecasts.forecasting import forecast_task
from engine.workflows.forecasts.grids import load_estimate_grid, load_grid
from engine.workflows.workspace import Workspace

_GROWTH_BEFORE_STALE = 1.1  # a judgement: with a tenth more history, the rows are worth running again
_OF_ANY_MODEL = (StudyKind.SERVICE, StudyKind.LEADERBOARD)


@dataclass(frozen=True)
class HoldoutPeriod:
    """What all of a study's rows are judged on. It stays fixed as readings arrive, so that the rows compare."""

    test_from: pd.Timestamp
    until: pd.Timestamp
    digest: str
    """Of the target's values up to `until`, the other tags' names, the task, and the models' version."""


_PERIODS = Records("study period", HoldoutPeriod)


@dataclass(frozen=True)
class Study:
    kind: StudyKind
    key: str
    grid: Grid
    task: ForecastTask
    period: HoldoutPeriod
    entrants: tuple[Entrant, ...]
    results: tuple[StudyResult, ...]
    problems: tuple[tuple[Entrant, str], ...] = ()
    """Why a row could not be run. It is tried again when the study resumes."""
    older: "Study | None" = None
    """What was kept from before the tags or the readings changed. It stands until a row of this study is run."""

    @property
    def tag(self) -> Tag:
        return self.grid.tags[self.grid.target]

    @property
    def waiting(self) -> list[Entrant]:
        done = [result.entrant for result in self.results]
        return [entrant for entrant in self.entrants if entrant not in done]

    @property
    def expected_duration(self) -> pd.Timedelta:
        """Estimate how long the rows still waiting will take."""
        readings = int(self.grid.values[self.grid.target].count())
        # Until there are rows to go by, the first guess stands as if it had been proved over this long.
        guessed = taken = 20.0
        for result in self.results:
            guessed, taken = guessed + usual_seconds(result.entrant, readings), taken + result.seconds
        return pd.Timedelta(seconds=sum(usual_seconds(entrant, readings) for entrant in self.waiting) * taken / guessed)

    @property
    def scoreboard(self) -> pd.DataFrame:
        return scoreboard(self.kind, self.results)

    def label(self, entrant: Entrant) -> str:
        return choice_title(entrant.choice) if self.kind in _OF_ANY_MODEL else describe_entrant(self.kind, entrant)

    @property
    def conclusion(self) -> str:
        scores = [(self.label(result.entrant), result.overall) for result in self.results]
        return describe_best(scores, self.tag.unit) if scores else ""


def open_study(
    workspace: Workspace,
    watch: Watch,
    kind: StudyKind,
    models: Sequence[ModelChoice],
    progress: Progress,
    *,
    test_from: pd.Timestamp | None = None,
    fresh: bool = False,
) -> Study:
    """Load a study as far as it has got, without running or changing anything.

    It starts anew if the target's readings were changed, or the history has since grown by a tenth. The rows from
    before then come with it, as `older`.
    """
    grid, task = _grid_and_task(workspace, watch, kind, progress)
    key = _key(watch, kind, grid, task)
    period, kept, older = _PERIODS.get(workspace.plant, key), RESULTS.all(workspace.plant, key), None
    if fresh or not (period and test_from in (None, period.test_from) and _is_current(period, grid, task)):
        if period and kept:
            older = Study(kind, key, grid, task, period, tuple(result.entrant for result in kept), tuple(kept))
        start = default_test_from(grid) if test_from is None else test_from
        period, kept = HoldoutPeriod(start, grid.values.index[-1], _digest(grid, task)), []
    if kind in _OF_ANY_MODEL and not fresh:
        # A model that one of these has replayed over the same period need not be replayed for the other.
        for other in (_key(watch, each, grid, task) for each in _OF_ANY_MODEL if each is not kind):
            if _PERIODS.get(workspace.plant, other) == period:
                own = [result.entrant for result in kept]
                kept += [result for result in RESULTS.all(workspace.plant, other) if result.entrant not in own]
    grid = grid.until(period.until)
    entrants = plan(kind, grid, models)
    results = tuple(result for entrant in entrants for result in kept if result.entrant == entrant)
    return Study(kind, key, grid, task, period, entrants, results, older=None if results else older)


def reserved_from(workspace: Workspace, watch: Watch, grid: Grid) -> pd.Timestamp:
    """Find where the readings begin that a tuned model would be tested on, which a kept study may have fixed."""
    task = _task(workspace, watch)
    periods = (_PERIODS.get(workspace.plant, _key(watch, kind, grid, task)) for kind in _OF_ANY_MODEL)
    starts = (period.test_from for period in periods if period and _is_current(period, grid, task))
    return min([default_test_from(grid), *starts])


def studied_models(workspace: Workspace, tag_id: int) -> list[ModelChoice]:
    """List the models that have a row on one of the tag's leaderboards."""
    return [result.choice for result in RESULTS.all(workspace.plant, f"{tag_id}/{StudyKind.LEADERBOARD}/")]


def run_study(workspace: Workspace, study: Study, progress: Progress) -> Study:
    """Run the waiting rows. Each is stored as it finishes, and the study so far is reported as a partial."""
    waiting = study.waiting
    study = replace(study, problems=())
    for index, entrant in enumerate(waiting):
        stage = progress.share(index, len(waiting))
        stage.report(0, study.label(entrant))
        try:
            arguments = study.grid, study.task, entrant, study.period.test_from
            result = workspace.heavy.run(evaluate, *arguments, progress=stage)
        except NotEnoughHistoryError:
            raise
        except ClearwellError as problem:
            study = replace(study, problems=(*study.problems, (entrant, str(problem))))
        else:
            _store(workspace, study, result)
            study = replace(study, results=(*study.results, result), older=None)
        stage.report(1, partial=study)
    if study.problems and not study.results:
        raise ClearwellError(study.problems[0][1])
    return study


def _store(workspace: Workspace, study: Study, result: StudyResult) -> None:
    """Keep a row, with those before it, which another study may have lent and may later drop."""
    plant = workspace.plant
    with plant.transaction():
        if _PERIODS.get(plant, study.key) != study.period:
            for outdated in RESULTS.all(plant, study.key):
                RESULTS.remove(plant, _row_key(study, outdated.entrant))
            _PERIODS.put(plant, study.key, study.period)
        RESULTS.put_many(plant, {_row_key(study, row.entrant): row for row in (*study.results, result)})


def _key(watch: Watch, kind: StudyKind, grid: Grid, task: ForecastTask) -> str:
    return study_key(watch.tag_id, kind, grid.step, task.steps)


def _task(workspace: Workspace, watch: Watch) -> ForecastTask:
    return replace(forecast_task(workspace, watch), model=ModelChoice())


def _row_key(study: Study, entrant: Entrant) -> str:
    choice = entrant.choice
    settings = sorted((name, float(value)) for name, value in choice.settings.items())
    return f"{study.key}{choice.recipe}/{choice.name}/{entrant.optimiser}/{settings}"


def _grid_and_task(
    workspace: Workspace, watch: Watch, kind: StudyKind, progress: Progress
) -> tuple[Grid, ForecastTask]:
    task = _task(workspace, watch)
    if kind is StudyKind.REDUCED:
        grid, task = load_estimate_grid(workspace, watch, progress=progress), replace(task, steps=1)
    else:
        grid = load_grid(workspace, watch, progress=progress)
    if not grid.observed["mean"].count():
        raise NotEnoughHistoryError(tr("{tag} has no sound readings to test on. Import some first.", tag=grid.target))
    return grid, task


def _is_current(period: HoldoutPeriod, grid: Grid, task: ForecastTask) -> bool:
    then = grid.until(period.until)
    return len(grid.values) <= _GROWTH_BEFORE_STALE * len(then.values) and _digest(then, task) == period.digest


def _digest(grid: Grid, task: ForecastTask) -> str:
    # The target's alone: a late lab result for some other tag is no reason to throw away hours of rows.
    rows = pd.util.hash_pandas_object(grid.values[grid.target].iloc[-MOST_ROWS:]).to_numpy().tobytes()
    return hashlib.sha256(rows + to_json([METHODS_VERSION, task, *grid.values]).encode()).hexdigest()
