"""How a grid becomes a model's inputs, and a model's answer becomes a forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Protocol, Self

import numpy as np

from engine.domain.forecasts import ForecastTask
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.pretrained.network import PretrainedForecast
from engine.models.protocol import Array, Examples, Inputs

CALENDAR = ""
"""The source of columns that come from the clock rather than from a tag."""


@dataclass(frozen=True)
class Sources:
    """The tag behind each column of the three parts of `Inputs`, so that SHAP values can be given by tag."""

    table: tuple[str, ...] = ()
    by_step: tuple[str, ...] = ()
    window: tuple[str, ...] = ()


@dataclass(frozen=True)
class Features:
    """A model's inputs, with what turns its answer into a forecast: `anchor + scale * prediction`."""

    inputs: Inputs
    sources: Sources
    anchor: Array
    """(origins,), in the target's unit; NaN where nothing can be forecast."""
    scale: Array
    pretrained: PretrainedForecast | None = None
    """The pretrained network's forecast, where the inputs were built on it. It is kept because it is slow to make."""

    def take(self, origins: Array | slice) -> "Features":
        pretrained = self.pretrained and self.pretrained.take(origins)
        return Features(self.inputs.take(origins), self.sources, self.anchor[origins], self.scale[origins], pretrained)

    def examples(self, truth: Array) -> Examples:
        """Pair the inputs with `truth`, which is (origins, steps) in the target's unit and NaN where unknown."""
        outcomes = (truth - self.anchor[:, None]) / self.scale[:, None]
        # Volatile periods hold most of the error in the tag's unit, but also most of the noise: they count a bit more.
        weights = self.scale[:, None] ** 0.3 * ~np.isnan(outcomes)
        weights /= weights[weights > 0].mean()
        return Examples(self.inputs, np.nan_to_num(outcomes).astype(np.float32), weights.astype(np.float32))

    def without(self, absent: Mapping[str, Array | bool], baseline: Inputs) -> "Features":
        """Put a tag's columns at their baseline values, at the origins for which `absent[tag]` is true."""

        def swap(part: Array, tags: tuple[str, ...], stand_in: Array) -> Array:
            gone = np.zeros((len(part), part.shape[-1]), bool)
            for column, tag in enumerate(tags):
                gone[:, column] = absent.get(tag, False)
            return np.where(gone if part.ndim == 2 else gone[:, None], stand_in, part)

        parts = map(swap, vars(self.inputs).values(), astuple(self.sources), vars(baseline).values())
        return replace(self, inputs=Inputs(*parts))


class FeatureBuilder(Protocol):
    """Builds features from a grid. It is a frozen dataclass of plain values, stored with the models that it fed."""

    @classmethod
    def learn(cls, grid: Grid, task: ForecastTask, progress: Progress) -> Self:
        """Choose inputs and measure whatever scaling needs, from a grid that ends where training does."""

    @property
    def tags(self) -> tuple[str, ...]:
        """The other tags that it reads."""

    @property
    def rows_needed(self) -> int:
        """How many rows, up to and including an origin, its inputs there depend on."""

    def build(self, grid: Grid, origins: Array) -> Features:
        """Build the inputs at these row numbers, each from its own row and earlier ones only."""

    def target_values(self, grid: Grid) -> Array:
        """Return the target at each row as models should learn it, with NaN where there is nothing to learn."""
        return grid.values[grid.target].to_numpy(float)


Column = tuple[str, Array]
"""A source, and its values with one entry for each origin."""


def assemble(
    table: Sequence[Column], by_step: Sequence[Column], window: Sequence[Column], anchor: Array, scale: Array
) -> Features:
    """Stack the columns into features. An unknown value becomes 0, which in every column means "nothing unusual"."""
    parts = (table, by_step, window)
    arrays = (np.nan_to_num(np.stack([values for _, values in part], axis=-1, dtype=np.float32)) for part in parts)
    return Features(Inputs(*arrays), Sources(*(tuple(tag for tag, _ in part) for part in parts)), anchor, scale)
