"""Takes the manual's pictures, of the simulated example plant during a storm: `python -m tests.screenshots`."""

import os
import tempfile
from pathlib import Path

from PIL import Image

from engine.domain.language import LANGUAGES
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import Calendar
from engine.runtime.home import HOME_VARIABLE, Preferences, save_preferences
from engine.workflows.alarms.limits import all_limits
from gui.alarms.limits.watch_dialog import WatchDialog
from gui.app import make_application, open_window
from tests.benchmarks.console import Console
from tests.benchmarks.stopwatch import pause, timed

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
WINDOW_SIZE = 1240, 680  # small, so that its text can still be read in the Help window


def save(widget, name, language):
    """Save a picture with a palette, which makes it a third of the size."""
    pause(0.3)
    path = PICTURES / f"{name}.{language[:2]}.png"
    assert widget.grab().save(str(path))
    Image.open(path).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)


def play_until_warned(at):
    banner = at.view.banner
    at.until_idle()
    at.until_forecast()
    timed(at.view.player.click, lambda: banner.alarm and banner.alarm.kind is AlarmKind.FORECAST)
    at.view.player.click()
    at.settle()


def show(at, screen):
    at.view.show_screen(screen)
    at.settle()
    return at.view.screen_named(screen)


def photograph(at, language):
    record = show(at, "overview").card.record
    timed(lambda: None, lambda: not record.text().endswith("…"))  # until its backtest is done
    at.settle()
    save(at.window, "overview", language)

    show(at, "alarms")
    save(at.window, "alarms", language)

    permit = show(at, "permit")
    monthly = next(limit for _, limit in all_limits(at.session.workspace) if limit.averaging is Calendar.MONTH)
    next(row for row in permit.bars.rows if row.limit_id == monthly.id).click()
    at.settle()
    permit.details.calendar.earlier.click()  # a whole month, whichever day this is run on
    at.settle()
    save(at.window, "permit", language)

    watching = WatchDialog(at.session, at.window, at.overview.card.status.tag.id)
    watching.resize(860, 460)
    watching.show()
    at.settle()
    save(watching, "watch", language)
    watching.reject()


def main():
    PICTURES.mkdir(exist_ok=True)
    _application = make_application()
    for language in LANGUAGES:
        with tempfile.TemporaryDirectory() as home:
            os.environ[HOME_VARIABLE] = home
            save_preferences(Preferences(language, dark=False, advice_noted=True))
            window = open_window(None)
            window.resize(*WINDOW_SIZE)
            timed(lambda: None, lambda window=window: window.view)
            at = Console(window)
            play_until_warned(at)
            photograph(at, language)
            window.shut_down()
            window.close()


if __name__ == "__main__":
    main()
