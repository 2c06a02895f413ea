"""Holds the operator's answers to the questions that reading a file may raise."""

import re
from collections.abc import Collection, Mapping

from engine.domain.errors import ClearwellError, NeedsAnswerError, Question
from engine.domain.language import tr

UNREADABLE_ROWS = "unreadable-rows"
"""With the answer "skip", rows that cannot be read are skipped however many they are."""
ASKED_ON_STORING = ("changed", "unit", "stored-unit")
"""The questions that only a comparison with the plant can raise."""
# These are true of one file and not of the next.
_NEVER_REMEMBERED = ("year", "month", "date", "changed", "stored-unit", UNREADABLE_ROWS)
_KEYS = (
    *_NEVER_REMEMBERED,
    *("sheet", "header-row", "time-column", "sites", "encoding", "date-order", "clock", "decimal"),
    *("marks", "same-time", "unnamed-rows", "quality", "limit", "unit"),
    *("role", "column", "line", "name", "time-format", "month-name", "percent", "brackets"),
)
_CHOICES = {
    "date-order": ("dmy", "mdy", "ymd"),
    "decimal": ("point", "comma"),
    "quality": ("good", "uncertain", "bad", "below", "above"),
    "changed": ("replace", "keep", "add", "same", "separate"),
    UNREADABLE_ROWS: ("skip",),
}
"""The answers to questions that a file need not raise. Those to the others are checked when they are asked."""
_FORMS = {
    "year": (r"(19|20|21)\d\d", "2025"),
    "month": (r"(19|20)\d\d-(0?[1-9]|1[0-2])", "2025-03"),
    "date": (r"\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])", "2025-03-04"),
    "header-row": (r"\d{1,8}", "3"),
    "time-column": (r"[A-Za-z]{1,3}", "B"),
}
"""The pattern that an answer must have, and an example."""
_NAMING = ("role", "column", "line", "name", "unit")
# These say what to do if something should go wrong, so it is no news that nothing did.
_PRECAUTIONS = ("changed", "stored-unit", UNREADABLE_ROWS)


class Answers:
    """Answers questions from what is given now, then from what the file proves, then from what is remembered."""

    def __init__(self, given: Mapping[str, str], shared: Collection[str] = ()) -> None:
        """`shared` holds the keys of the answers that were given for several files at once."""
        if unknown := [key for key in given if key.partition(":")[0] not in _KEYS]:
            raise ClearwellError(
                tr('There is no question "{key}". The keys are {keys}.', key=unknown[0], keys=", ".join(_KEYS))
            )
        self._given = {key: answer.strip() for key, answer in given.items()}
        for key, answer in self._given.items():
            _check_form(key, answer)
        self._remembered: dict[str, str] = {}
        self._learnt: dict[str, str] = {}
        self._shared, self._used = set(shared), set[str]()
        self.set_aside: dict[str, str] = {}
        """The given answers that the file's own cells have overruled, which the operator must hear of."""
        self.year_shift: int | None = None
        """How far the given year lies from the one in the file's first table."""
        self.reached: tuple[int, int] | None = None
        """The year and month of the file's last table whose year came from an answer."""

    def recall(self, remembered: Mapping[str, str]) -> None:
        """Take the answers that are remembered for the file's layout."""
        self._remembered = dict(remembered)

    def give(self, key: str, answer: str) -> None:
        self._given[key] = answer

    def given(self, key: str) -> str:
        return self._given.get(key, "")

    def insists(self, key: str) -> bool:
        """Tell whether an answer was given for this very file, so that it counts even against the file's own cells."""
        return bool(self.given(key)) and key not in self._shared

    def note_stated(self, key: str, *, agrees: bool) -> None:
        """Note that the file's own cells have settled a question, and whether they agree with any given answer."""
        if agrees:
            self.note_use(key)
        elif self.given(key):
            self.set_aside[key] = self.given(key)

    def of_kind(self, kind: str) -> dict[str, str]:
        """Return the given and remembered answers whose keys are `kind:NAME`, by name."""
        parts = {key.partition(":"): answer for key, answer in (self._remembered | self._given).items()}
        return {name: answer for (own, _, name), answer in parts.items() if own == kind and answer}

    def note_use(self, *keys: str) -> None:
        self._used.update(keys)

    def unused(self) -> frozenset[str]:
        """Return the keys of the given answers that nothing in the file has taken, or has borne out."""
        given = {key for key, answer in self._given.items() if answer and key.partition(":")[0] not in _PRECAUTIONS}
        return frozenset(given - self._used)

    def learnt(self, key: str) -> str:
        return self._learnt.get(key, "")

    def known(self, key: str) -> str:
        """Return the answer from any of the three origins, or "" if there is none."""
        return self._given[key] if key in self._given else self.learnt(key) or self._remembered.get(key, "")

    def learn(self, key: str, answer: str) -> None:
        """Note what the file itself proves, for its other tables and for the next file of its layout."""
        self._learnt[key] = answer

    def ask(self, key: str, text: str, choices: tuple[str, ...] = (), free: bool = False) -> str:
        """Return the known answer, or raise `NeedsAnswerError`. With `free`, the choices are only suggestions."""
        answer = self.known(key)
        if answer and (free or not choices or answer in choices):
            self.note_use(key)
            return answer
        raise NeedsAnswerError(Question(key, text, choices, is_free=free))

    def to_remember(self) -> dict[str, str]:
        """Return the answers that also hold for the next file of this layout."""
        unused = set(filter(names_a_part, self.unused()))
        given = {key: answer for key, answer in self._given.items() if key not in unused}
        answers = self._remembered | given | self._learnt
        return {key: text for key, text in answers.items() if text and key.partition(":")[0] not in _NEVER_REMEMBERED}


def names_a_part(key: str) -> bool:
    """Tell whether an answer is about a column, a line or a tag, so that one which no file has is surely a slip."""
    return key.partition(":")[0] in _NAMING


def _check_form(key: str, answer: str) -> None:
    kind = key.partition(":")[0]
    if answer and kind in _CHOICES and answer not in _CHOICES[kind]:
        raise bad_answer(key, answer, " | ".join(_CHOICES[kind]))
    if answer and kind in _FORMS and not re.fullmatch(_FORMS[kind][0], answer, re.ASCII):
        raise bad_answer(key, answer, _FORMS[kind][1])


def bad_answer(key: str, answer: str, example: str) -> ClearwellError:
    return ClearwellError(
        tr('"{answer}" is no answer to "{key}". Write it like {example}.', answer=answer, key=key, example=example)
    )
