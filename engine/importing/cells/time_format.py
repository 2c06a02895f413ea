"""Rewrites times that no rule reads as ISO text, by a pattern that the operator gives, such as DD_MM_YYYY hhmm."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.importing.answers import bad_answer
from engine.importing.cells.sheet import Column, Sheet

KEY = "time-format"
_FIELD = re.compile(r"(?i)y{4}|yy|m{3,4}|mm?|ddd|dd?|hh?|ss?|am/pm|%")
_CODES = {"yyyy": "%Y", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%j", "am/pm": "%p", "%": "%%"}
# This many of a column's last filled cells show whether it has such times. It is a judgement that allows for footers.
_CELLS_TRIED = 40


def with_time_format(sheet: Sheet, pattern: str) -> Sheet:
    """Return the sheet with the columns that fit the pattern rewritten, or the same sheet if none does."""
    codes = _strptime_codes(pattern)
    columns = [_rewritten(column, codes) for column in sheet.columns]
    return sheet if columns == sheet.columns else replace(sheet, columns=columns)


def _strptime_codes(pattern: str) -> str:
    """Translate a spreadsheet's letters, in which "mm" is the minutes if it follows the hour."""
    fields: list[str] = []

    def code(match: re.Match[str]) -> str:
        letters = match[0].lower()
        hour = "%I" if "am/pm" in pattern.lower() else "%H"
        month = "%M" if fields[-1:] == [hour] and "%M" not in fields else "%m"
        fields.append(_CODES.get(letters) or {"m": month, "d": "%d", "h": hour, "s": "%S"}[letters[0]])
        return fields[-1]

    codes = _FIELD.sub(code, pattern)
    fields = [field for field in fields if field != "%%"]
    has_date = {"%Y", "%y"} & set(fields) and ("%j" in fields or ("%d" in fields and {"%m", "%b", "%B"} & set(fields)))
    if not has_date or len(set(fields)) < len(fields):
        raise bad_answer(KEY, pattern, "DD_MM_YYYY hhmm")
    return codes


def _rewritten(column: Column, codes: str) -> Column:
    last = np.flatnonzero(column.kinds)[-_CELLS_TRIED:]
    tried = pd.to_datetime(
        pd.Series([column.text(row) for row in last.tolist()], dtype=object), format=codes, errors="coerce"
    )
    if not tried.notna().mean() >= 0.5:
        return column
    labels, names = column.labels()
    times = pd.to_datetime(pd.Series(names, dtype=object), format=codes, errors="coerce")
    spelling = "%Y-%m-%d %H:%M:%S" if re.search(r"%[HI]", codes) else "%Y-%m-%d"
    return Column.of(np.where(times.notna(), times.dt.strftime(spelling), np.array(names, object))).take(labels)
