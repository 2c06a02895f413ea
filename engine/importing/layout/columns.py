"""Decides what each of a table's columns is for.

A wide table has several measures and no labels; a long one has one measure, and labels that say which tag a row is of.
Both are the same thing here. A table with a time column for each tag is several of them side by side.
"""

from dataclasses import dataclass, field, replace

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.quantities.parameters import recognise_parameter
from engine.importing.cells.texts import CellKind
from engine.importing.cells.time_text import month_number
from engine.importing.layout.fields import Field, fields_of, role_by_cells
from engine.importing.layout.header import Heading
from engine.importing.layout.roles import FLAG_ROLES, ColumnRole, bare_word, role_of
from engine.importing.layout.tables import Table
from engine.importing.layout.time_fields import TimeFields, find_time_fields, holds_dates

_QUALITY_IN_LONG_TABLES = ("q", "valid")


@dataclass
class Layout:
    """Sorts a table's columns into its times, its measures and the columns that describe them."""

    time: TimeFields
    measures: list[Field] = field(default_factory=list)
    by_role: dict[ColumnRole, list[Field]] = field(default_factory=dict)
    """The other columns. Under `ColumnRole.NONE` are columns of text whose heading is not known."""
    unheaded: list[Field] = field(default_factory=list)

    def having(self, *roles: ColumnRole) -> list[Field]:
        """Return the columns that have any of these roles, from left to right."""
        return sorted((found for role in roles for found in self.by_role.get(role, ())), key=lambda found: found.at)


def find_layouts(table: Table, time_column: int | None) -> list[Layout]:
    """Return the table's layout, or several where tables stand side by side."""
    fields = fields_of(table)
    if time_column is not None and time_column < len(fields):
        chosen = fields[time_column]
        fields[time_column] = replace(chosen, heading=Heading(("time",), unit=chosen.heading.text))
        fields = [found for found in fields if found.at == time_column or not holds_dates(found)]
    layouts = [layout for layout in map(_layout, _side_by_side(fields)) if layout.time.fields and layout.measures]
    if any(sum(bool(month_number(found.heading.name)) for found in layout.measures) > 1 for layout in layouts):
        raise ClearwellError(tr("Its columns are months. Put the readings one under another, each with its date."))
    return layouts


def _side_by_side(fields: list[Field]) -> list[list[Field]]:
    """Split the columns at each further column of dates, unless its heading gives it another job."""
    groups: list[list[Field]] = [[]]
    last_measure = max((found.at for found in fields if _is_measure(found)), default=0)
    for found in fields:
        group = groups[-1]
        if found.at < last_measure and holds_dates(found) and any(map(holds_dates, group)):
            first = next(filter(holds_dates, group))
            is_alike = found.heading.role in (first.heading.role, ColumnRole.NONE) or not first.heading.role
            if is_alike and any(_is_measure(other) for other in group if other.at > first.at):
                # Columns such as "Tag" that stand before each table's times go with them.
                carried = first.at - group[0].at
                repeats = carried and [f.heading for f in group[-carried:]] == [f.heading for f in group[:carried]]
                groups[-1:] = [group[:-carried], group[-carried:]] if repeats else [group, []]
        groups[-1].append(found)
    return groups


def _layout(fields: list[Field]) -> Layout:
    layout = Layout(find_time_fields(fields))
    is_long = any(role_by_cells(found) == ColumnRole.TAG for found in fields)
    for found in fields:
        if found in layout.time.fields or holds_dates(found) or not (found.filled or found.heading.name):
            continue
        role = role_by_cells(found)
        if role == ColumnRole.STATUS and not is_long and _is_own_signal(found):
            role = ColumnRole.NONE
        if found.sheet.transposed and layout.time.fields and found.at < layout.time.fields[0].at:
            if found.heading.name and (role or found.is_mostly(CellKind.TEXT)):
                layout.by_role.setdefault(role, []).append(found)
        elif role in (ColumnRole.NONE, ColumnRole.VALUE) and _holds_results(found):
            (layout.measures if found.heading.name else layout.unheaded).append(found)
        elif found.filled:
            layout.by_role.setdefault(role, []).append(found)
    results = [measure for measure in layout.measures if measure.heading.role == ColumnRole.VALUE]
    if is_long and results:
        others, layout.measures = layout.measures, _complementary(results)
        for found in (other for other in others if other not in layout.measures):
            is_quality = bare_word(found.heading.name) in _QUALITY_IN_LONG_TABLES
            layout.by_role.setdefault(ColumnRole.QUALITY if is_quality else ColumnRole.IGNORED, []).append(found)
    return layout


def _complementary(results: list[Field]) -> list[Field]:
    """Return the first column of results, and any that fills only its gaps, as with intvalue and floatvalue."""
    first = results[0].cells.kinds == CellKind.NUMBER
    return [results[0], *(other for other in results[1:] if not (first & (other.cells.kinds == CellKind.NUMBER)).any())]


def _is_own_signal(found: Field) -> bool:
    """Tell whether a status column is a tag, as a pump's 0 and 1 is. "Status" and "TN status" are not."""
    name = found.heading.name
    return (
        found.is_mostly(CellKind.NUMBER)
        and role_of(name) == ColumnRole.STATUS
        and not recognise_parameter(name)
        and name.lower() != "status"
    )


def _is_measure(found: Field) -> bool:
    return found.heading.role in (ColumnRole.NONE, ColumnRole.VALUE) and found.counts[CellKind.NUMBER] > 0


def _holds_results(found: Field) -> bool:
    """Tell whether a column holds results, perhaps among states. The odd number among comments is none."""
    heading = found.heading
    is_expected = bool(heading.unit or heading.role == ColumnRole.VALUE or recognise_parameter(heading.name))
    if found.counts[CellKind.NUMBER]:
        return is_expected or found.counts[CellKind.NUMBER] >= len(found.words())
    return heading.role not in FLAG_ROLES and (is_expected or not found.filled)
