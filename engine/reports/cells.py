"""Turns figures and verdicts into the cells of a report's tables."""

import numpy as np

from engine.alarms.wording.names import name_of
from engine.domain.display.numbers import format_number
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.permits.figures import PeriodFigure, Verdict
from engine.reports.document import MarkedCell

_DIGITS = range(3, 10)


def kind_of(verdict: Verdict | None) -> AlarmKind | None:
    """Give the kind of alarm whose symbol and colour a verdict shares."""
    return {Verdict.BREACH: AlarmKind.MEASURED, Verdict.INCOMPLETE: AlarmKind.FAULT, None: None}.get(verdict)


def verdict_cell(verdict: Verdict | None) -> MarkedCell:
    """Name a verdict. None stands for one that is not due yet."""
    return MarkedCell(name_of(verdict) if verdict else tr("Still running"), kind_of(verdict))


def period_verdict(period: PeriodFigure) -> MarkedCell:
    return verdict_cell(period.verdict if period.is_over or period.verdict is Verdict.BREACH else None)


def digits_to_tell(value: float, threshold: float) -> int:
    """Count the digits that show on which side of its limit a value lies, which 15.0 for 15.004 would not."""
    if not np.isfinite(value):
        return _DIGITS[0]
    side = np.sign(value - threshold)
    return next((n for n in _DIGITS if np.sign(float(format_number(value, n)) - threshold) == side), _DIGITS[0])


def figure_cell(period: PeriodFigure) -> MarkedCell | None:
    """Give a period's figure, if it has one, marked where it is a breach."""
    if not np.isfinite(period.value):
        return None
    digits = digits_to_tell(period.value, period.threshold)
    kind = AlarmKind.MEASURED if period.verdict is Verdict.BREACH else None
    if period.open_ended:
        mark = ">" if period.limit.side is Side.ABOVE else "<"
        return MarkedCell(f"{mark} {format_number(period.value, digits)}", kind)
    return MarkedCell(period.value, kind, digits)
