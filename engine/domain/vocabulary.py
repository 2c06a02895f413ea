"""Loads the words that exports use from `resources/importing`, and normalises text for comparing with them."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

CHINESE = re.compile(r"[一-鿿]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_INVISIBLE = re.compile(r"[\0-\x08\x0e-\x1b\u200b\ufeff]")
_NOT_A_WORD = re.compile(r"[\W_]+")


@cache
def resource(name: str) -> dict[str, Any]:
    return tomllib.loads((files("resources") / "importing" / f"{name}.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=65_536)
def words_of(text: str) -> str:
    """Return a text as lower-case words with single spaces: "WaterTemp_1" becomes "water temp 1"."""
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", text))
    return _NOT_A_WORD.sub(" ", spaced).strip().lower()


def tidy_text(text: str) -> str:
    """Remove invisible characters and extra spaces."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def folded(text: str) -> str:
    """Return a form of a name that is the same whatever its case, spacing or width of character."""
    return unicodedata.normalize("NFKC", tidy_text(text)).casefold()


def alphanumeric(text: str) -> str:
    """Return a text's letters and digits in lower case, so that "Tag Name", "TAGNAME" and "tag_name" are equal."""
    return words_of(text).replace(" ", "")


@cache
def phrase_pattern(*phrases: str) -> re.Pattern[str]:
    """Return a pattern for any of the phrases as whole words, the longest first. Chinese matches anywhere."""
    forms = [
        words if CHINESE.search(words) else rf"(?<![a-z]){words.replace(' ', '[ _]?')}(?![a-z])"
        for words in sorted(map(words_of, phrases), key=len, reverse=True)
    ]
    return re.compile("|".join(forms) or r"(?!)", re.IGNORECASE)


@cache
def whole_pattern(section: str, name: str) -> re.Pattern[str]:
    """Return one of the patterns in words.toml, which is to match the whole of an `alphanumeric` text."""
    return re.compile(resource("words")[section][name].replace("\n", ""))


def is_word(kind: str, text: str) -> bool:
    """Tell whether a cell's text is of a kind that words.toml lists, such as "summary" or "state"."""
    return len(text) < 200 and whole_pattern("cells", kind).fullmatch(alphanumeric(text)) is not None
