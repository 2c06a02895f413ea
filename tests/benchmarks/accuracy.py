"""The figures of docs/accuracy.md: `python -m tests.benchmarks.accuracy FOLDER [TASK ...] [--before-test]`.

FOLDER holds NAME.csv for each task and tasks.json, which gives each one's `target`, `step`, `steps`, `test_from` and
scored `origins`, and any tags that are `known_ahead`. `--before-test` scores the last third of the data before
`test_from` instead: make choices there.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.durations import parse_duration
from engine.domain.forecasts import ForecastTask, Side, Threshold
from engine.domain.measurements.grid import Counted, Grid
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.forecasting.evaluation.backtests import batch_table, replay
from engine.forecasting.evaluation.scores import SimpleRule, score
from engine.forecasting.features import series
from engine.forecasting.forecaster import ForecastBatch
from engine.forecasting.uncertainty.intervals import Calibration
from engine.forecasting.uncertainty.risks import breach_chances, breaches
from engine.plant.tags import TAGS
from engine.workflows.data.watches import find_tag
from engine.workflows.forecasts.grids import load_grid
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant

DAY = pd.Timedelta(days=1)
BANDS = [0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]
READINGS_IN_A_COARSE_STEP = 4


def imported_grid(
    files: list[Path],
    target: str,
    step: pd.Timedelta | None,
    steps: int,
    load: Callable[..., Grid] = load_grid,
    known_ahead: Sequence[str] = (),
) -> Grid:
    """The grid that the product makes of these files, cleaning included."""
    with tempfile.TemporaryDirectory() as scratch, create_plant(Path(scratch) / "plant.clearwell", "UTC") as workspace:
        import_files(workspace, files, ImportOptions(), Progress())
        for tag in (find_tag(workspace, name) for name in known_ahead):
            TAGS.put(workspace.plant, tag.id, replace(tag, known_ahead=True))
        watch = Watch(find_tag(workspace, target).id, step, None if step is None else step * steps)
        return load(workspace, watch, progress=Progress())


def measure(grid: Grid, steps: int, start: pd.Timestamp, origins: pd.Index | None) -> tuple[dict, pd.DataFrame]:
    """Scores at `origins`, or wherever there is a reading, and each breach probability beside what happened."""
    began = time.process_time()
    runs = list(replay(grid, ForecastTask(steps), start, Progress()))
    seconds = time.process_time() - began
    table = pd.concat([batch_table(grid, batch) for _, _, batch in runs])
    origins = grid.observed["mean"].dropna().index if origins is None else origins
    result = score(table[table["origin"].isin(origins)], grid).overall
    naive = result.rules[SimpleRule.PERSISTENCE].mae
    row = {
        "MAE": result.errors.mae,
        "error": result.errors.mae / naive,
        "best rule": result.rules[result.best_rule].mae / naive,
        "coverage": result.coverage,
        "interval": result.interval_score / naive,
        "CPU s": seconds,
    }
    risks = []
    for _, served in groupby(runs, lambda run: run[0].metadata.trained_until):
        (trained, *_), (*_, seen), batches = zip(*served, strict=True)
        risks += _risks(seen, _joined(batches), trained.calibration)
    return row, pd.concat(risks)


def _joined(batches: Sequence[ForecastBatch]) -> ForecastBatch:
    parts = {name: [vars(batch)[name] for batch in batches] for name in vars(batches[0])}
    return ForecastBatch(**{name: np.concatenate(part, axis=int(name == "weights")) for name, part in parts.items()})


def _risks(grid: Grid, batch: ForecastBatch, calibration: Calibration) -> Iterator[pd.DataFrame]:
    """Limits are set at quantiles of the rows just before. Origins already in breach are too easy, and are left out."""
    means, origins, steps = grid.observed["mean"], batch.origins, len(calibration.half_width)
    before = means.iloc[max(0, origins[0] - len(origins)) : origins[0]].dropna()
    for share, side in ((0.1, Side.BELOW), (0.3, Side.BELOW), (0.7, Side.ABOVE), (0.9, Side.ABOVE)):
        single = Threshold(float(before.quantile(share)) if len(before) else np.nan, side)
        extremes = grid.observed["highest" if side == Side.ABOVE else "lowest"].to_numpy()
        cases = {"single readings": (single, series.ahead_of(extremes, origins, steps))}
        if grid.step < DAY <= grid.step * steps:
            daily = means.groupby((means.index - pd.Timedelta(seconds=1)).floor("D")).mean()
            day_end = (means.index[origins] + DAY).floor("D")
            cases["daily mean"] = (replace(single, averaging=DAY), daily.reindex(day_end - DAY).to_numpy()[:, None])
            rows = pd.DataFrame({"total": means.fillna(0), "weight": means.notna() * 1.0, "allowance": 0.0})
            grid = replace(grid, counted={cases["daily mean"][0]: Counted(rows, -pd.Timedelta(seconds=1))})
        for kind, (threshold, came) in cases.items():
            judged = ~np.isnan(came).any(axis=1) & ~breaches(extremes[origins], single) & ~np.isnan(extremes[origins])
            said = breach_chances(grid, batch, calibration, threshold).sum(axis=1).clip(0, 1)
            yield pd.DataFrame({"kind": kind, "said": said, "happened": breaches(came, threshold).any(axis=1)})[judged]


def reliability(risks: pd.DataFrame) -> pd.DataFrame:
    """Each task weighs the same, however many origins it has."""
    weight = 1 / risks.groupby(["kind", "task"])["said"].transform("size")
    sums = risks[["said", "happened"]].mul(weight, axis=0).assign(weight=weight, cases=1)
    table = sums.groupby([risks["kind"], pd.cut(risks["said"], BANDS, include_lowest=True)], observed=True).sum()
    return table[["said", "happened"]].div(table["weight"], axis=0).assign(cases=table["cases"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--before-test", action="store_true")
    arguments = parser.parse_args()
    tasks, rows, risks = json.loads((arguments.folder / "tasks.json").read_text()), {}, []
    for name in arguments.names or tasks:
        task, files = tasks[name], [arguments.folder / f"{name}.csv"]
        step, start = parse_duration(task["step"]), pd.Timestamp(task["test_from"], tz="UTC")
        grids = [imported_grid(files, task["target"], step, task["steps"], known_ahead=task.get("known_ahead", ()))]
        if step < pd.Timedelta(hours=1):
            grids.append(imported_grid(files, task["target"], step * READINGS_IN_A_COARSE_STEP, task["steps"]))
        origins = pd.to_datetime(task["origins"], utc=True)
        if arguments.before_test:
            grids = [grid.until(start) for grid in grids]
            times = grids[0].observed["mean"].dropna().index
            start, origins = times[len(times) * 2 // 3], None
        rows[name], found = measure(grids[0], task["steps"], start, origins)
        risks.append(found.assign(task=name))
        print(name, pd.Series(rows[name]).round(3).to_dict(), file=sys.stderr)
        for coarse in grids[1:]:
            _, found = measure(coarse, task["steps"] // READINGS_IN_A_COARSE_STEP, start, None)
            risks.append(found.assign(task=name, kind="readings within a longer step"))
    table = pd.DataFrame(rows).T
    logs = np.log(table.drop(columns="MAE"))
    table.loc["geometric mean"] = np.exp(logs.mean())
    table.loc["of TN alone"] = np.exp(logs[["TN" in tasks[name]["target"] for name in rows]].mean())
    print(table.round(3).to_string(), reliability(pd.concat(risks, ignore_index=True)).round(3).to_string(), sep="\n\n")


if __name__ == "__main__":
    main()
