"""Reads columns of quality codes, statuses and qualifiers: which results each describes, and what its codes mean."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier, Quality
from engine.domain.vocabulary import CHINESE, alphanumeric, folded, is_word, resource, words_of
from engine.importing.answers import Answers
from engine.importing.cells.sheet import describe_cell
from engine.importing.cells.texts import CellKind
from engine.importing.layout.role_names import FLAG_ROLES, ColumnRole, bare_word
from engine.importing.roles.fields import Field
from engine.importing.roles.layout import Layout
from engine.importing.rows.unknown_columns import ask_role

_MEANINGS = {
    "good": (Quality.GOOD, Qualifier.EXACT),
    "uncertain": (Quality.UNCERTAIN, Qualifier.EXACT),
    "bad": (Quality.BAD, Qualifier.EXACT),
    "below": (Quality.GOOD, Qualifier.BELOW),
    "above": (Quality.GOOD, Qualifier.ABOVE),
}
_DETAILS = ("qualitydetail", "opcquality")


@dataclass(frozen=True)
class Flags:
    """Holds the quality and the qualifier that one column gives to each row of some measures."""

    measures: list[Field]
    quality: np.ndarray
    qualifier: np.ndarray


def read_flags(layout: Layout, usable: np.ndarray, answers: Answers) -> list[Flags]:
    """Read the flag columns that mark any result. Only the codes in usable rows need a meaning."""
    columns = [(found, role) for role in FLAG_ROLES for found in layout.by_role.get(role, ())]
    if any(bare_word(found.heading.name) == "quality" for found, _ in columns):
        columns = [(found, role) for found, role in columns if bare_word(found.heading.name) not in _DETAILS]
    headings = [bare_word(found.heading.name) for fields in layout.by_role.values() for found in fields]
    rows = slice(None) if usable.all() else usable
    flags = []
    for column, role in columns:
        codes, labels = column.cells.take(rows).labels()
        meanings = _meanings(column, role, labels, headings, layout, answers)
        if meanings is None:
            layout.assign(column, ColumnRole.IGNORED)
        elif set(meanings) - {"good"}:
            quality, qualifier = np.zeros((2, len(column.cells)), np.int8)
            tables = np.array([_MEANINGS[meaning] for meaning in meanings], np.int8).T
            quality[rows], qualifier[rows] = (table[codes] for table in tables)
            flags.append(Flags(measures_described_by(column, layout, answers), quality, qualifier))
    return flags


def measures_described_by(column: Field, layout: Layout, answers: Answers) -> list[Field]:
    """Return the measures that a column of flags, units or limits belongs to."""
    measures, name = layout.measures, alphanumeric(column.heading.name)
    named = [measure for measure in measures if measure.heading.measured and _mentions(column, measure)]
    if named:
        return [max(named, key=lambda measure: (len(measure.heading.measured), -abs(measure.at - column.at + 0.1)))]
    if len(coded := [measure for measure in measures if _shares_a_code(column, measure)]) not in (0, len(measures)):
        return coded
    role = next(role for role, fields in layout.by_role.items() if column in fields)
    alike = layout.by_role[role]
    left = [measure for measure in measures if measure.at < column.at][-1:]
    right = [measure for measure in measures if measure.at > column.at][:1]
    is_mark = role in (ColumnRole.QUALIFIER, ColumnRole.UNIT, ColumnRole.LIMIT) or "<" in column.words()
    if len(measures) == 1 or layout.having(ColumnRole.TAG) or (len(alike) == 1 and not is_mark and name):
        return measures
    if min(found.at for found in alike) < measures[0].at:
        return right
    if max(found.at for found in alike) > measures[-1].at or role != ColumnRole.QUALIFIER:
        return left
    fitting = [measure for measure in left + right if _fits_marks(column, measure)]
    if len(fitting) == 1:
        return fitting
    question = tr(
        "Do the marks at {place} belong to the column on their left or on their right?",
        place=describe_cell(column.sheet, column.first_row, column.at),
    )
    return left if answers.ask("marks", question, ("left", "right")) == "left" else right


def _mentions(column: Field, measure: Field) -> bool:
    name, words = words_of(measure.heading.measured), words_of(column.heading.name)
    return bool(name and name in words and re.search(rf"(?<![a-z\d]){re.escape(name)}(?![a-z\d])", words))


def _shares_a_code(column: Field, measure: Field) -> bool:
    """Tell whether two headings have one parameter's code, as r00608 and p00608 do, or one stem, as in COD-Flag."""
    own, other = column.heading.name, measure.heading.name
    stem = own.rpartition("-")[0]
    has_stem = bool(stem) and stem == other.rpartition("-")[0]
    codes = re.findall(r"\d{5}", own)
    return has_stem or (bool(codes) and codes == re.findall(r"\d{5}", other))


def _fits_marks(column: Field, measure: Field) -> bool:
    """Tell whether the results marked "<" are the measure's lowest, as those below a detection limit must be."""
    numbers = measure.cells.plain_numbers()
    marked = column.cells.texts.by_shape(lambda text: text == "<", bool)[column.cells.codes]
    others = numbers[~marked & ~np.isnan(numbers)]
    return bool(marked.any() and (numbers[marked] <= others.min(initial=np.inf)).all())


