"""The questions themselves: what their checks say to right, wrong and idle answers."""

import ast
import re

import numpy as np
import pytest
from students import SETS, blank, full_marks, mistaken, mistakes, model, problem_set

import lsqlib as lsq
from coursework.sets import is_check, is_written, names

MISTAKES = [
    pytest.param(name, mistake, id=f"{name}-{mistake['hint']}")
    for name in SETS
    for mistake in mistakes(name)
]
each_set = pytest.mark.parametrize("name", SETS)


def run(notebook):
    """Run the cells that set up, answer and check, here and not in a kernel."""
    namespace = {}
    for cell in notebook.cells:
        if is_check(cell) or cell.id.endswith(("-setup", "-answer")):
            exec(cell.source, namespace)
    return namespace


def marks(name, namespace):
    return {h.function: h.score(namespace) for h in problem_set(name).hidden.values()}


def visible(name, keyword):
    """Yield each function that a visible check calls, and the check's `keyword`."""
    for cell in filter(is_check, blank(name).cells):
        for node in ast.walk(ast.parse(cell.source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "check":
                for given in node.keywords:
                    if given.arg == keyword:
                        yield ast.unparse(node.args[0]), given.value


@each_set
def test_the_model_passes_every_check(name, capsys):
    assert marks(name, run(model(name))) == full_marks(name)
    said = capsys.readouterr().out
    assert "✗" not in said
    assert all(f"✓ {function} " in said for function in full_marks(name))


@each_set
def test_the_blank_is_told_that_nothing_is_written(name, capsys):
    run(blank(name))
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) >= len(full_marks(name))
    assert all("is not written yet" in line for line in lines)


@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_a_mistake_gets_its_hint_and_loses_its_marks(name, mistake, capsys):
    namespace = run(mistaken(name, mistake))
    assert mistake["hint"] in capsys.readouterr().out
    assert marks(name, namespace) == full_marks(name) | mistake["marks"]
    assert sum(marks(name, namespace).values()) < sum(full_marks(name).values())


@each_set
def test_every_named_mistake_is_tried(name):
    tried = [mistake["hint"] for mistake in mistakes(name)]
    for _, hints in visible(name, "mistakes"):
        for hint in hints.keys:
            assert any(part in hint.value for part in tried), hint.value


@each_set
def test_copying_the_visible_answer_earns_nothing(name):
    namespace, seen = run(model(name)), []
    namespace["check"] = lambda f, *arguments, **_: seen.append((f, f(*arguments)))
    for cell in filter(is_check, blank(name).cells):
        exec(cell.source, namespace)
    assert len(seen) >= len(full_marks(name))
    for function, answer in seen:
        copied = {function.__name__: lambda *_, answer=answer: answer}
        assert not any(marks(name, copied).values()), function.__name__


@each_set
@pytest.mark.parametrize("fill", [0, 1, np.nan, np.inf])
def test_a_constant_of_the_right_shape_earns_nothing(name, fill):
    def flatten(answer):
        if isinstance(answer, tuple | list):
            return [flatten(part) for part in answer]
        return np.full(np.shape(answer), fill)

    right = run(model(name))
    idle = {f: lambda *a, f=f: flatten(right[f](*a)) for f in full_marks(name)}
    assert marks(name, idle) == dict.fromkeys(idle, 0)


@each_set
def test_calling_lsqlib_earns_nothing(name):
    right, design = run(model(name)), lsq.design
    helped = {
        f: lambda *a, f=f: (design([1, 2]), right[f](*a))[1] for f in full_marks(name)
    }
    assert marks(name, helped) == dict.fromkeys(helped, 0)


@pytest.mark.parametrize("name", names())
def test_the_headings_give_the_marks_that_the_cells_carry(name):
    problems = problem_set(name)
    text = "\n".join(c.source for c in blank(name).cells if c.cell_type == "markdown")
    points = [cell.metadata.nbgrader.points for cell in problems.questions.values()]
    assert list(map(int, re.findall(r"^## .*\((\d+) marks\)$", text, re.M))) == points
    assert f"carries {sum(points)} marks" in text
    for question, hidden in problems.hidden.items():
        assert problems.column(question) == hidden.function
        assert len({case.label for case in hidden.cases}) == len(hidden.cases) >= 3


@pytest.mark.parametrize("name", names())
def test_every_written_answer_has_a_rubric_that_adds_up(name):
    written = list(filter(is_written, problem_set(name).questions.values()))
    assert len(written) >= 2
    for cell in written:
        steps = re.findall(r"^- (\d+):", cell.source.split("**Rubric.**")[1], re.M)
        assert sum(map(int, steps)) == cell.metadata.nbgrader.points


@pytest.mark.parametrize("name", names())
def test_the_prose_is_plain_markdown(name):
    for cell in problem_set(name).source.cells:
        if cell.cell_type == "markdown":
            assert not re.search(r":::|```\{|\{[\w:]+\}`|\$\$ \(", cell.source)
