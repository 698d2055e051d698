"""Every set, through the real grader: the model, the blank, and a typical wrong answer."""

from html import unescape

import pytest
from answers import leaks
from students import SETS, blank, full_marks, mistaken, mistakes, model


@pytest.mark.parametrize("name", SETS)
def test_right_blank_and_wrong(new_course, name):
    course, mistake, full = new_course(name), mistakes(name)[0], full_marks(name)
    course.submit("right.ipynb", model(name))
    course.submit("blank.ipynb", blank(name))
    course.submit("wrong.ipynb", mistaken(name, mistake))
    rows = course.grade()

    marks = {who: {q: float(row[q]) for q in full} for who, row in rows.items()}
    assert marks["right"] == full
    assert marks["blank"] == dict.fromkeys(full, 0)
    assert marks["wrong"] == full | mistake["marks"]
    assert (rows["right"]["total"], rows["right"]["out of"]) == ("20", "30")
    assert rows["right"]["status"].startswith("to mark: ")
    assert (rows["blank"]["total"], rows["blank"]["status"]) == ("0", "marked")
    assert [row["notes"] for row in rows.values()] == ["", "", ""]
    assert [line[:5] for line in course.said] == ["[1/3]", "[2/3]", "[3/3]"]

    assert "When run, this cell" not in course.page("notebooks", rows["right"])
    assert "gave a wrong answer" in course.page("feedback", rows["wrong"])
    assert leaks(unescape(course.page("feedback", rows["blank"]))) == []
    for row in rows.values():
        page = unescape(course.page("feedback", row))
        assert leaks(page, ["HIDDEN TESTS"]) == []
        assert "Rubric" not in page
