"""Break lsqlib in each way that the table lists, and see that a check notices."""

import pytest
from mutations.table import BREAKAGES
from mutations.trial import CAUGHT, CRASHED, PASSED, copy_project, run

IN_CHAPTERS = [breakage for breakage in BREAKAGES if breakage.chapter]


@pytest.fixture
def folder(tmp_path):
    copy_project(tmp_path)
    return tmp_path


def expect(verdict, outcome):
    assert outcome.verdict == verdict, outcome.detail


def test_the_tests_pass_unbroken(folder):
    expect(PASSED, run(folder, *sorted({breakage.test for breakage in BREAKAGES})))


@pytest.mark.parametrize("chapter", sorted({b.chapter for b in IN_CHAPTERS}))
def test_a_chapter_passes_unbroken(folder, chapter):
    expect(PASSED, run(folder, chapter))


@pytest.mark.parametrize("kind", ["test", "chapter"])
def test_a_crash_is_no_catch(folder, kind):
    breakage = next(b for b in IN_CHAPTERS if b.name == "supermatrix")
    breakage._replace(wrong="undefined").apply(folder)
    outcome = run(folder, getattr(breakage, kind))
    expect(CRASHED, outcome)
    assert "NameError" in outcome.detail


@pytest.mark.parametrize("breakage", BREAKAGES, ids=str)
def test_the_library_tests_notice(folder, breakage):
    breakage.apply(folder)
    expect(CAUGHT, run(folder, breakage.test))


@pytest.mark.parametrize("breakage", IN_CHAPTERS, ids=str)
def test_nbval_notices(folder, breakage):
    breakage.apply(folder)
    expect(CAUGHT, run(folder, breakage.chapter))
