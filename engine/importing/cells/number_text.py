"""Parses numbers as exports write them: 8.2, 8,2, 1.234,5, 1,2E-03, <0.05, 0.05L, ND, 8.2 mg/L, 1.5-, (1.5)."""

import re
from dataclasses import dataclass

import numpy as np

from engine.domain.measurements.readings import Qualifier, Quality
from engine.domain.quantities.species import split_species
from engine.domain.quantities.units import split_unit
from engine.domain.vocabulary import is_word
from engine.importing.cells.shapes import Shape, Shapes

_NUMBER = re.compile(
    r"(?P<before>(?:N\.?D\.?|未检出) ?[(<]{1,2}|[<>]=?|[≤≥=]|小于|大于|(?P<bracket>\((?= ?[\d.,])))? ?"
    r"(?P<number>[-+]?(?P<digits>"
    r"\d{1,3}(?P<group>[.,'’ ])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?|\d+(?:[.,]\d*)?|[.,]\d+"
    r")(?P<exponent>E[-+]?\d{1,3})?)(?![\d.,])"
    r"(?(bracket) ?\)|(?:\)|(?P<minus> ?-(?= |$)))?) ?(?P<after>\D.{0,13})?",
    re.IGNORECASE | re.ASCII,
)
# "About", or any sign outside ASCII and Chinese writing.
_UNCLEAR_SIGN = re.compile(r"(?:~|ca\.|约|[^\x00-\x7f\u2e80-\u9fff]{1,3}) ?")
# Each language has its own letters for the limit, as in <LQ and <BG.
_UNDER_A_LIMIT = re.compile(r"< ?(?:[^\W\d_]\.?){2,4}")
_BELOW_AFTER = {"L", "(L)", "U", "UJ", "ND"}
_ESTIMATED_AFTER = {"J", "E", "*"}
# A longer text is not tried, which bounds the pattern's time. No number with its mark and unit comes near it.
_LONGEST = 60


@dataclass(frozen=True)
class NumberTexts:
    """Holds the number that each of a column's texts gives, as arrays in the texts' order."""

    value: np.ndarray
    """NaN for no number. A `mark` that is in doubt is read as a decimal mark."""
    mark: np.ndarray
    """The decimal mark that the text proves, or with `ambiguous` the one it may have: "." or "," or ""."""
    ambiguous: np.ndarray
    """As in 1,234, which is either a little over one or over a thousand."""
    bracketed: np.ndarray
    """As in (1.5), which is negative in accounts and an estimate in a laboratory's report. `value` is positive."""
    qualifier: np.ndarray
    quality: np.ndarray
    unit: np.ndarray


def match_number(text: str, start: int = 0) -> re.Match[str] | None:
    """Match a text that is one number. Digits beside other words, as in "[-11059] No Good Data", are none."""
    match = _NUMBER.fullmatch(text, start) if len(text) <= _LONGEST else None
    if match and (after := match["after"]) and after not in _BELOW_AFTER | _ESTIMATED_AFTER and not _unit(after):
        return None
    return None if match and match["minus"] and match["number"][0] in "+-" else match


def is_bare_non_detect(text: str) -> bool:
    """Tell whether a text says that nothing was detected, and gives no number, as "ND" and "<LOQ" do."""
    return bool(_UNDER_A_LIMIT.fullmatch(text)) or (is_word("below_limit", text) and text[0] != ">")


def read_numbers(shapes: Shapes) -> NumberTexts:
    """Parse every text that is a number or a word for a result outside what the method can measure."""
    size = len(shapes.of_text)
    read = NumberTexts(
        value=np.full(size, np.nan),
        mark=np.zeros(size, "U1"),
        ambiguous=np.zeros(size, bool),
        bracketed=np.zeros(size, bool),
        qualifier=np.zeros(size, np.int8),
        quality=np.zeros(size, np.int8),
        unit=np.full(size, "", object),
    )
    for shape in shapes:
        if match := match_number(shape.example):
            _read_shape(shape, match, read)
        elif (sign := _UNCLEAR_SIGN.match(shape.example)) and (match := match_number(shape.example, sign.end())):
            _read_shape(shape, match, read)
            read.quality[shape.members] = Quality.BAD
        elif is_bare_non_detect(shape.example):
            read.qualifier[shape.members] = Qualifier.BELOW
        elif is_word("too_many_to_count", shape.example):
            # It may be any breach. A reading that proves nothing leaves its limit unknown, where a gap would not.
            read.value[shape.members], read.quality[shape.members] = 0, Quality.BAD
            read.qualifier[shape.members] = Qualifier.ABOVE
    return read


def _read_shape(shape: Shape, match: re.Match[str], read: NumberTexts) -> None:
    members = shape.members
    digits, before, after = match["digits"], match["before"] or "=", match["after"] or ""
    if match["bracket"]:
        read.bracketed[members], before = True, "="
    marks = re.findall(r"[.,]", digits)
    repeated = len(marks) > 1 and marks[0] == marks[-1]
    mark = {".": ",", ",": "."}[marks[0]] if repeated else "".join(marks[-1:])
    read.value[members] = shape.decimals(match.span("number"), mark)
    if match["minus"]:
        read.value[members] = 0 - read.value[members]
    read.mark[members] = mark
    if re.fullmatch(r"\d{1,3}[.,]\d{3}", digits) and not match["exponent"]:
        first = match.start("digits")
        read.ambiguous[members] = shape.whole_numbers((first, first + 1)) > 0
    if before[0] in ">≥大":
        read.qualifier[members] = Qualifier.ABOVE
    elif before != "=" or after in _BELOW_AFTER:
        read.qualifier[members] = Qualifier.BELOW
    if after in _ESTIMATED_AFTER:
        read.quality[members] = Quality.UNCERTAIN
    elif after:
        read.unit[members] = _units(shape, after, match.start("after"))


def _units(shape: Shape, after: str, start: int) -> str | np.ndarray:
    """Return the unit of a shape's texts. They share one, but for the digit of an ion, as in NO2 and NO3."""
    digit = re.search(r"(?<=[OH])\d", after, re.IGNORECASE)
    if digit is None:
        return _unit(after)
    by_digit = np.array([_unit(f"{after[: digit.start()]}{each}{after[digit.end() :]}") for each in range(10)], object)
    return by_digit[shape.whole_numbers((start + digit.start(), start + digit.end()))]


def _unit(text: str) -> str:
    name, unit = split_unit(f"value {text}")
    return unit if name == "value" else text if split_species(text)[1] else ""
