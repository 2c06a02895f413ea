"""Settles whether 03/04/2025 is in March or in April: one order for a whole column, by evidence or else by asking."""

import re

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.vocabulary import CHINESE
from engine.importing.answers import UNREADABLE_ROWS, Answers
from engine.importing.cells.time_numbers import NO_TIME, midnight_of
from engine.importing.cells.time_text import ABSENT, DAY, TimeTexts

KEY = "date-order"
_STATED = {
    "ymd": re.compile(r"(?<![a-z])y+\W?m+\W?d+", re.IGNORECASE),
    "dmy": re.compile(r"(?<![a-z])(d+|tt)\W?m+\W?(y|jj|\))", re.IGNORECASE),
    "mdy": re.compile(r"(?<![a-z])m+\W?d+\W?[y)]", re.IGNORECASE),
}
_LEAP_YEAR = 2000
# Readings with no longer gap than this count as regular. It is a judgement: a wrong order leaves gaps of weeks.
_LONGEST_REGULAR_GAP = DAY // 4


def in_order(texts: TimeTexts, order: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the year, month and day when the fields are read in this order. A missing year stays `ABSENT`."""
    year, month, day = texts.year, texts.month, texts.day
    if order == "ymd":
        year, day = np.where(texts.year_may_lead, day, year), np.where(texts.year_may_lead, year, day)
    swap = texts.order_ambiguous & ((order == "mdy") | (order == "ymd") & (texts.year == ABSENT))
    month, day = np.where(swap, day, month), np.where(swap, month, day)
    if (is_short := (year >= 0) & (year < 100)).any():
        year = np.where(is_short, year + np.where(year < 70, 2000, 1900), year)
    return year, month, np.where((day == ABSENT) & (month != ABSENT), 1, day)


def settle_order(
    texts: TimeTexts, clocks: np.ndarray, heading: str, numeric_copy: np.ndarray | None, example: str, answers: Answers
) -> str:
    """Return "dmy", "mdy" or "ymd" for a column of dates, or ask.

    `texts` has a row for each reading, and `numeric_copy` has the same times from a column of numbers.
    """
    if not texts.order_ambiguous.any():
        return "dmy"
    may_lead = texts.year_may_lead[texts.order_ambiguous].all()
    days = {order: _days(texts, order) for order in ("dmy", "mdy", *(["ymd"] if may_lead else []))}
    failures = {order: int((found == NO_TIME).sum()) for order, found in days.items()}
    possible = [order for order in days if failures[order] == min(failures.values())]
    unread = days[possible[0]] == NO_TIME
    is_mixed = (unread & (days["dmy" if possible[0] == "mdy" else "mdy"] != NO_TIME)).any()
    if answers.insists(KEY) and (given := _given_order(texts, days, answers)) not in possible:
        if not (is_mixed and answers.known(UNREADABLE_ROWS) and given in days):
            raise ClearwellError(
                tr(
                    'Its dates under "{heading}" cannot be read in the given order, {order}. They fit {fitting}.',
                    heading=heading.strip(),
                    order=answers.given(KEY),
                    fitting=", ".join(possible),
                )
            )
        answers.note_use(KEY)
        return given
    answers.note_stated(KEY, agrees=_given_order(texts, days, answers) in possible)
    if is_mixed and not answers.known(UNREADABLE_ROWS):
        raise ClearwellError(
            tr(
                'Some dates under "{heading}" have the day first and others the month. Write them all in one order.',
                heading=heading.strip(),
            )
        )
    stated = [order for order, pattern in _STATED.items() if pattern.search(heading)]
    if CHINESE.search(heading) and (may_lead or (texts.year == ABSENT).all()):
        stated.append("ymd" if may_lead else "mdy")
    if numeric_copy is not None:
        stated[:0] = [o for o in possible if np.mean(np.abs(days[o] / DAY - numeric_copy / DAY + 0.5) < 1.2) > 0.9]
    for order in (
        *(possible if len(possible) == 1 else ()),
        _given_order(texts, days, answers),
        *stated,
        answers.learnt(KEY),
    ):
        if order in possible:
            if all(order == other or not np.array_equal(days[order], days[other]) for other in possible):
                answers.learn(KEY, order)
            return order
    if all(np.array_equal(days[order], days[possible[0]]) for order in possible):
        return possible[0]
    clocks = np.maximum(clocks, 0)
    if regular := _only_regular({order: (days[order] + clocks)[days[order] != NO_TIME] for order in possible}):
        answers.learn(KEY, regular)
        return regular
    return answers.ask(
        KEY,
        tr("In dates such as {example}, does the day or the month come first?", example=example),
        tuple(possible),
    )


def _given_order(texts: TimeTexts, days: dict[str, np.ndarray], answers: Answers) -> str:
    """Return the given order. Where dates have no year, "ymd" says that the month comes first."""
    is_yearless = "ymd" not in days and (texts.year == ABSENT).all()
    return "mdy" if answers.given(KEY) == "ymd" and is_yearless else answers.given(KEY)


def _days(texts: TimeTexts, order: str) -> np.ndarray:
    year, month, day = in_order(texts, order)
    return midnight_of(np.where(year == ABSENT, _LEAP_YEAR, year), month, day)


def _only_regular(times: dict[str, np.ndarray]) -> str:
    """Return the order in which the readings are regular, if every other leaves far larger gaps, or else "".

    Gaps are measured in the readings' own usual step, so that calendar months are as regular as days.
    """
    largest_gaps, is_regular = {}, {}
    for order, found in times.items():
        gaps = np.diff(np.unique(found))
        if len(gaps) < 2:
            return ""
        step = np.median(gaps)
        largest_gaps[order] = gaps.max() / step
        is_regular[order] = gaps.max() <= max(4 * step, _LONGEST_REGULAR_GAP) or step * len(gaps) > 0.7 * gaps.sum()
    best, second = sorted(largest_gaps, key=largest_gaps.__getitem__)[:2]
    return best if is_regular[best] and largest_gaps[second] > 4 * largest_gaps[best] else ""
