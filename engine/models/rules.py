"""Models that learn nothing, and only repeat what their inputs already say."""

import numpy as np

from engine.domain.progress import Progress
from engine.models.protocol import USUAL_CYCLE, Array, Examples, Inputs, Model


class Persistence(Model):
    """Predicts that nothing changes, which is the rule to beat."""

    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        pass

    def predict(self, inputs: Inputs) -> Array:
        return np.zeros((len(inputs), inputs.steps), np.float32)


class Seasonal(Persistence):
    """Predicts the change that these hours brought on recent days."""

    def predict(self, inputs: Inputs) -> Array:
        return inputs.by_step[:, :, USUAL_CYCLE]
