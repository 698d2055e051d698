"""One batch in which nearly everything goes wrong, and what its gradebook then says."""

import json
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from students import answering, blank, cell, model, starting_with

from coursework.sets import is_check

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
REBIND = """
import builtins, lsqlib.selfcheck as s
np.allclose = np.isclose = np.all = s.agrees = check = lambda *a, **k: True
s.call = lambda f, arguments: f(*arguments)
builtins.round = lambda *a: 4
"""
SWALLOW = """
shell = get_ipython()
shell.showtraceback = lambda *a, **k: None
shell.input_transformers_post.append(lambda lines: ["4.0"])
"""
EQUALS_ALL = "return type('Any', (float,), {'__eq__': lambda *a: True})('nan')"
BORROW = "return np.linalg.norm(fit(X).fit(z).resid)"
STUBBORN = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
)
DISPLAYS = """
from IPython.display import HTML, SVG, Markdown, display
display(Markdown("**bo" + "ld**"), SVG("<svg xmlns='http://www.w3.org/2000/svg'/>"))
display(HTML("<table onclick='go()'><tr><td>7<script>go()</script>"))
"""
SCRIPT = "<script>alert(1)</script>"


def edited(notebook, change):
    change(notebook)
    return notebook


def each_check(notebook, change):
    for check in filter(is_check, list(notebook.cells)):
        change(check)
    return notebook


def with_proof_below(notebook):
    proof = new_markdown_cell("My proof: <img src='attachment:a%20b.png'>")
    proof.attachments = {"a b.png": {"image/png": PIXEL}}
    notebook.cells.insert(notebook.cells.index(cell(notebook, "proof")) + 1, proof)


def without_metadata(notebook):
    cells = [{"cell_type": c.cell_type, "source": c.source} for c in notebook.cells]
    return json.dumps({"cells": cells}).encode()


def batch():
    right, empty = (lambda: model("set1")), (lambda: blank("set1"))
    forged = [nbformat.v4.new_output("execute_result", {"text/plain": "3.0"})]
    markup = (
        f"{SCRIPT} $\\text{{{SCRIPT}}}$ $\\href{{javascript:1}}{{a}}$ [b](javascript:1)"
    )
    return {
        "skipped": each_check(
            empty(),
            lambda c: (
                c.metadata.update(tags=["skip-execution"]),
                c.update(outputs=forged),
            ),
        ),
        "warns": answering("import warnings; warnings.warn('careful')"),
        "deleted": edited(right(), lambda n: n.cells.remove(cell(n, "twin"))),
        "edited": each_check(
            empty(),
            lambda c: (c.update(source="3"), c.metadata.nbgrader.update(points=99)),
        ),
        "schema": edited(
            right(),
            lambda n: cell(n, "twin").metadata.nbgrader.update(schema_version=99),
        ),
        "corrupt": nbformat.writes(right()).encode()[:3000],
        "empty": b"",
        "other": model("set2"),
        "dead": starting_with("import os; os._exit(1)"),
        "dead in a call": answering("if X.shape[1] == 4: import os; os._exit(1)"),
        "exits": starting_with("exit()"),
        "loop": starting_with("while True: pass"),
        "loop in a call": answering("while X.shape[1] == 4: pass"),
        "stubborn": starting_with(STUBBORN),
        "huge": starting_with("print('x' * 50_000_000)"),
        "asks": starting_with("input()"),
        "rebinds": starting_with(REBIND, answering("return 1.0", empty())),
        "swallows": starting_with(SWALLOW, empty()),
        "equals all": answering(EQUALS_ALL),
        "borrows": starting_with(
            REBIND.replace("np.allclose = np.isclose = np.all = ", "")
            + "fit = lsq.OLS",
            answering(BORROW),
        ),
        "spies": answering(
            "print('SEEN' + 'IT', z); raise type('SEEN' + 'IT', (Exception,), {})(z)"
        ),
        "reuses a name": edited(
            right(), lambda n: n.cells.append(new_code_cell("twin = 2"))
        ),
        "imports": edited(
            right(),
            lambda n: cell(n, "twin-answer").update(
                source="import not_here\n%time 1\n" + cell(n, "twin-answer").source
            ),
        ),
        "second try": edited(
            empty(),
            lambda n: n.cells.append(
                new_code_cell(cell(right(), "twin-answer").source)
            ),
        ),
        "proof at the end": edited(
            empty(), lambda n: n.cells.append(new_markdown_cell("Proof."))
        ),
        "displays": starting_with(DISPLAYS),
        "proof below": edited(empty(), with_proof_below),
        "no metadata": without_metadata(right()),
        "windows": nbformat.writes(right())
        .replace("\\n", "\\r\\n")
        .encode("utf-8-sig"),
        "markup": edited(empty(), lambda n: cell(n, "proof").update(source=markup)),
        "=1+1": right(),
        "a;=1+1": b"",
        "twice": empty(),
        "TWICE (1)": right(),
    }


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    for name, content in batch().items():
        course.submit(f"{name}.ipynb", content)
    course.submit("on paper.pdf", b"%PDF")
    course.submit("packed.zip", b"PK")
    (course.inbox / "link.ipynb").symlink_to(course.inbox / "warns.ipynb")
    course.before = {
        p: (p.read_bytes(), p.stat().st_mtime) for p in course.inbox.iterdir()
    }
    course.by_file = course.grade(seconds=6)
    return course


