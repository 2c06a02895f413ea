"""Thirty simulated days of live updates at the window, refits included. Linux only."""

import multiprocessing
from statistics import median

import pandas as pd

from tests.benchmarks.console import console
from tests.benchmarks.measure import Result, gigabytes, in_fresh_process
from tests.benchmarks.plants import write_next_export, write_watched_plant

_DAYS, _UPDATES_A_DAY = 30, 12


def run(scratch):
    path = scratch / "soak.clearwell"
    write_watched_plant(path, 90)
    days = pd.DataFrame(in_fresh_process(live_through, path), columns=["window", "children", "update"])
    early, late = days[1:6].median(), days[-5:].median()
    for name, work, unit in (
        ("window", "memory of the window", "GB"),
        ("children", "memory of its child processes", "GB"),
        ("update", "time of an update", "s"),
    ):
        detail = f"{early[name]:.2f} to {late[name]:.2f} {unit}"
        yield Result(f"After 30 days: {work}", late[name] / early[name], "x", at_most=1.2, detail=detail)


def live_through(path):
    days = []
    with console(path) as at:
        at.until_forecast()
        for _ in range(_DAYS):
            updates = [_next_update(at) for _ in range(_UPDATES_A_DAY)]
            children = sum(gigabytes("VmRSS", child.pid) for child in multiprocessing.active_children())
            days.append((gigabytes("VmRSS"), children, median(updates)))
    return days


def _next_update(at):
    at.until_idle()
    return at.update(write_next_export(at.session.workspace, pd.Timedelta(days=1) / _UPDATES_A_DAY)).seconds
