"""Show a figure under a kernel, with ipywidgets for its controls."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from html import escape
from traceback import format_exception_only
from typing import TYPE_CHECKING, Any

import ipywidgets

from .controls import Choice, Control
from .frames import stylesheet

if TYPE_CHECKING:
    from .figures import Figure, State

#: Seconds before a state is drawn ahead, in which messages get in and out.
BREATH = 0.03
#: Seconds of stillness before far states are drawn, since a drawing holds up a move.
LULL = 1.0


def widget(figure: Figure) -> Any:
    """Return the controls and the picture, wired together.

    Whatever is drawn, is drawn by the event loop that runs the reader's cells, and so
    never beside one: Matplotlib's settings are global.
    """
    inputs = [_input(control) for control in figure.controls.values()]
    picture = ipywidgets.HTML(figure.frame(figure.start))
    loop, timer = _running_loop(), None

    def plan(steps: Iterator[tuple[float, State]]) -> None:
        """Draw each state after its wait, in place of any earlier plan."""
        nonlocal timer
        if timer:
            timer.cancel()
        if loop and (step := next(steps, None)):
            timer = loop.call_later(step[0], draw_ahead, step[1], steps)

    def draw_ahead(state: State, rest: Iterator[tuple[float, State]]) -> None:
        if picture.comm:  # not closed
            figure.draw_ahead(state)
            plan(rest)

    def redraw(moved: int) -> None:
        here = tuple(control.index for control in inputs)
        try:
            picture.value = figure.frame(here)
        except Exception as error:
            # Jupyter hides errors in callbacks, and the old picture would then mislead.
            message = escape("".join(format_exception_only(error)))
            picture.value = f'<pre role="alert">{message}</pre>'
        plan(_one_move_away(figure, here, moved))

    def on_move(change: Any) -> None:
        moved = inputs.index(change.owner)
        if loop and loop is not _running_loop():  # JupyterLab may use another thread
            loop.call_soon_threadsafe(redraw, moved)
        else:
            redraw(moved)

    for control in inputs:
        control.observe(on_move, names="index")
    plan(_one_move_away(figure, figure.start, 0))
    css = ipywidgets.HTML(f"<style>{stylesheet()}</style>", layout={"display": "none"})
    return ipywidgets.VBox([*inputs, picture, css])


def _one_move_away(
    figure: Figure, here: State, moved: int
) -> Iterator[tuple[float, State]]:
    """Yield a wait and a state for each that one move reaches, the likeliest first."""
    moves = sorted(
        (abs(index - here[i]), i != moved, (*here[:i], index, *here[i + 1 :]))
        for i, control in enumerate(figure.controls.values())
        for index in range(len(control.values))
        if index != here[i]
    )
    last = 1
    for distance, _, state in moves:
        yield LULL if last == 1 < distance else BREATH, state
        last = distance


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _input(control: Control) -> Any:
    kind = (
        ipywidgets.ToggleButtons
        if isinstance(control, Choice)
        else ipywidgets.SelectionSlider
    )
    return kind(
        options=control.texts,
        index=control.start,
        description=control.label,
        style={"description_width": "initial"},
        layout={"width": "95%", "max_width": "560px"},
    )
