"""The figures of docs/methods.md: `python -m tests.benchmarks.papers FOLDER STUDY TASK... [--model NAME,NAME]`.

FOLDER is laid out as for `tests.benchmarks.accuracy`. STUDY is one of `clearwell compare`'s, or `networks` (paper A's
recipe with each of its five networks) or `tuning` (each optimiser at the same number of trials). As in `compare`,
every origin from the task's `test_from` on is scored.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from engine.domain.durations import parse_duration
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.evaluation.scores import Score, SimpleRule
from engine.forecasting.features.recipes import choice_named, describe_departures
from engine.forecasting.studies.plans import Entrant, StudyKind, describe_entrant, plan
from engine.forecasting.studies.results import StudyResult, evaluate
from engine.forecasting.training.searches import optimisers_for, tune, with_settings
from engine.tuning.trials import Budget
from tests.benchmarks.accuracy import imported_grid

PAPER_A_NETWORKS = ("lstm", "bilstm", "cnn-lstm", "attention-lstm", "at-cbilstm")

Rows = Iterator[tuple[str, StudyResult]]


def study_rows(study: str, grid: Grid, task: ForecastTask, models: Sequence[ModelChoice], start: pd.Timestamp) -> Rows:
    if study == "networks":
        named = [(name, Entrant(replace(choice_named("paper-a"), name=name))) for name in PAPER_A_NETWORKS]
    else:
        kind = StudyKind(study)
        named = [(describe_entrant(kind, entrant), entrant) for entrant in plan(kind, grid, models)]
    for name, entrant in named:
        yield name, evaluate(grid, task, entrant, start, Progress())


def tuning_rows(grid: Grid, task: ForecastTask, start: pd.Timestamp, trials: int) -> Rows:
    yield "not tuned", evaluate(grid, task, Entrant(task.model), start, Progress())
    for optimiser in optimisers_for(task.model):
        found = tune(grid.until(start), task, optimiser, Budget(trials=trials), Progress())
        name = f"{optimiser}, {len(found.trials)} trials, validation {found.best.loss / found.trials[0].loss:.3f}"
        yield name, evaluate(grid, task, Entrant(with_settings(task.model, found.best.settings)), start, Progress())


def against_last_reading(score: Score) -> float:
    return score.errors.mae / score.rules[SimpleRule.PERSISTENCE].mae


def cells(result: StudyResult) -> list[str]:
    overall = result.overall
    first_step = result.by_horizon[0][1] if result.by_horizon else overall
    ratios = against_last_reading(overall), against_last_reading(first_step)
    numbers = (*ratios, first_step.errors.r2, first_step.rules[SimpleRule.PERSISTENCE].r2, overall.coverage)
    return [*(f"{number:.3f}" for number in numbers), ", ".join(result.inputs), describe_departures(result.choice)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("study", choices=["networks", "tuning", *map(str, StudyKind)])
    parser.add_argument("names", nargs="+")
    parser.add_argument("--model", type=lambda names: [choice_named(name) for name in names.split(",")], default=[])
    parser.add_argument("--trials", type=int, default=30)
    arguments = parser.parse_args()
    if not arguments.model and arguments.study in ("tuning", StudyKind.LEADERBOARD, StudyKind.SERVICE):
        parser.error(f"{arguments.study} needs --model")
    tasks = json.loads((arguments.folder / "tasks.json").read_text())
    print("Task | Row | Error | At one step | R² there | The last reading's R² | Coverage | Inputs | Settings | CPU s")
    for name in arguments.names:
        entry, estimates = tasks[name], arguments.study == StudyKind.REDUCED
        files, step = [arguments.folder / f"{name}.csv"], parse_duration(entry["step"])
        grid = imported_grid(files, entry["target"], step, entry["steps"], estimates)
        task, start = ForecastTask(1 if estimates else entry["steps"]), pd.Timestamp(entry["test_from"], tz="UTC")
        if arguments.study == "tuning":
            rows = tuning_rows(grid, replace(task, model=arguments.model[0]), start, arguments.trials)
        else:
            rows = study_rows(arguments.study, grid, task, arguments.model, start)
        began = time.process_time()
        for label, result in rows:
            print(name, label, *cells(result), f"{time.process_time() - began:.0f}", sep=" | ", flush=True)
            began = time.process_time()


if __name__ == "__main__":
    main()
