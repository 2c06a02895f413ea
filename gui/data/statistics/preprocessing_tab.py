"""Tries the papers' preprocessing on one tag, and draws the tag before and after."""

from PySide6.QtWidgets import QCheckBox, QSpinBox

from engine.cleaning.preprocessing import GapFilling, PreprocessingOptions, ScalingMethod
from engine.domain.display.trends import Trend
from engine.domain.durations import describe_duration
from engine.domain.language import tr, translatable
from engine.workflows.analysis.statistics import PreprocessingPreview, preview_preprocessing
from gui.data.tab import DataTab
from gui.plots.trend_plot import TrendPlot
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, column, drop_down, label, panel, row

_GAP_FILLINGS = {
    GapFilling.NONE: translatable("Leave them"),
    GapFilling.INTERPOLATE: translatable("Line to the next reading"),
    GapFilling.EXTEND: translatable("Line from earlier readings only"),
}
_SCALINGS = {
    ScalingMethod.NONE: translatable("None"),
    ScalingMethod.MIN_MAX: translatable("Min-max, 0 to 1"),
    ScalingMethod.Z_SCORE: translatable("z-score"),
}
_CHOICES_WIDTH = 270


class PreprocessingTab(DataTab):
    uses_tag = uses_period = True

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.preview: PreprocessingPreview | None = None
        self.iqr_rule = QCheckBox(tr("Remove outliers (1.5 × IQR)"))
        self.short_gaps = drop_down(map(tr, _GAP_FILLINGS.values()))
        self.scaling = drop_down(map(tr, _SCALINGS.values()))
        self.fill_with_mean = QCheckBox(tr("Fill other gaps with the mean"))
        self.smooth = QCheckBox(tr("Savitzky-Golay, one-sided"))
        self.window_steps = QSpinBox(minimum=5, maximum=99, value=9, suffix=" " + tr("steps"))
        self.window_steps.setEnabled(False)
        self.smooth.toggled.connect(self.window_steps.setEnabled)
        ticks = (box.toggled for box in (self.iqr_rule, self.fill_with_mean, self.smooth))
        for changed in (*ticks, self.short_gaps.activated, self.scaling.activated, self.window_steps.valueChanged):
            changed.connect(lambda: self.refresh())
        self.effect = label(wrap=True)
        self.before, self.after = TrendPlot(), TrendPlot()
        self.after.setXLink(self.before)
        self._lay_out()

    def refresh(self) -> None:
        workspace, selection = self.session.workspace, self.selection
        options = PreprocessingOptions(
            self.iqr_rule.isChecked(),
            list(_GAP_FILLINGS)[self.short_gaps.currentIndex()],
            self.fill_with_mean.isChecked(),
            self.window_steps.value() if self.smooth.isChecked() else 0,
            list(_SCALINGS)[self.scaling.currentIndex()],
        )
        self.pages.calculate(
            "",
            lambda progress: preview_preprocessing(workspace, selection.tag.id, selection.length, options, progress),
            self._show,
        )

    def _lay_out(self) -> None:
        note = tr(
            "A trial: nothing is stored. To forecast with a paper's preprocessing, choose its recipe under Models."
        )
        gaps = label(tr("Gaps of one step, or up to 3 h")), self.short_gaps, self.fill_with_mean
        steps = self.iqr_rule, *gaps, self.smooth, self.window_steps, label(tr("Scaling")), self.scaling
        choices = panel(column(*steps, self.effect, STRETCH, label(note, "muted", wrap=True)))
        choices.setFixedWidth(_CHOICES_WIDTH)
        parts = label(tr("Before")), self.before, label(tr("After")), self.after
        plots = column(*parts, grow={self.before: 1, self.after: 1})
        self.content.setLayout(row(choices, plots, grow=plots))

    def _show(self, preview: PreprocessingPreview) -> None:
        if not preview.before:
            self.pages.show_advice(tr("This tag has no readings in this period. Choose a longer one above."))
            return
        self.preview = preview
        self.before.show_trend(Trend(preview.tag, preview.before, flagged=preview.removed))
        self.after.show_trend(Trend(preview.tag, preview.after))
        if preview.options.scaling is not ScalingMethod.NONE:
            self.after.set_labels(y_label=tr(_SCALINGS[preview.options.scaling]))
        if self.note_drawn():
            self.before.show_range(preview.before.seconds[0], preview.before.seconds[-1])
        self.effect.setText(_effect(preview))


def _effect(preview: PreprocessingPreview) -> str:
    result = preview.result
    lines = [tr("Values: {count}, one every {step}.", count=len(preview.before), step=describe_duration(preview.step))]
    if preview.options.iqr_rule:
        high = int((result.removed > result.before.median()).sum())
        lines.append(tr("Removed (✕): {high} high, {low} low.", high=high, low=len(result.removed) - high))
        lines.append(tr("A peak or a dip may be the very event that you want forecast."))
    if result.filled:
        lines.append(tr("Filled in: {count}.", count=result.filled))
    return "\n".join(["", *lines])
