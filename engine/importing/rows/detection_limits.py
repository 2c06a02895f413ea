"""Finds the detection limits of results such as "ND", in the unit of those results."""

from dataclasses import dataclass

import numpy as np

from engine.domain.measurements.readings import Qualifier
from engine.domain.quantities.tag_units import FullUnit
from engine.domain.quantities.units import tidy_unit
from engine.importing.answers import Answers, bad_answer
from engine.importing.cells.sheet import Column
from engine.importing.cells.values import read_results
from engine.importing.layout.role_names import ColumnRole
from engine.importing.roles.fields import Field
from engine.importing.roles.layout import Layout
from engine.importing.rows.flag_columns import measures_described_by


@dataclass(frozen=True)
class LimitColumn:
    """Holds a column of detection limits, and the column of their units if it has one."""

    limits: Field
    units: Field | None
    decimal_mark: str

    def at(self, rows: np.ndarray, unit: str) -> np.ndarray:
        """Return these rows' limits in a unit, with NaN for one that does not convert to it."""
        cells = self.limits.cells.take(rows)
        limits = read_results(cells, self.decimal_mark).value
        stated = cells.texts.numbers.unit[cells.codes]
        if self.units:
            codes, names = self.units.cells.take(rows).labels()
            stated = np.where(stated == "", np.array(list(map(tidy_unit, names)), object)[codes], stated)
        for own in set(stated):
            limits[stated == own] = _converted(limits[stated == own], own or self.limits.heading.unit, unit)
        return limits


def limit_columns(measure: Field, layout: Layout, decimal_mark: str, answers: Answers) -> list[LimitColumn]:
    """Return the columns that give a measure's detection limits, each with the nearest column of units for limits."""
    units = layout.having(ColumnRole.LIMIT_UNIT)
    return [
        LimitColumn(limits, min(units, key=lambda unit: abs(unit.at - limits.at - 0.1), default=None), decimal_mark)
        for limits in layout.having(ColumnRole.LIMIT)
        if measure in measures_described_by(limits, layout, answers)
    ]


def with_row_limits(
    value: np.ndarray, qualifier: np.ndarray, rows: np.ndarray, unit: str, columns: list[LimitColumn]
) -> np.ndarray:
    """Give each non-detect that has no number, or 0, the limit in its row."""
    value = value.copy()
    for column in columns:
        if (lacking := (qualifier == Qualifier.BELOW) & ~(value > 0)).any():
            value[lacking] = column.at(rows[lacking], unit)
    return value


def stated_limit(name: str, unit: str, in_header: str, answers: Answers) -> float:
    """Return the limit that an answer or the header gives for a whole tag, or NaN."""
    answers.note_use(key := f"limit:{name}")
    answer = answers.known(key)
    cell = Column.of([answer or in_header])
    limit = float(_converted(cell.plain_numbers(), cell.texts.numbers.unit[cell.codes[0]], unit)[0])
    if answer and not limit > 0:
        raise bad_answer(key, answer, "0.05")
    return limit


def carry_over_limit(value: np.ndarray, qualifier: np.ndarray, key: str, answers: Answers) -> None:
    """Remember a tag's last detection limit, or fill it in where a later file of the layout has only "ND"."""
    below = np.flatnonzero(qualifier == Qualifier.BELOW)
    if len(below) and value[below[-1]] > 0:
        answers.learn(key, str(value[below[-1]]))
    elif earlier := answers.known(key):
        value[below[np.isnan(value[below])]] = float(earlier)


def _converted(limits: np.ndarray, own_unit: str, unit: str) -> np.ndarray:
    source, target = FullUnit.read(own_unit), FullUnit.read(unit)
    if not own_unit or not unit:
        return limits
    return source.convert(limits, target) if source.converts_to(target) else np.full(len(limits), np.nan)
