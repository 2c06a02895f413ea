"""Says in the status bar when the plant was last without a watch."""

from functools import partial

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.watching.alarms import Condition
from engine.service.events import Change
from engine.workflows.plants.watch_log import unwatched_spells
from gui.session import PlantSession
from gui.widgets.elided_label import ElidedLabel

_SHOWN_FOR = pd.Timedelta(hours=12)  # the longest usual shift


class UnwatchedLabel(ElidedLabel):
    def __init__(self, session: PlantSession) -> None:
        super().__init__(variant="muted")
        self._session = session
        session.changed.connect(self._follow)
        session.destroyed.connect(self.deleteLater)

    def _follow(self, change: Change) -> None:
        if change & Change.ALARMS:
            workspace = self._session.workspace
            spells = partial(unwatched_spells, workspace, workspace.clock.now() - _SHOWN_FOR)
            self._session.load("unwatched", spells, self._show)

    def _show(self, spells: list[Condition]) -> None:
        if spells and (last := spells[-1]).ended:
            times = {"start": format_time(last.started), "end": format_time(last.ended)}
            self.setText(tr("Not watched from {start} to {end}; checked since.", **times))
        else:
            self.clear()
