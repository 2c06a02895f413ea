import csv
from dataclasses import replace
from random import Random

import pandas as pd
import pytest

from engine.cli.app import run
from engine.domain.errors import CancelledError, ClearwellError, NeedsAnswerError
from engine.domain.measurements.readings import make_readings
from engine.domain.progress import Progress
from engine.plant.deliveries import import_mark
from engine.plant.imports import ANSWERS
from engine.plant.readings import load_readings
from engine.plant.tags import TAGS
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.history import list_imports, undo_import
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.ingest.lab_results import store_typed_readings
from tests.stored import tag_coverage


@pytest.fixture
def bring(workspace, tmp_path):
    def import_text(content, name="export.csv", **answers):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return import_files(workspace, [tmp_path / name], ImportOptions(answers), Progress())

    return import_text


def days(by_day, heading="TN"):
    return f"Date,{heading}\n" + "".join(f"2025-03-{day:02},{value}\n" for day, value in by_day.items())


def stored(workspace):
    return {tag.label: load_readings(workspace.plant, tag)["value"].tolist() for tag in list_tags(workspace)}


def test_overlapping_exports_merge_and_the_same_again_adds_nothing(workspace, bring):
    bring(days({1: 8, 2: 9}))
    [change] = bring(days({2: 9, 3: 7})).tags
    mark = import_mark(workspace.plant)
    assert (change.added, change.known, change.corrected, change.is_new) == (1, 1, 0, False)
    assert bring(days({2: 9, 3: 7})).import_ids == []
    assert stored(workspace) == {"TN": [8, 9, 7]}
    assert import_mark(workspace.plant) == mark


def test_correction_replaces_a_value_that_stays_on_record(workspace, bring):
    [first] = bring(days({1: 8, 2: 90})).import_ids
    assert bring(days({1: 8, 2: 9})).corrected == 1
    assert bring(days({1: 8, 2: 90})).tags[0].not_applied == 1
    assert stored(workspace) == {"TN": [8, 9]}
    assert load_readings(workspace.plant, list_tags(workspace)[0], up_to_import=first)["value"].tolist() == [8, 90]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("replace", {"TN": [9] * 7}),
        ("keep", {"TN": [40] * 6 + [9]}),
        ("separate", {"TN": [40] * 6, "line B TN": [9] * 7}),
    ],
)
def test_many_changes_are_asked_about(workspace, bring, answer, expected):
    bring(days(dict.fromkeys(range(1, 7), 40)))
    other = days(dict.fromkeys(range(1, 8), 9))
    with pytest.raises(NeedsAnswerError, match="6 stored readings"):
        bring(other, "line B.csv")
    bring(other, "line B.csv", changed=answer)
    assert stored(workspace) == expected


def test_file_that_was_named_apart_goes_to_its_own_tags_from_then_on(workspace, bring):
    bring(days(dict.fromkeys(range(1, 7), 40)), "lab 2025-03-06.csv")
    bring(days(dict.fromkeys(range(1, 7), 9)), "line B 2025-03-06.csv", changed="separate")
    bring(days({7: 8}), "line B 2025-03-07.csv")
    assert stored(workspace) == {"TN": [40] * 6, "line B TN": [9] * 6 + [8]}


def test_files_named_for_different_places_never_share_a_tag(workspace, bring):
    bring(days({1: 40}), "influent.csv")
    bring(days({2: 9}), "effluent.csv")
    bring(days({3: 41}), "Influent March.csv")
    assert stored(workspace) == {"TN": [40, 41], "effluent TN": [9]}


def test_units_convert_where_certain_and_stay_apart_otherwise(workspace, bring):
    bring(days({1: 8}, "DO (mg/L)"))
    bring(days({1: 8000, 2: 7500}, "DO (µg/L)"))
    bring(days({1: 95}, "DO (%)"))
    bring(days({2: 96}, "DO (%)"))
    assert list(stored(workspace).values()) == [[8, 7.5], [95, 96]]
    assert [tag.parameter for tag in list_tags(workspace)] == ["DO", "DOsat"]


