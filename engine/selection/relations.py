"""How a few tags relate to the target and to each other: the papers' heat maps and scatter plots."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.selection.dataset import PairMeasure, score_pair
from engine.selection.features import unlagged_dataset
from engine.selection.measures.distance_correlation import distance_correlation
from engine.selection.measures.maximal_information import mic
from engine.selection.ranking import rank_by, require_enough

_MOST_TAGS = 11  # with the target, as large a heat map as fits on a small screen


@dataclass(frozen=True)
class Relations:
    """The scores between each pair of tags, with no lag. The target comes first."""

    sample: pd.DataFrame
    units: Mapping[str, str]
    dcc: pd.DataFrame
    mic: pd.DataFrame


def relate(grid: Grid, progress: Progress) -> Relations:
    """Score each pair among the target and the tags that share most information with it."""
    progress.report(0, tr("Comparing each pair of tags"))
    dataset = unlagged_dataset(grid.values, grid.target)
    require_enough(grid, dataset)
    tags = rank_by("mi", grid.values, grid.target, progress.part(0, 0)).index[:_MOST_TAGS]
    sample = pd.DataFrame({grid.target: dataset.outcome} | {tag: dataset.features[tag][:, 0] for tag in tags})
    return Relations(
        sample,
        {tag: grid.tags[tag].unit for tag in sample},
        mic=_matrix(mic, sample, progress.part(0, 0.8)),
        dcc=_matrix(distance_correlation, sample, progress.part(0.8, 1)),
    )


def _matrix(measure: PairMeasure, sample: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    columns = sample.to_numpy().T
    matrix = np.eye(len(columns))
    pairs = list(combinations(range(len(columns)), 2))
    for done, (first, second) in enumerate(pairs):
        progress.report(done / len(pairs))
        matrix[first, second] = matrix[second, first] = score_pair(measure, columns[first], columns[second])
    return pd.DataFrame(matrix, index=sample.columns, columns=sample.columns)
