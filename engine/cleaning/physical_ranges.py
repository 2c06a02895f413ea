"""Says what each parameter can physically do. A tag whose parameter is unknown gets the benefit of every doubt."""

from dataclasses import dataclass, replace
from functools import cache
from math import inf

from engine.domain.measurements.tags import Tag
from engine.domain.quantities.parameters import is_never_negative
from engine.domain.quantities.units import can_convert


@dataclass(frozen=True)
class PhysicalRange:
    possible: tuple[float, float] = (-inf, inf)
    offset: float = 0.0
    """How far below the possible range a sound instrument may read."""
    of_water: bool = False
    """A property of the water, which does not stop when a machine does."""
    always_varies: bool = False
    """It never rests for weeks at one value, as a set point or a result at the detection limit does."""
    near_zero: float = 0.0
    """Up to here it may rest all the same: oxygen in an anoxic zone, water under ice."""
    never_zero: bool = False
    often_absent: bool = False
    """The water may hold none of it for months, as with nitrite."""


# The bounds are generous judgements, since a reading beyond one is a fault. Temperatures fit both °C and °F.
_CONCENTRATION = PhysicalRange((0, inf), offset=1, of_water=True)
_RANGES = {
    "TN": replace(_CONCENTRATION, always_varies=True, near_zero=0.1, never_zero=True),
    "DO": replace(_CONCENTRATION, always_varies=True, near_zero=0.5),
    "pH": PhysicalRange((0, 14), of_water=True, always_varies=True, never_zero=True),
    "conductivity": replace(_CONCENTRATION, always_varies=True, never_zero=True),
    "MLSS": replace(_CONCENTRATION, always_varies=True, never_zero=True),
    "temperature": PhysicalRange((-80, 250), of_water=True, always_varies=True, near_zero=1),
    "ORP": PhysicalRange((-2000, 2000), of_water=True, always_varies=True),
    "DOsat": replace(_CONCENTRATION, offset=10, always_varies=True, near_zero=5),
    "air_temperature": PhysicalRange((-130, 160), always_varies=True, near_zero=1),
    **dict.fromkeys(("flow", "air_flow", "level"), PhysicalRange()),
    **dict.fromkeys(("NO2N", "NO3N", "PO4P", "chlorine", "salinity"), replace(_CONCENTRATION, often_absent=True)),
    "rainfall": PhysicalRange((0, inf)),
}
_HIGHEST = {
    ("DO", "mg/L"): 60,
    ("DOsat", "%"): 700,
    ("temperature", "°C"): 120,
    **{(parameter, "mg/L"): 10_000 for parameter in ("TN", "NH3N", "NO3N", "NO2N", "NOxN", "TKN", "TP", "PO4P")},
}
_SIGNED_UNITS = ("°C", "mV")


@cache
def physical_range(tag: Tag) -> PhysicalRange:
    physical = _RANGES.get(tag.parameter, _CONCENTRATION if is_never_negative(tag.parameter) else PhysicalRange())
    if (tag.parameter, tag.unit) in {("pH", "mV"), ("temperature", "K"), ("air_temperature", "K")}:
        return PhysicalRange(of_water=True)
    lowest, highest = physical.possible
    return replace(physical, possible=(lowest, _HIGHEST.get((tag.parameter, tag.unit), highest)))


def presumed_range(tag: Tag) -> tuple[float, float]:
    """Return the range that a forecast keeps to until the tag's readings disprove it. It flags no reading.

    Nearly all that a plant measures is an amount, which ends at zero. A percentage also ends at 100.
    """
    if -inf < physical_range(tag).possible[0] < 0 or any(can_convert(tag.unit, unit) for unit in _SIGNED_UNITS):
        return -inf, inf
    return 0, 100 if tag.unit == "%" and tag.parameter != "DOsat" else inf
