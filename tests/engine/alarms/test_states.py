from dataclasses import replace

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.alarms.states import CALLS_FOR_ATTENTION, advance, with_suppression
from engine.domain.watching.alarms import Alarm, Cause, Condition, Event, State, Suppression

NOW = pd.Timestamp("2025-03-04 08:00", tz="UTC")
HOUR = pd.Timedelta(hours=1)
CONDITION = Condition(Cause.FLAT, "TN", NOW, tag_id=1)
SHELF = Suppression(CONDITION.point, "TN", NOW, NOW + HOUR, "A")
OUT_OF_SERVICE = Suppression(CONDITION.equipment, "TN", NOW, None, "A")

ISA_18_2 = {
    (State.NORMAL, Event.RAISED): State.UNACKNOWLEDGED,
    (State.UNACKNOWLEDGED, Event.ACKNOWLEDGED): State.ACKNOWLEDGED,
    (State.UNACKNOWLEDGED, Event.RETURNED): State.RETURNED,
    (State.ACKNOWLEDGED, Event.RETURNED): State.NORMAL,
    (State.ACKNOWLEDGED, Event.RAISED): State.UNACKNOWLEDGED,
    (State.RETURNED, Event.ACKNOWLEDGED): State.NORMAL,
    (State.RETURNED, Event.RAISED): State.UNACKNOWLEDGED,
}
any_events = st.lists(st.sampled_from(Event), max_size=20)
quick = settings(derandomize=True, max_examples=150, deadline=None)


def after(events):
    alarm = Alarm(CONDITION, NOW)
    for event in events:
        alarm = advance(alarm, event)
    return alarm


@quick
@given(st.lists(st.sampled_from([Event.RAISED, Event.RETURNED, Event.ACKNOWLEDGED]), max_size=20))
def test_follows_the_standards_diagram(events):
    state = State.NORMAL
    for event in events:
        state = ISA_18_2.get((state, event), state)
    assert after(events).state is state


@quick
@given(any_events, st.sampled_from(sorted(CALLS_FOR_ATTENTION)), any_events)
def test_a_call_for_attention_lasts_until_it_is_answered_or_loses_its_ground(before, call, later):
    settling = {Event.ACKNOWLEDGED, Event.WITHDRAWN, Event.RETIRED, Event.HISTORY}
    assert after([*before, call, *(event for event in later if event not in settling)]).needs_acknowledging


@quick
@given(any_events)
def test_acknowledging_never_ends_the_condition(events):
    assert after([*events, Event.ACKNOWLEDGED]).active == after(events).active


@quick
@given(any_events, st.sampled_from([SHELF, OUT_OF_SERVICE]))
def test_suppression_silences_and_loses_nothing(events, suppression):
    alarm = after(events)
    held = with_suppression(alarm, [suppression], NOW)
    assert not held.needs_acknowledging
    assert with_suppression(held, [], NOW) == alarm


@quick
@given(any_events, st.sampled_from([Event.UNSHELVED, Event.IN_SERVICE]))
def test_a_standing_alarm_sounds_again_when_its_suppression_ends(events, release):
    assert after([*events, Event.RAISED, Event.ACKNOWLEDGED, release]).state is State.UNACKNOWLEDGED


def test_a_shelf_ends_on_time_and_when_the_clock_is_set_back():
    alarm = after([Event.RAISED])
    states = [with_suppression(alarm, [SHELF], NOW + hours * HOUR).state for hours in (-24, 0.5, 1)]
    assert states == [State.UNACKNOWLEDGED, State.SHELVED, State.UNACKNOWLEDGED]


def test_a_shelf_covers_its_point_and_out_of_service_the_whole_tag():
    other = replace(after([Event.RAISED]), condition=replace(CONDITION, cause=Cause.BAD_QUALITY))
    assert with_suppression(other, [SHELF], NOW).state is State.UNACKNOWLEDGED
    assert with_suppression(other, [SHELF, OUT_OF_SERVICE], NOW).state is State.OUT_OF_SERVICE