def test_renamed_tag_still_gets_its_readings(workspace, bring):
    tag = bring(days({1: 8})).tags[0].tag
    TAGS.put(workspace.plant, tag.id, replace(tag, name="Nitrogen"))
    bring(days({2: 9}, "tn"))
    assert stored(workspace) == {"Nitrogen": [8, 9]}


def test_sites_stay_apart_whether_they_come_alone_or_together(workspace, bring):
    bring("Site,Date,TN\nNorth,2025-03-01,1\n")
    bring("Site,Date,TN\nSouth,2025-03-01,5\n")
    bring("Site,Date,TN\nNorth,2025-03-02,2\nSouth,2025-03-02,6\n")
    assert stored(workspace) == {"TN": [1, 2], "South TN": [5, 6]}


def test_answers_are_remembered_for_the_layout_but_never_a_year(workspace, bring):
    bring("Time,TN\n03-04 08:00,8\n", year="2025", **{"date-order": "dmy"})
    with pytest.raises(NeedsAnswerError, match="year"):
        bring("Time,TN\n04-04 08:00,9\n")
    assert bring("Time,TN\n05-04 08:00,9\n", year="2025").tags[0].latest == pd.Timestamp("2025-04-05 08:00Z")
    with pytest.raises(NeedsAnswerError, match="day or the month"):
        bring("Time,DO\n05/04/2025 08:00,9\n")


def test_order_that_one_file_proves_holds_for_the_next(bring):
    bring("Date,TN\n31/03/2025,8\n")
    assert bring("Date,TN\n01/04/2025,9\n").tags[0].latest == pd.Timestamp("2025-04-01", tz="UTC")


