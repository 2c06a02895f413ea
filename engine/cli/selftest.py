"""clearwell selftest"""

import typer

from engine.domain.progress import Progress
from engine.workflows.home import start_logging
from engine.workflows.selftest import self_test, verdict


def command(context: typer.Context) -> None:
    """Check that this installation works, on a simulated plant. Exits 1 if a step fails, and says which."""
    start_logging()
    outcomes = []
    # The engine knows nothing of Qt, so the window's step is given by whoever started the command line.
    for outcome in self_test(context.obj, Progress()):
        print(outcome.describe(), flush=True)
        outcomes.append(outcome)
    print(verdict(outcomes))
    if any(outcome.failure for outcome in outcomes):
        raise typer.Exit(1)
