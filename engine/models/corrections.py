"""Members of `auto` that start from the pretrained network's forecast, and stay near it with little to learn from."""

from dataclasses import replace

from engine.domain.progress import Progress
from engine.models.boosting import Boosting
from engine.models.dense import Dense
from engine.models.protocol import PRETRAINED, Array, Examples, Inputs, Model, Settings, State
from engine.models.rules import Persistence


class Pretrained(Persistence):
    """Predicts what the pretrained network does."""

    def predict(self, inputs: Inputs) -> Array:
        return inputs.by_step[:, :, PRETRAINED]


class _Correction(Model):
    """Adds a model of the pretrained network's errors to that network's forecast."""

    _model: Model

    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        self._model.fit(_residuals(training), _residuals(validation), progress)

    def predict(self, inputs: Inputs) -> Array:
        return inputs.by_step[:, :, PRETRAINED] + self._model.predict(inputs)

    def state(self) -> State:
        return self._model.state()

    def restore(self, state: State) -> None:
        self._model.restore(state)


class BoostedCorrection(_Correction):
    def __init__(self, settings: Settings) -> None:
        self._model = Boosting({"trees": 80, **settings})


class DenseCorrection(_Correction):
    def __init__(self, settings: Settings) -> None:
        self._model = Dense(settings)


def _residuals(examples: Examples) -> Examples:
    return replace(examples, outcomes=examples.outcomes - examples.inputs.by_step[:, :, PRETRAINED])
