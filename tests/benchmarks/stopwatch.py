"""Timing what happens at the window, and how long its event loop pauses meanwhile."""

import os
import time
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

if "DISPLAY" not in os.environ and os.name == "posix":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Timing:
    seconds: float
    stall: float
    """The longest pause, in seconds, the action itself included."""


def timed(action, is_done):
    loop, ticks = QEventLoop(), [time.perf_counter()]
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)

    def tick():
        ticks.append(time.perf_counter())
        if is_done() or ticks[-1] - ticks[0] > _PATIENCE_SECONDS:
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    assert ticks[-1] - ticks[0] <= _PATIENCE_SECONDS, "it never finished"
    return Timing(ticks[-1] - ticks[0], float(np.diff(ticks).max()))


def pause(seconds):
    end = time.perf_counter() + seconds
    return timed(lambda: None, lambda: time.perf_counter() > end)
