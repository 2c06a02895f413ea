"""Panning and zooming a trend of five million readings."""

import numpy as np
import pandas as pd

from engine.domain.display.envelope import Envelope
from engine.domain.display.trends import Trend
from engine.domain.measurements.tags import Tag
from gui.app import make_application
from gui.plots.trend_plot import TrendPlot
from gui.theme import apply_theme
from tests.benchmarks.measure import Result, in_fresh_process, seconds
from tests.benchmarks.stopwatch import pause

_READINGS, _FRAMES, _PEAK = 5_000_000, 200, 40.0


def run(scratch):
    yield from in_fresh_process(pan_and_zoom)


def pan_and_zoom():
    _application = make_application()
    apply_theme(dark=False)
    times, random = pd.date_range("2015-01-01", periods=_READINGS, freq="min", tz="UTC"), np.random.default_rng(0)
    values = 6 + np.sin(np.arange(_READINGS) / 230) + random.normal(0, 0.2, _READINGS)
    values[peak := _READINGS // 3] = _PEAK
    readings, plot = Envelope(times, values, pd.Timedelta("3min")), TrendPlot()
    plot.resize(1250, 600)
    plot.show_trend(Trend(Tag("DO", "mg/L"), readings, now=times[-1]))
    plot.show()
    pause(0.3)
    lost = []

    def frame(width):
        start = readings.seconds[peak] - random.uniform(0.1, 0.9) * width
        plot.show_range(start, start + width)
        plot.viewport().repaint()
        lost.append(np.max(plot.readings.curve.getData()[1]) != _PEAK)

    widths = np.geomspace(3600, 60 * _READINGS, _FRAMES)
    frames = np.array([seconds(lambda width=width: frame(width)) for width in widths])
    slowest = f"the slowest twentieth: {1 / np.quantile(frames, 0.95):.0f}"
    return [
        Result("Pan and zoom over 5 M readings", 1 / frames.mean(), "frames/s", at_least=30, detail=slowest),
        Result("Frames that lost a peak of one reading", sum(lost), "frames", at_most=0),
    ]
