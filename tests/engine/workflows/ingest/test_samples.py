"""Several samples on one date, or at one time."""

from collections import Counter
from random import Random

import pytest

from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.watching.alarms import Event, JournalEntry
from engine.plant.database.encoding import from_json
from engine.workflows.ingest.history import undo_import
from engine.workflows.ingest.lab_results import ResultExistsError, correct_result, enter_result
from engine.workflows.ingest.waiting import set_aside
from tests.engine.workflows.ingest.inbox import dated, hourly


def test_both_samples_of_a_date_are_kept_in_whatever_order_they_come_again(inbox):
    summary = inbox.bring(dated((1, 10), (2, 25), (2, 11)))
    assert (summary.added, summary.files[0].skips) == (3, ())
    assert inbox.readings()["date_only"].all()
    for rows in ([(2, 11), (2, 25), (1, 10)], [(2, 11)], [(2, 25)], [(2, 11), (2, 11)]):
        assert inbox.bring(dated(*rows)).import_ids == []
    assert inbox.values() == [10, 25, 11]


def test_two_values_at_one_time_of_day_are_kept(inbox):
    inbox.bring("Time,TN\n2025-03-01 08:00:00.250,25\n2025-03-01 08:00:00.250,11\n")
    assert inbox.values() == [25, 11]


def test_a_bad_reading_gives_way_but_an_uncertain_one_does_not(inbox):
    rows = [(1, 99, "Bad"), (1, 10, "Good"), (2, 25, "Uncertain"), (2, 11, "Good"), (3, 9, "Uncertain"), (3, 9, "Good")]
    inbox.bring(dated(*rows, headings="TN,Quality"))
    assert inbox.readings()[["value", "quality"]].to_numpy().tolist() == [[10, 0], [25, 1], [11, 0], [9, 0]]


@pytest.mark.parametrize(("answer", "kept"), [("all", [8, 12] * 6), ("last", [12] * 6), ("mean", [10] * 6)])
def test_two_values_on_every_date_may_be_two_places(inbox, answer, kept):
    twice = dated(*((day, value) for day in range(1, 7) for value in (8, 12)))
    with pytest.raises(NeedsAnswerError, match="different places"):
        inbox.bring(twice)
    inbox.bring(twice, same_time=answer)
    assert inbox.values() == kept


def test_a_cumulative_file_adds_a_sample_and_corrects_the_other_and_each_is_undone(inbox):
    inbox.bring(dated((1, 10), (2, 25)))
    [added] = inbox.bring(dated((1, 10), (2, 11), (2, 25))).import_ids
    [corrected] = inbox.bring(dated((1, 10), (2, 11), (2, 2.5))).import_ids
    assert inbox.bring(dated((1, 10), (2, 11), (2, 25))).import_ids == []
    assert inbox.values() == [10, 2.5, 11]
    undo_import(inbox.workspace, added, by="Ann")
    assert inbox.values() == [10, 2.5, 11]
    undo_import(inbox.workspace, corrected, by="Ann")
    assert inbox.values() == [10, 25]


def test_an_export_shows_no_microseconds_and_comes_back_whole(inbox_in):
    one, other = inbox_in("Europe/Berlin"), inbox_in("Europe/Berlin", "other")
    one.bring(dated(*((day, value) for day in range(1, 7) for value in (8, 12))), same_time="all")
    enter_result(one.workspace, one.tag().id, "2025-03-01", "8", further_sample=True)
    assert one.exported().count("2025-03-01T00:00:00+01:00") == 3
    assert one.bring(one.exported()).import_ids == []
    other.bring(one.exported())
    assert other.exported() == one.exported()


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize(
    ("answer", "kept"), [("add", [10, 25, 11, 9]), ("replace", [10, 11, 9]), ("keep", [10, 25, 9])]
)
def test_another_result_for_a_date_in_another_file_is_asked_about(inbox, live, answer, kept):
    inbox.bring(dated((1, 10), (2, 25)), live=live)
    for _ in range(2):  # the row that the first try stores must not make the second a correction
        with pytest.raises(NeedsAnswerError, match="second sample"):
            inbox.bring(dated((2, 11), (3, 9)), "late.csv", live=live)
        assert inbox.values() == [10, 25, 9]
    inbox.bring(dated((2, 11), (3, 9)), "late.csv", changed=answer)
    assert (inbox.values(), inbox.waiting()) == (kept, [])


def test_a_second_sample_of_many_analytes_can_be_added(inbox):
    headings = "TN,TP,COD,BOD,TSS,TOC,TKN"
    inbox.bring(dated((1, *[5] * 7), headings=headings))
    with pytest.raises(NeedsAnswerError) as asked:
        inbox.bring(dated((1, *[6] * 7), headings=headings), "again.csv")
    assert "add" in asked.value.question.choices
    inbox.bring(dated((1, *[6] * 7), headings=headings), "again.csv", changed="add")
    assert list(inbox.everything().values()) == [[5, 6]] * 7


