"""What makes a limit usable, and which of its settings decide what counts as a breach."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.limits import Basis, Level, Limit, outward

_DAY = pd.Timedelta(days=1)
_SHORTEST_AVERAGING = pd.Timedelta(minutes=10)  # a judgement; anything shorter is a reading, not a mean


def check_limit(limit: Limit) -> None:
    outwards = [outward(limit.side) * level.value for level in limit.levels]
    if not outwards or not all(map(math.isfinite, outwards)):
        raise ClearwellError(tr("A limit needs a value, written as a number."))
    if any(further <= nearer for nearer, further in pairwise(outwards)):
        raise ClearwellError(tr("Each escalation value must lie further out than the one before it."))
    if limit.basis is Basis.UNUSUAL and (outwards[0] <= 0 or limit.averaging):
        raise ClearwellError(tr("An unusual rise or fall needs a size above zero, and cannot be averaged."))
    if limit.deadband is not None and not 0 <= limit.deadband < math.inf:
        raise ClearwellError(tr("The deadband must be zero or more."))
    if limit.deadband and 0 < outwards[0] <= limit.deadband:
        raise ClearwellError(tr("With a deadband as large as the limit, an alarm would never end. Make it smaller."))
    if not 0 < limit.warn_probability < 1:
        raise ClearwellError(tr("The warning probability must lie between 1 and 99 %."))
    if limit.averaging is not None and (limit.averaging < _SHORTEST_AVERAGING or _DAY % limit.averaging):
        raise ClearwellError(tr("The averaging period must be 10min or more and divide a day, like 1h, 8h or 1d."))
    if not pd.Timedelta(0) <= limit.day_starts < _DAY:
        raise ClearwellError(tr("The day must start between 00:00 and 23:59."))


def with_values(limit: Limit, side: Side, values: Sequence[float]) -> Limit:
    """Give a limit other values. A standard's limit then becomes the plant's own, and loses the standard's name."""
    if (side, list(values)) == (limit.side, [level.value for level in limit.levels]):
        return limit
    edited = replace(limit, side=side, levels=tuple(map(Level, values)))
    if not limit.profile_row:
        return edited
    name = "" if limit.profile_row.startswith(f"{limit.name}/") else limit.name
    return replace(edited, basis=Basis.OWN, name=name, profile_row="", cold_water=None)


def judges_alike(one: Limit, other: Limit) -> bool:
    """Tell whether both find the same breaches, so that one can carry on the other's alarms."""
    return other == replace(
        one, name=other.name, priority=other.priority, warn_probability=other.warn_probability, note=other.note
    )
