"""The standards in resources/limits, applied to a tag in its own unit."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

import cattrs

from engine.domain.forecasts import Side
from engine.domain.language import current_language, tr
from engine.domain.measurements.tags import Place, Tag
from engine.domain.quantities.rates import amount_per_day
from engine.domain.quantities.species import element_of, is_ion
from engine.domain.quantities.tag_units import FullUnit, parameter_of, unit_of
from engine.domain.quantities.units import can_convert
from engine.domain.watching.limits import Basis, Calendar, ClassScale, ColdWater, Level, Limit, Statistic
from engine.permits.parsing import parse_averaging, parse_weekday

Words = Mapping[str, str]
"""One text, by language."""


@dataclass(frozen=True)
class Grade:
    name: str = ""
    use: Words = field(default_factory=dict)
    area: Words = field(default_factory=dict)
    """Where it applies, for a grade that the standard itself does not name."""

    @property
    def official_name(self) -> str:
        return "" if self.area else self.name


@dataclass(frozen=True)
class Row:
    parameter: str
    unit: str
    side: Side
    values: tuple[float, ...]
    """One for each grade; NaN where that has no such limit."""
    cold_values: tuple[float, ...] = ()
    water: Words = field(default_factory=dict)
    averaging: str = ""
    """Where it is not the profile's: a period, or "none"."""
    statistic: Statistic = Statistic.MEAN
    ceiling: float | None = None
    removal: bool = False
    named: str = ""
    """For a tag whose name has this word, such rows take the place of its parameter's others."""
    clause: str = ""
    """Where in the source it stands, if not where the profile says."""

    @property
    def is_graded(self) -> bool:
        return len(set(self.values)) > 1


@dataclass(frozen=True)
class Profile:
    code: str
    """Its file's name."""
    name: str
    basis: Basis
    place: Place
    title: Words
    source: str
    rows: tuple[Row, ...]
    grades: tuple[Grade, ...] = (Grade(),)
    clause: str = ""
    averaging: str = "none"
    week_starts: str = "monday"
    cold_up_to_celsius: float = 0.0

    def key(self, row: Row) -> str:
        more = (row.averaging, "removal" * row.removal)
        return "/".join((self.name, row.parameter, row.side, row.water.get("en", ""), *filter(None, more)))


@dataclass(frozen=True)
class Standard:
    """One grade of one profile, for one kind of water."""

    profile: Profile
    grade: int
    water: Words

    @property
    def code(self) -> str:
        """What the command line calls it."""
        parts = self.profile.code, self.profile.grades[self.grade].name, self.water.get("en", "")
        return "-".join(filter(None, parts)).lower()

    @property
    def title(self) -> str:
        profile, grade = self.profile, self.profile.grades[self.grade]
        parts = profile.name, grade.official_name, _said(grade.area), _said(self.water)
        return f"{_said(profile.title)} · {', '.join(filter(None, parts))}"

    @property
    def rows(self) -> list[Row]:
        own = (row for row in self.profile.rows if row.water in ({}, self.water))
        return [row for row in own if not math.isnan(row.values[self.grade])]

    def rows_for(self, tag: Tag) -> list[Row]:
        rows = [row for row in self.rows if row.parameter == parameter_of(tag)]
        named = [row for row in rows if row.named and row.named.lower() in tag.name.lower()]
        return named or [row for row in rows if not row.named]

    def limit(self, row: Row, tag_id: int, influent_tag_id: int = 0) -> Limit:
        """Make a row's limit, in the row's unit. A class escalates through those after it."""
        profile = self.profile
        levels: dict[float, Level] = {}
        for value, grade in list(zip(row.values, profile.grades, strict=True))[self.grade :]:
            levels.setdefault(value, Level(value, grade.official_name if row.is_graded else ""))
        period = row.averaging or profile.averaging
        averaging = None if period == "none" else parse_averaging(period)
        return Limit(
            tag_id,
            row.side,
            tuple(levels.values())[: None if profile.basis is Basis.CLASS else 1],
            row.unit,
            profile.basis,
            profile.name,
            profile.key(row),
            averaging,
            cold_water=ColdWater(row.cold_values[self.grade], profile.cold_up_to_celsius) if row.cold_values else None,
            statistic=row.statistic,
            week_starts=parse_weekday(profile.week_starts) if averaging is Calendar.WEEK else 0,
            influent_tag_id=influent_tag_id if row.removal else 0,
            ceiling=row.ceiling,
        )

    def source_of(self, row: Row) -> str:
        clause = row.clause or self.profile.clause
        return f"{self.profile.name}, {tr(clause)}"


