import logging
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest

from engine.domain.errors import ClearwellError, PlantFileError
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause, Event
from engine.domain.watching.limits import Priority
from engine.domain.watching.messages import Recipient
from engine.runtime import messaging
from engine.service.plant_service import PlantService
from engine.workflows.alarms.handling import acknowledge, journal_entries
from engine.workflows.alarms.shelving import shelve
from engine.workflows.messages import sending
from engine.workflows.messages.recipients import recipient_states, remove_recipient, save_recipient, send_trial
from engine.workflows.plants.opening import open_plant
from tests.alarm_plant import AlarmPlant
from tests.receivers import FrozenMailServer, Webhook, eventually

CALM = [0.7, 0.8, 0.75, 0.72]


@pytest.fixture
def plant(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, CALM)
    plant.require(note="Raise the carbon dose")
    return plant


def add(plant, receiver, **settings):
    return save_recipient(plant.workspace, Recipient(**settings), receiver.address, "Wei")


def send(plant):
    """A new service each time, as after a restart."""
    PlantService(plant.workspace).send_messages(Progress())
    plant.check()


def causes(plant):
    return [alarm.condition.cause for alarm in plant.alarms if alarm.active]


def test_a_breach_is_mailed_once_with_its_plant_tag_value_limit_and_what_to_do(plant, mail_server):
    assert add(plant, mail_server).name == "duty@example.org"
    send(plant)
    plant.deliver(4, [1.2])
    send(plant)
    send(plant)
    [mail] = mail_server.mails
    assert mail["Subject"].startswith("plant: TN · Measured")
    text = mail.get_body(("plain",)).get_content()
    assert "TN reached 1.2 mg/L, above 1 mg/L (Class III)" in text
    assert "What to do: Raise the carbon dose" in text


def test_a_comment_that_looks_like_markup_is_mailed_as_text(plant, mail_server):
    plant.require(note="<img src=x>")
    add(plant, mail_server)
    plant.deliver(4, [1.2])
    send(plant)
    [mail] = mail_server.mails
    assert (mail.get_content_type(), "<img src=x>" in mail.get_content()) == ("text/plain", True)


def test_what_cannot_be_sent_is_a_fault_and_waits_though_the_alarm_is_acknowledged(plant, mail_server, webhook):
    add(plant, mail_server)
    add(plant, webhook)
    mail_server.close()
    plant.deliver(4, [1.2])
    send(plant)
    assert Cause.SEND_FAILED in causes(plant)
    assert [(bool(each.failing_since), each.waiting) for each in recipient_states(plant.workspace)] == [(1, 1), (0, 0)]
    send(plant)
    assert "Messages to duty@example.org (1) could not be sent" in webhook.messages[-1]

    acknowledge(plant.workspace, [alarm.id for alarm in plant.breaches], "Wei")
    mail_server.start()
    send(plant)
    [mail] = mail_server.mails
    assert "TN reached 1.2" in mail.get_body(("plain",)).get_content()
    assert Cause.SEND_FAILED not in causes(plant)


def test_an_escalation_is_sent_to_those_who_take_only_that_priority(plant, webhook):
    plant.deliver(4, [1.2])
    add(plant, webhook, lowest_priority=Priority(plant.breaches[0].priority + 1))
    send(plant)
    assert not webhook.messages
    plant.deliver(5, [1.8])
    send(plant)
    assert ["1.8 mg/L" in message for message in webhook.messages] == [True]


@pytest.mark.parametrize(("answer", "told"), [(None, 1), ("acknowledge", 0), ("shelve", 0)])
def test_a_second_address_is_told_only_of_what_stays_unanswered(plant, webhook, answer, told):
    add(plant, webhook, after=pd.Timedelta("15min"))
    plant.deliver(4, [1.2])
    send(plant)
    plant.set_clock(4.1 + 14 / 60)
    send(plant)
    assert not webhook.messages
    if answer == "acknowledge":
        acknowledge(plant.workspace, [plant.breaches[0].id], "Wei")
    elif answer == "shelve":
        shelve(plant.workspace, [plant.breaches[0].id], pd.Timedelta("1h"), "Wei")
    plant.set_clock(4.1 + 16 / 60)
    send(plant)
    send(plant)
    assert ["Nobody acknowledged this within 15 min" in message for message in webhook.messages] == [True] * told


