"""The `clearwell monitor` command."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import describe_state
from engine.cli.app import run_here
from engine.cli.shared import options
from engine.domain.clock import format_time
from engine.domain.errors import PlantFileError
from engine.domain.language import tr
from engine.domain.watching.alarms import State
from engine.runtime.autostart import start_at_login, stop_starting_at_login
from engine.runtime.home import start_logging
from engine.runtime.supervisor import restart_with
from engine.service.monitor import Monitor
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.plants.moving import describe_risky_place
from engine.workflows.plants.opening import require_plant
from engine.workflows.plants.stopping import Signature
from engine.workflows.workspace import Workspace


def command(
    plant: options.Plant,
    at_login: Annotated[
        bool | None, typer.Option("--at-login/--not-at-login", help="Only set whether it starts when you log in.")
    ] = None,
    by: options.By = "",
) -> None:
    """Watch a plant until stopped: read its sources, check its alarms, forecast and send messages."""
    if at_login is None:
        _monitor(plant, by)
    elif at_login:
        require_plant(plant)
        start_at_login(plant, with_window=False)
        print(tr("{file} will be watched from your next login on.", file=plant))
    else:
        stop_starting_at_login()
        print(tr("Clearwell no longer starts at login."))


def _monitor(plant: Path, by: str) -> None:
    start_logging()
    shown: dict[int, State] = {}

    def print_changes(workspace: Workspace) -> None:
        restart_with("monitor", plant.absolute(), "--by", by)
        with suppress(PlantFileError):  # the service reports it
            alarms = open_alarms(workspace)
            for alarm in (alarm for alarm in alarms if alarm.state is not shown.get(alarm.id)):
                time = format_time(workspace.clock.now())
                _say(f"{time} · {alarm.id} · {describe_state(alarm)} · {describe_condition(alarm.condition)}")
            shown.clear()
            shown.update({alarm.id: alarm.state for alarm in alarms})

    if risk := describe_risky_place(plant):
        _say(f"{risk} {tr('Move it with `clearwell move`.')}")
    monitor = Monitor(plant.absolute(), run_here, _say, print_changes)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: monitor.stop())
    monitor.run(Signature(by))


def _say(text: str) -> None:
    with suppress(OSError):  # the watch goes on when its terminal or pipe has gone
        print(text, flush=True)
