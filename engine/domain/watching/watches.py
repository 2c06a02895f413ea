"""A watch is the operator's wish to have one tag forecast and shown on the Overview."""

from dataclasses import dataclass, field

import pandas as pd

from engine.domain.forecasts import ModelChoice


@dataclass(frozen=True)
class Watch:
    tag_id: int
    step: pd.Timedelta | None = None
    """None leaves the choice to the program, as does a horizon of None."""
    horizon: pd.Timedelta | None = None
    model: ModelChoice = field(default_factory=ModelChoice)
    previous_model: ModelChoice | None = None
    pinned: tuple[int, ...] = ()
    """Ids of tags that are always inputs, from whichever site."""
    barred: tuple[int, ...] = ()
    estimate: bool = False
    """Also estimate the tag's present value from other tags."""
