"""Reads what only Clearwell's own export says: which of its times stand for a whole day."""

from dataclasses import replace

import numpy as np

from engine.domain.measurements.readings import DATE_ONLY_COLUMN, DATE_ONLY_MARK, EXPORT_COLUMNS
from engine.importing.cells.sheet import Column, Sheet
from engine.importing.cells.texts import Texts


def with_dates_restored(sheet: Sheet) -> Sheet:
    """Cut the times that are marked as dates down to their dates, and drop the marks. Other sheets are unchanged."""
    if not sheet.height or tuple(sheet.row(0)) != (*EXPORT_COLUMNS, DATE_ONLY_COLUMN):
        return sheet
    times, *others, marks = sheet.columns
    is_date = np.array([text == DATE_ONLY_MARK for text in marks.texts.at(np.arange(len(marks.texts)))])[marks.codes]
    cut, positions = np.unique(times.codes[is_date], return_inverse=True)
    dates = [text.replace(" ", "T").partition("T")[0] for text in times.texts.at(cut)]
    codes = times.codes.copy()
    codes[is_date] = len(times.texts) + positions
    texts = Texts([*times.texts.at(np.arange(1, len(times.texts))), *dates], spells_out_midnight=True)
    return replace(sheet, columns=[Column.from_codes(times.numbers, codes, texts), *others])
