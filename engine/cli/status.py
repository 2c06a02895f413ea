"""clearwell status"""

import pandas as pd

from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.names import name_of
from engine.cli.shared import options
from engine.cli.shared.changes import checked_plant
from engine.cli.shared.output import output_csv, print_table
from engine.domain.language import tr
from engine.workflows.alarms.handling import limit_statuses


def command(plant: options.Plant, out: options.Out = None) -> None:
    """Check every limit, and show whether it is ok, in breach or unknown, and why."""
    with checked_plant(plant) as workspace:
        statuses = limit_statuses(workspace)
        if out:
            rows = [(each.limit.id, each.tag.name, each.status.value, each.reason) for each in statuses]
            output_csv(workspace, pd.DataFrame(rows, columns=["limit", "tag", "status", "reason"]), out)
        elif statuses:
            print_table(
                [tr("Number"), tr("Tag"), tr("Limit"), tr("Status"), tr("Reason")],
                [(s.limit.id, s.tag.name, describe_limit(s.limit), name_of(s.status), s.reason) for s in statuses],
            )
        else:
            print(tr("No limits are set. Add one with `clearwell limits set`."))
