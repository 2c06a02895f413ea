"""The engineer's view of the data: statistics, and what the papers' preprocessing would do to a tag."""

from dataclasses import dataclass, replace

import pandas as pd

from engine.cleaning.axis import midnight_axis
from engine.cleaning.flags import has_flag, usable_values
from engine.cleaning.preprocessing import Preprocessed, PreprocessingOptions, preprocess
from engine.cleaning.resampling import step_means
from engine.cleaning.statistics import PlantStatistics, complete_statistics, describe
from engine.domain.display.envelope import Envelope
from engine.domain.measurements.flags import FAULTS, Flag
from engine.domain.measurements.readings import known_from
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.tags import TAGS
from engine.workflows.data.flagging import Flagger
from engine.workflows.data.quality import latest_period
from engine.workflows.forecasts.grids import MOST_CELLS, load_grid, resolve_timing
from engine.workflows.forecasts.known_ahead import LONGEST_DAY
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class PreprocessingPreview:
    tag: Tag
    step: pd.Timedelta
    options: PreprocessingOptions
    result: Preprocessed
    before: Envelope
    after: Envelope
    removed: Envelope


def plant_statistics(
    workspace: Workspace, length: pd.Timedelta | None, step: pd.Timedelta, progress: Progress
) -> PlantStatistics:
    """Describe each tag's readings, less faults and held repeats, and correlate their means over each `step`."""
    period, tags = latest_period(workspace, length), TAGS.all(workspace.plant)
    flagger = Flagger(workspace, period.start, period.end)
    axis = midnight_axis(step, period.start)
    edges = axis.rows(period.start - axis.reach(1), period.end + LONGEST_DAY)[-(MOST_CELLS // max(len(tags), 1)) :]
    descriptions, means = [], {}
    for index, tag in enumerate(tags):
        progress.report(0.8 * index / len(tags), tag.name)
        readings = flagger.readings(tag, warnings=False)
        values = usable_values(readings)[~has_flag(readings["flags"], FAULTS | Flag.HELD)]
        if len(values):
            descriptions.append(describe(values, tag))
            means[tag.name] = step_means(readings, known_from(readings, replace(tag, delay=pd.Timedelta(0))), edges)
    return workspace.quick.run(complete_statistics, descriptions, pd.DataFrame(means), progress=progress.part(0.8, 1))


def preview_preprocessing(
    workspace: Workspace, tag_id: int, length: pd.Timedelta | None, options: PreprocessingOptions, progress: Progress
) -> PreprocessingPreview:
    """Show what the papers' preprocessing would do to a tag. Nothing is stored."""
    watch, period = Watch(tag_id), latest_period(workspace, length)
    rows = None if length is None else length // resolve_timing(workspace, watch).step + 1
    grid = load_grid(workspace, watch, last_rows=rows, inputs=(), progress=progress)
    before = grid.observed["mean"].loc[period.start :]
    result = workspace.quick.run(preprocess, before, grid.step, options, progress=progress)

    def drawn(series: pd.Series) -> Envelope:
        return Envelope(series.dropna().index, series.dropna().to_numpy(), 1.5 * grid.step)

    lines = map(drawn, (before, result.after, result.removed))
    return PreprocessingPreview(grid.tags[grid.target], grid.step, options, result, *lines)
