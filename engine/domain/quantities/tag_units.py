"""Finds the unit and species that a tag's numbers are in, and converts other numbers to them."""

from dataclasses import dataclass, replace

import numpy as np

from engine.domain.measurements.tags import Tag
from engine.domain.quantities.parameters import element_measured, recognise_parameter
from engine.domain.quantities.species import is_by_mass, is_ion, mass_ratio, species_in_name, split_species
from engine.domain.quantities.units import Values, can_convert, convert, plain_unit


@dataclass(frozen=True)
class FullUnit:
    """Holds a unit with its species, such as mg/L as NO3. A part that is not stated is taken to be the other side's."""

    unit: str
    species: str = ""

    @classmethod
    def read(cls, unit: str) -> "FullUnit":
        return cls(*split_species(unit))

    def __str__(self) -> str:
        return f"{self.unit} as {self.species}".strip() if self.species else self.unit

    def converts_to(self, other: "FullUnit") -> bool:
        units_fit = not self.unit or not other.unit or can_convert(self.unit, other.unit)
        return units_fit and mass_ratio(self.species, other.species) is not None

    def convert(self, values: Values, to: "FullUnit") -> Values:
        """Convert values to another unit and species. Raise `ValueError` unless `converts_to(to)`."""
        ratio = mass_ratio(self.species, to.species)
        if ratio is None:
            raise ValueError(f"{self} does not convert to {to}")
        values = convert(values, self.unit or to.unit, to.unit or self.unit)
        return values if ratio == 1 else np.round(values * ratio, 12)


def new_tag(name: str, unit: str, measured: str = "") -> Tag:
    """Describe the tag of a heading. `measured` is the heading without its place, where the name has one added."""
    plain = plain_unit(unit)
    species = split_species(unit)[1] if plain != unit else ""
    return Tag(name, plain, recognise_parameter(measured or name, unit), species=species)


def stated_unit(tag: Tag) -> FullUnit:
    """Return the tag's unit, with a species only if its unit, a person or one of its names has stated one."""
    stated = FullUnit.read(tag.unit)
    if stated.species or (tag.unit and not is_by_mass(tag.unit)):
        return stated
    names = (species_in_name(name) for name in (tag.name, *tag.imported_as))
    return replace(stated, species=tag.species or next(filter(None, names), ""))


def unit_of(tag: Tag) -> FullUnit:
    """Return the tag's unit and species. Nitrogen and phosphorus that state none count as the element."""
    stated = stated_unit(tag)
    return replace(stated, species=stated.species or element_measured(parameter_of(tag)))


def parameter_of(tag: Tag) -> str:
    """Return the tag's parameter. Earlier releases recognised none beside a unit such as "mg/L as NO3"."""
    return tag.parameter or (recognise_parameter(tag.name, tag.unit) if split_species(tag.unit)[1] else "")


def continues(arriving: Tag, stored: Tag) -> bool:
    """Tell whether a column's numbers certainly convert to a tag's.

    Beside an ion, a side that states no species may be either, until a person has said what the tag's columns hold.
    """
    one, other = stated_unit(arriving), stated_unit(stored)
    is_open = is_ion(one.species or other.species) and not (other.species and (one.species or stored.species))
    return bool(one.unit and other.unit) and one.converts_to(other) and not is_open


def as_stored(values: Values, arriving: Tag, stored: Tag) -> Values:
    """Convert a column's numbers to the unit and species of the tag that it continues."""
    source, target = stated_unit(arriving), stated_unit(stored)
    merged = (part.species for part in stored.converted if set(part.imported_as) & set(arriving.imported_as))
    source = replace(source, species=(source.species or next(merged, "")) if target.species else "")
    return source.convert(values, target) if source.converts_to(target) else values


def merged_factors(tag: Tag) -> dict[int, float]:
    """Return, by id, what the readings of tags that were merged in as another species are multiplied by."""
    return {
        tag_id: mass_ratio(part.species, unit_of(tag).species) or 1.0
        for part in tag.converted
        for tag_id in part.tag_ids
    }
