"""Save a small simulated plant of this format version, with all that it must still hold in any later release.

python -m tests.engine.plant.released
"""

import hashlib
import json
import lzma
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from engine.domain.forecasts import ModelChoice, Side
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit
from engine.forecasting.studies.plans import StudyKind
from engine.plant.forecasts import FORECASTS
from engine.plant.schema import MIGRATIONS
from engine.reports.periods import Shifts
from engine.selection.ranking import RankingGoal
from engine.tuning.trials import Budget
from engine.workflows.alarms import handling, limits
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.shelving import list_suppressions, take_out_of_service
from engine.workflows.analysis import studies, tuning
from engine.workflows.analysis.ranking import rank_tags
from engine.workflows.data import derived, watches
from engine.workflows.data.exclusions import exclude_period
from engine.workflows.data.exporting import export_readings
from engine.workflows.data.flagging import EXCLUSIONS
from engine.workflows.forecasts.updates import refit_models
from engine.workflows.ingest.history import list_imports
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.ingest.lab_results import enter_result
from engine.workflows.plants.backups import back_up_now
from engine.workflows.plants.example import create_example, play_example, play_folder
from engine.workflows.plants.opening import open_plant
from engine.workflows.reports import saving

VERSIONS = Path(__file__).with_name("versions")


def _without_date_marks(export):
    """Drop the column that the releases which saved the first of these plants did not write."""
    return re.sub(r",(date_only|yes)?$", "", export, flags=re.MULTILINE)


def contents(workspace):
    """What its users would miss, as JSON would give it back."""
    out = workspace.plant.path.with_suffix(".csv")
    export_readings(workspace, out, Progress())
    watched = watches.list_watches(workspace)
    forecasts = [FORECASTS.latest(workspace.plant, tag.id) for tag, _ in watched]
    facts = {
        "readings": hashlib.sha256(_without_date_marks(out.read_text("utf-8-sig")).encode()).hexdigest(),
        "imports": len(list_imports(workspace)),
        "tags": [(tag.name, tag.unit, tag.parameter, tag.sum_of) for tag in watches.list_tags(workspace)],
        "watches": [(tag.name, watch.horizon, watch.model.name, watch.estimate) for tag, watch in watched],
        "limits": [
            (tag.name, [level.value for level in limit.levels], limit.averaging)
            for tag, limit in limits.all_limits(workspace)
        ],
        "exclusions": [exclusion.note for exclusion in EXCLUSIONS.all(workspace.plant)],
        "shifts": saving.plant_shifts(workspace).length,
        "forecasts": [(each.origin, each.median, each.upper, each.explanation.base) for each in forecasts],
        "alarms": [(record.alarm.id, record.remarks) for record in handling.alarm_history(workspace)],
        "silenced": len(list_suppressions(workspace)),
        "journal": [(entry.time, entry.event.value, entry.by) for entry in handling.journal_entries(workspace)],
    }
    return json.loads(json.dumps(facts, default=str))


def _use(workspace):
    nitrogen, ammonia = (watches.find_tag(workspace, name) for name in ("TN", "NH3-N"))
    watch = replace(watches.watch_of(workspace, nitrogen.id), horizon=pd.Timedelta("1h"), estimate=True)
    watches.save_watch(workspace, watch)
    play_example(workspace)
    import_files(workspace, [play_folder(workspace)], ImportOptions(), Progress())
    today = f"{workspace.clock.now():%Y-%m-%d}"
    enter_result(workspace, "Intake NO3-N (mg/L)", f"{today} 00:00", "<0.05")
    derived.derive_sum(workspace, "氮 sum", [nitrogen.id, ammonia.id])
    exclude_period(workspace, [ammonia], f"{today} 00:00", f"{today} 00:10", "Calibration", "Operator")
    saving.save_shifts(workspace, Shifts(length=pd.Timedelta("12h")))
    for averaging in (None, pd.Timedelta(days=1)):
        limits.set_limit(workspace, Limit(nitrogen.id, Side.ABOVE, (Level(0.1),), "mg/L", averaging=averaging), "Days")
    refit_models(workspace, Progress())
    evaluate_alarms(workspace, Progress())
    first, *_, last = handling.open_alarms(workspace)
    handling.acknowledge(workspace, [first.id], "夜班", "Dose raised")
    take_out_of_service(workspace, [last.id], "Days")
    linear = replace(watch, model=ModelChoice("linear"))
    rank_tags(workspace, watch, RankingGoal.CHANGE, Progress())
    tuning.tune(workspace, linear, Budget(trials=2), Progress())
    study = studies.open_study(workspace, watch, StudyKind.LEADERBOARD, [linear.model], Progress())
    studies.run_study(workspace, study, Progress())
    # The cache of models is large, and need not outlast a release. One that cannot be read stands in for it.
    with workspace.plant.transaction() as cursor:
        cursor.execute("UPDATE models SET state = 'of an earlier release'")
        cursor.execute("UPDATE imports SET file = parse_filename(file)")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "plant.clearwell"
        create_example(path, Progress(), days=10)
        with open_plant(path) as workspace:
            _use(workspace)
            facts, compact = contents(workspace), back_up_now(workspace).path
        with (VERSIONS / f"{len(MIGRATIONS)}.xz").open("xb") as file:
            file.write(lzma.compress(compact.read_bytes()))
        (VERSIONS / f"{len(MIGRATIONS)}.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
