"""What makes a limit usable, and which of its settings decide what counts as a breach."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.quantities.rates import amount_per_day
from engine.domain.quantities.units import can_convert, known_unit
from engine.domain.watching.limits import Basis, Calendar, Level, Limit, Statistic, outward
from engine.permits.periods import YEARS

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
    if isinstance(span := limit.averaging, pd.Timedelta) and (span < _SHORTEST_AVERAGING or _DAY % span):
        raise ClearwellError(
            tr("Average over a week, month, year or rolling-year, or over 10min or more that divide a day, like 8h.")
        )
    if not pd.Timedelta(0) <= limit.day_starts < _DAY:
        raise ClearwellError(tr("The day must start between 00:00 and 23:59."))
    _check_dates(limit)
    _check_statistic(limit)


def _check_dates(limit: Limit) -> None:
    dates = list(filter(None, (limit.applies_from, limit.applies_until)))
    if not all(each.year in YEARS for each in dates):
        raise ClearwellError(tr("Dates must lie between 1900 and 2199."))
    if dates != sorted(dates):
        raise ClearwellError(tr("A limit cannot lapse before it comes into force."))


def _check_statistic(limit: Limit) -> None:
    statistic, is_removal = limit.statistic, bool(limit.influent_tag_id)
    if not limit.averaging and (statistic is not Statistic.MEAN or limit.flow_tag_id or is_removal):
        raise ClearwellError(tr("Say over which period the figure is taken, such as a month."))
    if statistic is not Statistic.MEAN and (limit.flow_tag_id or is_removal):
        raise ClearwellError(tr("Only a plain mean can be weighted by flow, or give a removal."))
    if is_removal and (limit.side is not Side.BELOW or not all(0 < level.value <= 100 for level in limit.levels)):
        raise ClearwellError(tr("A removal needs a lowest value between 0 and 100 %, such as below 85."))
    if statistic is Statistic.GEOMEAN and limit.value <= 0:
        raise ClearwellError(tr("A geometric mean needs a limit above zero."))
    if statistic is Statistic.TOTAL and not _adds_up(limit.unit):
        raise ClearwellError(
            tr("Values in {unit} do not add up to a total. Derive a load, and limit that.", unit=limit.unit)
        )
    if statistic is Statistic.FAILURES and limit.averaging not in (Calendar.YEAR, Calendar.ROLLING_YEAR):
        raise ClearwellError(tr("The allowed failures are counted over a year or a rolling year."))
    if limit.ceiling is not None and statistic is not Statistic.FAILURES:
        raise ClearwellError(tr("Only a limit with allowed failures has a ceiling."))
    if limit.ceiling is not None and not 0 < outward(limit.side) * (limit.ceiling - limit.value) < math.inf:
        raise ClearwellError(tr("The ceiling must lie further out than the limit."))


def _adds_up(unit: str) -> bool:
    """Tell a rate or an amount from a concentration, a temperature or the like. No unit rules nothing out."""
    amount = amount_per_day(unit).unit
    is_level = any(can_convert(amount, each) for each in ("°C", "mV", "kPa")) or known_unit(amount) in ("SU", "NTU")
    return not (is_level or "/" in amount or "%" in amount or can_convert(amount, "mg/L"))


def with_values(limit: Limit, side: Side, values: Sequence[float]) -> Limit:
    """Give a limit other values. A standard's limit then becomes the plant's own, and loses the standard's name."""
    if (side, list(values)) == (limit.side, [level.value for level in limit.levels]):
        return limit
    edited = replace(limit, side=side, levels=tuple(map(Level, values)))
    if not limit.profile_row:
        return edited
    name = "" if limit.profile_row.startswith(f"{limit.name}/") else limit.name
    return replace(edited, basis=Basis.OWN, name=name, profile_row="", cold_water=None)


def succeeds(limit: Limit, previous: Limit) -> bool:
    """Tell whether a limit comes into force later than the one that it replaces, which then keeps the days before."""
    return (limit.applies_from or date.min) > (previous.applies_from or date.min)


def resumes_on(previous: Limit, limit: Limit) -> date | None:
    """Give the day on which a limit comes back, if its successor is only for some of its days."""
    last = limit.applies_until
    if last is None or last >= (previous.applies_until or date(YEARS[-1], 12, 31)):
        return None
    return last + timedelta(days=1)


def is_same_rule(one: Limit, other: Limit) -> bool:
    """Tell whether both would judge alike, were they in force between the same dates."""
    return judges_alike(replace(one, applies_from=other.applies_from, applies_until=other.applies_until), other)


def judges_alike(one: Limit, other: Limit) -> bool:
    """Tell whether both find the same breaches, so that one can carry on the other's alarms."""
    return other == replace(
        one, name=other.name, priority=other.priority, warn_probability=other.warn_probability, note=other.note
    )
