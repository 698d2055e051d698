"""Draw one state of a figure as HTML: an SVG for each panel, and the key numbers.

Panels are separate pictures, each about as wide as a phone, so that they stack on a
narrow screen instead of shrinking. Colours become CSS variables, so that one frame
serves both the light and the dark theme.
"""

from __future__ import annotations

import gc
import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from html import escape
from importlib.resources import files
from io import StringIO
from zlib import crc32

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from .. import style

Readout = Mapping[str, str | float]

WIDTH, HEIGHT = 270, 225  # points, shown at 4/3 of a pixel each
# Fixed margins keep the axes still while a control moves.
AXES = (0.2, 0.17, 0.75, 0.735)
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "lsq", "text.parse_math": False}
_PLACE = r' x="([^"]*)" y="([^"]*)" '
_POINTS = re.compile(
    rf'<use (?P<shape>href="[^"]*"){_PLACE}(?P<style>style="[^"]*")/>'
    rf"(?:\s*<use (?P=shape){_PLACE}(?P=style)/>){{9,}}"
)
_DARK_THEMES = (
    'html[data-theme="dark"]',  # the book
    'body[data-jp-theme-light="false"]',  # JupyterLab
    'html[theme="dark"]',  # Colab
    "body.vscode-dark",
)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Let a frame's many objects die young, or they set off sweeps of the whole heap."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_no_collection()
def frame(draw: Callable[..., Readout | None], panels: int, name: str, alt: str) -> str:
    """Call `draw` with fresh axes for each panel, and return the result as HTML."""
    settings: dict = {**style.RC, **_SVG}  # type: ignore[type-arg]
    with matplotlib.rc_context(settings):
        sheets = [pickle.loads(_blank_sheet()) for _ in range(panels)]
        readout = draw(*(sheet.axes[0] for sheet in sheets)) or {}
        pictures = "".join(_svg(sheet, f"{name}-{i}") for i, sheet in enumerate(sheets))
    entries = "".join(
        f"<div><dt>{escape(label)}</dt><dd>{escape(_text(value))}</dd></div>"
        for label, value in readout.items()
    )
    return (
        f'<div class="lsq-frame lsq-panels-{panels} tex2jax_ignore mathjax_ignore">'
        f'<div class="lsq-picture" role="img" aria-label="{escape(alt)}">{pictures}</div>'
        + (f'<dl class="lsq-readout">{entries}</dl>' if entries else "")
        + "</div>"
    )


def stylesheet() -> str:
    """Return the CSS that frames need, in a notebook and on the page alike."""
    dark = "".join(f"--lsq-{light[1:]}:{dark};" for light, dark in style.DARK.items())
    layout = (files("lsqlib.widgets") / "frames.css").read_text(encoding="utf-8")
    return f"{','.join(_DARK_THEMES)}{{{dark}}}\n{layout}"


@cache
def _blank_sheet() -> bytes:
    """Return empty axes, pickled: a copy costs far less than new axes and their ticks."""
    sheet = Figure((WIDTH / 72, HEIGHT / 72), frameon=False)
    ax = sheet.add_axes(AXES)
    for axis in ax.xaxis, ax.yaxis:
        axis.get_major_ticks(7)
    return pickle.dumps(sheet)


def _text(value: str | float) -> str:
    text = value if isinstance(value, str) else f"{value:.4g}"
    return re.sub(r"(?<![^\s(e])-(?=\d)", "−", text)


def _svg(sheet: Figure, prefix: str) -> str:
    file = StringIO()
    FigureCanvasSVG(sheet).print_svg(file)  # type: ignore[no-untyped-call]
    svg = file.getvalue()
    # From here on: no metadata, and no style element, which would apply to the page.
    svg = svg[svg.index('<g id="figure_1">') :].replace("xlink:href", "href")
    svg = _POINTS.sub(_as_markers, svg)
    svg = re.sub(r"<[^>]+>", lambda tag: _compact(tag[0], prefix), svg)
    svg = re.sub(r">\s+<", "><", svg).strip()
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" aria-hidden="true">{svg}'


def _as_markers(points: re.Match[str]) -> str:
    """Make one element of many like points, which a browser then shows much sooner."""
    name, places = f"k{crc32(points[0].encode()):x}", re.findall(_PLACE, points[0])
    return (
        f'<marker id="{name}" markerUnits="userSpaceOnUse" overflow="visible">'
        f"<use {points['shape']} {points['style']}/></marker>"
        f'<polyline points="{" ".join(map(",".join, places))}" '
        f'style="fill: none; marker: url(#{name})"/>'
    )


def _compact(tag: str, prefix: str) -> str:
    tag = re.sub(r'^<g id="[^"]*"', "<g", tag)
    tag = re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}-", tag)
    tag = re.sub(r'font-family: [^;"]*;?', "", tag)
    if ' d="' in tag:  # a hundredth of a point is finer than any screen
        tag = re.sub(r"(\.\d\d)\d+", r"\1", tag)
    tag = re.sub(r"(?<=: )#([0-9a-f]{6})\b", r"var(--lsq-\1,#\1)", tag)
    return re.sub(r"\s+", " ", tag)
