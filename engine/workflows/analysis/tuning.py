"""Searching for a model's settings, on the history before the test period."""

from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from engine.domain.display.numbers import format_number
from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr
from engine.domain.progress import Progress, Update
from engine.domain.watching.watches import Watch
from engine.forecasting.features.recipes import describe_departures
from engine.forecasting.studies.conclusions import describe_test
from engine.forecasting.studies.plans import StudyKind
from engine.forecasting.training import searches
from engine.forecasting.training.searches import optimisers_for
from engine.plant.records import Records
from engine.tuning.trials import Budget, SearchResult
from engine.workflows.analysis.studies import Study, open_study, reserved_from, run_study
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.forecasting import forecast_task
from engine.workflows.forecasts.grids import load_grid
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class TuningRun:
    start: ModelChoice
    optimiser: str
    search: SearchResult

    @property
    def best(self) -> ModelChoice:
        return searches.with_settings(self.start, self.search.best.settings)

    @property
    def errors(self) -> list[float]:
        """Give each trial's validation error, as a share of the starting settings'."""
        first = self.search.trials[0].loss
        return [trial.loss / first if first else 1.0 for trial in self.search.trials]


_TUNINGS = Records("tuning", TuningRun)


def tune(
    workspace: Workspace,
    watch: Watch,
    budget: Budget,
    progress: Progress,
    *,
    optimiser: str | None = None,
    test_from: pd.Timestamp | None = None,
) -> TuningRun:
    """Tune the watch's model, reporting a `TuningRun` after each trial. Cancelling keeps the best so far."""
    if not (budget.trials or budget.seconds):
        raise ClearwellError(tr("Tuning needs a time or a number of trials greater than zero."))
    grid = load_grid(workspace, watch, progress=progress.part(0, 0))
    history = grid.until(reserved_from(workspace, watch, grid) if test_from is None else test_from)
    method = optimiser or next(iter(optimisers_for(watch.model)), "")
    task, latest = forecast_task(workspace, watch), None

    def save(update: Update) -> None:
        """Store the search after each trial, so that the best outlives a Cancel that has to end the child process."""
        nonlocal latest
        partial = update.partial
        if isinstance(partial, SearchResult):
            partial = latest = TuningRun(watch.model, method, partial)
            _TUNINGS.put(workspace.plant, f"{watch.tag_id}/{watch.model.recipe}/{watch.model.name}", latest)
        progress.report(update.fraction, update.message, partial)

    with suppress(CancelledError):
        workspace.heavy.run(searches.tune, history, task, method, budget, progress=progress.relayed_to(save))
    if latest is None:
        raise CancelledError
    return latest


def past_tunings(workspace: Workspace, tag_id: int) -> list[TuningRun]:
    """Return the latest search for each model."""
    return _TUNINGS.all(workspace.plant, f"{tag_id}/")


def open_test(
    workspace: Workspace, watch: Watch, tuning: TuningRun, progress: Progress, test_from: pd.Timestamp | None = None
) -> Study:
    """Load the replay of a tuned model, and then of the one in service, on readings that the search never saw."""
    models = [tuning.best, watch_of(workspace, watch.tag_id).model]
    return open_study(workspace, watch, StudyKind.SERVICE, models, progress, test_from=test_from)


def run_test(
    workspace: Workspace, watch: Watch, tuning: TuningRun, progress: Progress, test_from: pd.Timestamp | None = None
) -> Study:
    test = run_study(
        workspace, open_test(workspace, watch, tuning, progress.part(0, 0.05), test_from), progress.part(0.05, 1)
    )
    if test.problems:
        raise ClearwellError(test.problems[0][1])
    return test


def describe_test_score(test: Study) -> str:
    scores = [next(row.overall for row in test.results if row.entrant == entrant) for entrant in test.entrants]
    return describe_test(scores[0], scores[-1], test.tag.unit)


def describe_tuning(tuning: TuningRun) -> str:
    count = len(tuning.search.trials)
    if tuning.best == tuning.start:
        return tr("Trials: {count}. None did better than the settings that it started from.", count=count)
    return tr(
        "Trials: {count}. The best had {gain} % less error on the validation period, with {settings}.",
        count=count,
        settings=describe_departures(tuning.best),
        gain=format_number(100 * (1 - min(tuning.errors)), 2),
    )
