"""Holds the operator's answers to the questions that reading a file may raise."""

from collections.abc import Mapping

from engine.domain.errors import ClearwellError, NeedsAnswerError, Question
from engine.domain.language import tr

# These are true of one file and not of the next.
_NEVER_REMEMBERED = ("year", "month", "date", "changed", "stored-unit")
_KEYS = (
    *_NEVER_REMEMBERED,
    *("sheet", "header-row", "time-column", "sites", "encoding", "date-order", "clock", "decimal"),
    *("marks", "same-time", "unnamed-rows", "quality", "limit", "unit"),
)


class Answers:
    """Answers questions from what is given now, then from what the file proves, then from what is remembered."""

    def __init__(self, given: Mapping[str, str]) -> None:
        if unknown := [key for key in given if key.partition(":")[0] not in _KEYS]:
            raise ClearwellError(
                tr('There is no question "{key}". The keys are {keys}.', key=unknown[0], keys=", ".join(_KEYS))
            )
        self._given = {key: answer.strip() for key, answer in given.items()}
        self._remembered: dict[str, str] = {}
        self._learnt: dict[str, str] = {}
        self.reached: tuple[int, int] | None = None
        """The year and month of the file's last table whose year came from an answer."""

    def recall(self, remembered: Mapping[str, str]) -> None:
        """Take the answers that are remembered for the file's layout."""
        self._remembered = dict(remembered)

    def give(self, key: str, answer: str) -> None:
        self._given[key] = answer

    def given(self, key: str) -> str:
        return self._given.get(key, "")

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
            return answer
        raise NeedsAnswerError(Question(key, text, choices))

    def to_remember(self) -> dict[str, str]:
        """Return the answers that also hold for the next file of this layout."""
        answers = self._remembered | self._given | self._learnt
        return {key: text for key, text in answers.items() if text and key.partition(":")[0] not in _NEVER_REMEMBERED}


def bad_answer(key: str, answer: str, example: str) -> ClearwellError:
    return ClearwellError(
        tr('"{answer}" is no answer to "{key}". Write it like {example}.', answer=answer, key=key, example=example)
    )
