"""Every model by name. Its module, and so its library, loads only when the model is first used."""

from dataclasses import dataclass
from pkgutil import resolve_name

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr
from engine.models.protocol import Model, Settings

AUTO = "auto"


@dataclass(frozen=True)
class Entry:
    path: str
    """`module:Class`, within this package."""
    window: int = 0
    """For a model that reads `Inputs.window`, its usual number of rows; the setting "window" overrides it."""
    costly: bool = False
    """Slow to fit, so it is refitted less often."""


MODELS: dict[str, Entry] = {
    "persistence": Entry("persistence:Persistence"),
    "seasonal": Entry("seasonal:Seasonal"),
    "linear": Entry("linear:Linear"),
    "xgboost": Entry("boosting:Boosting"),
}


def model_names() -> tuple[str, ...]:
    return (AUTO, *MODELS)


def find_model(name: str) -> Entry:
    if name not in MODELS:
        raise ClearwellError(
            tr('There is no model "{name}". Choose one of: {names}.', name=name, names=", ".join(model_names()))
        )
    return MODELS[name]


def make_model(name: str, settings: Settings) -> Model:
    return resolve_name(f"engine.models.{find_model(name).path}")(settings)


def window_rows(choice: ModelChoice) -> int:
    """How many rows of `Inputs.window` the chosen model reads."""
    usual = 0 if choice.name == AUTO else find_model(choice.name).window
    return max(1, int(choice.settings.get("window", usual))) if usual else 0
