"""Lists each limit's status, with the reason."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QStyleOptionViewItem

from engine.alarms.status import LimitStatus
from engine.alarms.wording import describe_limit, name_of
from engine.domain.language import tr
from gui.alarms.symbols import kind_colour, symbol
from gui.widgets.table import Index, TableDelegate, WrappingTable


class StatusTable(WrappingTable):
    def __init__(self) -> None:
        super().__init__()
        self.statuses: Sequence[LimitStatus] = ()
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setItemDelegateForColumn(0, _StatusDelegate(self))

    def show_statuses(self, statuses: Sequence[LimitStatus]) -> None:
        self.statuses = statuses
        rows = [(name_of(each.status), each.tag.name, describe_limit(each.limit), each.reason) for each in statuses]
        self.show_rows([tr("Status"), tr("Tag"), tr("Limit"), tr("Reason")], rows)


class _StatusDelegate(TableDelegate[StatusTable]):
    """Gives a status that is not ok the shape and colour of its kind of alarm."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if kind := self.table.statuses[index.row()].status.kind:
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
            option.icon = QIcon(symbol(kind, kind_colour(kind), False))
            option.palette.setColor(QPalette.ColorRole.Text, QColor(kind_colour(kind)))
