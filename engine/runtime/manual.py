"""Finds the manual's pages, in a checkout or an installed program."""

from importlib.resources import files
from pathlib import Path

from engine.domain.language import current_language

_GUIDES = {"en": "guide.md", "zh_CN": "guide.zh.md"}


def guide_page() -> Path:
    resources = Path(str(files("resources")))
    packaged, in_checkout = resources / "docs", resources.parent / "docs"
    return (packaged if packaged.is_dir() else in_checkout) / _GUIDES[current_language()]
