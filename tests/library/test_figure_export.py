"""What a figure hands to the book's build."""

import json

import pytest

from lsqlib import style
from lsqlib.widgets import Choice, Slider, figure
from lsqlib.widgets.frames import stylesheet


def test_the_directive_has_every_state_and_opens_at_the_start():
    @figure(
        caption="A product.",
        alt="Empty axes.",
        a=Slider("a", [1, 2], start=2),
        b=Choice("b", {"ten": 10, "seven": 7}, start="seven"),
    )
    def a_product(ax, a, b):
        return {"ab": a * b}

    opening, data, caption = a_product.directive().split("\n\n")
    assert opening == "````{interactive-figure} fig-a-product"
    assert caption == "A product.\n````"
    data = json.loads(data)
    assert data["start"] == 3
    for frame, product in zip(data["frames"], [10, 7, 20, 14], strict=True):
        assert f"<dd>{product}</dd>" in frame


def test_the_dark_theme_replaces_every_colour():
    for light, dark in style.DARK.items():
        assert f"--lsq-{light[1:]}:{dark};" in stylesheet()


def test_the_build_is_never_asked_for_too_many_states():
    def define(count):
        made = figure(caption="A.", alt="A.", a=Slider("a", range(count)))
        return made(lambda ax, a: None)

    assert len(list(define(250).states())) == 250
    with pytest.raises(ValueError, match="251 states"):
        define(251)
