"""Turn a student's Markdown into HTML that needs no script and can carry none."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt
mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = """accent columnalign display displaystyle fence form linethickness lspace
mathvariant maxsize minsize movablelimits notation rspace stretchy width"""


def _formula(tex: str, display: bool) -> str:
    """Return MathML, or the TeX as it was typed if that cannot be done faithfully."""
    source = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", tex)
    source = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", source)
    try:
        if re.search(r"\\(def|(re)?new(command|environment))", tex):  # they can recurse
            raise ValueError
        mathml = convert(source, display="block" if display else "inline")
    except Exception:
        return f"<code>{escape(tex)}</code>"
    # The converter leaves the signs in \text{...} as they are, so they could make tags.
    mathml = re.sub(r"<(?!/?m[a-z]+[ />])", "&lt;", mathml)
    return nh3.clean(
        mathml, set(_TAGS.split()), attributes={"*": set(_ATTRIBUTES.split())}
    )


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(
        dollarmath_plugin,
        allow_labels=False,
        double_inline=True,
        renderer=lambda tex, options: _formula(tex, options["display_mode"]),
    )
    .use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
)


@lru_cache(512)
def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))
