"""Find the coursework's solutions, hidden checks and rubrics in text that must have none."""

import re
from functools import cache

import nbformat
from project import ROOT

SOURCES = sorted(ROOT.glob("coursework/source/*/*.ipynb"))
REGION = re.compile(r"### BEGIN (SOLUTION|HIDDEN TESTS)\n(.*?)### END \1", re.S)


def _letters(text):
    """Drop what highlighting, JSON and Markdown would change."""
    return re.sub(r"\\n|[\W_]", "", text)


@cache
def secrets(kind):
    """Return the "SOLUTION"s, the "HIDDEN TESTS" or the "WRITTEN" answers' paragraphs."""
    found = []
    for cell in (cell for path in SOURCES for cell in nbformat.read(path, 4).cells):
        if cell.cell_type == "code":
            found += [m[2] for m in REGION.finditer(cell.source) if m[1] == kind]
        elif kind == "WRITTEN" and cell.metadata.nbgrader.solution:
            found += [line for line in cell.source.splitlines() if len(line) > 100]
    if kind == "HIDDEN TESTS":  # a single statement of one is a leak too
        found += re.findall(r"^ *(case\(.{30,}\))$", "\n".join(found), re.M)
    return {_letters(text): text for text in found}


def leaks(text, kinds=("SOLUTION", "HIDDEN TESTS", "WRITTEN")):
    letters = _letters(text)
    return [s for kind in kinds for key, s in secrets(kind).items() if key in letters]
