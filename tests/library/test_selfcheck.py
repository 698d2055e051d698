"""What the problem sets' visible checks tell a student."""

import numpy as np
import pandas as pd
import pytest

import lsqlib as lsq
from lsqlib.selfcheck import check


@pytest.fixture
def said(capsys):
    def said(*arguments, **options):
        check(*arguments, **options)
        return capsys.readouterr().out

    return said


@pytest.mark.parametrize(
    "answer",
    [
        (1, 2),
        [[1], [2]],
        np.array([[1.0], [2]]),
        pd.Series([1, 2]),
        np.array([1, 2 + 0j]),
    ],
)
def test_ordinary_forms_of_one_answer_agree(said, answer):
    assert said(lambda: answer, gives=[1, 2]).startswith("✓")


def test_a_wrong_answer_gets_its_hint(said):
    text = said(
        lambda: (1, 3), gives=[1, 2], mistakes={"Near.": (1, 3), "Far.": (9, 9)}
    )
    assert text.endswith("gave [1, 3], and should give [1, 2].\n  Near.\n")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "Is a `return` missing?"),
        ("12", "should return real numbers"),
        (np.eye(2), "gave a 2 × 2 array, and should give 2 numbers"),
        ([np.nan, 2], "gave [nan, 2]"),
    ],
)
def test_an_answer_of_the_wrong_kind_is_named(said, answer, words):
    assert words in said(lambda: answer, gives=[1, 2])


def test_an_error_shows_the_students_own_line(said):
    def invert(A):
        return np.linalg.inv(A)

    text = said(invert, np.zeros((2, 2)), gives=1)
    assert "LinAlgError" in text
    assert "in the line: return np.linalg.inv(A)" in text


def test_an_answer_that_a_test_cannot_take_fails(said):
    assert "Give two." in said(lambda: 1, needs={"Give two.": lambda pair: pair[1] > 0})


def test_a_function_cannot_spoil_its_arguments(said):
    x = np.ones(2)
    assert said(lambda x: np.negative(x, out=x), x, gives=[-1, -1]).startswith("✓")
    assert list(x) == [1, 1]


def test_borrowing_is_noticed(said):
    renamed = lsq.design
    assert "calls lsqlib" in said(lambda: renamed([2, 3])[0], gives=[1, 2])


def test_a_check_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="could not fail"):
        check(len, [])
