"""Proofs as students type them, turned into the marker's pages."""

import re
from html import unescape

import pytest
from students import problem_set

from coursework.markup import markdown
from coursework.sets import names


def seen(text):
    return "".join(unescape(re.sub("<[^>]*>", "", markdown(text))).split())


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("So\n$$\na\n+ b\n- c\n$$\nand $x_1 * y_1 * z$.", "Soa+b−candx1*y1*z."),
        (r"\[a < b\] and \(c\)", "a<bandc"),
        (r"\begin{eqnarray*} a &=& b \\[2pt] &=& c \end{eqnarray*}", "a=b=c"),
        (r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$", "a=b=c"),
        (r"It costs \$1, and `$x$` is code.", "Itcosts$1,and$x$iscode."),
        (r"$\text{if a<b}$", "ifa<b"),
        (r"$\def\a{\a}\a$", r"\def\a{\a}\a"),
    ],
)
def test_no_sign_is_lost_or_added(typed, shown):
    assert seen(typed) == shown


def test_mathematics_stays_out_of_attributes():
    assert "<math" not in markdown('![$x$](a.png "$y$")')


@pytest.mark.parametrize("name", names())
def test_the_sets_own_mathematics_is_all_typeset(name):
    for cell in problem_set(name).source.cells:
        if cell.cell_type == "markdown":
            assert not re.findall(r"[\\$]\w*", seen(cell.source))
