"""A trained model's stored form: JSON beside plain arrays, so that opening one can run no code."""

import io
import json
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from cattrs import Converter

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ForecastTask
from engine.domain.language import tr
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.features.builder import FeatureBuilder
from engine.forecasting.training.trained import TrainedModel
from engine.models.protocol import Array, State

T = TypeVar("T", bound=TrainedModel)

FORMAT = 9
"""Raise it whenever a trained model's fields, inputs or members change, so that it is refitted rather than misread."""


class UnreadableModelError(ClearwellError):
    """A stored model is damaged or from another version. Models are a cache, so it is trained again."""


def to_bytes(trained: TrainedModel) -> bytes:
    """Store the model's fields as JSON, in which each array is replaced by the name that it is saved under."""
    arrays: State = {}

    def save_array(array: Array) -> str:
        name = str(len(arrays))
        arrays[name] = array
        return name

    def save_ensemble(ensemble: Ensemble) -> dict[str, Any]:
        states = {
            name: {part: save_array(array) for part, array in model.state().items()}
            for name, model in ensemble.models.items()
        }
        return {"settings": dict(ensemble.settings), "states": states}

    converter = _converter()
    converter.register_unstructure_hook_func(lambda kind: kind == Array, save_array)
    converter.register_unstructure_hook(Ensemble, save_ensemble)
    header = json.dumps({"format": FORMAT, **converter.unstructure(trained)})
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, header=np.frombuffer(header.encode(), np.uint8), **arrays)
    return buffer.getvalue()


def from_bytes(kind: type[T], data: bytes) -> T:
    """Restore a model of this kind, or raise `UnreadableModelError`."""
    try:
        return _from_arrays(kind, dict(np.load(io.BytesIO(data), allow_pickle=False)))
    except (AttributeError, BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise UnreadableModelError(tr("The stored model cannot be read. Train it again.")) from error


def _from_arrays(kind: type[T], arrays: State) -> T:
    header = json.loads(arrays["header"].tobytes())
    if header["format"] != FORMAT:
        raise ValueError(f"format {header['format']}")

    def load_ensemble(stored: dict[str, Any]) -> Ensemble:
        ensemble = Ensemble.untrained(stored["states"], stored["settings"])
        for name, model in ensemble.models.items():
            model.restore({part: arrays[saved] for part, saved in stored["states"][name].items()})
        return ensemble

    converter = _converter()
    builder = kind.builder_class(converter.structure(header["metadata"]["task"], ForecastTask))
    hooks = {
        Array: lambda name, _: arrays[name],
        Ensemble: lambda stored, _: load_ensemble(stored),
        FeatureBuilder: lambda stored, _: converter.structure(stored, builder),
    }
    converter.register_structure_hook_factory(hooks.__contains__, lambda field_type: hooks[field_type])
    return converter.structure(header, kind)


def _converter() -> Converter:
    # Detailed validation would wrap the error of a library that fails to load, which the user needs to read.
    converter = Converter(detailed_validation=False)
    for time_type in (pd.Timestamp, pd.Timedelta):
        converter.register_unstructure_hook(time_type, lambda time: time.isoformat())
        converter.register_structure_hook(time_type, lambda text, kind: kind(text))
    return converter
