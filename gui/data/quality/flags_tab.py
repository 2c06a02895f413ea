"""Shows one tag's readings with their flags, and the periods that are excluded from it."""

from functools import partial

import pandas as pd
import pyqtgraph as pg

from engine.cleaning.quality import MOST_FINDINGS, Finding
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.workflows.data.exclusions import describe_taking_back, take_back_exclusion
from engine.workflows.data.quality import TagReview, review_tag
from gui.data.quality.exclusion_dialog import ExclusionDialog
from gui.data.quality.findings_table import FindingsTable
from gui.data.tab import DataTab
from gui.dialogs.signing import ask_to_sign
from gui.plots.line import DownsampledLine
from gui.plots.time_axis import from_axis, time_to_axis, to_axis
from gui.plots.trend_plot import TrendPlot
from gui.session import PlantSession
from gui.theme import colours, translucent
from gui.widgets.basics import STRETCH, button, column, label, row, splitter, tab_widget
from gui.widgets.table import TableView

# The fewest readings shown on each side of a flag: by judgement, enough to see what is normal there.
_READINGS_AROUND = 24


class FlagsTab(DataTab):
    uses_tag = uses_period = True

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.review: TagReview | None = None
        self._wanted: Finding | None = None
        self.summary = label(wrap=True)
        self.plot = TrendPlot()
        self._warned = DownsampledLine(self.plot, colours().warning, mark="t1")
        self._shades: list[pg.LinearRegionItem] = []
        self.plot.view.sigXRangeChanged.connect(lambda: self._warned.draw(*self.plot.view.viewRange()[0]))
        self.findings, self.exclusions = FindingsTable(), TableView()
        self.findings.selection_changed.connect(lambda: self._zoom(self.findings.chosen))
        self.exclusions.selection_changed.connect(self._enable_buttons)
        self.exclude = button(tr("Exclude a period…"), self._exclude)
        self.take_back = button(tr("Take back the exclusion"), self._take_back)
        self.lists = tab_widget({self.findings: "", self.exclusions: ""})
        self.lists.currentChanged.connect(lambda: self._enable_buttons())
        self._lay_out()

    def refresh(self) -> None:
        workspace, selection = self.session.workspace, self.selection
        self.pages.calculate("", lambda _: review_tag(workspace, selection.tag.id, selection.length), self._show)

    def zoom_to(self, finding: Finding | None) -> None:
        """Zoom in on a finding, at once or as soon as its tag has loaded."""
        self._wanted = finding
        if self.pages.has_content:
            self._choose_wanted()

    def _lay_out(self) -> None:
        body = splitter(self.plot, self.lists, [550, 450])
        key = label(tr("✕ fault, left out of forecasts   ▲ warning, kept.  Both can still raise an alarm."), "muted")
        footer = row(self.exclude, self.take_back, STRETCH, key, button(tr("Zoom out"), self._zoom_out))
        self.content.setLayout(column(self.summary, body, footer, grow=body))

    def _show(self, review: TagReview) -> None:
        self.review, quality = review, review.quality
        self.summary.setText(_summary(review))
        self._warned.series = review.warned
        self.plot.show_trend(review.trend)
        self._shade_exclusions(review)
        self.findings.show_findings(quality.findings, with_tags=False)
        names = {tag.id: tag.name for tag in self.selection.tags}
        self.exclusions.show_rows(
            [tr("From"), tr("To"), tr("Note"), tr("Tags")],
            [
                [each.start, each.end, each.note, ", ".join(filter(None, map(names.get, each.tag_ids)))]
                for each in review.exclusions
            ],
        )
        count = len(quality.findings)
        title = tr("Flags ({count})", count=count) if count < MOST_FINDINGS else tr("Latest {count} flags", count=count)
        self.lists.setTabText(0, title)
        self.lists.setTabText(1, tr("Excluded periods ({count})", count=len(review.exclusions)))
        self._enable_buttons()
        if self.note_drawn():
            self._zoom_out()
        self._choose_wanted()
        self._warned.draw(*self.plot.view.viewRange()[0])

    def _choose_wanted(self) -> None:
        wanted, self._wanted = self._wanted, None
        for at, finding in enumerate(self.findings.findings if wanted else ()):
            if wanted and finding.start == wanted.start:
                self.lists.setCurrentWidget(self.findings)
                self.findings.selectRow(at)
        self._zoom(wanted)

    def _shade_exclusions(self, review: TagReview) -> None:
        for shade in self._shades:
            self.plot.removeItem(shade)
        brush = translucent(colours().fault, 0.15)
        self._shades = [
            pg.LinearRegionItem(tuple(to_axis([each.start, each.end])), brush=brush, pen=brush, movable=False)
            for each in review.exclusions
        ]
        for shade in self._shades:
            self.plot.addItem(shade, ignoreBounds=True)

    def _zoom(self, finding: Finding | None) -> None:
        if finding and self.review:
            interval = self.review.quality.interval or pd.Timedelta(hours=1)
            margin = max((finding.end - finding.start) / 2, _READINGS_AROUND * interval)
            self.plot.show_range(time_to_axis(finding.start - margin), time_to_axis(finding.end + margin))

    def _zoom_out(self) -> None:
        if self.review:
            period = self.review.period
            margin = (period.end - period.start) / 100
            self.plot.show_range(time_to_axis(period.start - margin), time_to_axis(period.end + margin))

    def _enable_buttons(self) -> None:
        self.take_back.setVisible(self.lists.currentWidget() is self.exclusions)
        self.take_back.setEnabled(bool(self.exclusions.selected_rows()))

    def _exclude(self) -> None:
        """Offer to exclude the chosen flag's period, or the one zoomed in on, or the last hour, never all history."""
        assert self.review is not None
        period, (left, right) = self.review.period, self.plot.view.viewRange()[0]
        if finding := self.findings.chosen:
            start, end = finding.start, finding.end
        elif right - left < (period.end - period.start).total_seconds() / 2:
            start, end = from_axis(left), from_axis(right)
        else:
            start, end = period.end - pd.Timedelta(hours=1), period.end
        ExclusionDialog(self.session, self, self.selection.tags, self.selection.tag, start, end).open()

    def _take_back(self) -> None:
        assert self.review is not None
        workspace, exclusion = self.session.workspace, self.review.exclusions[self.exclusions.selected_rows()[0]]
        describe = partial(describe_taking_back, workspace, exclusion)
        take_back = partial(take_back_exclusion, workspace, exclusion)
        ask_to_sign(self.session, self, tr("Take back the exclusion"), describe, take_back)


def _summary(review: TagReview) -> str:
    quality = review.quality
    if not quality.readings:
        return tr("This tag has no readings in this period. Choose a longer one above.")
    counts = {name: f"{getattr(quality, name):,}" for name in ("readings", "faults", "warnings", "held")}
    sentences = [tr("Readings: {readings}. Faults: {faults}. Warnings: {warnings}.", **counts)]
    if quality.interval is not None:
        sentences.append(tr("A new value comes every {interval}.", interval=describe_duration(quality.interval)))
    if quality.held:
        sentences.append(tr("Readings that only repeat the analyser's last result: {held}.", **counts))
    return " ".join(sentences)
