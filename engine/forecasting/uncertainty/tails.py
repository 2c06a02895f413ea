"""What this plant's history adds to the prior network's doubt, such as that TN may jump after rain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.domain.progress import Progress
from engine.forecasting.pretrained.network import Prior
from engine.models.protocol import Array, Examples, Inputs, Model
from engine.models.registry import make_model

TAILS = ("lower-tail", "upper-tail")


def fit_tails(
    members: Sequence[Model], examples: Examples, scale: Array, prior: Prior, progress: Progress
) -> tuple[Model, ...]:
    """`scale` and `prior` are those at the examples' origins."""
    inputs, expected = _with_opinions(members, examples.inputs, scale, prior)
    errors = (examples.outcomes - expected) * scale[:, None]
    tails = tuple(make_model(name, {}) for name in TAILS)
    for index, (tail, misses) in enumerate(zip(tails, (-errors / prior.below, errors / prior.above), strict=True)):
        lesson = Examples(inputs, misses, examples.weights)
        tail.fit(lesson, lesson.take(slice(0)), progress.share(index, len(tails)))
    return tails


def tail_factors(
    tails: Sequence[Model], members: Sequence[Model], inputs: Inputs, scale: Array, prior: Prior
) -> list[Array]:
    """(origins, steps): by how much to stretch the interval below, and above."""
    inputs, _ = _with_opinions(members, inputs, scale, prior)
    return [tail.predict(inputs) for tail in tails]


def _with_opinions(members: Sequence[Model], inputs: Inputs, scale: Array, prior: Prior) -> tuple[Inputs, Array]:
    """The inputs beside what the members and the prior network make of them, and the change that is expected."""
    predictions = np.stack([member.predict(inputs) for member in members])
    expected, width = np.median(predictions, axis=0), np.sqrt(prior.below * prior.above) / scale[:, None]
    opinions = np.stack([expected / width, predictions.std(axis=0) / width, width, prior.above / prior.below], axis=-1)
    return replace(inputs, by_step=np.concatenate([inputs.by_step, opinions], axis=-1, dtype=np.float32)), expected
