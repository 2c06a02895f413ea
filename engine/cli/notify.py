"""The `clearwell notify` commands."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal

import pandas as pd
import typer

from engine.alarms.wording.messages import describe_recipient
from engine.cli.shared import options
from engine.cli.shared.output import print_table
from engine.domain.durations import parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.limits import Priority
from engine.domain.watching.messages import Recipient
from engine.workflows.messages import recipients
from engine.workflows.plants.opening import open_plant

command = typer.Typer(help="Who is sent messages about alarms.")

Number = Annotated[int, typer.Argument(metavar="NUMBER", help="As `notify list` shows it.")]


@command.command()
def add(
    plant: options.Plant,
    address: Annotated[str, typer.Argument(metavar="URL", help="An Apprise address. It is kept on this PC alone.")],
    name: Annotated[str, typer.Option(metavar="TEXT", help="What to call it, such as Duty phone.")] = "",
    priority: Annotated[
        Literal["low", "medium", "high", "urgent"], typer.Option(case_sensitive=False, help="The lowest that is sent.")
    ] = "low",
    after: Annotated[
        str | None, typer.Option(metavar="D", help="Send only what stays unacknowledged this long, such as 15min.")
    ] = None,
    daily: Annotated[
        datetime | None, typer.Option(formats=["%H:%M"], metavar="HH:MM", help='Send "still watching" each day then.')
    ] = None,
    replaces: Annotated[int | None, typer.Option(metavar="NUMBER", help="Take the place of this recipient.")] = None,
    by: options.By = "",
) -> None:
    """Send alarms to an address."""
    with open_plant(plant) as workspace:
        recipient = replace(
            Recipient() if replaces is None else recipients.get_recipient(workspace, replaces),
            name=name,
            lowest_priority=Priority[priority.upper()],
            after=parse_duration(after) if after else None,
            daily_at=pd.Timedelta(hours=daily.hour, minutes=daily.minute) if daily else None,
        )
        recipient = recipients.save_recipient(workspace, recipient, address, by)
    print(f"{recipient.title}: {describe_recipient(recipient)}")


@command.command("list")
def list_recipients(plant: options.Plant) -> None:
    """List the recipients, what each is sent, and whether sending works."""
    with open_plant(plant) as workspace:
        states = recipients.recipient_states(workspace)
    if states:
        rows = [(s.recipient.id, s.recipient.name, s.summary, describe_recipient(s.recipient)) for s in states]
        print_table((tr("Number"), tr("Name"), tr("State"), tr("What is sent")), rows)
    else:
        print(tr("No messages are sent. Add an address with `clearwell notify add`."))


@command.command("test")
def send_test(
    plant: options.Plant,
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]", help="Every recipient if left out.")] = None,
) -> None:
    """Send a test message."""
    failures = []
    with open_plant(plant) as workspace:
        chosen = (
            recipients.list_recipients(workspace) if number is None else [recipients.get_recipient(workspace, number)]
        )
        for recipient in chosen:
            try:
                recipients.send_trial(workspace, recipient)
                print(tr("A test message went to {name}.", name=recipient.title))
            except ClearwellError as failure:
                failures.append(f"{recipient.title}: {failure}")
    if failures or not chosen:
        raise ClearwellError(
            "\n".join(failures) or tr("No messages are sent. Add an address with `clearwell notify add`.")
        )


@command.command()
def remove(plant: options.Plant, number: Number, by: options.By = "", comment: options.Comment = "") -> None:
    """Stop sending to a recipient, and forget its address."""
    with open_plant(plant) as workspace:
        print(recipients.describe_removal(recipients.get_recipient(workspace, number)))
        recipients.remove_recipient(workspace, number, by, comment)
