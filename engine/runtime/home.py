"""The program's own folders on this PC, and what it keeps there: preferences, logs, the manual and the example."""

import hashlib
import json
import logging
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from logging.handlers import RotatingFileHandler
from pathlib import Path

import cattrs
import platformdirs

from engine.domain.language import current_language

HOME_VARIABLE = "CLEARWELL_HOME"
LOG_NAME = "clearwell.log"

_LOG_BYTES = 1_000_000  # with the older logs, small enough to send by e-mail
_OLD_LOGS = 3
_GUIDES = {"en": "guide.md", "zh_CN": "guide.zh.md"}


@dataclass(frozen=True)
class Preferences:
    language: str = ""
    """Empty follows the PC, as does None for `dark`."""
    dark: bool | None = None
    recent_plants: tuple[str, ...] = ()
    screen: str = "overview"
    geometry: str = ""
    advice_noted: bool = False
    """The user has read that Clearwell advises, and does not replace the plant's own alarms."""


def home_folder() -> Path:
    folder = Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("Clearwell", appauthor=False))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def private_folder(name: str) -> Path:
    """Return a folder in the home folder that no other user of the PC can enter."""
    folder = home_folder() / name
    # A Windows profile is private already. There the mode would lock the user out of a folder that was first made
    # with "Run as administrator".
    is_in_profile = sys.platform == "win32" and not os.environ.get(HOME_VARIABLE)
    folder.mkdir(mode=0o777 if is_in_profile else 0o700, exist_ok=True)
    return folder


def digest(text: str) -> str:
    """Return a short name that stands for any text, and is safe as a file's name."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def plant_key(plant: Path) -> str:
    """Return the name under which this PC keeps what belongs to the plant file at this place."""
    return digest(os.path.normcase(plant.resolve()))


def log_file() -> Path:
    return home_folder() / LOG_NAME


def guide_page() -> Path:
    resources = Path(str(files("resources")))
    packaged, in_checkout = resources / "docs", resources.parent / "docs"
    return (packaged if packaged.is_dir() else in_checkout) / _GUIDES[current_language()]


def start_logging() -> None:
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):  # a command works without a home folder
        handler = _SharedLog(log_file(), "a", _LOG_BYTES, _OLD_LOGS, encoding="utf-8", delay=True)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[handler], force=True)


class _SharedLog(RotatingFileHandler):
    """Closes the log after each record, since no other process could rotate it on Windows while it is open."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        with suppress(OSError):  # a full disk
            self.close()  # in append mode, the next record opens it again


def load_preferences() -> Preferences:
    try:
        return cattrs.structure(json.loads(_preferences_file().read_bytes()), Preferences)
    except (OSError, ValueError, cattrs.BaseValidationError):
        return Preferences()


def save_preferences(preferences: Preferences) -> None:
    draft = _preferences_file().with_suffix(".part")
    try:
        draft.write_text(json.dumps(cattrs.unstructure(preferences), indent=2))
        draft.replace(_preferences_file())
    except OSError:
        logging.getLogger(__name__).exception("Preferences were not saved")  # no reason to stop a shift's work


def _preferences_file() -> Path:
    return home_folder() / "preferences.json"
