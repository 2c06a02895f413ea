"""Several models that are given the same inputs, and are fitted, stored and asked together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.domain.progress import Progress
from engine.forecasting.features.builder import Features
from engine.models.protocol import Array, Examples, Inputs, Model, Settings
from engine.models.registry import make_model


@dataclass(frozen=True)
class Ensemble:
    models: Mapping[str, Model]
    """Each member, under its name in the registry."""
    settings: Settings

    @classmethod
    def untrained(cls, names: Sequence[str], settings: Settings) -> Self:
        return cls({name: make_model(name, settings) for name in names}, settings)

    @classmethod
    def fit(
        cls, names: Sequence[str], settings: Settings, training: Examples, validation: Examples, progress: Progress
    ) -> Self:
        """Make the named models and fit each. With no `validation` examples, none of them stops early on later data."""
        ensemble = cls.untrained(names, settings)
        for index, model in enumerate(ensemble.models.values()):
            model.fit(training, validation, progress.share(index, len(names)))
        return ensemble

    def __len__(self) -> int:
        return len(self.models)

    def predict(self, inputs: Inputs) -> Array:
        """Return (members, origins, steps): each member's scaled prediction."""
        return np.stack([model.predict(inputs) for model in self.models.values()])

    def forecast(self, features: Features) -> Array:
        """Return (members, origins, steps): each member's forecast, in the target's unit."""
        return features.anchor[:, None] + features.scale[:, None] * self.predict(features.inputs)
