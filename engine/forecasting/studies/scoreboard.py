"""A study's results as one table."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from engine.domain.durations import format_duration
from engine.domain.language import tr, translatable
from engine.forecasting.evaluation.scores import ErrorMetrics, SimpleRule
from engine.forecasting.features.recipes import describe_departures
from engine.forecasting.studies.plans import StudyKind, describe_entrant
from engine.forecasting.studies.results import StudyResult

RULE_TITLES = {
    SimpleRule.PERSISTENCE: translatable("The last reading"),
    SimpleRule.YESTERDAY: translatable("The same time yesterday"),
    SimpleRule.RUNNING_MEDIAN: translatable("The running median"),
}


def scoreboard(kind: StudyKind, results: Sequence[StudyResult]) -> pd.DataFrame:
    """Tabulate the results in order, and then the simple rules. Errors are in the tag's unit, and MAPE in per cent."""
    if not results:
        return pd.DataFrame()
    first = results[0]
    persistence = first.overall.rules[SimpleRule.PERSISTENCE].mae or np.nan

    def row(
        name: str, errors: ErrorMetrics, by_horizon: dict[pd.Timedelta, ErrorMetrics], **more: object
    ) -> dict[str, object]:
        each = {f"mae_{format_duration(ahead)}": scored.mae for ahead, scored in by_horizon.items()}
        relative = errors.mae / persistence
        return {"model": name, "relative_mae": relative, **asdict(errors), "count": first.overall.count, **more, **each}

    models = [
        row(
            describe_entrant(kind, result.entrant),
            result.overall.errors,
            {ahead: score.errors for ahead, score in result.by_horizon},
            coverage=result.overall.coverage,
            seconds=result.seconds,
            inputs=", ".join(result.inputs),
            settings=describe_departures(result.choice),
        )
        for result in results
    ]
    rules = [
        row(tr(RULE_TITLES[rule]), errors, {ahead: score.rules[rule] for ahead, score in first.by_horizon})
        for rule, errors in first.overall.rules.items()
    ]
    return pd.DataFrame([*models, *rules]).fillna({"inputs": "", "settings": ""})