def test_a_later_file_does_not_answer_the_question_by_repeating_it(inbox):
    inbox.bring(dated((1, 10), (2, 25)))
    for rows in ([(2, 11), (3, 9)], [(2, 11), (3, 9), (4, 8)]):
        with pytest.raises(NeedsAnswerError, match="second sample"):
            inbox.bring(dated(*rows))
    [held] = inbox.waiting()
    assert held.path.endswith("export 3.csv")
    set_aside(inbox.workspace, inbox.folder / "export 3.csv")
    assert (inbox.values(), inbox.waiting()) == ([10, 25, 9, 8], [])


def test_a_resaved_file_and_a_timed_reading_are_corrected_unasked(inbox):
    inbox.bring(dated((2, 25)), "today.csv")
    inbox.bring(dated((2, 11)), "today.csv")
    inbox.bring(hourly(8, DO=[7]))
    inbox.bring(hourly(8, DO=[6]))
    assert inbox.everything() == {"TN": [11], "DO": [6]}


@pytest.mark.parametrize("live", [False, True])
def test_a_reading_at_midnight_does_not_replace_that_dates_result(inbox, live):
    inbox.bring(dated((1, 25)), live=live)
    with pytest.raises(NeedsAnswerError, match="second sample"):
        inbox.bring(hourly(TN=[10, 11, 12]), "online.csv", live=live)
    assert inbox.values() == [25, 11, 12]
    inbox.bring(hourly(TN=[10, 11, 12]), "online.csv", changed="add")
    assert inbox.values() == [25, 10, 11, 12]


def test_a_bare_non_detect_takes_the_limit_of_an_earlier_file(inbox):
    inbox.bring(dated((1, "<0.1"), (2, "<0.05"), (3, 0.2)))
    inbox.bring(dated((4, "ND"), (5, 0.3)))
    inbox.bring(dated((6, "ND"), (7, "<0.02")))
    assert inbox.values() == [0.1, 0.05, 0.2, 0.05, 0.3, 0.02, 0.02]
    assert inbox.readings()["qualifier"].tolist() == [-1, -1, 0, -1, 0, -1, -1]


def test_a_file_corrects_its_own_sample_and_a_stranger_is_asked_about(inbox):
    inbox.bring(dated((1, 10), (2, 25)), "lab.csv")
    inbox.bring(dated((2, 11)), changed="add")
    inbox.bring(dated((1, 10), (2, 12)), "lab.csv")
    assert inbox.values() == [10, 12, 11]
    with pytest.raises(NeedsAnswerError, match="second sample"):
        inbox.bring(dated((1, 10), (2, 30)))


@pytest.mark.parametrize("seed", range(8))
def test_the_plant_follows_a_laboratory_that_adds_and_corrects_samples(inbox, seed):
    """The oracle is the laboratory's own list, which each export gives whole, in any order."""
    random, samples = Random(seed), [(day, 5.5) for day in range(10, 22)]
    for value in range(20, 30):
        if value % 2 or random.random() < 0.5:
            samples.append((random.randint(1, 3), value))
        elif len(samples) > 12:
            samples[-1] = (samples[-1][0], value)
        inbox.bring(dated(*random.sample(samples, len(samples))), same_time="all")
        readings = inbox.readings()
        assert Counter(zip(readings["time"].dt.day, readings["value"], strict=True)) == Counter(samples)


def test_a_typed_result_for_a_time_that_has_one_is_a_second_sample_or_a_signed_correction(inbox):
    inbox.bring(dated((1, 11.3), headings="TN (mg/L)"))
    workspace, tag_id = inbox.workspace, inbox.tag().id
    with pytest.raises(ResultExistsError, match=r"11\.3 mg/L"):
        enter_result(workspace, tag_id, "2025-03-01", "16")
    enter_result(workspace, tag_id, "2025-03-01", "<9", further_sample=True)
    with pytest.raises(ClearwellError, match="your name"):
        correct_result(workspace, tag_id, "2025-03-01", "16", by=" ")
    assert inbox.values() == [11.3, 9]
    correct_result(workspace, tag_id, "2025-03-01", "16", by="Ann")
    correct_result(workspace, tag_id, "2025-03-01", "8", by="Ann", sample=1)
    assert inbox.values() == [16, 8]
    rows = workspace.plant.rows("SELECT body FROM alarm_journal ORDER BY number")
    entries = [from_json(body, JournalEntry, workspace.clock.tz) for (body,) in rows]
    assert [(entry.event, entry.by, entry.detail) for entry in entries] == [
        (Event.RESULT_CHANGED, "Ann", "11.3 → 16 mg/L"),
        (Event.RESULT_CHANGED, "Ann", "<9 → 8 mg/L"),
    ]


def test_times_less_than_a_millisecond_apart_are_samples_of_one_time(inbox):
    content = "Time,TN\n2025-03-01 08:00:00.250400,25\n2025-03-01 08:00:00.250900,11\n2025-03-01 08:00:01.123456,9\n"
    inbox.bring(content)
    assert inbox.bring(content).import_ids == inbox.bring(inbox.exported()).import_ids == []
    assert inbox.values() == [25, 11, 9]
