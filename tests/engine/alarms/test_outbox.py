import numpy as np
import pandas as pd
import pytest

from engine.alarms.outbox import FLOOD_MESSAGES, FLOOD_WINDOW, MOST_IN_A_DIGEST, after_sending, collect, is_due
from engine.domain.watching.alarms import Alarm, Cause, Condition
from engine.domain.watching.messages import Outbox, Recipient

START, SECOND = pd.Timestamp("2025-03-03", tz="UTC"), pd.Timedelta(seconds=1)


def alarm(number, time, cause=Cause.FLAT):
    return Alarm(Condition(cause, f"Tag {number}", time), time, active=True, acknowledged=False, calls=1, id=number)


def deliveries(alarms, seconds):
    """Look every five seconds, and return each message as its time, its alarms and how many it only counts."""
    outbox, sent = Outbox(), []
    for now in pd.date_range(START, periods=seconds // 5, freq="5s"):
        outbox = collect(outbox, Recipient(), [each for each in alarms if each.raised_at <= now], now)
        if is_due(outbox, now):
            sent.append((now, outbox.waiting, outbox.left_out))
            outbox = after_sending(outbox, now)
    return sent


@pytest.mark.parametrize("seed", range(3))
def test_in_a_flood_every_alarm_is_sent_once_and_soon_in_few_messages(seed):
    seconds = np.sort(np.random.default_rng(seed).integers(0, 900, 60))
    alarms = [alarm(number, START + int(second) * SECOND) for number, second in enumerate(seconds, 1)]
    sent = deliveries(alarms, 1100)
    assert sorted(each.id for _, waiting, _ in sent for each in waiting) == list(range(1, 61))
    assert len(sent) <= FLOOD_MESSAGES + 8
    assert max(now - each.raised_at for now, waiting, _ in sent for each in waiting) <= FLOOD_WINDOW / FLOOD_MESSAGES


def test_a_graver_alarm_does_not_wait_for_the_flood():
    alarms = [alarm(number, START + 5 * number * SECOND) for number in range(1, 9)]
    grave = alarm(9, START + 50 * SECOND, Cause.CHECK_FAILED)
    now, waiting, _ = deliveries([*alarms, grave], 60)[-1]
    assert (now, waiting[0], len(waiting)) == (grave.raised_at, grave, 4)


def test_a_digest_lists_the_gravest_and_counts_the_rest():
    alarms = [alarm(1, START, Cause.CHECK_FAILED), *(alarm(number, START) for number in range(2, 101))]
    [(_, waiting, left_out)] = deliveries(alarms, 20)
    assert (waiting[0].id, len(waiting), left_out) == (1, MOST_IN_A_DIGEST, 100 - MOST_IN_A_DIGEST)
