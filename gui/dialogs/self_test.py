"""Runs the self-test for Help > Check this installation."""

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from gui.session import Dispatcher
from gui.widgets.messages import show_message


def run_self_test(parent: QWidget, jobs: Dispatcher) -> None:
    """Run `clearwell selftest` as a job and show the outcome. The window's step is left out: it is plainly open."""
    from engine.workflows.plants.selftest import StepResult, self_test, verdict

    def show(outcomes: list[StepResult]) -> None:
        steps = "\n".join(outcome.describe() for outcome in outcomes)
        show_message(parent, f"{verdict(outcomes)}\n\n{steps}", problem=any(outcome.failure for outcome in outcomes))

    jobs.run(tr("Checking this installation"), lambda progress: list(self_test(None, progress)), show, key="self-test")
