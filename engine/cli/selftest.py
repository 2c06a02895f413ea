"""clearwell selftest"""

from contextvars import ContextVar

import typer

from engine.domain.progress import Progress
from engine.runtime.home import start_logging
from engine.workflows.plants.selftest import WindowCheck, self_test, verdict

WINDOW_CHECK: ContextVar[WindowCheck] = ContextVar("window_check")
"""The engine knows nothing of Qt, so main.py gives it this step."""


def command() -> None:
    """Check that this installation works, on a simulated plant. Exits 1 if a step fails, and says which."""
    start_logging()
    outcomes = []
    for outcome in self_test(WINDOW_CHECK.get(), Progress()):
        print(outcome.describe(), flush=True)
        outcomes.append(outcome)
    print(verdict(outcomes))
    if any(outcome.failure for outcome in outcomes):
        raise typer.Exit(1)
