"""A tag is one measured quantity at one place."""

from dataclasses import dataclass, field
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
    """For a derived tag, the ids of its parts."""
    imported_as: tuple[str, ...] = ()
    """The names that exports give it, which outlive a rename or a merge."""
    absorbed: tuple[int, ...] = ()
    """Ids of the tags that were merged into this one. Their readings keep those ids."""
    id: int = 0
    """0 until it is stored."""
    species: str = ""
    """What it is weighed as, such as N or NO3, if a person said so or its heading's unit did and `unit` does not."""
    converted: tuple[ConvertedPart, ...] = ()

    @property
    def stored_ids(self) -> tuple[int, ...]:
        """The ids that its readings and limits may be kept under."""
        return self.id, *self.absorbed

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit and f"({self.unit})" not in self.name else self.name
