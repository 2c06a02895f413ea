"""Numbers as people read them."""

import math

_NOTHING = 1e-10  # no instrument reads less in any usual unit, so what is smaller is the arithmetic's own error


def format_number(value: float, digits: int = 3) -> str:
    """Write `digits` significant digits, but never fewer than the whole part has."""
    if not math.isfinite(value):
        return "–"
    if abs(value) < _NOTHING:
        return "0"
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    return f"{value:.{max(decimals, 0)}f}" if -12 < decimals <= 8 else f"{value:.{digits - 1}e}"


def format_value(value: float, unit: str, digits: int = 3) -> str:
    return f"{format_number(value, digits)} {unit}".strip()


def format_together(*values: float) -> list[str]:
    """Write numbers that stand side by side, such as a value and its range. One that is lost beside the rest is 0."""
    least = max((abs(value) for value in values if math.isfinite(value)), default=0) / 2000
    return [format_number(0 if abs(value) < least else value) for value in values]


def format_percent(fraction: float) -> str:
    return f"{fraction * 100:z.0f} %" if math.isfinite(fraction) else "–"


def format_chance(probability: float) -> str:
    """Write a forecast's chance. None is given as certain or impossible, which sampled paths cannot show."""
    return "< 1 %" if probability < 0.005 else format_percent(min(probability, 0.99))
