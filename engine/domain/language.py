"""Text for people, in the language that they chose."""

import json
from functools import cache
from importlib.resources import files
from numbers import Real
from typing import Any

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}

_current = "en"


def set_language(code: str) -> None:
    global _current
    _current = code if code in LANGUAGES else "en"


def current_language() -> str:
    return _current


class _Translated(str):
    """A sentence that remembers how it was made, so that it can be stored and worded again in another language."""

    stored: dict[str, Any]


def tr(english: str, /, **values: object) -> str:
    """Translate a sentence, then fill its `{named}` places."""
    template = translate(english, _current)
    text = _Translated(template.format(**values) if values else template)
    text.stored = {"english": english, "values": {name: to_stored_text(value) for name, value in values.items()}}
    return text


def to_stored_text(text: object) -> Any:
    """Turn what `tr` returned, or an error that was raised with it, into JSON data that is in no one language."""
    if isinstance(text, Exception) and len(text.args) == 1 and isinstance(text.args[0], _Translated):
        text = text.args[0]
    if isinstance(text, _Translated):
        return text.stored
    return text if isinstance(text, Real) else str(text)


def from_stored_text(stored: Any) -> Any:
    """Word what `to_stored_text` gave in the present language. A plain string stays as it is."""
    if not isinstance(stored, dict):
        return stored
    return tr(stored["english"], **{name: from_stored_text(value) for name, value in stored["values"].items()})


def translate(english: str, language: str) -> str:
    """Translate into a given language, for text that must not change with the user's choice."""
    return _catalogue(language).get(english, english)


def translatable(english: str) -> str:
    """Mark a constant for the catalogue; pass it to `tr` when it is shown."""
    return english


@cache
def _catalogue(code: str) -> dict[str, str]:
    if code == "en" or code not in LANGUAGES:
        return {}
    return json.loads((files("resources") / "translations" / f"{code}.json").read_text(encoding="utf-8"))
