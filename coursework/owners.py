"""Work out, from the names of files and folders, whose each file is.

Where a layout could be read in two ways, the name keeps both the folder and the file,
so that two students are never taken for one.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import PurePosixPath

# How course sites name what they hand over. The number tells namesakes apart.
SITES = [
    r"(?P<name>.+)_(?P<number>\d+)_assignsubmission_",  # Moodle
    r"(?P<name>.+)_attempt_\d{4}-\d\d-\d\d",  # Blackboard
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) - ",  # Brightspace
    r"(?P<name>.+?)(?:_late)?_(?P<number>\d{3,})_\d{3,}_",  # Canvas
]


class Owners:
    """The students in one download, given the paths of its notebooks for set `name`."""

    def __init__(self, notebooks: list[PurePosixPath], name: str) -> None:
        self.name = name
        # A folder around several notebooks is only a wrapper.
        around = notebooks[0].parents if len(notebooks) > 1 else ()
        shared = (
            f for f in around if all(path.is_relative_to(f) for path in notebooks)
        )
        self.wrapper = next(shared, PurePosixPath())

        counts = Counter(self._parts(path)[0] for path in notebooks)
        loose = any(path.parent == self.wrapper for path in notebooks)
        single = list(counts.values()).count(1)
        self.folder_each = not loose and 2 * single >= len(notebooks) > 1

        stems = defaultdict(set)
        for path in notebooks:
            stems[path.parent].add(_tidy(path.name, name).casefold())
        # A file's name is a student's if it lies loose, or among others such.
        groups = (own for f, own in stems.items() if f == self.wrapper or len(own) > 1)
        self.people = set[str]().union(*groups) - {""}
        self.folders = {
            path.parent: self._joined(path)
            for path in notebooks
            if path.parent != self.wrapper and not self._is_named(path)
        }

    def __call__(self, path: PurePosixPath) -> str:
        for part, site in product(path.parts[::-1], SITES):
            if match := re.match(site, part, re.IGNORECASE):
                number = match.groupdict().get("number")
                person = _tidy(match["name"], self.name) or match["name"]
                return f"{person} ({number})" if number else person
        if self.folder_each:
            return self._joined(path).partition("/")[0]
        if self._is_named(path):
            return _tidy(path.name, self.name)
        folders = (self.folders[f] for f in path.parents if f in self.folders)
        return next(folders, self._joined(path))

    def _is_named(self, path: PurePosixPath) -> bool:
        return _tidy(path.name, self.name).casefold() in self.people

    def _parts(self, path: PurePosixPath) -> tuple[str, ...]:
        inside = path.is_relative_to(self.wrapper)
        return (path.relative_to(self.wrapper) if inside else path).parts

    def _joined(self, path: PurePosixPath) -> str:
        parts = filter(None, (_tidy(part, self.name) for part in self._parts(path)))
        return "/".join(parts) or self.wrapper.name or path.name


def _tidy(part: str, name: str) -> str:
    """Take from a file's name its ending, the set's name, and the marks of a copy."""
    title = re.sub(r"(\d+)", r"[ _-]*0?\1", name)
    for noise in (
        r"\.ipynb.*|\.(zip|pdf|py|txt|html|docx?|json)$",
        r"^copy of |( ?\(\d{1,2}\)|[ -]+copy ?\d*)+$",
        rf"(?<![^\W_])(problem[ _-]*)?{title}(?![^\W_])",
    ):
        part = re.sub(noise, "", part, flags=re.IGNORECASE)
    return part.strip(" _-")
