"""The `clearwell compare` command."""

from typing import Annotated, Literal

import typer

from engine.cli.shared import options
from engine.cli.shared.output import note, output_csv, print_table, progress_bar
from engine.cli.shared.watches import change_model, chosen_watch, with_options
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_number
from engine.domain.durations import describe_duration
from engine.domain.language import tr, translatable
from engine.forecasting.features.recipes import choice_named
from engine.forecasting.studies.plans import StudyKind
from engine.workflows.analysis.studies import Study, open_study, run_study
from engine.workflows.forecasts.models import previous_model, usual_rivals
from engine.workflows.plants.opening import open_plant

_PRINTED = {
    "relative_mae": translatable("× last"),
    "mae": "MAE",
    "rmse": "RMSE",
    "mape": "MAPE %",
    "r2": "R²",
    "coverage": translatable("Held"),
    "seconds": translatable("Time s"),
}


def command(
    plant: options.Plant,
    target: options.Target,
    study: Annotated[
        Literal["leaderboard", "schemes", "windows", "ablation", "reduced"], typer.Option(help="Which study.")
    ] = "leaderboard",
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A model to take part; repeat it, or use commas.")
    ] = None,
    step: options.Step = None,
    horizon: options.Horizon = None,
    test_from: options.TestFrom = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start again instead of resuming.")] = False,
    use: Annotated[str | None, typer.Option(metavar="NAME", help="Only put this model in service.")] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Only put the previous model back in service.")] = False,
    out: options.Out = None,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Backtest several models beside the simple rules, or run a paper's study. --out writes every measure."""
    with open_plant(plant) as workspace:
        watch = chosen_watch(workspace, target, step, horizon)
        if use or restore:
            choice = choice_named(use) if use else previous_model(workspace, watch.tag_id)
            change_model(workspace, watch.tag_id, choice, by, comment)
            return
        kind = StudyKind(study)
        models = [with_options(watch, model=name.strip()).model for names in model or () for name in names.split(",")]
        if kind is StudyKind.LEADERBOARD and not models:
            models = usual_rivals(workspace, watch.tag_id)
        start = None if test_from is None else workspace.clock.parse(test_from)
        with progress_bar() as progress:
            opened = open_study(workspace, watch, kind, models, progress.part(0, 0), test_from=start, fresh=fresh)
        if opened.waiting:
            duration = describe_duration(opened.expected_duration)
            rows = {"waiting": len(opened.waiting), "count": len(opened.entrants)}
            note(tr("{waiting} of {count} rows to run, about {duration}. Each is kept.", duration=duration, **rows))
        with progress_bar() as progress:
            finished = run_study(workspace, opened, progress)
        for entrant, problem in finished.problems:
            note(f"{finished.label(entrant)}: {problem}")
        if out is not None:
            output_csv(workspace, finished.scoreboard, out)
    _print(finished)


def _print(study: Study) -> None:
    overall = study.results[0].overall
    tag, time = study.tag.label, format_time(study.period.test_from)
    print(tr("{tag}, tested from {time} against {count} readings", tag=tag, time=time, count=overall.count))
    rows = study.scoreboard[["model", *_PRINTED]].itertuples(index=False)
    print_table(["", *map(tr, _PRINTED.values())], [(name, *map(format_number, numbers)) for name, *numbers in rows])
    print(study.conclusion)
