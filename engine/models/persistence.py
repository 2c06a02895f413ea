"""The rule to beat: nothing changes."""

import numpy as np

from engine.domain.progress import Progress
from engine.models.protocol import Array, Examples, Inputs, Settings, State


class Persistence:
    def __init__(self, settings: Settings) -> None:
        pass

    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        pass

    def predict(self, inputs: Inputs) -> Array:
        return np.zeros((len(inputs), inputs.steps), np.float32)

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass
