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
    "bp": Entry("perceptron:Perceptron", costly=True),
    "svr": Entry("support_vectors:SupportVectors", costly=True),
    "random-forest": Entry("forest:Forest", costly=True),
    "lstm": Entry("networks.recurrent:Lstm", window=6, costly=True),
    "bilstm": Entry("networks.recurrent:BiLstm", window=6, costly=True),
    "cnn-lstm": Entry("networks.recurrent:CnnLstm", window=12, costly=True),
    "attention-lstm": Entry("networks.recurrent:AttentionLstm", window=6, costly=True),
    "at-cbilstm": Entry("networks.recurrent:AtCBiLstm", window=12, costly=True),
    "tcn-lstm": Entry("networks.temporal:TcnLstm", window=6, costly=True),
    "cnn-gru-attention": Entry("networks.recurrent:CnnGruAttention", window=12, costly=True),
    "tcn-bilstm": Entry("networks.temporal:TcnBiLstm", window=6, costly=True),
}
_PARTS_OF_AUTO = {
    "prior": Entry("corrections:PriorAlone"),
    "boosted-correction": Entry("corrections:BoostedCorrection"),
    "dense-correction": Entry("corrections:DenseCorrection"),
    "lower-tail": Entry("tail:Tail"),
    "upper-tail": Entry("tail:Tail"),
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
    entry = _PARTS_OF_AUTO.get(name) or find_model(name)
    return resolve_name(f"engine.models.{entry.path}")(settings)


def is_costly(choice: ModelChoice) -> bool:
    return choice.name != AUTO and find_model(choice.name).costly


def window_rows(choice: ModelChoice) -> int:
    """How many rows of `Inputs.window` the chosen model reads."""
    usual = 0 if choice.name == AUTO else find_model(choice.name).window
    return max(1, int(choice.settings.get("window", usual))) if usual else 0