def _meanings(
    column: Field, role: ColumnRole, labels: list[str], headings: list[str], layout: Layout, answers: Answers
) -> list[str] | None:
    """Return the meaning of each label, or None if the column is about something other than the results."""
    codes = [_as_code(label) for label in labels]
    heading = bare_word(column.heading.name)
    scheme = {} if role == ColumnRole.REMARK else _scheme(column.heading.name, headings, set(codes), answers)
    meanings = [
        _answered(label, answers) or _meaning(code, scheme, by_first_word=role != ColumnRole.REMARK)
        for label, code in zip(labels, codes, strict=True)
    ]
    if role in (ColumnRole.STATUS, ColumnRole.REMARK) and not _describes_results(column, layout):
        is_marked = bool({"bad", "uncertain", *([] if column.heading.role else [""])} & set(meanings))
        if not is_marked or role == ColumnRole.REMARK:
            return None
        if not layout.has_one_result and not set(codes) & set(resource("quality")["words"]["of_results"]):
            return None if column.heading.role else ask_role(column, ("quality", "ignore"))
    is_coded = column.is_mostly(CellKind.NUMBER) or any(
        meaning for code, meaning in zip(codes, meanings, strict=True) if code
    )
    if role == ColumnRole.REMARK or (role == ColumnRole.STATUS and not is_coded and heading != "status"):
        return [meaning or _verdict_in(code) for code, meaning in zip(codes, meanings, strict=True)]
    if role == ColumnRole.QUALIFIER and not column.is_mostly(CellKind.NUMBER) and (is_coded or not column.is_chosen):
        is_lone_opposite = meanings.count("") == 1 and set(meanings) == {"", "below"}  # such as "DET" beside "ND"
        return [meaning or ("good" if is_lone_opposite else "uncertain") for meaning in meanings]
    return [meaning or _ask(column, label, answers) for meaning, label in zip(meanings, labels, strict=True)]


def _as_code(label: str) -> str:
    """Return a label as quality.toml has it: "BadSensorFailure" in words, and 0x80000000 as a plain number."""
    if re.fullmatch(r"0x[\dA-F]{1,8}|-\d{10}", label, re.IGNORECASE):
        return str(int(label, 16 if label[0] == "0" else 10) % 2**32)
    return words_of(label) if re.fullmatch(r"(?:[A-Z][a-z]+)[A-Z][A-Za-z]+", label) else folded(label).rstrip(".")


def _verdict_in(remark: str) -> str:
    """Return what a remark such as "Rejected: holding time" says of a result. Any other says nothing against it."""
    first = words_of(remark[:40]).partition(" ")[0]
    return _meaning(first, {}, by_first_word=False) if first in resource("quality")["words"]["of_results"] else "good"


def _answered(label: str, answers: Answers) -> str:
    """Return the answer for a code, which counts even where a scheme says otherwise."""
    answers.note_use(key := f"quality:{label}")
    answer = answers.known(key)
    return answer if answer in _MEANINGS else ""


def _describes_results(column: Field, layout: Layout) -> bool:
    """Tell whether a column describes results, as "Status" and "TN status" do and "Pump status" does not."""
    return is_word("whole_row", column.heading.name) or any(_mentions(column, m) for m in layout.measures)


def _scheme(name: str, headings: list[str], codes: set[str], answers: Answers) -> dict[str, Any]:
    """Find the column's scheme of codes. A poll of a few bad rows does not show it, so the layout remembers it."""
    heading, largest = bare_word(name), max((float(code) for code in codes if code.isdecimal()), default=0)
    for scheme in resource("quality")["schemes"]:
        if (
            re.fullmatch(scheme.get("heading", "(?!)"), heading)
            or any(re.fullmatch(scheme.get("beside", "(?!)"), other) for other in headings)
            or any(codes >= set(told) for told in scheme.get("told_by", ()))
            or largest >= scheme.get("told_from", np.inf)
            or name.lower().endswith(scheme.get("suffix", "\0").lower())
        ):
            answers.learn(f"scheme:{heading}", scheme["name"])
            return scheme
    return next(
        (each for each in resource("quality")["schemes"] if each["name"] == answers.known(f"scheme:{heading}")), {}
    )


def _meaning(code: str, scheme: dict[str, Any], by_first_word: bool) -> str:
    for table in (scheme, resource("quality")["words"]):
        for meaning in _MEANINGS:
            for entry in table.get(meaning, ()):
                if code == entry or (
                    isinstance(entry, list) and code.isdecimal() and entry[0] <= float(code) <= entry[1]
                ):
                    return meaning
    if by_first_word and CHINESE.search(code):  # which has no spaces to find words by
        words = resource("quality")["words"]
        return next((m for m in ("bad", "uncertain") if any(CHINESE.match(w) and w in code for w in words[m])), "")
    pieces = [piece for piece in re.split(r"[\s:,;_/()]+", code) if piece]
    if by_first_word and len(pieces) > 1:
        meanings = [_meaning(piece, scheme, by_first_word=False) for piece in pieces]
        return meanings[0] and next((m for m in ("bad", "below", "above", "uncertain") if m in meanings), "good")
    return ""


def _ask(column: Field, code: str, answers: Answers) -> str:
    question = tr(
        'What does the quality code "{code}" in the column "{column}" say of a reading?',
        code=code,
        column=column.title,
    )
    return answers.ask(f"quality:{code}", question, tuple(_MEANINGS))