def test_the_daily_message_comes_once_a_day_at_its_time(plant, webhook):
    add(plant, webhook, daily_at=pd.Timedelta("7h"), lowest_priority=Priority.URGENT)
    counts = []
    for hour in (6.9, 7.1, 20, 30.9, 31.1):
        plant.check(hour)
        send(plant)
        counts.append(len(webhook.messages))
    assert counts == [0, 1, 1, 1, 2]
    assert "still watching plant" in webhook.messages[0]
    assert "Complying: 1" in webhook.messages[0]


def test_stopped_checks_are_sent_though_the_plant_file_has_failed(plant, webhook, monkeypatch):
    add(plant, webhook)
    service = PlantService(plant.workspace)
    service.send_messages(Progress())

    def fail(*_):
        raise PlantFileError("The disk is full.")

    for way in ("cursor", "cached_rows"):
        monkeypatch.setattr(plant.workspace.plant, way, fail)
    plant.workspace.checks.note_trouble(plant.workspace.clock.now())
    for _ in range(2):
        with pytest.raises(PlantFileError):
            service.send_messages(Progress())
    assert ["No limit has been checked since" in message for message in webhook.messages] == [True]


def test_a_copy_of_the_plant_sends_nothing_and_says_so_until_an_address_is_entered(plant, webhook, tmp_path):
    recipient = add(plant, webhook)
    plant.deliver(4, [1.2])
    plant.workspace.close()
    with open_plant(shutil.copy(tmp_path / "plant.clearwell", tmp_path / "copy.clearwell")) as workspace:
        copy = AlarmPlant(workspace)
        copy.set_clock(4.2)
        send(copy)
        assert (webhook.messages, Cause.MESSAGES_OFF in causes(copy)) == ([], True)
        with closing(Webhook()) as other:
            save_recipient(workspace, recipient, other.address, "Wei")
            send(copy)
            assert (len(other.messages), Cause.MESSAGES_OFF in causes(copy)) == (1, False)


