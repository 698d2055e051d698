"""Rebuild a submission around the cells that were handed out.

Only the type, the text and the pictures of a student's cells are kept. Their tags,
marks, schema versions and saved outputs never reach nbgrader.
"""

from __future__ import annotations

import json
import re
from copy import deepcopy
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode, v4
from nbgrader.utils import is_locked

from .sets import grade_id, is_check, is_written, names
from .submissions import UnusableError

MOST_CELLS = 2000
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def repair(
    content: bytes, release: NotebookNode, name: str
) -> tuple[NotebookNode, list[str]]:
    """Return the notebook to run, and notes on what had to be put back."""
    submitted = _parse(content)
    masters = {grade_id(cell): cell for cell in release.cells if grade_id(cell)}
    origins = {claim.partition("-")[0] for claim, _ in submitted}.intersection(names())
    if origins and name not in origins:
        raise UnusableError(f"this is {min(origins)}, and not {name}")

    places = _places(submitted, masters)
    notes, missing = [], [key for key in masters if key not in places.values()]
    claimed = {claim for claim, _ in submitted}
    for key in missing:
        column = key.removeprefix(f"{name}-")
        if is_check(masters[key]):
            fate = "edited" if key in claimed else "deleted"
            notes.append(f"The check of {column} was {fate}, and has been put back.")
        elif is_written(masters[key]):
            notes.append(
                f"The answer cell of {column} is gone: see the whole notebook."
            )

    order, cells = list(masters), list[NotebookNode]()

    def put_back(before: int) -> None:
        while missing and order.index(missing[0]) < before:
            master = deepcopy(masters[missing.pop(0)])
            if not is_locked(master):
                master.source = ""  # a stub would overwrite the student's function
            cells.append(master)

    for place, (claim, cell) in enumerate(submitted):
        if key := places.get(place, ""):
            put_back(order.index(key))
            cell.metadata = deepcopy(masters[key].metadata)
        elif claim in missing and cell.cell_type == "markdown":
            put_back(order.index(claim) + 1)  # so that a proof typed into it is found
        cells.append(cell)
    put_back(len(order))

    notebook = NotebookNode({**release, "cells": cells})
    prose = any(
        c.cell_type == "markdown" and not grade_id(c) for c in _filled(notebook)
    )
    for cell in filter(is_written, cells):
        key = grade_id(cell)
        alone = len(answer_cells(notebook, key)) == 1
        if prose or not alone:
            del cell.metadata.nbgrader["checksum"]  # or nbgrader might call it blank
        if prose and alone and cell.source == masters[key].source:
            column = key.removeprefix(f"{name}-")
            notes.append(f"The cell for {column} is blank, but other text was added.")
    return deepcopy(notebook), notes


def answer_cells(notebook: NotebookNode, key: str) -> list[NotebookNode]:
    """Return the student's own cells under the same heading as the cell with this id."""
    section, found = list[NotebookNode](), False
    for cell in _filled(notebook):
        if not is_locked(cell):
            section.append(cell)
        elif cell.cell_type == "markdown" and cell.source.startswith("## "):
            if found:
                break
            section = []
        found = found or grade_id(cell) == key
    return section


def _filled(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.source.strip() or grade_id(cell)]


def _places(
    submitted: list[tuple[str, NotebookNode]], masters: dict[str, NotebookNode]
) -> dict[int, str]:
    """Find a locked cell by its text, and an answer by its id."""
    places: dict[int, str] = {}
    for key, master in masters.items():
        text = master.cell_type, master.source.split()
        found = [
            place
            for place, (claim, cell) in enumerate(submitted)
            if place not in places
            and (
                (cell.cell_type, cell.source.split()) == text
                if is_locked(master)
                else claim == key
            )
        ]
        if found:
            places[found[0]] = key
    return places


def _parse(content: bytes) -> list[tuple[str, NotebookNode]]:
    """Return each cell, after the id that it claims to have been handed out with."""
    try:
        cells = json.loads(content)["cells"]
        if len(cells) > MOST_CELLS:
            raise UnusableError(f"the notebook has more than {MOST_CELLS} cells")
        return [(_claim(cell), _clean(cell)) for cell in cells]
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise UnusableError("the file is corrupt, or is not a notebook") from error


def _claim(cell: dict[str, Any]) -> str:
    try:
        return str(cell["metadata"]["nbgrader"]["grade_id"])
    except (LookupError, TypeError):
        return str(cell.get("id", ""))


def _clean(cell: dict[str, Any]) -> NotebookNode:
    source = "".join(cell["source"]).encode(errors="replace").decode()
    if cell["cell_type"] == "code":
        return v4.new_code_cell(source)
    source = re.sub(
        r"""<img\b[^<>]*?src=["']([^"'<>]+)["'][^<>]*>""", r"![](\1)", source
    )
    for file, bundle in (cell.get("attachments") or {}).items():
        for kind in filter(bundle.__contains__, PICTURES):
            picture = f"data:{kind};base64," + "".join("".join(bundle[kind]).split())
            for spelling in {file, quote(file)}:
                source = source.replace(f"attachment:{spelling}", picture, 1)
    return v4.new_markdown_cell(source)
