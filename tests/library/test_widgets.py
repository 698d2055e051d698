import asyncio
import gc
import re
import threading
import warnings

import pytest
from matplotlib.figure import Figure

from lsqlib import style
from lsqlib.widgets import Choice, Slider, figure, frames, live
from lsqlib.widgets.live import widget

WORDS = {"caption": "A line.", "alt": "A line."}


@pytest.fixture
def line():
    @figure(
        **WORDS,
        b=Slider("slope", [-1, 0, 2], start=2),
        sign=Choice("side", {"above": 1, "<below>": -1}),
    )
    def line(ax, b, sign):
        ax.plot([0, 1], [0, sign * b], **style.OLS)
        ax.set(ylim=(-3, 3))
        return {"run": sign / b}

    return line


def test_each_live_control_redraws(line):
    slider, choice, picture, _ = widget(line).children
    assert "<dd>0.5</dd>" in picture.value
    slider.index = 0
    assert "<dd>−1</dd>" in picture.value
    choice.index = 1
    assert picture.value == line.frame((0, 1))
    assert "<dd>1</dd>" in picture.value


def test_a_live_error_replaces_the_picture(line):
    slider, _, picture, _ = widget(line).children
    slider.index = 1
    assert "ZeroDivisionError" in picture.value
    assert "b = 0, sign = above" in picture.value
    assert "<svg" not in picture.value


@pytest.fixture
def idle(monkeypatch):
    """Await this to let the event loop do all that it has planned."""
    monkeypatch.setattr(live, "BREATH", 0)
    monkeypatch.setattr(live, "LULL", 0)

    async def idle():
        for _ in range(100):
            await asyncio.sleep(0)

    return idle


@pytest.fixture
def logged():
    """A figure, and the thread that drew each of its states, in order."""
    log = []

    @figure(**WORDS, a=Slider("a", range(4)), b=Slider("b", range(2)))
    def logged(ax, a, b):
        log.append(((a, b), threading.current_thread()))

    log.clear()
    return logged, log


def test_an_idle_kernel_draws_what_one_move_reaches_and_stops(logged, idle):
    shown, log = logged

    async def read():
        _, b, picture, _ = widget(shown).children
        assert log == []
        await idle()
        assert [state for state, _ in log] == [(1, 0), (0, 1), (2, 0), (3, 0)]
        assert picture.value == shown.frame((0, 0))
        log.clear()
        b.index = 1
        assert log == []
        b.index = 0  # which cancels the plans made at b = 1
        await idle()
        b.index = 1
        picture.close()
        await idle()
        assert log == []

    asyncio.run(read())


def test_a_move_from_another_thread_is_drawn_where_the_cells_run(logged, idle):
    shown, log = logged

    async def read():
        a = widget(shown).children[0]
        subshell = threading.Thread(target=setattr, args=(a, "index", 3))
        subshell.start()
        subshell.join()
        assert log == []
        await idle()
        assert log[0] == ((3, 0), threading.current_thread())

    asyncio.run(read())


def test_a_state_drawn_ahead_keeps_its_trouble_until_it_is_reached(idle, capsys):
    @figure(**WORDS, b=Slider("b", range(4)))
    def noisy(ax, b):
        if b == 1:
            print("printed")
        if b == 2:
            warnings.warn("warned", stacklevel=1)
        return {"inverse": 1 / (3 - b)}

    async def read():
        slider, picture, _ = widget(noisy).children
        with warnings.catch_warnings(record=True) as warned:
            await idle()
        assert not warned
        assert capsys.readouterr() == ("", "")
        slider.index = 1
        assert capsys.readouterr().out == "printed\n"
        with pytest.warns(UserWarning, match="warned"):
            slider.index = 2
        slider.index = 3
        assert "ZeroDivisionError" in picture.value
        assert gc.isenabled()

    asyncio.run(read())


@pytest.mark.parametrize(
    "change",
    [
        lambda ax: ax.set(xticks=range(12), yticks=[]),
        lambda ax: ax.set(yscale="log", ylim=(1, 1e4)),
        lambda ax: (ax.tick_params(labelrotation=30, length=0), ax.grid()),
        lambda ax: ax.spines["left"].set_position("center"),
        lambda ax: (ax.bar(["a", "b"], [1, 2]), ax.twinx()),
    ],
)
def test_copied_axes_draw_as_new_ones_do_and_keep_nothing(change, monkeypatch):
    def draw(ax):
        change(ax)

    def plain(ax):
        ax.plot([1, 2])

    def new_sheet(_):
        sheet = Figure((frames.WIDTH / 72, frames.HEIGHT / 72), frameon=False)
        sheet.add_axes(frames.AXES)
        return sheet

    copied = [frames.frame(each, 1, "name", "alt") for each in (draw, plain)]
    monkeypatch.setattr(frames.pickle, "loads", new_sheet)
    assert copied == [frames.frame(each, 1, "name", "alt") for each in (draw, plain)]


def test_like_points_become_one_element():
    @figure(**WORDS)
    def points(ax):
        ax.plot(range(30), **style.DATA)
        ax.scatter(range(20), range(20), color=style.RED)

    html = points.frame(())
    runs = re.findall(r'<polyline points="([^"]*)"[^>]*url\(#([^)]*)\)', html)
    assert [len(places.split()) for places, _ in runs] == [20, 30]
    assert [name for _, name in runs] == re.findall(r'<marker id="([^"]*)"', html)


def test_later_cells_cannot_change_a_figure():
    notebook = {"figure": figure, "Slider": Slider, "WORDS": WORDS}
    exec(
        "x = 10\n"
        "def helper(): return x\n"
        "@figure(**WORDS, b=Slider('b', [1, 2]))\n"
        "def total(ax, b): return {'total': b + x + helper()}\n"
        "x = 1000",
        notebook,
    )
    assert "<dd>22</dd>" in notebook["total"].frame((1,))


def test_every_colour_follows_the_theme(line):
    html = line.frame(line.start)
    colours = set(re.findall(r"var\(--lsq-\w+,(#\w+)\)", html))
    assert style.BLUE in colours
    assert colours <= set(style.DARK)
    assert not re.search(r": #[0-9a-f]{6}", html)


def test_text_stays_text():
    @figure(caption="A.", alt='"><b>alt')
    def still(ax):
        ax.set_title("<b>$5 and $6 0.12345")
        return {"<b>label": "<b>value"}

    html = still.frame(())
    assert "<b>" not in html
    assert "&lt;b&gt;$5 and $6 0.12345" in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"alt": " "}, "alt text"),
        ({"caption": ""}, "caption"),
        ({"panels": 0}, "panel"),
        ({"b": [1, 2]}, "Slider or a Choice"),
        ({"b": Slider("b", range(20)), "c": Slider("c", range(20))}, "400 states"),
    ],
)
def test_a_bad_figure_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        figure(**{**WORDS, **arguments})(lambda ax: None)


def test_a_bad_control_is_refused():
    with pytest.raises(ValueError, match="read differently"):
        Slider("b", [0.11, 0.12], show="{:.1f}")
    with pytest.raises(ValueError, match="no value 3"):
        Slider("b", [1, 2], start=3)
    with pytest.raises(ValueError, match="label"):
        Choice("", ["a", "b"])
