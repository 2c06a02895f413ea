"""Works out a derived tag's readings from those of its parts, with their flags and their non-detects."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np
import pandas as pd

from engine.cleaning.derived.arithmetic import Bounded, calculate
from engine.cleaning.derived.formulas import evaluate_formula
from engine.cleaning.derived.means import NUMBERS
from engine.cleaning.derived.pairing import pair_by_time, pair_with_flow
from engine.cleaning.derived.units import as_entered
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import Qualifier, make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.flows import load_factor
from engine.domain.quantities.tag_units import unit_of

_DECIMALS = 12  # results are rounded, so that 0.1 + 1.1 + 0.3 complies with a limit of 1.5


def derived_readings(
    whole: Tag, parts: Sequence[Tag], readings: Sequence[pd.DataFrame], day_starts: pd.Timedelta
) -> pd.DataFrame:
    """Make the flagged readings of a sum, a load or a formula. Its parts' `readings` have been through `as_part`.

    `at_least` and `at_most` bound each value, whatever its parts' non-detects really were. A result that may be
    anything from zero up to some value is itself a non-detect, and one with no upper bound is marked as above. There
    is no reading where the arithmetic has no answer, as on dividing by zero.
    """
    paired = (
        pair_with_flow(readings[0], readings[1], day_starts) if whole.load_of else pair_by_time(readings, day_starts)
    )
    operands = [_operand(rows, part, whole, parts) for part, rows in zip(parts, paired, strict=True)]
    result = _result(whole, parts, operands)
    with np.errstate(over="ignore", invalid="ignore"):
        value, low, high = (np.round(each, _DECIMALS) + 0.0 for each in (result.value, result.low, result.high))
    above = np.isposinf(high)
    below = ~above & (((low == 0) & (high > 0)) | np.isneginf(low))
    answered = np.isfinite(value) & ~(above & ((low == 0) | np.isneginf(low)))
    value = np.select([below, above], [high, low], value)

    def stacked(column: str) -> np.ndarray:
        return np.array([rows[column].to_numpy() for rows in paired])

    flags, held = stacked("flags").astype(np.uint16), np.uint16(Flag.HELD)
    derived = make_readings(
        paired[0]["time"],
        value,
        np.select([below, above], [Qualifier.BELOW, Qualifier.ABOVE], Qualifier.EXACT),
        stacked("quality").max(axis=0),
        stacked("date_only").any(axis=0),
    ).assign(
        flags=np.bitwise_or.reduce(flags) & ~held | np.bitwise_and.reduce(flags) & held,
        at_least=np.where(np.isfinite(low), low, value),
        at_most=np.where(above, value, high),
    )
    return derived if answered.all() else derived[answered].reset_index(drop=True)


def _operand(rows: pd.DataFrame, part: Tag, whole: Tag, parts: Sequence[Tag]) -> Bounded:
    value, low, high = (as_entered(rows[name].to_numpy(float), part, whole, parts) for name in NUMBERS)
    return Bounded(value, low, np.where(rows["open_ended"], np.inf, high))


def _result(whole: Tag, parts: Sequence[Tag], operands: Sequence[Bounded]) -> Bounded:
    if whole.formula:
        return evaluate_formula(whole.formula, operands)
    if whole.load_of:
        factor = load_factor(parts[1].unit, unit_of(whole).unit)
        return calculate(lambda concentration, flow: concentration * flow * factor, *operands)
    return reduce(partial(calculate, np.add), operands)