def test_one_bad_file_or_a_cancel_changes_nothing(workspace, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.csv").write_text(days({1: 8}))
    (tmp_path / "in" / "b.csv").write_text("nothing here")
    with pytest.raises(ClearwellError, match=r"b\.csv"):
        import_files(workspace, [tmp_path / "in"], ImportOptions(), Progress())
    progress = Progress(lambda update: progress.cancel() if update.fraction >= 0.7 else None)
    with pytest.raises(CancelledError):
        import_files(workspace, [tmp_path / "in" / "a.csv"], ImportOptions(), progress)
    assert (list_tags(workspace), list_imports(workspace)) == ([], [])


def test_folder_with_its_sources(workspace, tmp_path):
    folder = tmp_path / "in"
    (folder / "lab").mkdir(parents=True)
    files = {"scada 01.csv": days({1: 2}, "DO"), "scada 02.csv": days({2: 3}, "DO"), "lab/a.txt": days({1: 8})}
    for name, content in (files | {"~$lock.xlsx": "x", "photo.jpg": "x"}).items():
        (folder / name).write_text(content)
    import_files(workspace, [folder], ImportOptions(folder=str(folder)), Progress())
    imports = list_imports(workspace)
    assert stored(workspace) == {"DO": [2, 3], "TN": [8]}
    assert len({(one.source.key, one.tag_ids) for one in imports}) == 2
    assert {one.folder for one in imports} == {str(folder)}


@pytest.mark.parametrize("seed", range(6))
def test_undo_leaves_what_the_other_imports_held(workspace, bring, seed):
    """The oracle is the remaining files, laid over one another in order."""
    random, files = Random(seed), {}
    for index in range(4):
        held = {day: random.choice([day, day, day, 100 + index]) for day in random.sample(range(1, 12), 6)}
        held[20 + index] = 1
        files[bring(days(held), changed="replace").import_ids[0]] = held
    for import_id in random.sample(list(files), 4):
        undo_import(workspace, import_id, by="Operator")
        del files[import_id]
        left = {day: value for held in files.values() for day, value in held.items()}
        assert stored(workspace) == ({"TN": [left[day] for day in sorted(left)]} if left else {})
        assert sum(coverage.count for coverage in tag_coverage(workspace).values()) == len(left)
    with pytest.raises(ClearwellError, match="undone already"):
        undo_import(workspace, import_id, by="Operator")


def test_typed_reading_is_an_import_of_its_own(workspace, bring):
    tag = bring(days({1: 8})).tags[0].tag
    typed = store_typed_readings(workspace, tag, make_readings([pd.Timestamp("2025-03-01", tz="UTC")], 7))
    assert stored(workspace) == {"TN": [7]}
    undo_import(workspace, typed, by="Operator")
    assert stored(workspace) == {"TN": [8]}


def test_command_line_round_trip(tmp_path):
    export, out, again = tmp_path / "a.csv", tmp_path / "out.csv", tmp_path / "again.csv"
    export.write_text("Time,=1+1 (mg/L),Quality\n2025-03-04 08:00,<0.5,Good\n2025-07-04 08:00,-3.25,Bad\n")
    for plant, source, target in (("a", export, out), ("b", out, again)):
        plant = str(tmp_path / f"{plant}.clearwell")
        assert run(["import", plant, str(source), "--timezone", "Europe/Berlin"]) == 0
        assert run(["export", plant, str(target)]) == 0
    assert list(csv.reader(out.read_text("utf-8-sig").splitlines())) == [
        ["time", "tag", "value", "unit", "qualifier", "quality"],
        ["2025-03-04T08:00:00+01:00", "'=1+1", "0.5", "mg/L", "<", "good"],
        ["2025-07-04T08:00:00+02:00", "'=1+1", "-3.25", "mg/L", "", "bad"],
    ]
    assert again.read_text() == out.read_text()


def test_refused_import_names_the_remedy_and_leaves_no_plant(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("Date,TN\n03/04/2025,8\n")
    assert run(["import", str(tmp_path / "new.clearwell"), str(tmp_path / "a.csv")]) == 2
    assert "--date-order dmy|mdy" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_encoding_is_remembered_for_the_layout(workspace, tmp_path):
    for day, answers in ((1, {"encoding": "cp1251"}), (2, {})):
        (tmp_path / "a.csv").write_text(days({day: 8}, "Кислород"), encoding="cp1251")
        import_files(workspace, [tmp_path / "a.csv"], ImportOptions(answers), Progress())
    assert stored(workspace) == {"Кислород": [8, 8]}


def _import_text(workspace, path, heading, day, written_in, **answers):
    path.write_text(days({day: 8}, heading), encoding=written_in)
    import_files(workspace, [path], ImportOptions(answers), Progress())


@pytest.mark.parametrize("written_in", ["cp1251", "utf-8", "utf-16"])
def test_chosen_encoding_serves_the_plant_s_other_layouts_and_spares_unicode(workspace, tmp_path, written_in):
    _import_text(workspace, tmp_path / "a.csv", "Кислород", 1, "cp1251", encoding="cp1251")
    _import_text(workspace, tmp_path / "b.csv", "Фосфор", 1, written_in)
    assert stored(workspace) == {"Кислород": [8], "Фосфор": [8]}


def test_a_later_choice_of_encoding_replaces_a_wrong_one(workspace, tmp_path):
    _import_text(workspace, tmp_path / "a.csv", "Końcowy", 1, "cp1250", encoding="cp1251")
    _import_text(workspace, tmp_path / "a.csv", "Końcowy", 1, "cp1250", encoding="cp1250")
    _import_text(workspace, tmp_path / "a.csv", "Końcowy", 2, "cp1250")
    assert stored(workspace)["Końcowy"] == [8, 8]
    assert [source.answers.get("encoding") for source in ANSWERS.all(workspace.plant)].count("cp1251") == 0


def test_mistyped_answer_is_refused(bring):
    with pytest.raises(ClearwellError, match='no question "headerrow"'):
        bring(days({1: 8}), headerrow="2")
