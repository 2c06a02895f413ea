"""No answer is dropped without a word."""

import pytest

from engine.domain.errors import ClearwellError
from engine.domain.progress import Progress
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.importing import ImportOptions, import_files

DATED = "Time,{}\n2025-03-14 08:00,8\n"


@pytest.fixture
def bring(workspace, tmp_path):
    """Imports as the command does, with a tag of its own in each file."""

    def bring(answer, *contents):
        files = [tmp_path / f"{name}.csv" for name in "ab"[: len(contents)]]
        for file, tag, content in zip(files, ("TN", "DO"), contents, strict=False):
            file.write_text(content.format(tag))
        options = ImportOptions(dict([answer.split("=")]), refuses_unused_answers=True)
        return import_files(workspace, files, options, Progress())

    return bring


@pytest.mark.parametrize(
    ("answer", "contents", "words"),
    [
        ("month=2025-04", [DATED], "goes against"),
        ("date=2025-03-15", [DATED], "goes against"),
        ("year=2024", [DATED, DATED], "written in a.csv, b.csv"),
        ("clock=UTC", ["Time,{}\n2025-03-14 08:00+02:00,8\n"] * 2, "goes against"),
        ("month=March", [DATED], "2025-03"),
        ("year=25", [DATED, DATED], "2025"),
        ("decimal=dot", [DATED], "point"),
        ("quality:Good=poor", ["Time,{},Quality\n2025-03-14 08:00,8,Good\n"], "uncertain"),
        ("changed=overwrite", [DATED], "replace"),
    ],
)
def test_one_that_cannot_be_right_is_refused_before_anything_is_stored(bring, workspace, answer, contents, words):
    with pytest.raises(ClearwellError, match=words):
        bring(answer, *contents)
    assert not list_tags(workspace)


@pytest.mark.parametrize("answer", ["date-order=mdy", "quality:E=bad", "sites=North", "time-format=DD_MM_YYYY"])
def test_one_that_no_file_needs_is_named_once(bring, answer):
    summary = bring(answer, DATED, DATED)
    assert summary.added == 2
    assert [answer in note for note in summary.notes()] == [True]


@pytest.mark.parametrize(
    ("answer", "contents"),
    [
        ("month=2025-3", [DATED]),
        ("date=2025-03-14", ["Time,{}\n08:00,8\n09:00,7\n"]),
        ("date-order=mdy", [DATED, "Time,{}\n03/04/2025,8\n"]),
        ("quality:E=bad", [DATED, "Time,{},Quality\n2025-03-14 08:00,8,E\n"]),
        ("clock=UTC", [DATED, DATED]),
        ("changed=replace", [DATED]),
    ],
)
def test_one_that_a_file_takes_or_bears_out_needs_no_word(bring, answer, contents):
    assert bring(answer, *contents).notes() == []


def test_a_year_for_several_files_leaves_the_one_in_a_title_alone(bring):
    rows = "Time,{}\n03-14 08:00,8\n03-15 08:00,8\n"
    summary = bring("year=2025", rows, f"March 2023\n{rows}")
    assert [file.tags[0].earliest.year for file in summary.files] == [2025, 2023]
    assert [any("year=2025" in note for note in file.notes) for file in summary.files] == [False, True]
