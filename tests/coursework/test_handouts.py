"""What students and readers are given: the assignments, and the reader's tree."""

import shutil

import pytest
from answers import REGION, SOURCES, leaks, secrets
from fresh import run
from project import ROOT
from reader_tree import export
from students import blank, problem_set

from coursework.sets import is_written, names, write_assignments


def test_the_committed_assignments_are_current(tmp_path):
    def texts(folder):
        return {p.name: p.read_text(encoding="utf-8") for p in folder.glob("*/*.ipynb")}

    write_assignments(tmp_path)
    assert texts(tmp_path) == texts(ROOT / "assignments"), "Run make assignments."


def test_the_search_for_leaks_finds_every_secret_in_the_sources():
    text = "".join(c.source for name in names() for c in problem_set(name).source.cells)
    every = sum(len(secrets(kind)) for kind in ("SOLUTION", "HIDDEN TESTS", "WRITTEN"))
    assert len(leaks(text)) == every > 100
    assert all(leaks(path.read_text(encoding="utf-8")) for path in SOURCES)


@pytest.mark.parametrize("name", names())
def test_a_students_notebook_is_its_source_less_the_secrets(name):
    for cell, source in zip(
        blank(name).cells, problem_set(name).source.cells, strict=True
    ):
        assert not cell.get("outputs")
        if is_written(cell):
            assert cell.source == "YOUR ANSWER HERE"
        else:
            text = cell.source.replace("# YOUR CODE HERE", "")
            text = text.replace("raise NotImplementedError()", "")
            assert text.split() == REGION.sub("", source.source).split()
            assert "nbgrader" not in text


@pytest.fixture
def checkout(tmp_path):
    """The project as it now stands, with an instructor's own files beside it."""
    folder = tmp_path / "source"
    shutil.copytree(
        ROOT,
        folder,
        ignore=shutil.ignore_patterns(".*", "_build", "grades", "__pycache__"),
    )
    (folder / "exam.txt").write_text("tracked")
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    (folder / "book" / "notes.txt").write_text("not tracked")
    return folder


def test_the_readers_tree_has_the_book_and_no_secrets(checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("BOOK_REPOSITORY", "https://example.org/class/book")
    export(checkout, tree := tmp_path / "tree")
    texts = {
        path.relative_to(tree).as_posix(): path.read_text(
            encoding="utf-8", errors="ignore"
        )
        for path in tree.rglob("*")
        if path.is_file()
    }
    assert {"requirements.txt", "runtime.txt", "lsqlib/selfcheck.py"} <= set(texts)
    assert not {"exam.txt", "book/notes.txt"} & set(texts)
    assert not [name for name in texts if "coursework/" in name or ".git/" in name]
    assert not [name for name, text in texts.items() if leaks(text)]
    for name in "book/welcome.ipynb", "assignments/set1/set1.ipynb":
        assert "https://example.org/class/book" in texts[name]
    assert "[coursework]" not in run("make", "--dry-run", "test", "book", cwd=tree)


def test_an_export_replaces_only_an_earlier_one(checkout, tmp_path):
    (tree := tmp_path / "tree").mkdir()
    (tree / ".git").mkdir()
    export(checkout, tree)
    (tree / "syllabus.txt").write_text("mine")
    (checkout / "runtime.txt").unlink()
    export(checkout, tree)
    assert (tree / ".git").exists()
    assert (tree / "syllabus.txt").exists()
    assert not (tree / "runtime.txt").exists()
    with pytest.raises(ValueError, match="neither empty nor an earlier export"):
        export(checkout, tmp_path)
