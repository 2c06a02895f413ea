"""Follows what became of each answer that was given for an import, so that none is dropped without a word."""

from collections.abc import Mapping
from pathlib import Path

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.importing.answers import names_a_part
from engine.importing.results import FileReadings

_FILES_NAMED = 3


class AnswerUse:
    """Gathers, file by file, the answers that none has taken. A file that overrules one says so in its own notes."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}
        self._used: set[str] = set()
        self._overruled_by: dict[str, list[Path]] = {}
        self._paths: list[Path] = []

    def add(self, path: Path, given: Mapping[str, str], read: FileReadings) -> None:
        self._paths.append(path)
        self._given |= given
        self._used |= given.keys() - read.unused_answers
        for key in read.overruled_answers:
            self._overruled_by.setdefault(key, []).append(path)

    def refuse_mistaken(self) -> None:
        """Refuse an answer that no file took, if one goes against it or if it names something that none has."""
        for key in self._unused():
            if key in self._overruled_by:
                message = tr(
                    'The answer "{answer}" goes against what is written in {file}, so nothing was imported. Leave it '
                    "out. To overrule a year, a clock or a decimal mark, import one file at a time.",
                    answer=f"{key}={self._given[key]}",
                    file=_names(self._overruled_by[key]),
                )
                raise ClearwellError(message)
            if names_a_part(key):
                message = tr(
                    'The answer "{key}" names no column, line or tag of {file}. Write a heading or a tag as the file '
                    'has it, or a column\'s letter as in "column:B".',
                    key=key,
                    file=_names(self._paths),
                )
                raise ClearwellError(message)

    def describe_needless(self) -> tuple[str, ...]:
        """Give a sentence for each answer that no file had any use for."""
        return tuple(
            tr(
                'The answer "{answer}" changed nothing, since nothing that was read raises that question.',
                answer=f"{key}={self._given[key]}",
            )
            for key in self._unused()
            if key not in self._overruled_by
        )

    def _unused(self) -> list[str]:
        return sorted(self._given.keys() - self._used)


def _names(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths[:_FILES_NAMED])
