"""Draws a row for each tag, ending in a strip that shows when it has data and where its faults are."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem

from engine.cleaning.quality import DataQuality
from engine.domain.display.numbers import format_percent
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.workflows.data.quality import ReviewPeriod
from gui.theme import colours
from gui.widgets.table import Index, TableDelegate, TableView

_STRIP_COLUMN = 6
_INSET = 6
_WIDEST_NAME = 240
_PIXELS_PER_DATE = 130


class CoverageChart(TableView):
    def __init__(self) -> None:
        super().__init__()
        self.tags: Sequence[DataQuality] = ()
        self._header = _DatedHeader(self)
        self.setHorizontalHeader(self._header)
        self.setItemDelegateForColumn(_STRIP_COLUMN, _StripDelegate(self))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def show_coverage(self, period: ReviewPeriod, tags: Sequence[DataQuality], *, refit: bool) -> None:
        self.tags, self._header.period = tags, period
        scrolled = self.verticalScrollBar().value()
        headings = [tr("Tag"), tr("New value every"), tr("Last reading"), tr("Covered"), tr("Faults"), tr("Warnings")]
        self.show_rows([*headings, ""], [_cells(tag) for tag in tags], refit=refit)
        self.limit_width(0, _WIDEST_NAME)
        self.verticalScrollBar().setValue(scrolled)


def _cells(tag: DataQuality) -> list[object]:
    every = "" if tag.interval is None else describe_duration(tag.interval)
    if tag.held > tag.readings / 4:
        every = tr("{interval} (held)", interval=every)
    covered = format_percent(float(tag.covered.mean()))
    return [tag.tag.label, every, tag.last_time, covered, tag.faults or None, tag.warnings or None, None]


class _StripDelegate(TableDelegate[CoverageChart]):
    """Paints data as a low grey bar, and a fault as a taller, coloured mark."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tag, area = self.table.tags[index.row()], QRectF(option.rect).adjusted(_INSET, 2, -_INSET, -2)
        painter.fillRect(option.rect, QColor(colours().panel))
        bar = area.adjusted(0, area.height() / 5, 0, -area.height() / 5)
        for shares, colour, box in (
            (np.where(tag.covered > 0, 0.15 + 0.45 * tag.covered, 0), colours().muted, bar),
            (tag.faulty, colours().fault, area),
        ):
            pixels = (shares * 255).astype(np.uint32) << 24 | QColor(colour).rgb() & 0xFFFFFF
            painter.drawImage(box, QImage(pixels.data, len(pixels), 1, QImage.Format.Format_ARGB32))


class _DatedHeader(QHeaderView):
    """A table header that writes dates above the strips."""

    def __init__(self, chart: CoverageChart) -> None:
        super().__init__(Qt.Orientation.Horizontal, chart)
        self.period: ReviewPeriod | None = None
        self.setStretchLastSection(True)
        self.setResizeContentsPrecision(50)
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        painter.save()
        super().paintSection(painter, rect, column)
        painter.restore()
        if column != _STRIP_COLUMN or self.period is None:
            return
        area, span = rect.adjusted(_INSET, 0, -_INSET, 0), self.period.end - self.period.start
        form = "%Y-%m-%d" if span > pd.Timedelta(days=7) else "%m-%d %H:%M"
        painter.setPen(QColor(colours().text))
        for share in np.linspace(0, 1, max(2, area.width() // _PIXELS_PER_DATE + 1)):
            x, text = area.left() + round(share * area.width()), (self.period.start + span * share).strftime(form)
            width = painter.fontMetrics().horizontalAdvance(text)
            painter.drawLine(x, area.bottom() - 3, x, area.bottom())
            left = int(np.clip(x - width // 2, area.left(), max(area.left(), area.right() - width)))
            painter.drawText(QRect(left, area.top(), width + 2, area.height()), Qt.AlignmentFlag.AlignVCenter, text)
