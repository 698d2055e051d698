"""Marks given by hand, as they go through the spreadsheet and later runs."""

import shutil
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook
from students import answering, blank, model

from coursework.execute import Run


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    course.submit("é.ipynb", model("set1"))
    course.submit("z.ipynb", blank("set1"))
    course.grade()
    return course


@pytest.fixture
def course(graded, new_course):
    course = new_course()
    shutil.copytree(graded.inbox, course.inbox, dirs_exist_ok=True)
    shutil.copytree(graded.out, course.out)
    assert len(course.grade()) == len(course.rows()) == 2  # the move changes nothing
    return course


def edit(course, changes, **options):
    rows = course.rows()
    rows = [dict.fromkeys(changes, "") | row for row in rows]
    next(row for row in rows if row["file"] == "é.ipynb").update(changes)
    course.save(rows[::-1], **options)


def test_hand_marks_survive_runs_and_resubmission(course):
    changes = {"proof": "4.5", "comment": "4", "twin": "2", "final": "=B2*2"}
    changes |= {"proof remarks": "- Why is $d$ <linear>?", "student": "Renamed"}
    edit(course, changes)
    for again in False, True:
        row = course.grade(again=again)["é"]
        assert row == row | changes | {"proof remarks": "'- Why is $d$ <linear>?"}
        assert (row["total"], row["status"]) == ("25.5", "marked")
        assert row["notes"] == "The mark for twin was overruled by hand."
    assert "&lt;linear&gt;?" in course.page("feedback", row)
    assert "25.5 of 30" in course.page("feedback", row)

    course.submit("é.ipynb", answering("return 0"))
    course.sheet.unlink()
    row = course.grade()["é"]
    assert (row["total"], row["final"]) == ("21.5", "=B2*2")
    assert "changed since marks were given by hand" in row["notes"]

    edit(course, {"twin": ""})
    assert course.grade()["é"]["twin"] == "5"
    shutil.copy(course.out / "gradebook.db", copy := course.inbox.with_name("copy.db"))
    with Gradebook(f"sqlite:///{copy}") as book:
        assert book.find_submission("set1", row["id"]).score == 24.5


def test_a_late_batch_adds_rows_and_runs_nothing_twice(course, monkeypatch):
    monkeypatch.setattr(Run, "mark", None)
    edit(course, {"proof": "6"})
    late = course.inbox.with_name("late.zip")
    with zipfile.ZipFile(late, "w") as archive:
        archive.write(course.inbox / "z.ipynb", "download/z.ipynb")
        archive.writestr("download/y.ipynb", "{")
    course.grade(late)
    rows = {row["student"]: row["total"] for row in course.rows()}
    assert rows == {"é": "26", "y": "", "z": "0"}


def test_a_filtered_sheet_loses_nothing_and_a_dropped_row_can_return(course):
    edit(course, {"proof": "6", "penalty": "2"})
    course.grade()
    course.save(
        [row | {"status": "Drop"} for row in course.rows() if row["student"] == "z"]
    )
    rows = course.grade()
    assert (rows["é"]["total"], rows["é"]["penalty"]) == ("26", "2")
    assert (rows["z"]["total"], rows["z"]["status"]) == ("", "dropped")
    assert [page.stem for page in course.out.glob("feedback/*")] == [rows["é"]["id"]]
    course.save([rows["z"] | {"status": ""}])
    assert course.grade()["z"]["total"] == "0"


def test_a_sheet_left_open_changes_only_what_was_typed(course):
    left_open = {row["student"]: row for row in course.rows()}["z"]
    course.submit("z.ipynb", model("set1"))
    course.grade()
    for typed, total in ("5", "25"), ("3", "23"), ("0", "20"):
        course.save([left_open | {"proof": typed}])
        assert course.grade()["z"]["total"] == total


def test_marks_never_pass_to_another_file_of_the_same_name(new_course):
    course = new_course()
    course.submit("first/work.ipynb", b"one")
    course.submit("second/work.ipynb", b"two")
    course.submit("second/00123.ipynb", b"three")
    course.grade(course.inbox / "first")
    course.save([row | {"proof": "6"} for row in course.rows()])
    course.grade(course.inbox / "second")
    course.save(
        [row | {"student": row["student"].lstrip("0")} for row in course.rows()]
    )
    course.grade(course.inbox / "second")
    marks = sorted((row["student"], row["proof"]) for row in course.rows())
    assert marks == [("00123", ""), ("work", ""), ("work", "6")]


def test_a_sheet_saved_with_semicolons_and_decimal_commas(course):
    edit(course, {"proof": "4,5"}, delimiter=";")
    course.rows = lambda rows=course.rows: rows(";")
    for _ in range(2):
        assert course.grade()["é"]["total"] == "24,5"


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"proof": "7"}, {}, "é has '7' for proof. Give a number from 0 to 6"),
        ({"proof": "nan"}, {}, "from 0 to 6"),
        ({"proof": "good"}, {}, "from 0 to 6"),
        ({"total": "12"}, {}, "always the sum of the marks"),
        ({"notes": "ask"}, {}, "Move it to a new column"),
        ({"id": "new"}, {}, "unknown id or run"),
        ({"proof": "5"}, {"encoding": "cp1252"}, "as CSV in UTF-8"),
    ],
)
def test_a_bad_edit_is_named_and_nothing_is_lost(course, changes, options, message):
    edit(course, changes, **options)
    saved = course.sheet.read_bytes()
    with pytest.raises(ValueError, match=message):
        course.grade()
    assert course.sheet.read_bytes() == saved


def test_results_never_overwrite_other_results(course, new_course):
    course.name = "set2"
    with pytest.raises(ValueError, match="holds the marks of set1"):
        course.grade()
    other = new_course()
    other.submit("a.ipynb", b"")
    other.out.mkdir()
    other.sheet.write_text("my own marks")
    with pytest.raises(ValueError, match="was not written here"):
        other.grade()


def test_an_interrupted_run_goes_on_where_it_stopped(course, monkeypatch):
    class Interrupts(list):
        def append(self, line):
            if " é: " in line:
                raise KeyboardInterrupt

    course.submit("é.ipynb", answering("return 0"))
    course.said = Interrupts()
    edit(course, {"twin": "0"})
    with pytest.raises(KeyboardInterrupt):
        course.grade()
    course.said = []
    edit(course, {"twin": ""})
    monkeypatch.setattr(Run, "mark", None)
    row = course.grade()["é"]
    assert (row["total"], row["twin"]) == ("16", "5")


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("stored/*.zip")), ids=lambda p: p.stem
)
def test_stored_submissions_and_results_still_open(new_course, stored, tmp_path):
    shutil.unpack_archive(stored, tmp_path)
    course = new_course()
    shutil.copytree(tmp_path / "out", course.out)
    kept = {"total": "11.5", "proof remarks": "One step is missing.", "late": "1"}
    [row] = course.grade(tmp_path / "in", again=True).values()
    assert row == row | kept
