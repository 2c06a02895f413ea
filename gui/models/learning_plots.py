"""Draws training as it happens: a model's loss curve, and a search's convergence."""

import numpy as np
import pyqtgraph as pg

from engine.domain.language import tr
from engine.models.protocol import EpochLoss
from engine.workflows.analysis.tuning import TuningRun
from gui.plots.chart import Chart
from gui.theme import colours


class _CountAxis(pg.AxisItem):
    """An axis that labels only whole numbers."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{value:.0f}" if abs(value - round(value)) < 1e-6 else "" for value in values]


class LossCurve(Chart):
    def __init__(self) -> None:
        super().__init__(_CountAxis("bottom"))
        self.losses: list[EpochLoss] = []
        self.restart(tr("Epoch, or tree"), tr("Mean error, scaled"))
        self._training = self.draw([], [], colours().muted, tr("Training period"), dashed=True)
        self._validation = self.draw([], [], colours().accent, tr("Validation period"), symbol="o")
        self.forget()

    def forget(self) -> None:
        self.losses = []
        self.getPlotItem().hide()

    def add(self, loss: EpochLoss) -> None:
        """Add an epoch's losses to the curve. Epoch 1 starts a new curve."""
        self.losses = [*(self.losses if loss.epoch > 1 else ()), loss]
        self.getPlotItem().show()
        epochs = [each.epoch for each in self.losses]
        self._training.setData(epochs, [each.training for each in self.losses])
        self._validation.setData(epochs, [each.validation for each in self.losses])


class ConvergencePlot(Chart):
    def __init__(self) -> None:
        super().__init__(_CountAxis("bottom"))

    def show_tuning(self, tuning: TuningRun | None) -> None:
        self.blank()
        if tuning:
            self.restart(tr("Trial"), tr("Validation error, % of that at the start"))
            errors = 100 * np.array(tuning.errors)
            trials, finite = np.arange(1, len(errors) + 1), np.isfinite(errors)
            self.dots(trials[finite], errors[finite], colours().muted, tr("Each trial"), size=6)
            self.draw(trials, np.minimum.accumulate(errors), colours().accent, tr("Best so far"))
