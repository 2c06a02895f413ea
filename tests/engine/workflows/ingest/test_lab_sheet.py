import pytest

from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Event
from engine.importing.pasted_results import read_pasted
from engine.plant.readings import load_readings
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import journal_entries
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest import lab_results
from engine.workflows.ingest.history import list_imports, undo_import
from engine.workflows.ingest.lab_results import ResultExistsError, enter_result
from engine.workflows.ingest.lab_sheet import SECOND_SAMPLE, Entry, SheetError, enter_sheet

TN, TP = Tag("TN", "mg/L", id=1), Tag("TP", "mg/L", imported_as=("P-tot",))


@pytest.fixture
def with_result(workspace):
    enter_result(workspace, "TN (mg/L)", "2025-03-03", "11.3")


def stored(workspace):
    return {tag.name: load_readings(workspace.plant, tag)["value"].tolist() for tag in list_tags(workspace)}


@pytest.mark.usefixtures("with_result")
def test_a_sheet_is_one_signed_import_that_passes_over_what_is_stored(workspace):
    cells = [
        (TN, "2025-03-03", "11.30"),
        (TN, "2025-03-03", "12"),
        (TP, "2025-03-03", "<0.05"),
        (TP, "2025-03-04", "80 µg/L"),
    ]
    assert enter_sheet(workspace, [Entry(*cell) for cell in cells], "Laboratory") == 3
    assert stored(workspace) == {"TN": [11.3, 12], "TP": [0.05, 0.08]}
    assert [(each.event, each.by) for each in journal_entries(workspace)] == [(Event.RESULTS_ENTERED, "Laboratory")]
    undo_import(workspace, list_imports(workspace)[0].id, by="Laboratory")
    assert stored(workspace) == {"TN": [11.3]}


@pytest.mark.usefixtures("with_result")
def test_every_fault_is_told_at_once_and_nothing_is_stored(workspace):
    cells = [(TP, "2025-03-03", "1"), (TN, "2025-03-03", "16"), (TN, "3 March", "9"), (TN, "2025-03-05", "-40")]
    with pytest.raises(SheetError) as refusal:
        enter_sheet(workspace, [Entry(*cell) for cell in cells], "Laboratory")
    assert {at: type(fault) for at, fault in refusal.value.faults.items()} == {
        1: ResultExistsError,
        2: ClearwellError,
        3: ClearwellError,
    }
    assert (stored(workspace), journal_entries(workspace)) == ({"TN": [11.3]}, [])


@pytest.mark.usefixtures("with_result")
@pytest.mark.parametrize(("answer", "kept"), [(SECOND_SAMPLE, [11.3, 16]), (1, [16])])
def test_an_answer_adds_a_sample_or_corrects_one(workspace, answer, kept):
    enter_sheet(workspace, [Entry(TN, "2025-03-03", "16", answer)], "Laboratory")
    assert stored(workspace) == {"TN": kept}
    assert ("11.3 → 16 mg/L" in [each.detail for each in journal_entries(workspace)]) == (kept == [16])


def test_a_shifts_grab_samples_are_samples(workspace):
    enter_sheet(workspace, [Entry(TP, f"2025-03-03 {hour:02}:00", f"1.{hour}") for hour in (8, 10, 12)], "Laboratory")
    assert TagEvidence(workspace, *list_tags(workspace)).since(None).readings["is_sample"].all()


@pytest.mark.parametrize(
    ("text", "order", "sampled", "tags", "rows"),
    [
        ("1\t<2\r\n\t3\r\n", "", None, None, [["1", "<2"], ["", "3"]]),
        ("2025/3/4 8:00\t1\n2025年3月5日\t2", "", ["2025-03-04 08:00", "2025-03-05"], None, [["1"], ["2"]]),
        (
            "Day\tp-tot (µg/L)\tTN\tRemark\n3/14/25 1:30 PM\t80\t9\t",
            "",
            ["2025-03-14 13:30"],
            [TP, TN],
            [["80 µg/L", "9"]],
        ),
        ("\t03.04.2025\t04.04.2025\nTN (mg/L)\t1\t2", "dmy", ["2025-04-03", "2025-04-04"], [TN], [["1"], ["2"]]),
        ("", "", None, None, [[""]]),
    ],
)
def test_cells_are_pasted_as_a_spreadsheet_copies_them(text, order, sampled, tags, rows):
    assert vars(read_pasted(text, [TN, TP], order)) == {"rows": rows, "sampled": sampled, "tags": tags}


@pytest.mark.parametrize(
    ("text", "refusal"),
    [("3/4/2025\t1", NeedsAnswerError), ("TN\tBOD\n1\t2", ClearwellError), ("TN\tTN\n1\t2", ClearwellError)],
)
def test_a_paste_is_never_guessed_at(text, refusal):
    with pytest.raises(refusal):
        read_pasted(text, [TN, TP])


def test_nothing_is_parsed_under_the_write_lock_and_each_tag_is_looked_up_once(workspace, monkeypatch):
    under_lock = []

    def spy(name):
        real = getattr(lab_results, name)

        def noted(*arguments):
            under_lock.extend([name] * workspace.plant._write_lock.locked())
            return real(*arguments)

        monkeypatch.setattr(lab_results, name, noted)

    spy("read_numbers")
    spy("load_readings")
    entries = [Entry(TP, f"2025-03-{day:02}", f"0.{day}") for day in range(1, 29)]
    assert enter_sheet(workspace, entries, "Laboratory") == 28
    assert under_lock == ["load_readings"]
