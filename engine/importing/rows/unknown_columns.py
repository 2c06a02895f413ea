"""Settles the columns that neither heading nor words have explained, from how they bear on the results.

One that could change a reading gets a question. One that plainly could not, such as an analyst's initials, does not.
"""

from typing import NoReturn

import numpy as np
import pandas as pd

from engine.domain.errors import NeedsAnswerError, Question
from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier
from engine.domain.vocabulary import folded, is_word, resource
from engine.importing.answers import Answers
from engine.importing.cells.calendar_words import is_month, is_weekday
from engine.importing.cells.sheet import describe_cell
from engine.importing.cells.texts import CellKind
from engine.importing.layout.role_names import ColumnRole, answer_for, identified
from engine.importing.roles.fields import Field
from engine.importing.roles.layout import Layout
from engine.importing.rows.labels import Labels, RowKeys

# These are judgements. This many rows, spread over the table, are looked at; more different labels than this are
# remarks or serial numbers; and so many ordinary readings show what is usual for a tag.
_ROWS = 20_000
_MOST_LABELS = 12
_FEWEST_USUAL = 4
# The other labels mark exceptions if one has this share of the rows. A label matters if as many of its rows stand out.
_MOST = 0.75
# With more unexplained columns than this, a table is an archive's, and they describe the project and the method.
_FEW_UNKNOWN = 2
# A longer text is a word and no mark, and one longer still is a remark.
_LONGEST_MARK = 3
_LONGEST_LABEL = 30
_OPC_GOOD = "192"


