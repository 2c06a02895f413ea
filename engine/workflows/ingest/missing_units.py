"""Settles the unit where a file states one and its tag has none, or the other way round."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.domain.imports import Source
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.units import can_convert, convert, plain_unit, tidy_unit
from engine.domain.vocabulary import resource
from engine.importing.answers import Answers
from engine.importing.results import TagReadings
from engine.importing.tags.series import same_values
from engine.plant.file import PlantFile
from engine.plant.imports import load_coverage
from engine.plant.journal import LIMITS
from engine.plant.readings import load_readings
from engine.plant.records import Records

_OTHER = "other"
# These are judgements. Levels further apart than this factor suggest another unit, even one that does not convert.
_SAME_SIZE_WITHIN = 10
# The tag's level is that of its last month, in the same season, and the file's is that of its latest readings.
_RECENT = pd.Timedelta(days=30)
_READINGS_COMPARED = 1000

_UNITLESS_TAGS = Records("tags fed bare numbers", list[int])
"""By source key, the tags whose own numbers that layout is known to give with no unit."""


class MissingUnits:
    """Settles the units of one file's tags, and asks where neither the readings nor a limit can."""

    def __init__(self, plant: PlantFile, source: Source, answers: Answers) -> None:
        self._plant, self._source, self._answers = plant, source, answers

    def settle(self, found: TagReadings, tag: Tag) -> tuple[Tag, str] | None:
        """Return the stored tag with its unit, and the unit of what arrives; or None if that is not this tag's."""
        if bool(found.tag.unit) == bool(tag.unit):
            return tag, found.tag.unit
        unit = self._arriving_unit(found, tag) if tag.unit else self._stored_unit(found, tag)
        if unit == _OTHER:
            return None
        return (tag, unit) if tag.unit else (replace(tag, unit=unit), found.tag.unit)

    def remember_unitless(self, tags: Iterable[Tag]) -> None:
        """Note that this layout gives these tags' numbers with no unit, which stays true if a tag gets one later."""
        if new := {tag.id for tag in tags} - self._unitless_tags:
            _UNITLESS_TAGS.put(self._plant, self._source.key, sorted(self._unitless_tags | new))

    @cached_property
    def _unitless_tags(self) -> set[int]:
        return set(_UNITLESS_TAGS.get(self._plant, self._source.key) or ())

    def _stored_unit(self, found: TagReadings, tag: Tag) -> str:
        unit, key = found.tag.unit, f"stored-unit:{found.tag.name}"
        limit_units = {limit.unit for limit in LIMITS.all(self._plant) if limit.tag_id == tag.id}
        stated = sorted(limit_units - {""})
        if not all(can_convert(unit, other) for other in stated):
            return _OTHER
        is_unused = not limit_units and not load_coverage(self._plant, [tag])
        is_certain = stated == [unit] if stated else is_unused or self._agrees(found.readings, tag)
        if is_certain and not self._answers.known(key):
            return unit
        question = tr(
            'It gives "{tag}" in {unit}, but the stored readings of that tag have no unit. Which unit are they in?',
            tag=tag.name,
            unit=unit,
        )
        return self._ask(key, question, [*stated, unit])

    def _arriving_unit(self, found: TagReadings, tag: Tag) -> str:
        key, readings = f"unit:{found.tag.name}", found.readings
        if not self._answers.known(key) and (
            tag.id in self._unitless_tags or self._agrees(readings, tag) or self._fits_only_its_unit(readings, tag)
        ):
            return tag.unit
        question = tr(
            'It gives "{tag}" with no unit, and its numbers are unlike the stored ones, which are in {unit}. '
            "Which unit is the file in?",
            tag=tag.name,
            unit=tag.unit,
        )
        return self._ask(key, question, [tag.unit])

    def _ask(self, key: str, question: str, likeliest: list[str]) -> str:
        self._answers.give(key, tidy_unit(self._answers.known(key)))
        choices = dict.fromkeys((*likeliest, *_units_like(likeliest[0]), _OTHER))
        return self._answers.ask(key, question, tuple(choices))

    def _agrees(self, readings: pd.DataFrame, tag: Tag) -> bool:
        """Tell whether the file repeats stored numbers. Zeros prove nothing, since they are zero in most units."""
        if not (coverage := load_coverage(self._plant, [tag]).get(tag.id)):
            return False
        arriving = readings[readings["time"].between(coverage.earliest, coverage.latest) & (readings["value"] != 0)]
        if (arriving := arriving.tail(_READINGS_COMPARED)).empty:
            return False
        stored = load_readings(self._plant, tag, arriving["time"].iloc[0], arriving["time"].iloc[-1])
        both = arriving.merge(stored, on="time")
        return 2 * same_values(both["value_x"].to_numpy(), both["value_y"].to_numpy()).sum() > len(both)

    def _fits_only_its_unit(self, readings: pd.DataFrame, tag: Tag) -> bool:
        """Tell whether the numbers are of the stored ones' size, and nearer to them than in any other unit."""
        coverage = load_coverage(self._plant, [tag]).get(tag.id)
        usual = _level(load_readings(self._plant, tag, coverage.latest - _RECENT)["value"]) if coverage else 0
        values = readings["value"].tail(_READINGS_COMPARED)
        if not usual or not _level(values):
            return True

        def factor_off(unit: str) -> float:
            level = _level(convert(values, unit, tag.unit))
            return max(level / usual, usual / level) if level else np.inf

        return factor_off(tag.unit) <= min([_SAME_SIZE_WITHIN, *map(factor_off, _units_like(tag.unit))])


def _units_like(unit: str) -> list[str]:
    return [other for other in resource("units") if other == plain_unit(other) and can_convert(unit, other)]


def _level(values: pd.Series) -> float:
    """Return the usual size of the values that are not zero."""
    sizes = values[values != 0].abs()
    return float(sizes.median()) if len(sizes) else 0.0
