"""The definition of a figure: a drawing function, its controls, and its words."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod
from types import FunctionType
from typing import Any

from IPython.display import display
from IPython.utils.capture import capture_output

from .controls import Choice, Control
from .frames import Readout, frame
from .live import widget

#: The book's build sets this environment variable to ask for every state.
BUILDING = "LSQLIB_BUILDING_BOOK"
MOST_STATES = 250

Draw = Callable[..., Readout | None]
#: The position of each control in its list of values.
State = tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    """What `figure` makes. End a notebook cell with it to show it."""

    draw: Draw
    controls: dict[str, Control]
    panels: int
    caption: str
    alt: str
    _frames: dict[State, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if not self.alt.strip():
            raise ValueError("A figure needs alt text that says what it shows.")
        if not self.caption.strip():
            raise ValueError("A figure needs a caption.")
        if self.panels < 1:
            raise ValueError(f"A figure needs at least one panel, not {self.panels}.")
        for name, control in self.controls.items():
            if not isinstance(control, Control):
                raise ValueError(
                    f"{name} must be a Slider or a Choice, not {control!r}."
                )
        count = prod(len(control.values) for control in self.controls.values())
        if count > MOST_STATES:
            raise ValueError(
                f"The controls make {count} states, and the limit is {MOST_STATES}, "
                "because the book draws every one. Give them fewer values."
            )

    @property
    def name(self) -> str:
        return "fig-" + self.draw.__name__.replace("_", "-")

    @property
    def start(self) -> State:
        return tuple(control.start for control in self.controls.values())

    def states(self) -> Iterator[State]:
        """Every state, with the last control changing fastest."""
        return product(*(range(len(c.values)) for c in self.controls.values()))

    def frame(self, state: State) -> str:
        """Return one state as HTML, drawing it only the first time."""
        if state not in self._frames:
            self._frames[state] = self._draw(state)
        return self._frames[state]

    def draw_ahead(self, state: State) -> None:
        """Draw a state that nobody has asked for yet, and let nothing be seen of it.

        If it raises, warns or prints, it is dropped, to do so again when it is reached.
        """
        if state in self._frames:
            return
        with (
            suppress(Exception),
            capture_output() as said,
            warnings.catch_warnings(record=True) as warned,
        ):
            html = self._draw(state)
            if not (warned or said.stdout or said.stderr or said.outputs):
                self._frames[state] = html

    def _draw(self, state: State) -> str:
        chosen = list(zip(self.controls.items(), state, strict=True))
        draw = partial(self.draw, **{name: c.values[i] for (name, c), i in chosen})
        try:
            return frame(draw, self.panels, self.name, self.alt)
        except Exception as error:
            where = ", ".join(f"{name} = {c.texts[i]}" for (name, c), i in chosen)
            error.add_note(f"While drawing {self.name} at {where or 'its only state'}.")
            raise

    def directive(self) -> str:
        """Return every state, as a directive for the book's build."""
        controls = [
            {
                "label": control.label,
                "texts": control.texts,
                "start": control.start,
                "choice": isinstance(control, Choice),
            }
            for control in self.controls.values()
        ]
        states = list(self.states())
        data = {
            "controls": controls,
            "frames": [self.frame(state) for state in states],
            "start": states.index(self.start),
        }
        content = f"{json.dumps(data)}\n\n{self.caption}"
        return f"````{{interactive-figure}} {self.name}\n\n{content}\n````"

    def _ipython_display_(self) -> None:
        show: Callable[..., object] = display
        if BUILDING in os.environ:
            show({"text/markdown": self.directive()}, raw=True)
        else:
            show(widget(self))
            show({"text/markdown": self.caption, "text/plain": self.caption}, raw=True)

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"


def figure(
    *, caption: str, alt: str, panels: int = 1, **controls: Control
) -> Callable[[Draw], Figure]:
    """Make a figure of the function that this decorates.

    The function takes Matplotlib axes for each panel, then each control's value by
    name. It may return a dictionary of labels and numbers (or text) to print beside
    the picture. `caption` is one paragraph of Markdown; `alt` is plain text.

    >>> from lsqlib.widgets import Slider
    >>> @figure(caption="A line.", alt="A line from the origin.", b=Slider("b", [1, 2]))
    ... def line(ax, b):
    ...     ax.plot([0, 1], [0, b])
    ...     return {"height at 1": b}
    >>> list(line.states())
    [(0,), (1,)]
    """
    caption, alt = " ".join(caption.split()), " ".join(alt.split())

    def define(draw: Draw) -> Figure:
        made = Figure(_with_present_globals(draw), controls, panels, caption, alt)
        # Draw now, because IPython lets a cell pass when only its display fails.
        for state in made.states() if BUILDING in os.environ else [made.start]:
            made.frame(state)
        return made

    return define


def _with_present_globals(draw: Draw) -> Draw:
    """Tie `draw`, and the functions defined beside it, to their variables as they are.

    A control may move after later cells have reused names such as x and y. Without
    this, a live figure would then draw something other than the page does.
    """
    home, present = draw.__globals__, dict(draw.__globals__)

    def tied(old: Any) -> FunctionType:
        new = FunctionType(
            old.__code__, present, None, old.__defaults__, old.__closure__
        )
        new.__kwdefaults__ = old.__kwdefaults__
        return new

    for name, value in home.items():
        if isinstance(value, FunctionType) and value.__globals__ is home:
            present[name] = tied(value)
    return tied(draw)
