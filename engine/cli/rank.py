"""The `clearwell rank` command."""

from engine.cli.shared import options
from engine.cli.shared.output import note, output_csv, progress_bar
from engine.cli.shared.watches import chosen_watch
from engine.domain.durations import format_duration
from engine.domain.language import tr
from engine.selection.ranking import RankingGoal
from engine.workflows.analysis.ranking import rank_tags, ranking_table
from engine.workflows.plants.opening import open_plant


def command(plant: options.Plant, target: options.Target, step: options.Step = None, out: options.Out = None) -> None:
    """Score every other tag by how much it tells of the target's level, each at its best lag."""
    with open_plant(plant) as workspace:
        watch = chosen_watch(workspace, target, step)
        with progress_bar() as progress:
            ranking = rank_tags(workspace, watch, RankingGoal.LEVEL, progress)
        output_csv(workspace, ranking_table(ranking), out)
        for tag in ranking.tags:
            if tag.lag and (tag.selected or tag.beats_shifted_copy):
                note(tr("{tag} tells most at a lag of {lag}.", tag=tag.name, lag=format_duration(tag.lag)))