def settle_unknown_columns(layout: Layout, keys: RowKeys, usable: np.ndarray, answers: Answers) -> None:
    """Give a role to each column that its cells explain, and ask about any other that could change a reading."""
    unknown = [found for found in layout.having(ColumnRole.NONE) if found.filled]
    if not unknown or not usable.any():
        return
    rows = np.flatnonzero(usable)
    rows = rows[:: 1 + len(rows) // _ROWS]
    groups = keys.groups(*map(Labels.of, layout.having(ColumnRole.UNIT)))[rows]
    columns = [_Column(found, layout, rows, groups) for found in unknown]
    has_quality = bool(layout.having(ColumnRole.QUALITY, ColumnRole.STATUS))
    for column in list(columns):
        if role := column.sure_role(answers, has_quality):
            assign_for_good(layout, column.field, role, answers)
            columns.remove(column)
    varying = [column for column in columns if column.varies_within_a_tag()]
    for column in columns:
        if column.may_be_limit():
            ask_role(column.field, ("limit", "ignore"))
        if column.may_be_grade() and (column in varying or not layout.having(ColumnRole.QUALITY)):
            ask_role(column.field, ("quality", "value", "name-part", "ignore"))
        if column in varying and (column.stands_out() or (len(varying) <= _FEW_UNKNOWN and column.parts_results())):
            ask_role(column.field, ("quality", "qualifier", "name-part", "site", "ignore"))


def assign_for_good(layout: Layout, found: Field, role: ColumnRole, answers: Answers) -> None:
    """Give a column the role that this file shows. It holds for the next, which may be too short to show it."""
    layout.assign(found, role)
    remember_role(found, role, answers)


def remember_role(found: Field, role: ColumnRole, answers: Answers) -> None:
    if found.key.startswith("role:") and not found.is_chosen:
        answers.learn(found.key, answer_for(role))


def ask_role(found: Field, likeliest: tuple[str, ...]) -> NoReturn:
    examples = [name[:30] for name in found.cells.take(slice(_ROWS)).labels()[1] if name][:4]
    text = tr(
        'What does the column "{column}" hold? It has {examples}, from {place} on, and could change the readings.',
        column=found.title,
        examples=", ".join(examples),
        place=describe_cell(found.sheet, found.first_row, found.at),
    )
    raise NeedsAnswerError(Question(found.key, text, likeliest))


class _Column:
    """Holds one unexplained column beside the result that it is likeliest to describe."""

    def __init__(self, field: Field, layout: Layout, rows: np.ndarray, groups: np.ndarray) -> None:
        self.field, self._layout, self._taken = field, layout, rows
        self.is_numeric = field.is_mostly(CellKind.NUMBER)
        self._cells = field.cells.take(rows)
        labels, self._names = self._cells.labels()
        self._codes = {folded(name) for name in self._names} - {""}
        before = [measure for measure in layout.measures if measure.at < field.at and measure.filled]
        self._result = before[-1] if before else layout.measures[0]
        results = self._result.cells.take(rows)
        is_below = results.texts.numbers.qualifier[results.codes] == Qualifier.BELOW
        for marks in layout.having(ColumnRole.QUALIFIER):
            is_below |= marks.cells.texts.by_shape(_says_below, bool)[marks.cells.codes[rows]]
        self._rows = pd.DataFrame({"tag": groups, "label": labels, "value": results.plain_numbers(), "below": is_below})

    def sure_role(self, answers: Answers, has_quality: bool) -> ColumnRole | None:
        """Return the role that an answer about its codes, or the codes themselves, give it."""
        is_after = self.field.at > self._result.at
        if not has_quality and len(self._codes) <= _MOST_LABELS and (is_after or not self.is_numeric):
            is_answered = any(answers.known(f"quality:{name}") for name in self._names if name)
            is_opc = _OPC_GOOD in self._codes and all(code.isdecimal() and len(code) <= 3 for code in self._codes)
            if is_answered or is_opc:
                return ColumnRole.QUALITY
        others = [code for code in self._codes if not _says_below(code)]
        if len(others) < len(self._codes) and len("".join(others)) <= _LONGEST_MARK:  # "ND", perhaps beside "DET"
            is_beside = abs(self.field.at - self._result.at) == 1 and self._marks_the_lowest()
            return ColumnRole.QUALIFIER if is_beside or self._layout.has_one_result else None
        if self.may_be_limit():
            numbers = self._cells.plain_numbers()
            units = self._layout.having(ColumnRole.UNIT)
            has_unit = len(units) > 1 and any(unit.at == self.field.at + 1 for unit in units)
            lies_below = (numbers % 1 > 0).any() and not (
                self._rows["value"].where(~self._rows["below"]) < numbers
            ).any()
            return ColumnRole.LIMIT if has_unit or lies_below else None
        return None

    def may_be_limit(self) -> bool:
        """Tell whether it has a number, the same for much of a tag, wherever a non-detect lacks one."""
        if not self.is_numeric or not self._layout.has_one_result or self._layout.having(ColumnRole.LIMIT):
            return False
        lacking = (self._rows["below"] & ~(self._rows["value"] > 0)).to_numpy()
        is_steady = 2 * len(self._rows.drop_duplicates(["tag", "label"])) <= len(self._rows)
        return bool(lacking.any() and is_steady and (self._cells.plain_numbers()[lacking] > 0).all())

    def may_be_grade(self) -> bool:
        """Tell whether it holds numbers after a column that is headed only "Value", in a table of one tag."""
        is_after = self.field.at > self._result.at and not self._result.heading.measured
        is_code = self.is_numeric and not identified(self.field.title)
        return is_after and is_code and not self._layout.having(ColumnRole.TAG, ColumnRole.UNIT)

    def varies_within_a_tag(self) -> bool:
        """Tell whether a few labels take turns within some tag, and are not merely the calendar's."""
        if len(self._codes) > _MOST_LABELS or 2 * len(self._names) > len(self._rows):
            return False
        if self._rows.groupby("tag")["label"].nunique().max() < 2:
            return False
        return self.is_numeric or not (all(map(is_weekday, self._codes)) or all(map(is_month, self._codes)))

    def stands_out(self) -> bool:
        """Tell whether some label marks results that are far from the usual ones beside it, or zeros in any column."""
        others = [measure for measure in self._layout.measures[:_MOST_LABELS] if measure is not self._result]
        return _stand_out(self._rows, only_zeros=False) or any(
            _stand_out(self._rows.assign(value=other.cells.take(self._taken).plain_numbers()), only_zeros=True)
            for other in others
        )

    def parts_results(self) -> bool:
        """Tell whether its labels lead a lone result, mark a few rows or change for good, as names and flags do."""
        if not self._layout.has_one_result or max(map(len, self._codes)) > _LONGEST_LABEL:
            return False
        if self.is_numeric:
            return self.field.at < self._result.at and all(code.isdecimal() for code in self._names)
        rows = self._rows.dropna()
        changes = rows.groupby("tag")["label"].diff().fillna(0).ne(0).sum()
        is_in_blocks = 0 < changes == len(rows.drop_duplicates(["tag", "label"])) - rows["tag"].nunique()
        marks_few = "" not in self._names and _MOST <= rows["label"].value_counts(normalize=True).max() < 1
        return bool("" not in self._names and (self.field.at < self._result.at or is_in_blocks or marks_few))

    def _marks_the_lowest(self) -> bool:
        is_marked, value = self._cells.kinds != CellKind.BLANK, self._rows["value"].to_numpy()
        return not (value[is_marked] > np.nanmin(value[~is_marked], initial=np.inf)).any()


def _stand_out(rows: pd.DataFrame, *, only_zeros: bool) -> bool:
    """Tell whether most values of some label lie well outside those that their tag has under the commonest label."""
    if (rows := rows.dropna()).empty:
        return False
    is_usual = rows["label"] == rows["label"].mode()[0]
    usual = rows[is_usual].groupby("tag")["value"].agg(["min", "max", "size"])
    others = rows[~is_usual].join(usual[usual["size"] >= _FEWEST_USUAL], on="tag", how="inner")
    is_out = (others["value"] == 0) & (others["min"] > 0)
    if not only_zeros:
        spread = others["max"] - others["min"]
        is_out |= (others["value"] > others["max"] + spread) | (others["value"] < others["min"] - spread)
    return bool((is_out.groupby(others["label"]).mean() >= _MOST).any())


def _says_below(text: str) -> bool:
    return folded(text) in resource("quality")["words"]["below"] or is_word("below_limit", text)
