"""Signs the changes that affect the monitoring: each takes a name and goes in the journal."""

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Event, JournalEntry
from engine.plant import journal
from engine.workflows.workspace import Workspace


def signed(by: str) -> str:
    """Return the name without surrounding spaces, and refuse an empty one."""
    if not by.strip():
        raise ClearwellError(tr("Give your name, for the journal."))
    return by.strip()


def journal_change(
    workspace: Workspace,
    event: Event,
    subject: str,
    by: str,
    comment: str = "",
    detail: str = "",
    tag_edit: tuple[Tag, Tag] | None = None,
) -> None:
    """Record who made a change. Call it inside the change's own transaction, so that neither is kept alone."""
    now = workspace.clock.now()
    entry = JournalEntry(now, event, subject, by=signed(by), comment=comment, detail=detail, tag_edit=tag_edit)
    journal.add_entries(workspace.plant, [entry])
