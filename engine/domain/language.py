"""Text for people, in the language that they chose."""

import json
from functools import cache
from importlib.resources import files

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}

_current = "en"


def set_language(code: str) -> None:
    global _current
    _current = code if code in LANGUAGES else "en"


def current_language() -> str:
    return _current


def tr(english: str, /, **values: object) -> str:
    """Translate a sentence, then fill its `{named}` places."""
    template = translate(english, _current)
    return template.format(**values) if values else template


def translate(english: str, language: str) -> str:
    """For text that must stay in one language, whichever is chosen later."""
    return _catalogue(language).get(english, english)


def translatable(english: str) -> str:
    """Mark a constant for the catalogue; pass it to `tr` when it is shown."""
    return english


@cache
def _catalogue(code: str) -> dict[str, str]:
    if code == "en" or code not in LANGUAGES:
        return {}
    return json.loads((files("resources") / "translations" / f"{code}.json").read_text(encoding="utf-8"))
