"""Whether 03/04/2025 is in March or in April: one order for a whole column, by evidence or else by asking."""

import re

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.vocabulary import CHINESE
from engine.importing.answers import Answers
from engine.importing.cells.time_text import ABSENT, DAY, TimeTexts
from engine.importing.times.numeric_times import NO_TIME, civil_days

KEY = "date-order"
_STATED = {
    "ymd": re.compile(r"(?<![a-z])y+\W?m+\W?d+", re.IGNORECASE),
    "dmy": re.compile(r"(?<![a-z])(d+|tt)\W?m+\W?(y|jj|\))", re.IGNORECASE),
    "mdy": re.compile(r"(?<![a-z])m+\W?d+\W?[y)]", re.IGNORECASE),
}
_LEAP_YEAR = 2000
_LONGEST_PAUSE = DAY // 4


def in_order(texts: TimeTexts, order: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Year, month and day. The year stays `ABSENT` where there is none."""
    year, month, day = texts.year, texts.month, texts.day
    if order == "ymd":
        year, day = np.where(texts.year_may_lead, day, year), np.where(texts.year_may_lead, year, day)
    swap = texts.order_open & ((order == "mdy") | (order == "ymd") & (texts.year == ABSENT))
    month, day = np.where(swap, day, month), np.where(swap, month, day)
    if (is_short := (year >= 0) & (year < 100)).any():
        year = np.where(is_short, year + np.where(year < 70, 2000, 1900), year)
    return year, month, np.where((day == ABSENT) & (month != ABSENT), 1, day)


def settle_order(
    texts: TimeTexts, clocks: np.ndarray, heading: str, witness: np.ndarray | None, example: str, answers: Answers
) -> str:
    """`texts` has a row for each reading, and `witness` the same times from a column of numbers."""
    if not texts.order_open.any():
        return "dmy"
    may_lead = texts.year_may_lead[texts.order_open].all()
    days = {order: _days(texts, order) for order in ("dmy", "mdy", *(["ymd"] if may_lead else []))}
    failures = {order: int((found == NO_TIME).sum()) for order, found in days.items()}
    possible = [order for order in days if failures[order] == min(failures.values())]
    unread = days[possible[0]] == NO_TIME
    if (unread & (days["dmy" if possible[0] == "mdy" else "mdy"] != NO_TIME)).any():
        raise ClearwellError(
            tr(
                'Some dates under "{heading}" have the day first and others the month. Write them all in one order.',
                heading=heading.strip(),
            )
        )
    stated = [order for order, pattern in _STATED.items() if pattern.search(heading)]
    if CHINESE.search(heading) and (may_lead or (texts.year == ABSENT).all()):
        stated.append("ymd" if may_lead else "mdy")
    if witness is not None:
        stated[:0] = [o for o in possible if np.mean(np.abs(days[o] / DAY - witness / DAY + 0.5) < 1.2) > 0.9]
    for order in (*(possible if len(possible) == 1 else ()), answers.given(KEY), *stated, answers.learnt(KEY)):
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


def _days(texts: TimeTexts, order: str) -> np.ndarray:
    year, month, day = in_order(texts, order)
    return civil_days(np.where(year == ABSENT, _LEAP_YEAR, year), month, day)


def _only_regular(times: dict[str, np.ndarray]) -> str:
    """The order in which the readings follow on steadily, if every other leaves far larger holes between them.

    Holes are measured in the readings' own usual step, so that calendar months are as regular as days.
    """
    holes, is_regular = {}, {}
    for order, found in times.items():
        gaps = np.diff(np.unique(found))
        if len(gaps) < 2:
            return ""
        step = np.median(gaps)
        holes[order] = gaps.max() / step
        is_regular[order] = gaps.max() <= max(4 * step, _LONGEST_PAUSE) or step * len(gaps) > 0.7 * gaps.sum()
    best, second = sorted(holes, key=holes.__getitem__)[:2]
    return best if is_regular[best] and holes[second] > 4 * holes[best] else ""
