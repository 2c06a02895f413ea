"""The steps of training that forecasts and estimates share."""

from collections.abc import Sequence

import numpy as np

from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.features import series
from engine.forecasting.features.builder import Features
from engine.forecasting.training.trained import InputTag
from engine.forecasting.uncertainty.history import forecasts_of
from engine.models.protocol import Array, Examples, Inputs, Model, Settings
from engine.models.registry import make_model

_LEAST_WIDENING = 1.05
_TRIAL_ORIGINS = 400


def examples_of(framed: Features, truth: Array) -> Examples:
    """`truth` is (origins, steps), in the target's unit."""
    outcomes = (truth - framed.anchor[:, None]) / framed.scale[:, None]
    # Unsettled periods hold most of the error in the tag's unit, but also most of the noise: they count a little more.
    weights = framed.scale[:, None] ** 0.3 * ~np.isnan(outcomes)
    weights /= weights[weights > 0].mean()
    return Examples(framed.inputs, np.nan_to_num(outcomes).astype(np.float32), weights.astype(np.float32))


def fit_members(
    names: Sequence[str], settings: Settings, training: Examples, validation: Examples, progress: Progress
) -> tuple[Model, ...]:
    members = tuple(make_model(name, settings) for name in names)
    for index, member in enumerate(members):
        member.fit(training, validation, progress.share(index, len(members)))
    return members


def usual_inputs(inputs: Inputs) -> Inputs:
    return Inputs(*(part.mean(axis=0, keepdims=True) for part in vars(inputs).values()))


def input_tags(
    grid: Grid,
    tags: Sequence[str],
    members: Sequence[Model],
    latest: Features,
    truth: Array,
    usual: Inputs,
    weights: Array | None = None,
) -> dict[str, InputTag]:
    """Measure how much the error at the `latest` origins grows without each tag. `weights` are the members'."""
    known = np.flatnonzero(~np.isnan(truth).all(axis=1))
    origins = known[:: len(known) // _TRIAL_ORIGINS + 1]
    framed = latest.take(origins)

    def error(trial: Features) -> Array:
        errors = np.average(forecasts_of(members, trial), 0, weights) - truth[origins]
        return np.array([series.usual_size(at_step) for at_step in errors.T])

    whole = error(framed)
    return {
        tag: InputTag(
            patience=series.patience(grid.values[tag].to_numpy(float)),
            widening=tuple(np.maximum(error(framed.without({tag: True}, usual)) / whole, _LEAST_WIDENING).tolist()),
            known_ahead=tag in grid.ahead,
        )
        for tag in tags
    }
