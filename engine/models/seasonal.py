"""The usual cycle: the change that these hours brought on recent days, added to the last reading."""

from engine.models.persistence import Persistence
from engine.models.protocol import USUAL_CYCLE, Array, Inputs


class Seasonal(Persistence):
    def predict(self, inputs: Inputs) -> Array:
        return inputs.by_step[:, :, USUAL_CYCLE]
