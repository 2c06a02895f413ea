"""What every workflow is given: the open plant, and the places to compute."""

import copy
import threading
from collections.abc import Callable
from typing import Self

from engine.domain.clock import PlantClock
from engine.domain.links import LinkHealth
from engine.plant.file import PlantFile
from engine.runtime.runner import InlineRunner, Runner
from engine.workflows.alarms.check_state import CheckState

# Judgements. Refits are hours apart, but someone at the screen would rather not wait for libraries to load again.
_TRAINING_IDLE_SECONDS, _OTHERS_IDLE_SECONDS = 60, 900


class Workspace:
    """Each runner is its own queue, so that no kind of work waits behind a slower kind."""

    def __init__(self, plant: PlantFile, make_runner: Callable[[], Runner] = InlineRunner) -> None:
        self.plant = plant
        self.checks = CheckState()
        self.link_health: dict[str, LinkHealth] = {}
        """By name, how the sources stand that this process is polling."""
        self.backup_lock = threading.RLock()
        """Held for a whole backup, which the service, the File menu and a command may each start."""
        self.make_runner = make_runner
        self.live = make_runner()
        """Forecasts from models that are already trained."""
        self.quick = make_runner()
        """Seconds of work that a user waits for, such as parsing."""
        self.training = make_runner()
        """Fitting the models that are in service."""
        self.heavy = make_runner()
        """The engineer's rankings, backtests, studies and tuning."""
        self._is_borrowed = False

    @property
    def clock(self) -> PlantClock:
        return self.plant.clock

    def borrowed(self) -> Self:
        """Return the same plant, checks and runners for a user who must not close them."""
        borrowed = copy.copy(self)
        borrowed._is_borrowed = True
        return borrowed

    def release_memory(self) -> None:
        """End the child processes that are no longer in use, and shrink the database's cache."""
        self.training.release(_TRAINING_IDLE_SECONDS)
        for runner in (self.quick, self.heavy):
            runner.release(_OTHERS_IDLE_SECONDS)
        self.plant.release_memory()

    def close(self) -> None:
        if self._is_borrowed:
            return
        for runner in (self.live, self.quick, self.training, self.heavy):
            runner.close()
        self.plant.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
