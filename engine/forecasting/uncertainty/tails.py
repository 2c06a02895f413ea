"""Learning from this plant's history when one side of the interval runs wide, as when TN may jump after rain."""

from dataclasses import replace

import numpy as np

from engine.domain.progress import Progress
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.features.builder import Features
from engine.forecasting.pretrained.network import PretrainedForecast
from engine.models.protocol import Array, Examples, Inputs


def fit_tails(
    members: Ensemble, examples: Examples, scale: Array, pretrained: PretrainedForecast, progress: Progress
) -> Ensemble:
    """Fit one model to the errors below the forecast and one to those above, in the pretrained network's widths."""
    inputs, expected = _with_predictions(members, examples.inputs, scale, pretrained)
    errors = (examples.outcomes - expected) * scale[:, None]
    outcomes = {"lower-tail": -errors / pretrained.below, "upper-tail": errors / pretrained.above}
    tails = Ensemble.untrained(list(outcomes), {})
    for index, (name, tail) in enumerate(tails.models.items()):
        training = Examples(inputs, outcomes[name], examples.weights)
        tail.fit(training, training.take(slice(0)), progress.share(index, len(tails)))
    return tails


def tail_factors(tails: Ensemble, members: Ensemble, features: Features, pretrained: PretrainedForecast) -> Array:
    """Return (2, origins, steps): the factors that stretch the interval below the median, and above it."""
    inputs, _ = _with_predictions(members, features.inputs, features.scale, pretrained)
    return tails.predict(inputs)


def _with_predictions(
    members: Ensemble, inputs: Inputs, scale: Array, pretrained: PretrainedForecast
) -> tuple[Inputs, Array]:
    """Add what the members and the pretrained network predict to the inputs. Also return the members' median."""
    predictions, below, above = members.predict(inputs), pretrained.below, pretrained.above
    expected, width = np.median(predictions, axis=0), np.sqrt(below * above) / scale[:, None]
    added = np.stack([expected / width, predictions.std(axis=0) / width, width, above / below], axis=-1)
    return replace(inputs, by_step=np.concatenate([inputs.by_step, added], axis=-1, dtype=np.float32)), expected
