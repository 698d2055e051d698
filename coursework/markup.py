"""Turn a student's Markdown into HTML that needs no script and can carry none."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup

_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt
mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = """accent columnalign display displaystyle fence form linethickness lspace
mathvariant maxsize minsize movablelimits notation rspace stretchy width"""
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
# As in Jupyter, mathematics is set aside first, or a line that begins with + is a list.
# The lengths are bounded so that a stray opening mark cannot make the search slow.
_PIECES = re.compile(
    r"""(?P<plain> ```.{0,5000}?``` | `[^`\n]*` | \\[\\$] )
    | \$\$(?P<block>.{1,5000}?)\$\$ | \\\[(?P<bracket>.{1,5000}?)\\\]
    | (?P<environment>\\begin\{(?P<name>[\w*]+)\}.{0,5000}?\\end\{(?P=name)\})
    | \$(?P<inline>(?:(?!\n\n)[^$]){1,1000})\$ | \\\((?P<round>.{1,1000}?)\\\)""",
    re.DOTALL | re.VERBOSE,
)
# What the converter does not know, and the nearest thing that it does.
_SPELLINGS = {
    r"\\(begin|end)\{(aligned|eqnarray\*?|gather(ed|\*)?)\}": r"\\\1{align*}",
    r"\\(begin|end)\{equation\*?\}": "",
    r"(\\\\)\[[\d.]+\w\w\]": r"\1",
}


@lru_cache(512)
def markdown(text: str) -> Markup:
    formulas = []

    def set_aside(piece: re.Match[str]) -> str:
        if piece["plain"]:
            return piece[0]
        display = piece["block"] or piece["bracket"] or piece["environment"]
        formulas.append(
            _formula(display or piece["inline"] or piece["round"], bool(display))
        )
        return f"\ue000{len(formulas) - 1}\ue000"

    page = _MARKDOWN.render(_PIECES.sub(set_aside, text.replace("\ue000", "")))
    # Not inside a tag, such as in a picture's description.
    return Markup(
        re.sub("<[^>]*>|\ue000([0-9]+)\ue000", lambda m: _back(m, formulas), page)
    )


def table(html: str) -> Markup:
    """Keep the rows and cells of a table that a notebook displayed, and nothing else."""
    tags = {"table", "caption", "thead", "tbody", "tr", "th", "td"}
    return Markup(nh3.clean(html, tags, attributes={"*": {"colspan", "rowspan"}}))


def _back(mark: re.Match[str], formulas: list[str]) -> str:
    return "".join(formulas[int(mark[1]) :][:1]) if mark[1] else mark[0]


def _formula(tex: str, display: bool) -> str:
    """Return MathML, or the TeX as it was typed if that cannot be done faithfully."""
    source = tex
    for spelling, known in _SPELLINGS.items():
        source = re.sub(spelling, known, source)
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
