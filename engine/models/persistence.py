"""The rule to beat: nothing changes."""

import numpy as np

from engine.domain.progress import Progress
from engine.models.protocol import Array, Examples, Inputs, Model


class Persistence(Model):
    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        pass

    def predict(self, inputs: Inputs) -> Array:
        return np.zeros((len(inputs), inputs.steps), np.float32)