def test_no_part_of_an_address_reaches_the_plant_the_log_or_an_error(plant, webhook, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    recipient, said = add(plant, webhook), []
    webhook.is_down = True
    plant.deliver(4, [1.2])
    send(plant)
    for attempt in (
        lambda: send_trial(plant.workspace, recipient),
        lambda: send_trial(plant.workspace, recipient, "nosuch://duty:s3cr3t@127.0.0.1/t0ken"),
        lambda: save_recipient(plant.workspace, replace(recipient, name=webhook.address), "", "Wei"),
    ):
        with pytest.raises(ClearwellError) as refusal:
            attempt()
        said.append(str(refusal.value))
    stored = [str(plant.workspace.plant.rows(f"FROM {table}")) for table in ("records", "alarms", "alarm_journal")]
    assert not [text for text in (*said, *stored, caplog.text) if "s3cr3t" in text or "t0ken" in text]


def test_adding_and_removing_are_signed_and_removal_ends_the_fault(plant, webhook):
    recipient, webhook.is_down = add(plant, webhook), True
    plant.deliver(4, [1.2])
    send(plant)
    remove_recipient(plant.workspace, recipient.id, "Ann")
    send(plant)
    signed = [(entry.event, entry.by) for entry in journal_entries(plant.workspace) if entry.subject == "JSON (1)"]
    assert [each for each in signed if each[1]] == [(Event.RECIPIENT_SET, "Wei"), (Event.RECIPIENT_REMOVED, "Ann")]
    assert causes(plant) == [Cause.BREACH]


def test_a_mail_server_that_freezes_delays_nobody_else_and_is_given_up_on(plant, webhook, monkeypatch):
    with ThreadPoolExecutor() as pool, closing(FrozenMailServer()) as frozen:
        add(plant, frozen)
        add(plant, webhook)
        plant.deliver(4, [1.2])
        under_way = pool.submit(send, plant)
        eventually(lambda: webhook.messages)
        assert not under_way.done()
    assert Cause.SEND_FAILED in causes(plant)

    monkeypatch.setattr(messaging, "_LONGEST_SENDING_SECONDS", 0.1)
    with closing(FrozenMailServer()) as frozen, pytest.raises(ClearwellError, match="not sent"):
        send_trial(plant.workspace, Recipient(), f"{frozen.address}&cto=3600")


@pytest.mark.parametrize("news", ["alarm", "address"])
def test_a_long_pause_after_failures_is_cut_short_by_news(plant, webhook, monkeypatch, news):
    seconds = [time.monotonic()]
    monkeypatch.setattr(sending, "time", SimpleNamespace(monotonic=lambda: seconds[0]))
    recipient, service = add(plant, webhook), PlantService(plant.workspace)

    def send_after(pause):
        seconds[0] += pause
        service.send_messages(Progress())
        return len(webhook.messages)

    webhook.is_down = True
    plant.deliver(4, [1.2])
    send_after(0)
    send_after(3600)
    webhook.is_down = False
    assert send_after(40) == 0
    if news == "alarm":
        plant.deliver(5, [1.8])
    else:
        save_recipient(plant.workspace, recipient, webhook.address, "Wei")
    assert send_after(1) == 1


def test_a_command_leaves_no_alarm_of_a_flood_waiting_for_a_monitor_that_is_not_there(plant, webhook, monkeypatch):
    monkeypatch.setattr(sending, "is_due", lambda *_: False)  # as in a flood
    add(plant, webhook)
    plant.deliver(4, [1.2])
    send(plant)
    assert len(webhook.messages) == 1


def test_a_message_that_cannot_be_written_is_a_fault(plant, webhook, monkeypatch):
    add(plant, webhook)
    plant.deliver(4, [1.2])
    with monkeypatch.context() as broken:
        broken.setattr(sending, "alarm_message", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            send(plant)
    plant.check()
    assert Cause.SEND_FAILED in causes(plant)
    send(plant)
    assert (len(webhook.messages), causes(plant)) == (1, [Cause.BREACH])


@pytest.mark.parametrize("refused", ["duty@example.org", "chief@example.org"])
def test_a_refused_mailbox_repeats_nothing_to_the_others_and_misses_nothing(plant, mail_server, refused):
    def breaches_told():
        return sorted(mail["To"] for mail in mail_server.mails if "TN reached" in mail.get_content())

    save_recipient(plant.workspace, Recipient(), f"{mail_server.address},chief@example.org", "Wei")
    [working] = {"duty@example.org", "chief@example.org"} - {refused}
    mail_server.refused.add(refused)
    plant.deliver(4, [1.2])
    service = PlantService(plant.workspace)
    for _ in range(2):
        service.send_messages(Progress())
        plant.check()
    send(plant)
    assert breaches_told() == [working]
    assert f"Messages to {refused} (1) could not be sent" in mail_server.mails[-1].get_content()

    mail_server.refused.clear()
    send(plant)
    assert (breaches_told(), len(mail_server.mails), causes(plant)) == (sorted([working, refused]), 3, [Cause.BREACH])


def test_a_message_that_waited_all_night_says_that_its_alarm_is_over(plant, webhook):
    _, webhook.is_down = add(plant, webhook), True
    plant.deliver(4, [1.2])
    send(plant)
    plant.deliver(5, CALM)
    acknowledge(plant.workspace, [plant.breaches[0].id], "Wei")
    webhook.is_down = False
    send(plant)
    [message] = webhook.messages
    assert ("TN reached 1.2" in message, "Unacknowledged" in message) == (True, False)
