"""The project's version and description, and where a build puts things."""

import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PACKAGES = ROOT / "dist"
ICON = ROOT / "resources" / "icons" / "clearwell.svg"

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = _PROJECT["version"]
DESCRIPTION: str = _PROJECT["description"]


def build_folder(system: str) -> Path:
    """Return the working folder of a build for `system`, as `sys.platform` names it."""
    return ROOT / "build" / system


def frozen_folder(system: str) -> Path:
    return build_folder(system) / "frozen" / "clearwell"
