"""A fitted forecaster, and its stored form: JSON and plain arrays, so that opening one can run no code."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from cattrs.preconf.json import make_converter

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ForecastTask
from engine.domain.language import tr
from engine.forecasting import blending
from engine.forecasting.features import hindsight
from engine.forecasting.features.builder import FeatureBuilder
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained import context
from engine.forecasting.uncertainty import intervals
from engine.forecasting.uncertainty.intervals import Calibration
from engine.forecasting.uncertainty.tails import TAILS
from engine.models.protocol import Array, Inputs, Model, State
from engine.models.registry import make_model

FORMAT = 5
"""Raise it whenever inputs or models change, so that stored forecasters are refitted rather than misread."""

_converter = make_converter()
_converter.register_unstructure_hook(pd.Timestamp, lambda time: time.isoformat())
_converter.register_structure_hook(pd.Timestamp, lambda text, _: pd.Timestamp(text))
_converter.register_unstructure_hook(pd.Timedelta, lambda span: span.isoformat())
_converter.register_structure_hook(pd.Timedelta, lambda text, _: pd.Timedelta(text))


class UnreadableModelError(ClearwellError):
    """A stored model is damaged or from another version. Models are a cache: train it again."""


@dataclass(frozen=True)
class InputTag:
    patience: int
    """After this many rows with no value, it counts as missing."""
    widening: tuple[float, ...]
    """By how much the interval at each step grows while it is missing."""
    known_ahead: bool


@dataclass(frozen=True)
class ModelMetadata:
    target: str
    step: pd.Timedelta
    task: ForecastTask
    members: tuple[str, ...]
    inputs: Mapping[str, InputTag]
    rhythm: Seasonality
    readings: int
    """How many of the target's values it learnt from."""
    gap: int
    """The usual rows from one of them to the next."""
    trained_until: pd.Timestamp
    refit_due: pd.Timestamp
    fell_back: bool = False
    is_estimate: bool = False


@dataclass(frozen=True)
class TrainedForecaster:
    facts: ModelMetadata
    framing: FeatureBuilder
    members: tuple[Model, ...]
    usual: Inputs
    """One origin of average inputs: what SHAP values are measured from, and what stands in for a missing tag."""
    calibration: Calibration
    rehearsal: Array
    """(members, origins, steps): forecasts for the rows just before `trained_until`, by models blind to them."""
    tails: tuple[Model, ...] = ()
    """Only `auto` has them."""

    @property
    def tags(self) -> tuple[str, ...]:
        """The other tags that it reads."""
        return self.framing.tags

    @property
    def rows_needed(self) -> int:
        """A grid of this many last rows gives the same forecast as the whole history."""
        if self.facts.is_estimate:
            return self.framing.rows_needed + hindsight.ROWS_NEEDED
        read = max(self.framing.rows_needed, context.rows_needed(self.facts.rhythm.cycle))
        return read + track_rows(self.facts.task.steps) + hindsight.ROWS_NEEDED

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "facts": self.facts, "framing": self.framing}
        parts = {
            "usual": vars(self.usual),
            "calibration": vars(self.calibration),
            **{name: member.state() for name, member in zip(self.facts.members, self.members, strict=True)},
            **{name: tail.state() for name, tail in zip(TAILS, self.tails, strict=False)},
        }
        arrays = {f"{part}/{name}": array for part, state in parts.items() for name, array in state.items()}
        text = np.frombuffer(_converter.dumps(header).encode(), np.uint8)
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, header=text, rehearsal=self.rehearsal, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            return cls._from_arrays(dict(np.load(io.BytesIO(data), allow_pickle=False)))
        except (BadZipFile, EOFError, ExceptionGroup, KeyError, TypeError, ValueError) as error:
            raise UnreadableModelError(tr("The stored model cannot be read. Train it again.")) from error

    @classmethod
    def _from_arrays(cls, arrays: State) -> Self:
        def part(name: str) -> State:
            return {key.removeprefix(f"{name}/"): array for key, array in arrays.items() if key.startswith(f"{name}/")}

        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError(f"format {header['format']}")
        facts = _converter.structure(header["facts"], ModelMetadata)

        def restored(name: str) -> Model:
            model = make_model(name, facts.task.model.settings)
            model.restore(part(name))
            return model

        members, tails = tuple(map(restored, facts.members)), tuple(map(restored, filter(part, TAILS)))
        framing = _converter.structure(header["framing"], framing_class(facts.task, facts.is_estimate))
        calibration = Calibration(**part("calibration"))
        return cls(facts, framing, members, Inputs(**part("usual")), calibration, arrays["rehearsal"], tails)


def framing_class(task: ForecastTask, is_estimate: bool = False) -> type[FeatureBuilder]:
    own = "soft_sensor.features:SoftSensorFeatureBuilder" if is_estimate else "features.default:DefaultFeatureBuilder"
    name = "features.recipes:RecipeFeatureBuilder" if task.model.recipe else own
    return resolve_name(f"engine.forecasting.{name}")


def track_rows(steps: int) -> int:
    """How many earlier origins a forecast's blend and interval look back on."""
    return blending.MEMORY + intervals.MEMORY + 2 * steps
