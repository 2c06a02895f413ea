"""The `clearwell monitor` command."""

import logging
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
from engine.domain.errors import ClearwellError, PlantFileError
from engine.domain.language import tr
from engine.domain.watching.alarms import State
from engine.runtime.autostart import start_at_login, starts_at_login, stop_starting_at_login
from engine.runtime.supervisor import restart_with
from engine.service.monitor import Monitor
from engine.service.requests import stop_monitor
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
    stop: Annotated[bool, typer.Option("--stop", help="Stop the monitor that is running for this plant.")] = False,
    by: options.By = "",
    comment: options.Comment = "",
) -> None:
    """Watch a plant until stopped: read its sources, check its alarms, forecast and send messages."""
    if at_login is not None:
        _set_login_entry(plant, at_login)
    if stop:
        _stop(plant, Signature(by, comment))
    elif at_login is None:
        _monitor(plant, Signature(by, comment))


def _set_login_entry(plant: Path, is_wanted: bool) -> None:
    if is_wanted:
        require_plant(plant)
        start_at_login(plant, with_window=False)
        print(tr("{file} will be watched from your next login on.", file=plant))
    else:
        stop_starting_at_login()
        print(tr("Clearwell no longer starts at login."))


def _stop(plant: Path, signature: Signature) -> None:
    consequences = stop_monitor(plant, signature.by, signature.comment)
    print(tr("The monitor of {file} has stopped.", file=plant))
    if consequences:
        print(consequences)
    if starts_at_login(plant, with_window=False):
        print(tr("{file} will be watched from your next login on.", file=plant))


def _monitor(plant: Path, signature: Signature) -> None:
    shown: dict[int, State] = {}

    def print_changes(workspace: Workspace) -> None:
        restart_with("monitor", plant.absolute(), "--by", signature.by, "--comment", signature.comment)
        with suppress(PlantFileError):  # the service reports it
            alarms = open_alarms(workspace)
            for alarm in (alarm for alarm in alarms if alarm.state is not shown.get(alarm.id)):
                time = format_time(workspace.clock.now())
                _say(f"{time} · {alarm.id} · {describe_state(alarm)} · {describe_condition(alarm.condition)}")
            shown.clear()
            shown.update({alarm.id: alarm.state for alarm in alarms})

    if risk := describe_risky_place(plant):
        _say(f"{risk} {tr('Move it with `clearwell move`.')}")
    monitor = Monitor(plant.absolute(), signature, run_here, _say, print_changes)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: monitor.stop())
    try:
        monitor.run()
    except ClearwellError as refusal:
        logging.getLogger(__name__).error("The monitor ended: %s", refusal)  # started at login, it has no terminal
        raise


def _say(text: str) -> None:
    with suppress(OSError):  # the watch goes on when its terminal or pipe has gone
        print(text, flush=True)
