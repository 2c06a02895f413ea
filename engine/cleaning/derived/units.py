"""Finds the unit in which each part enters a derived tag, and refuses a part that has no such unit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.flows import cubic_metres_per_day
from engine.domain.quantities.species import element_of
from engine.domain.quantities.tag_units import FullUnit, stated_unit, unit_of
from engine.domain.quantities.units import can_convert


def unit_of_whole(whole: Tag, parts: Sequence[Tag]) -> FullUnit:
    """Return what a sum or a load is in. Its species is what it states, else what all share, else their element."""
    stated, species = stated_unit(whole), {unit_of(part).species for part in parts} - {""}
    if stated.species:
        return stated
    shared = species if len(species) == 1 else {element_of(each) for each in species}
    return replace(stated, species=min(shared) if len(shared) == 1 else "")


def as_entered(values: np.ndarray, part: Tag, whole: Tag, parts: Sequence[Tag]) -> np.ndarray:
    """Convert one part's values to the unit in which they enter the whole."""
    unit, wanted = unit_of(part), _wanted_unit(part, whole, parts)
    return unit.convert(values, wanted) if unit != wanted and unit.converts_to(wanted) else values


def require_fitting_units(whole: Tag, parts: Sequence[Tag]) -> None:
    """Refuse a derived tag whose numbers could not be worked out from its parts' units."""
    if whole.load_of:
        _require_load_units(whole, *parts)
    for part in parts:
        if not unit_of(part).converts_to(wanted := _wanted_unit(part, whole, parts)):
            words = {"part": part.label, "unit": wanted, "whole": whole.name}
            raise ClearwellError(tr("{whole} needs {part} in {unit}, and the units do not convert.", **words))


def _wanted_unit(part: Tag, whole: Tag, parts: Sequence[Tag]) -> FullUnit:
    if whole.formula:
        return FullUnit.read(whole.formula.units[whole.parts.index(part.id)])
    if not whole.load_of:
        return unit_of_whole(whole, parts)
    return replace(unit_of_whole(whole, parts), unit="mg/L") if part.id == whole.load_of[0] else unit_of(part)


def _require_load_units(load: Tag, concentration: Tag, flow: Tag) -> None:
    if not can_convert(unit_of(load).unit, "kg/d"):
        raise ClearwellError(tr('"{unit}" is not a unit of load. Use kg/d or lb/d.', unit=load.unit))
    if not can_convert(unit_of(concentration).unit, "mg/L"):
        raise ClearwellError(
            tr(
                "A load needs a concentration, and {tag} is not in a unit of one. If it is a concentration, set its "
                "unit to one such as mg/L or µg/L.",
                tag=concentration.label,
            )
        )
    if cubic_metres_per_day(flow.unit) is None:
        raise ClearwellError(
            tr(
                "A load needs a flow, and {tag} is not in a known unit of flow. If it is a flow, set its unit to one "
                "such as m³/h, m³/d, L/s, ML/d, MGD or gpm.",
                tag=flow.label,
            )
        )