@dataclass(frozen=True)
class StandardLimit:
    """What one standard asks of one tag, as a choice for it. A range such as pH's is two limits."""

    limits: tuple[Limit, ...]
    grades: tuple[str, ...]
    """Its grade's official name; all of them where they do not differ."""
    profile: str
    water: str
    use: str
    source: str


@cache
def profiles() -> tuple[Profile, ...]:
    """Load every profile, with those of water classes first."""
    paths = (path for path in (files("resources") / "limits").iterdir() if path.name.endswith(".toml"))
    tables = (tomllib.loads(path.read_text("utf-8")) | {"code": path.name.removesuffix(".toml")} for path in paths)
    found = (cattrs.structure(table, Profile) for table in tables)
    return tuple(
        sorted(found, key=lambda each: (each.basis is not Basis.CLASS, not each.grades[0].official_name, each.code))
    )


def standards() -> list[Standard]:
    found = []
    for profile in profiles():
        waters = list({row.water["en"]: row.water for row in profile.rows if row.water}.values()) or [{}]
        found += [Standard(profile, grade, water) for water in waters for grade in range(len(profile.grades))]
    return found


def graded_parameters() -> tuple[str, ...]:
    return tuple(dict.fromkeys(row.parameter for profile in profiles() for row in profile.rows))


def standard_limits(tag: Tag) -> list[StandardLimit]:
    """List every class and permit grade that the tag's parameter and unit allow. A removal needs a second tag."""
    choices: dict[tuple[Limit, ...], StandardLimit] = {}
    for standard in standards():
        profile, grade = standard.profile, standard.profile.grades[standard.grade]
        rows = [row for row in standard.rows_for(tag) if not row.removal]
        if limits := tuple(filter(None, (in_unit_of(tag, standard.limit(row, tag.id)) for row in rows))):
            use = _said(grade.use) or _said(grade.area) if rows[0].is_graded else ""
            new = StandardLimit(limits, (), _said(profile.title), _said(rows[0].water), use, tr(profile.source))
            names = dict.fromkeys(filter(None, (*choices.get(limits, new).grades, grade.official_name)))
            choices[limits] = replace(new, grades=tuple(names))
    return list(choices.values())


def class_scale(limit: Limit, tag: Tag) -> ClassScale | None:
    """Return all the classes of the standard that a class limit was taken from."""
    for profile in profiles():
        for row in profile.rows:
            if profile.basis is Basis.CLASS and row.is_graded and profile.key(row) == limit.profile_row:
                whole = in_unit_of(tag, Standard(profile, 0, row.water).limit(row, tag.id))
                uses = {grade.name: _said(grade.use) for grade in profile.grades}
                levels = whole.levels if whole else ()
                return ClassScale(row.side, levels, tuple(uses[each.grade] for each in levels)) if levels else None
    return None


def in_unit_of(tag: Tag, limit: Limit) -> Limit | None:
    """Return the limit in the tag's unit, or None where the units do not certainly convert.

    A tag that states no unit is taken to be in the limit's, since a person chose that limit for it.
    A limit that states no species is in the tag's, but a standard weighs nitrogen and phosphorus as the element.
    """
    if limit.influent_tag_id:
        return replace(limit, unit="%") if limit.unit in ("", "%") else None
    if tag.parameter == "DOsat" and can_convert(limit.unit, "mg/L"):
        return None
    given, own = FullUnit.read(limit.unit), unit_of(tag)
    is_total = limit.statistic is Statistic.TOTAL
    if is_total and not given.converts_to(own):  # a total in kg is one of kg/d
        given = replace(given, unit=f"{given.unit}/d")
    if limit.profile_row and not given.species:
        given = replace(given, species=element_of(own.species))
    if not given.converts_to(own):
        return None
    if given.convert(1.0, own) == 1 and (not tag.unit or limit.unit in ("", tag.unit)):
        return limit

    def value(number: float) -> float:
        per_day = amount_per_day(own.unit or given.unit).factor / amount_per_day(given.unit or own.unit).factor
        return float(given.convert(number * per_day if is_total else number, own))

    def distance(number: float) -> float:
        return round(value(number) - value(0.0), 12)

    level_value = distance if limit.basis is Basis.UNUSUAL else value
    return replace(
        limit,
        unit=str(replace(own, unit=own.unit or given.unit)) if is_ion(own.species) else tag.unit or given.unit,
        levels=tuple(replace(level, value=level_value(level.value)) for level in limit.levels),
        ceiling=None if limit.ceiling is None else value(limit.ceiling),
        deadband=limit.deadband and distance(limit.deadband),
        cold_water=limit.cold_water and replace(limit.cold_water, value=value(limit.cold_water.value)),
    )


def _said(words: Words) -> str:
    return words.get(current_language(), words.get("en", ""))
