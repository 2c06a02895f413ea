"""Tries every library and resource of this installation on small simulated plants that are then thrown away."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import is_zipfile

import numpy as np
import pandas as pd

from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.forecasts import Forecast, ModelChoice, Side
from engine.domain.language import tr, translatable
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit
from engine.domain.watching.watches import Watch
from engine.example.instruments import INTAKE_TN
from engine.reports.periods import ReportPeriod
from engine.runtime.home import log_file
from engine.runtime.runner import ChildRunner
from engine.selection.measures.registry import MEASURES
from engine.selection.ranking import RankingGoal
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.alarms.limits import set_limit, stop_watching
from engine.workflows.analysis.ranking import rank_tags
from engine.workflows.data.watches import find_tag, list_watches, watch_of
from engine.workflows.forecasts.explaining import explain_many
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.plants.example import create_example
from engine.workflows.plants.opening import PLANT_SUFFIX, open_plant
from engine.workflows.reports.saving import save_report
from engine.workflows.selftest.drivers import load_drivers
from engine.workflows.selftest.monitoring import MonitorTrial
from engine.workflows.workspace import Workspace

WindowCheck = Callable[[Path, Progress], None]
"""Opens a plant in the window, and raises if that fails. A module-level function, as it runs in a child process."""
_Step = Callable[[Progress], object]

_DAYS = 30  # enough history for every model to train on, and little enough to be quick
_NETWORK = ModelChoice("at-cbilstm", {"epochs": 2})
_OTHER_MODELS = (ModelChoice("svr"), ModelChoice("bp"), ModelChoice("random-forest"))

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StepResult:
    step: str
    seconds: float
    failure: str = ""

    def describe(self) -> str:
        if self.failure:
            return tr("FAILED: {step}. {reason}", step=self.step, reason=self.failure)
        return tr("Passed: {step} ({seconds:.0f} s)", step=self.step, seconds=self.seconds)


def self_test(check_window: WindowCheck | None, progress: Progress) -> Iterator[StepResult]:
    """Yield the result of each step. A failure stops no other step, except that they all need the first's plant."""
    with (
        TemporaryDirectory(prefix="clearwell-", ignore_cleanup_errors=True) as folder,
        closing(ChildRunner()) as child,
        closing(MonitorTrial(Path(folder))) as trial,
    ):
        steps = _steps(Path(folder) / f"Self-test 自检{PLANT_SUFFIX}", child, check_window) | _monitor_steps(trial)
        for index, (title, step) in enumerate(steps.items()):
            result = _attempt(title, step, progress.share(index, len(steps)))
            yield result
            if result.failure and index == 0:
                return


def verdict(results: list[StepResult]) -> str:
    if failed := [result.step for result in results if result.failure]:
        return tr("Steps that failed: {steps}. The details are in {file}.", steps="; ".join(failed), file=log_file())
    return tr("Every step passed. This installation works.")


def _steps(path: Path, child: ChildRunner, check_window: WindowCheck | None) -> dict[str, _Step]:
    """Return the steps by title. They compute in a child process, as the window does."""

    def on_plant(check: Callable[[Workspace, Watch, Progress], None]) -> _Step:
        def run(progress: Progress) -> None:
            # Closing the workspace would end the child too, and a new one takes seconds to load its libraries.
            workspace = open_plant(path, lambda: child)
            with closing(workspace.plant):
                check(workspace, watch_of(workspace, find_tag(workspace, tr(INTAKE_TN.name)).id), progress)

        return run

    steps: dict[str, _Step] = {
        translatable("Import a workbook"): lambda progress: child.run(_make_plant, path, progress=progress),
        translatable("Rank tags with every measure"): on_plant(_rank),
        translatable("Train a tree model"): on_plant(partial(_train, [ModelChoice("xgboost")])),
        translatable("Train a neural network"): on_plant(partial(_train, [_NETWORK])),
        translatable("Train the other kinds of model"): on_plant(partial(_train, _OTHER_MODELS)),
        translatable("Explain a forecast"): on_plant(_explain),
        translatable("Raise an alarm"): on_plant(_raise_alarm),
        translatable("Write an Excel report"): on_plant(_write_workbook),
        translatable("Write a PDF report"): on_plant(_write_pdf),
        translatable("Load the drivers for databases and messages"): lambda progress: child.run(
            load_drivers, progress=progress
        ),
    }
    if check_window:
        steps[translatable("Open the window")] = lambda progress: child.run(check_window, path, progress=progress)
    return steps


