"""Doing once, for a command, what the window does all the time."""

from engine.domain.progress import Progress
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.forecasts.updates import refit_models
from engine.workflows.plants.backups import back_up_if_due
from engine.workflows.workspace import Workspace


def catch_up(workspace: Workspace, progress: Progress) -> None:
    """Check the readings, forecast, check the forecasts, and back up. Measured alarms never wait for training."""
    evaluate_alarms(workspace, progress.part(0, 0.1))
    refit_models(workspace, progress.part(0.1, 0.9))
    evaluate_alarms(workspace, progress.part(0.9, 1))
    back_up_if_due(workspace)
