"""The `clearwell backtest` command."""

from engine.cli.shared import options
from engine.cli.shared.output import output_csv, print_table, progress_bar
from engine.cli.shared.watches import chosen_watch
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_percent
from engine.domain.language import tr
from engine.forecasting.evaluation.track_record import describe_scores
from engine.workflows.data.watches import find_tag
from engine.workflows.forecasts.forecasting import backtest
from engine.workflows.plants.opening import open_plant


def command(
    plant: options.Plant,
    target: options.Target,
    step: options.Step = None,
    horizon: options.Horizon = None,
    model: options.Model = None,
    test_from: options.TestFrom = None,
    out: options.Out = None,
) -> None:
    """Replay live use over history, and score it beside the simple rules. --out writes every forecast."""
    with open_plant(plant) as workspace:
        watch = chosen_watch(workspace, target, step, horizon, model)
        start = None if test_from is None else workspace.clock.parse(test_from)
        with progress_bar() as progress:
            result = backtest(workspace, watch, start, progress)
        if out is not None:
            output_csv(workspace, result.table, out)
        tag, overall = find_tag(workspace, target), result.scores.overall
    print(tr("{tag}, tested from {time}", tag=tag.label, time=format_time(result.test_from)))
    errors = {watch.model.label: overall.errors}
    errors |= {tr("rule: {name}", name=rule.replace("_", " ")): scored for rule, scored in overall.rules.items()}
    print_table(["", "MAE", "RMSE", "R²"], [(name, each.mae, each.rmse, each.r2) for name, each in errors.items()])
    print(tr("The 90 % interval held {share} of what came true.", share=format_percent(overall.coverage)))
    print(describe_scores(result.scores, tag.unit))