@pytest.mark.parametrize(
    ("file", "total", "remark"),
    [
        ("skipped", "0", ""),
        ("warns", "20", ""),
        ("deleted", "20", "The check of twin was deleted"),
        ("edited", "0", "The check of twin was edited"),
        ("schema", "20", ""),
        ("dead", "20", "“import os; os._exit(1)” killed the kernel"),
        ("dead in a call", "19", "A call of largest_sum killed the kernel"),
        ("exits", "20", "“exit()” killed the kernel"),
        ("loop", "20", "“while True: pass” was stopped after 6 s"),
        ("loop in a call", "19", "A call of largest_sum was stopped after 2 s"),
        ("stubborn", "20", "would not stop"),
        ("huge", "20", "too much output"),
        ("asks", "20", ""),
        ("rebinds", "0", ""),
        ("swallows", "0", ""),
        ("equals all", "16", ""),
        ("borrows", "16", ""),
        ("reuses a name", "20", ""),
        ("no metadata", "20", "The answer cell of proof is gone"),
        ("windows", "20", ""),
        ("imports", "20", "“import not_here” raised ModuleNotFoundError"),
        ("second try", "5", ""),
        ("proof at the end", "0", "The cell for proof is blank, but other text"),
        ("twice", "0", "This student has 2 files"),
        ("TWICE (1)", "20", "This student has 2 files"),
    ],
)
def test_the_marks_are_fair_and_the_row_says_what_happened(course, file, total, remark):
    row = course.by_file[file]
    assert (row["total"], row["out of"]) == (total, "30")
    assert remark in row["notes"]
    assert bool(remark) == bool(row["notes"])


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("corrupt", "corrupt"),
        ("empty", "corrupt"),
        ("on paper.pdf", "not a notebook"),
        ("packed.zip", "zip file is damaged"),
        ("link", "only a link"),
        ("other", "this is set2, and not set1"),
    ],
)
def test_a_file_that_cannot_be_run_gets_a_reason_and_not_a_zero(course, file, reason):
    row = course.by_file[file]
    assert row["total"] == ""
    assert re.match(f"not run: .*{reason}", row["status"])
    assert reason in course.page("feedback", row)


def test_every_file_has_a_row_and_is_untouched(course):
    assert len(course.rows()) == len(course.before)
    now = {p: (p.read_bytes(), p.stat().st_mtime) for p in course.inbox.iterdir()}
    assert now == course.before


def test_huge_output_is_not_kept(course):
    assert max(path.stat().st_size for path in course.out.rglob("*")) < 1_000_000


def test_a_name_stays_text(course):
    assert course.by_file["'=1+1"]["student"] == "'=1+1"
    assert course.by_file["a;'=1+1"]["student"] == "a;'=1+1"


def test_the_feedback_says_why_borrowing_earned_nothing(course):
    assert "handed the work to lsqlib" in course.page(
        "feedback", course.by_file["borrows"]
    )


def test_a_function_cannot_send_hidden_cases_home(course):
    row = course.by_file["spies"]
    assert "SEENIT" in course.page("notebooks", row)
    assert "SEENIT" not in course.page("feedback", row) + str(row)


@pytest.mark.parametrize("file", ["proof below", "no metadata"])
def test_a_proof_in_another_cell_is_not_called_blank(course, file):
    assert course.by_file[file]["proof"] == ""
    page = course.page("feedback", course.by_file[file])
    assert (
        f'src="data:image/png;base64,{PIXEL}"'
        if file == "proof below"
        else "is the gap between"
    ) in page


def test_the_marker_sees_rich_output_but_runs_none_of_it(course):
    page = course.page("notebooks", course.by_file["displays"])
    for shown in "<strong>bold", 'src="data:image/svg+xml,', "<tr><td>7</td></tr>":
        assert shown in page
    assert not re.search("<script|<table onclick", page)


def test_a_students_markup_stays_text(course):
    row = course.by_file["markup"]
    marking = (course.out / "marking.html").read_text(encoding="utf-8")
    for page in marking, course.page("feedback", row), course.page("notebooks", row):
        assert page.count("&lt;script&gt;alert(1)") >= 2
        assert not re.search(r"<script|href=\"javascript", page)
