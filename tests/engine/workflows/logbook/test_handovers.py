import pytest

from engine.domain.errors import ClearwellError
from engine.domain.logbook.handovers import Topic
from engine.workflows.alarms.handling import acknowledge
from engine.workflows.alarms.shelving import take_tag_out_of_service
from engine.workflows.logbook.gathering import draft_handover
from engine.workflows.logbook.handovers import get_handover, give_handover, take_handover, waiting_handover
from engine.workflows.logbook.notes import add_note
from tests.alarm_plant import AlarmPlant, at
from tests.engine.alarms.made import noisy


def texts(handover, topic):
    return [item.text for item in handover.about(topic)]


def test_a_handover_gathers_the_shift_and_stays_as_it_was_signed(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, noisy([0.7] * 30))
    plant.require()
    plant.deliver(30, [1.3, 1.31, 0.71, 0.7])
    acknowledge(workspace, [alarm.id for alarm in plant.alarms], "Day shift", "Storm run-off")
    plant.deliver(34, [1.4, 1.41])
    take_tag_out_of_service(workspace, plant.tag.id, "Day shift", "Cleaning")

    given = give_handover(workspace, draft_handover(workspace), "Day shift", "Watch the TN")
    [standing], [ended], [silenced], [permit] = map(
        given.about, (Topic.STANDING, Topic.ENDED, Topic.SILENCED, Topic.PERMIT)
    )
    assert (standing.text.startswith("TN is 1.41 mg/L"), "Day shift: Storm run-off" in ended.detail) == (True, True)
    assert (silenced.text, permit.kind) == ("TN is out of service.", "measured")
    plant.deliver(36, [0.7, 0.72])
    assert waiting_handover(workspace) == given

    take_handover(workspace, given.id, "Night shift")
    assert (waiting_handover(workspace), get_handover(workspace, given.id).items) == (None, given.items)
    with pytest.raises(ClearwellError, match="Night shift has signed"):
        take_handover(workspace, given.id, "Someone else")


def test_nothing_falls_between_two_handovers(workspace):
    plant = AlarmPlant(workspace)
    plant.set_clock(8)
    add_note(workspace, "Told", "First")
    plant.set_clock(9)
    draft = draft_handover(workspace)
    add_note(workspace, "Written while the dialog was open, about last week", "First", at(-168))
    take_handover(workspace, give_handover(workspace, draft, "First").id, "Second")
    with pytest.raises(ClearwellError, match="meanwhile"):
        give_handover(workspace, draft, "First")
    add_note(workspace, "Planned", "Second", at(100))
    for hour, by in ((30, "Second"), (50, "Third")):
        plant.set_clock(hour)
        give_handover(workspace, draft_handover(workspace), by, f"From {by}")
    latest = draft_handover(workspace)
    assert texts(latest, Topic.NOTES) == ["Written while the dialog was open, about last week", "Planned"]
    assert texts(latest, Topic.UNREAD) == ["From Second", "From Third"]
