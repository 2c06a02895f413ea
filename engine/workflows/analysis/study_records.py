"""The kept rows of studies, and what they say of a model's error."""

import pandas as pd

from engine.domain.forecasts import ModelChoice
from engine.forecasting.evaluation.scores import Score
from engine.forecasting.studies.plans import StudyKind
from engine.forecasting.studies.results import StudyResult
from engine.plant.records import Records
from engine.workflows.workspace import Workspace

RESULTS = Records("study result", StudyResult)


def study_key(tag_id: int, kind: StudyKind, step: pd.Timedelta, steps: int) -> str:
    return f"{tag_id}/{kind}/{step.total_seconds():g}/{steps}/"


def measured_scores(
    workspace: Workspace, tag_id: int, step: pd.Timedelta, steps: int, choices: list[ModelChoice]
) -> list[Score | None]:
    """Return each model's score from one study of this tag, step and horizon, so that they cover the same readings.

    It is the study that has the first model and most of the others. A score too thin to judge by counts as none.
    """
    studies = []
    for kind in StudyKind:
        rows = RESULTS.all(workspace.plant, study_key(tag_id, kind, step, steps))
        rows = [row for row in rows if row.overall.enough and not row.entrant.estimates]
        studies.append([next((row.overall for row in rows if row.choice == choice), None) for choice in choices])
    return max(studies, key=lambda scores: [score is not None for score in scores])
