"""Whose file is whose, however it was named and packed."""

import io
import zipfile
from contextlib import ExitStack

import pytest

from coursework import submissions
from coursework.submissions import UnusableError, find

LAYOUTS = {
    "renamed": {
        "a.ipynb": "a",
        "B.IPYNB": "B",
        "Problem Set 1 - c d.ipynb": "c d",
        "e_SET1 (2).ipynb.txt": "e",
        "Copy of set1-f.ipynb": "f",
        "student-1.ipynb": "student-1",
        "student-2.ipynb": "student-2",
        "sunset1.ipynb": "sunset1",
        "late/g.ipynb": "late/g",
        "again/A.ipynb": "A",
        "j/work.ipynb": "j/work",
        "k/work.ipynb": "k/work",
        "k/data.csv": None,
        "h/set1.ipynb": "h",
        "i.pdf": "i",
        "a.pdf": None,
        ".ipynb_checkpoints/a-checkpoint.ipynb": None,
        "__MACOSX/._a.ipynb": None,
    },
    "Canvas": {
        "namesake_1001_5550001_set1.ipynb": "namesake (1001)",
        "namesake_LATE_1002_5550002_Set1-1.ipynb": "namesake (1002)",
    },
    "Moodle": {
        "A B_71_assignsubmission_file_/set1.ipynb": "A B (71)",
        "A B_72_assignsubmission_file_work.ipynb": "A B (72)",
    },
    "Blackboard": {
        "Problem set 1_a_b_attempt_2027-01-02-10-00-00_set1.ipynb": "a_b",
        "Problem set 1_a_b_attempt_2027-01-02-10-00-00.txt": None,
        "Problem set 1_c_b_attempt_2027-01-02-11-00-00.txt": "c_b",
    },
    "Brightspace": {
        "81-900 - A B - Jan 2, 2027 1000 AM - set1.ipynb": "A B (81)",
        "index.html": None,
    },
    "nbgrader": {
        "a/set1/set1.ipynb": "a",
        "a/set1/timestamp.txt": None,
        "a/set2/set2.ipynb": None,
        "a/set2/timestamp.txt": None,
        "b/set1/set1.ipynb": "b",
    },
    "a folder each": {"all/a/work.ipynb": "a", "all/b/project/work.ipynb": "b"},
    "sections": {
        f"{day}/{who}.ipynb": who
        for day, pair in [("Mon", "ab"), ("Tue", "cd")]
        for who in pair
    },
    "one late": {"late/a.ipynb": "late/a", "due/b.ipynb": "b", "due/c.ipynb": "c"},
    "a lone folder": {"a/work.ipynb": "a/work"},
    "one student": {"a/set1/set1.ipynb": "a", "a/set1/timestamp.txt": None},
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def found(tmp_path):
    with ExitStack() as stack:
        yield lambda place: find(place, "set1", stack, tmp_path / "out")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_folder_and_its_zip_give_the_same_students(tmp_path, found, layout):
    files = {name: name for name in LAYOUTS[layout]}
    for name in files:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(name)
    (tmp_path / "ALL.ZIP").write_bytes(zipped(files))
    loose, packed = found(tmp_path / "in"), found(tmp_path / "ALL.ZIP")
    expected = {name: who for name, who in LAYOUTS[layout].items() if who}
    assert {s.read().decode(): s.student for s in loose} == expected
    assert [(s.student, s.file) for s in packed] == [(s.student, s.file) for s in loose]


def test_a_students_own_zip_and_an_escaping_name(tmp_path, found):
    files = {"../../a.ipynb": "a", "b.zip": zipped({"work/final.ipynb": "b"})}
    (tmp_path / "all.zip").write_bytes(zipped(files))
    assert [(s.student, s.read()) for s in found(tmp_path / "all.zip")] == [
        ("a", b"a"),
        ("b/work/final", b"b"),
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["all.zip"]


def test_a_file_past_the_limit_is_refused(tmp_path, found, monkeypatch):
    monkeypatch.setattr(submissions, "LARGEST_MB", 1)
    (tmp_path / "all.zip").write_bytes(zipped({"a.ipynb": bytes(2**21)}))
    with pytest.raises(UnusableError, match="larger than 1 MB"):
        found(tmp_path / "all.zip")[0].read()


def test_a_place_with_no_notebooks_is_an_error(tmp_path, found):
    with pytest.raises(ValueError, match="There are no notebooks"):
        found(tmp_path)
    with pytest.raises(ValueError, match="There is no file or folder"):
        found(tmp_path / "missing")
