"""Marks given by hand, as they go through the spreadsheet and later runs."""

import shutil
import zipfile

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
        assert (row["total"], row["status"], row["notes"]) == ("25.5", "marked", "")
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

    course.save([row for row in course.rows() if row["student"] != "y"])
    assert sorted(course.grade()) == ["z", "é"]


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
        ({"id": "new"}, {}, "unknown id"),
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
    with pytest.raises(KeyboardInterrupt):
        course.grade()
    course.said = []
    monkeypatch.setattr(Run, "mark", None)
    row = course.grade()["é"]
    assert (row["total"], row["notes"]) == ("16", "")
