"""Says what a derived tag is made of, and how."""

from collections.abc import Mapping

from engine.cleaning.derived.formulas import write_formula
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.flows import load_factor
from engine.domain.quantities.tag_units import FullUnit, unit_of


def describe_derivation(tag: Tag, tags: Mapping[int, Tag]) -> str:
    """Write a derived tag's arithmetic, such as "TN × Flow". It is empty for any other tag."""
    parts = [tags[number] for number in tag.parts]
    names = [part.name for part in parts]
    if not tag.formula:
        return (" × " if tag.load_of else " + ").join(names)
    converted = [
        tr("{tag} in {unit}", tag=part.name, unit=unit)
        for part, unit in zip(parts, tag.formula.units, strict=True)
        if unit_of(part).convert(1.0, FullUnit.read(unit)) != 1
    ]
    return "; ".join([write_formula(tag.formula, names), *converted])


def describe_method(tag: Tag, tags: Mapping[int, Tag]) -> str:
    """Say in full how a derived tag is computed, for whoever must check it."""
    if not tag.load_of:
        return f"{tag.label} = {describe_derivation(tag, tags)}"
    concentration, flow = (tags[number] for number in tag.load_of)
    return tr(
        "{load} = {concentration} (mg/L) × {flow} × {factor}. A sample is multiplied by the flow of its day.",
        load=tag.label,
        concentration=concentration.name,
        flow=flow.label,
        factor=f"{load_factor(flow.unit, unit_of(tag).unit):.6g}",
    )
