"""Save a small simulated plant of this format version, with all that it must still hold in any later release.

python -m tests.engine.plant.released
"""

import hashlib
import json
import lzma
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from engine.domain.forecasts import ModelChoice, Side
from engine.domain.limits import Level, Limit
from engine.domain.progress import Progress
from engine.plant.forecasts import latest_forecast
from engine.plant.schema import MIGRATIONS
from engine.workflows import alarms, limits, reports, studies, tags, tuning, watches
from engine.workflows.backups import back_up_now
from engine.workflows.example import create_example, play_example, play_folder
from engine.workflows.exporting import export_readings
from engine.workflows.flagging import EXCLUSIONS
from engine.workflows.importing import ImportOptions, import_files, list_imports
from engine.workflows.lab_results import enter_result
from engine.workflows.monitoring import refit_models
from engine.workflows.plants import open_plant
from engine.workflows.ranking import Question, rank_tags
from engine.workflows.shelving import list_suppressions, take_out_of_service
from engine.workflows.soundness import exclude_period

VERSIONS = Path(__file__).with_name("versions")


def contents(workspace):
    """What its users would miss, as JSON would give it back."""
    out = workspace.plant.path.with_suffix(".csv")
    export_readings(workspace, out, Progress())
    watched = watches.list_watches(workspace)
    forecasts = [latest_forecast(workspace.plant, tag.id) for tag, _ in watched]
    facts = {
        "readings": hashlib.sha256(out.read_text("utf-8").encode()).hexdigest(),
        "imports": len(list_imports(workspace)),
        "tags": [(tag.name, tag.unit, tag.parameter, tag.sum_of) for tag in watches.list_tags(workspace)],
        "watches": [(tag.name, watch.horizon, watch.model.name, watch.estimate) for tag, watch in watched],
        "limits": [
            (tag.name, [level.value for level in limit.levels], limit.averaging)
            for tag, limit in limits.all_limits(workspace)
        ],
        "exclusions": [exclusion.note for exclusion in EXCLUSIONS.all(workspace.plant)],
        "shifts": reports.plant_shifts(workspace).length,
        "forecasts": [(each.origin, each.median, each.upper, each.explanation.base) for each in forecasts],
        "alarms": [(record.alarm.id, record.remarks) for record in alarms.alarm_history(workspace)],
        "silenced": len(list_suppressions(workspace)),
        "journal": [(entry.time, entry.event.value, entry.by) for entry in alarms.journal_entries(workspace)],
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
    tags.derive_sum(workspace, "氮 sum", [nitrogen.id, ammonia.id])
    exclude_period(workspace, [ammonia], f"{today} 00:00", f"{today} 00:10", "Calibration", "Operator")
    reports.save_shifts(workspace, reports.Shifts(length=pd.Timedelta("12h")))
    for averaging in (None, pd.Timedelta(days=1)):
        limits.set_limit(workspace, Limit(nitrogen.id, Side.ABOVE, (Level(0.1),), "mg/L", averaging=averaging), "Days")
    refit_models(workspace, Progress())
    alarms.evaluate_alarms(workspace, Progress())
    first, *_, last = alarms.open_alarms(workspace)
    alarms.acknowledge(workspace, [first.id], "夜班", "Dose raised")
    take_out_of_service(workspace, [last.id], "Days")
    linear = replace(watch, model=ModelChoice("linear"))
    rank_tags(workspace, watch, Question.CHANGE, Progress())
    tuning.tune(workspace, linear, tuning.Budget(trials=2), Progress())
    study = studies.open_study(workspace, watch, studies.StudyKind.LEADERBOARD, [linear.model], Progress())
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