def _monitor_steps(trial: MonitorTrial) -> dict[str, _Step]:
    return {
        translatable("Start the monitor"): trial.start,
        translatable("Send a command to the monitor"): trial.send_command,
        translatable("Read a folder"): trial.read_folder,
        translatable("Read an SQL database"): trial.read_database,
        translatable("Read an OPC UA server"): trial.read_opcua,
        translatable("Send a message"): trial.send_message,
        translatable("Stop the monitor"): trial.stop,
    }


def _attempt(title: str, step: _Step, progress: Progress) -> StepResult:
    started, failure = time.monotonic(), ""
    progress.report(0, tr(title))
    try:
        step(progress)
    except CancelledError:
        raise
    except Exception as error:
        log.exception("Self-test step failed: %s", title)
        # An error from a child process holds its whole traceback, which ends with the cause.
        failure = str(error).strip().rpartition("\n")[2] or type(error).__name__
    return StepResult(tr(title), time.monotonic() - started, failure)


def _make_plant(path: Path, progress: Progress) -> None:
    create_example(path, progress, days=_DAYS)
    with open_plant(path) as workspace:
        for tag, _ in list_watches(workspace)[1:]:
            stop_watching(workspace, tag.id)


def _rank(workspace: Workspace, watch: Watch, progress: Progress) -> None:
    scores = rank_tags(workspace, watch, RankingGoal.LEVEL, progress).scores
    _require(list(scores) == list(MEASURES) and (scores.max() > 0).all())


def _train(models: Sequence[ModelChoice], workspace: Workspace, watch: Watch, progress: Progress) -> None:
    for index, model in enumerate(models):
        _forecast(workspace, replace(watch, model=model), progress.share(index, len(models)))


def _explain(workspace: Workspace, watch: Watch, progress: Progress) -> None:
    forecast = _forecast(workspace, watch, progress.part(0, 0.5))
    parts = [forecast.explanation.base, *(each.values for each in forecast.explanation.contributions)]
    _require(np.allclose(np.sum(parts, axis=0), forecast.median, atol=1e-4))
    explain_many(workspace, watch, progress.part(0.5, 1))


def _raise_alarm(workspace: Workspace, watch: Watch, progress: Progress) -> None:
    broken = set_limit(workspace, Limit(watch.tag_id, Side.ABOVE, (Level(0.01),), INTAKE_TN.unit))
    evaluate_alarms(workspace, progress)
    _require(any(alarm.active and alarm.condition.limit_id == broken.id for alarm in open_alarms(workspace)))


def _write_workbook(workspace: Workspace, watch: Watch, progress: Progress) -> None:
    _require(is_zipfile(_report(workspace, ".xlsx", progress)))


def _write_pdf(workspace: Workspace, watch: Watch, progress: Progress) -> None:
    _require(_report(workspace, ".pdf", progress).read_bytes().startswith(b"%PDF"))


def _forecast(workspace: Workspace, watch: Watch, progress: Progress) -> Forecast:
    forecast = Forecaster(workspace, watch).forecast(progress)
    _require(np.isfinite([forecast.lower, forecast.median, forecast.upper]).all())
    return forecast


def _report(workspace: Workspace, suffix: str, progress: Progress) -> Path:
    out, now = workspace.plant.path.with_suffix(suffix), workspace.clock.now()
    save_report(workspace, ReportPeriod(now - pd.Timedelta(days=1), now), [out], progress)
    return out


def _require(is_right: object) -> None:
    if not is_right:
        raise ClearwellError(tr("It ran, but its result is wrong."))
