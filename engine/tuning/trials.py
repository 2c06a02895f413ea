"""The record of one search: what was tried, what it may still spend, and the best so far."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from engine.domain.errors import CancelledError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.tuning.space import Settings

Objective = Callable[[Settings, Progress], float]
"""The loss of some settings, lower being better. NaN marks a trial that failed."""


@dataclass(frozen=True)
class Budget:
    """What a search may spend. It ends at whichever comes first, but the first trial always runs."""

    trials: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Trial:
    settings: Settings
    loss: float
    """Infinite if it failed."""
    seconds: float
    """From the start of the search to the end of this trial."""


@dataclass(frozen=True)
class SearchResult:
    trials: tuple[Trial, ...]
    cancelled: bool = False

    @property
    def best(self) -> Trial:
        """Return the best trial: of equals the earliest, so that the starting settings stay unless they are beaten."""
        return min(self.trials, key=lambda trial: trial.loss)


class _BudgetSpentError(Exception):
    """Unwinds a search from wherever it asked for one trial too many."""


class Trials:
    """Runs each distinct trial once, within the budget, and reports a `SearchResult` as a partial after each."""

    def __init__(
        self, objective: Objective, budget: Budget, progress: Progress, timer: Callable[[], float] = time.monotonic
    ) -> None:
        self._objective = objective
        self._budget = budget
        self._progress = progress
        self._timer = timer
        self._started = timer()
        self._done: dict[frozenset[tuple[str, float]], Trial] = {}

    def __len__(self) -> int:
        return len(self._done)

    def run(self, search: Callable[[], None]) -> SearchResult:
        """Let `search` call `loss` until it ends, the budget is spent or the user cancels."""
        try:
            search()
        except _BudgetSpentError:
            pass
        except CancelledError:
            if not self._done:
                raise
        return self._result()

    def loss(self, settings: Settings) -> float:
        self._progress.check()
        key = frozenset(settings.items())
        if key not in self._done:
            if self._done and self.spent(more=1) > 1:
                raise _BudgetSpentError
            loss = float(self._objective(settings, self._progress.part(self.spent(), min(self.spent(more=1), 1))))
            self._done[key] = Trial(settings, loss if math.isfinite(loss) else math.inf, self._elapsed())
            self._progress.report(min(self.spent(), 1), tr("Trials finished: {count}", count=len(self)), self._result())
        return self._done[key].loss

    def spent(self, more: int = 0) -> float:
        """Return the share of the budget that is gone, or would be after `more` trials of the usual length."""
        count = len(self) + more
        by_trials = count / self._budget.trials if self._budget.trials else 0.0
        seconds = self._elapsed() * count / max(len(self), 1)
        by_time = seconds / self._budget.seconds if self._budget.seconds else 0.0
        return max(by_trials, by_time)

    def _elapsed(self) -> float:
        return self._timer() - self._started

    def _result(self) -> SearchResult:
        return SearchResult(tuple(self._done.values()), self._progress.cancelled)
