"""One reading for each time, where a file gives a tag several."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.domain.language import tr
from engine.importing.answers import Answers
from engine.importing.naming import Named
from engine.importing.series import Series, join, same_values
from engine.importing.skips import Reason


def one_reading_each(named: Named, answers: Answers) -> Series:
    """The best quality wins, then the last in the file. Many clashes are no accident, and get a question."""
    series = join([part for part, _ in named.parts])
    if (series.time[1:] > series.time[:-1]).all():
        return series
    series = series.take(np.lexsort((-series.quality, series.time)))
    is_last = np.append(series.time[1:] != series.time[:-1], True)
    kept, winner = series.take(is_last), np.cumsum(is_last) - is_last
    rivals = series.quality == kept.quality[winner]
    differs = ~same_values(series.value, kept.value[winner])
    if (differs & rivals).sum() > max(1, len(series.time) // 10):
        question = tr(
            '"{tag}" has {count} readings whose time is also that of another value. If they are of different places, '
            "cancel and add a Site column. Otherwise, should each time keep its last value or their mean?",
            tag=named.tag.name,
            count=int((differs & rivals).sum()),
        )
        if answers.ask("same-time", question, ("last", "mean")) == "mean":
            means = pd.Series(series.value[rivals]).groupby(winner[rivals]).mean().to_numpy()
            return replace(kept, value=means)
    for part, block in named.parts:
        lost = np.isin(part.rows, series.rows[differs]) & np.isin(part.time, series.time[differs])
        block.fates.mark(part.rows[lost], Reason.SAME_TIME)
    return kept
