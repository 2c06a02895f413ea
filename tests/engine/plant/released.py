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

from engine.domain.display.trends import TrendGroup
from engine.domain.forecasts import ModelChoice, Side
from engine.domain.links import Link, LinkKind
from engine.domain.progress import Progress
from engine.domain.watching.limits import Calendar, Level, Limit, NonDetects, Season, Statistic
from engine.domain.watching.messages import Recipient
from engine.forecasting.studies.plans import StudyKind
from engine.plant.forecasts import FORECASTS
from engine.plant.links import LINKS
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
from engine.workflows.logbook import handovers, notes
from engine.workflows.logbook.gathering import draft_handover
from engine.workflows.messages.recipients import RECIPIENTS
from engine.workflows.overview.order import put_first, watched_in_order
from engine.workflows.plants.backups import back_up_now
from engine.workflows.plants.example import create_example, play_example, play_folder
from engine.workflows.plants.opening import open_plant
from engine.workflows.reports import saving
from engine.workflows.trends.groups import list_groups, save_group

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
        "periods": [
            (limit.statistic, limit.season and limit.season.months, limit.non_detects, limit.flow_tag_id)
            for _, limit in limits.all_limits(workspace)
        ],
        "parts": [tag.parts for tag in watches.list_tags(workspace)],
        "notes": [
            (each.text, each.start, each.end, each.by, len(each.earlier)) for each in notes.list_notes(workspace)
        ],
        "handovers": [(len(each.items), each.signatures) for each in handovers.list_handovers(workspace, 9)],
        "sources": [(link.kind, link.query, link.every) for link in LINKS.all(workspace.plant)],
        "recipients": [(each.name, each.after, each.daily_at) for each in RECIPIENTS.all(workspace.plant)],
        "groups": [(group.name, group.tag_ids, group.overlaid) for group in list_groups(workspace)],
        "tiles": [tag.name for tag, _ in watched_in_order(workspace)],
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
    _enter_a_permit(workspace, nitrogen)
    refit_models(workspace, Progress())
    evaluate_alarms(workspace, Progress())
    first, *_, last = handling.open_alarms(workspace)
    handling.acknowledge(workspace, [first.id], "夜班", "Dose raised")
    take_out_of_service(workspace, [last.id], "Days")
    _keep_the_logbook(workspace, nitrogen)
    _connect(workspace)
    save_group(workspace, TrendGroup("Nitrogen", (nitrogen.id, ammonia.id), overlaid=True))
    put_first(workspace, [tag for tag, _ in watched_in_order(workspace)][::-1])
    linear = replace(watch, model=ModelChoice("linear"))
    rank_tags(workspace, watch, RankingGoal.CHANGE, Progress())
    tuning.tune(workspace, linear, Budget(trials=2), Progress())
    study = studies.open_study(workspace, watch, StudyKind.LEADERBOARD, [linear.model], Progress())
    studies.run_study(workspace, study, Progress())
    # The cache of models is large, and need not outlast a release. One that cannot be read stands in for it.
    with workspace.plant.transaction() as cursor:
        cursor.execute("UPDATE models SET state = 'of an earlier release'")
        cursor.execute("UPDATE imports SET file = parse_filename(file)")


def _enter_a_permit(workspace, nitrogen):
    flow = watches.find_tag(workspace, "River flow")
    derived.derive_load(workspace, "TN load", nitrogen.id, flow.id)
    derived.derive_formula(workspace, "Twice TN", f"2 * [{nitrogen.name}]", "mg/L")
    monthly = Limit(nitrogen.id, Side.ABOVE, (Level(0.2),), "mg/L", averaging=Calendar.MONTH)
    for limit in (
        replace(monthly, statistic=Statistic.GEOMEAN, non_detects=NonDetects.HALF),
        replace(monthly, averaging=Calendar.YEAR, season=Season(11, 3), flow_tag_id=flow.id),
    ):
        limits.set_limit(workspace, limit, "Days")


def _keep_the_logbook(workspace, nitrogen):
    note = notes.add_note(workspace, "Cleaned the probe", "夜班", tag_ids=[nitrogen.id])
    notes.edit_note(workspace, replace(note, text="Cleaned and calibrated the probe"), "Days")
    given = handovers.give_handover(workspace, draft_handover(workspace), "夜班", "Watch the intake")
    handovers.take_handover(workspace, given.id, "Days")


def _connect(workspace):
    """Store a source and a recipient as the file holds them. Leave to use them is the PC's, and is not saved."""
    query = "SELECT * FROM history WHERE time > :since"
    link = Link("Historian", LinkKind.SQL, "sqlite:///history.db", pd.Timedelta("1min"), query=query)
    LINKS.put(workspace.plant, link.name, link)
    duty = Recipient("Duty phone", after=pd.Timedelta("15min"), daily_at=pd.Timedelta("7h"), id=1, key="duty")
    RECIPIENTS.put(workspace.plant, duty.id, duty)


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
