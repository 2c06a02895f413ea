"""Asks how far back a list or a figure should go."""

import pandas as pd
from PySide6.QtWidgets import QComboBox

from engine.domain.language import tr, translatable

_PERIODS = {
    translatable("Last 12 hours"): 0.5,
    translatable("Last 24 hours"): 1,
    translatable("Last 7 days"): 7,
    translatable("Last 30 days"): 30,
    translatable("Last year"): 365,
    translatable("All time"): 0,
}


class LookBackPicker(QComboBox):
    def __init__(self, days: int = 0) -> None:
        super().__init__()
        for title, length in _PERIODS.items():
            self.addItem(tr(title), length)
        self.setCurrentIndex(self.findData(days))

    def start(self, now: pd.Timestamp) -> pd.Timestamp | None:
        """Return the time at which the chosen period begins, or None for all time."""
        return now - pd.Timedelta(days=self.currentData()) if self.currentData() else None
