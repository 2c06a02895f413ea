"""The series that a limit's alarms follow: its readings, or its periods' figures."""

import pandas as pd

from engine.domain.limits import Limit
from engine.permits.assessment import assess
from engine.permits.evidence import Evidence
from engine.permits.figures import Verdict, period_figures


def judged_series(evidence: Evidence, limit: Limit, now: pd.Timestamp) -> pd.DataFrame:
    """Keep the points that show a breach or show compliance. The rest neither start an alarm nor end one.

    A point that is `by_itself`, a sample or a period, is an alarm of its own. `end` is when a period ends.
    """
    columns = ["time", "value", "allowance", "open_ended", "doubtful"]
    if limit.averaging:
        figures = period_figures(evidence, limit, now)
        return figures.loc[figures["verdict"] != Verdict.INCOMPLETE, [*columns, "end"]].assign(by_itself=True)
    readings = assess(evidence, limit).rename(columns={"is_sample": "by_itself"})
    return readings.loc[readings["beyond"] | readings["complies"], [*columns, "by_itself"]]
