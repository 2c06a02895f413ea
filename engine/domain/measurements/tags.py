"""A tag is one measured quantity at one place."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import pandas as pd

from engine.domain.language import translatable


class Place(StrEnum):
    UNKNOWN = ""
    INLET = "inlet"
    PROCESS = "process"
    OUTLET = "outlet"


PLACES = {
    Place.UNKNOWN: translatable("Not set"),
    Place.INLET: translatable("Inlet"),
    Place.PROCESS: translatable("Process"),
    Place.OUTLET: translatable("Outlet"),
}


@dataclass(frozen=True)
class ConvertedPart:
    """A tag that was merged into one of another species, so that its readings are converted as they are loaded."""

    species: str
    tag_ids: tuple[int, ...]
    imported_as: tuple[str, ...]


@dataclass(frozen=True)
class Formula:
    """The arithmetic of a derived tag, in which x0 is the first of its parts, x1 the second, and so on."""

    text: str
    tag_ids: tuple[int, ...]
    units: tuple[str, ...]
    """What each part was in when the formula was written. A part whose unit has changed since is converted back."""


@dataclass(frozen=True)
class Tag:
    name: str
    unit: str = ""
    parameter: str = ""
    """What it measures, where known: TN, DO, NH3N, TP, CODMn, COD, pH, temperature..."""
    site: str = ""
    place: Place = Place.UNKNOWN
    delay: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    """How long after its time a result is known: the lab's turnaround."""
    known_ahead: bool = False
    """Its future values are given in advance, like a tide table's."""
    sum_of: tuple[int, ...] = ()
    """For a sum, the ids of the tags that it adds up."""
    imported_as: tuple[str, ...] = ()
    """The names that exports give it, which outlive a rename or a merge."""
    absorbed: tuple[int, ...] = ()
    """Ids of the tags that were merged into this one. Their readings keep those ids."""
    id: int = 0
    """0 until it is stored."""
    species: str = ""
    """What it is weighed as, such as N or NO3, if a person said so or its heading's unit did and `unit` does not."""
    converted: tuple[ConvertedPart, ...] = ()
    load_of: tuple[int, ...] = ()
    """For a load, the ids of the concentration and of the flow."""
    formula: Formula | None = None

    @property
    def parts(self) -> tuple[int, ...]:
        """The ids of the tags that a derived tag is worked out from. Any other tag has none."""
        return self.formula.tag_ids if self.formula else self.sum_of or self.load_of

    def with_part_replaced(self, old_id: int, new_id: int) -> "Tag":
        ids = tuple(new_id if number == old_id else number for number in self.parts)
        if self.formula:
            return replace(self, formula=replace(self.formula, tag_ids=ids))
        return replace(self, load_of=ids) if self.load_of else replace(self, sum_of=ids)

    @property
    def stored_ids(self) -> tuple[int, ...]:
        """The ids that its readings and limits may be kept under."""
        return self.id, *self.absorbed

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit and f"({self.unit})" not in self.name else self.name
