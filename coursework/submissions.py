"""Find the submissions in a folder or a zip file, and work out whose each one is."""

from __future__ import annotations

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import product
from pathlib import Path, PurePosixPath
from typing import IO
from unicodedata import normalize

from .sets import names

LARGEST_MB = 200
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "index.html"}
# How course sites name what they hand over. The number tells namesakes apart.
SITES = [
    r"(?P<name>.+)_(?P<number>\d+)_assignsubmission_",  # Moodle
    r"(?P<name>.+)_attempt_\d{4}-\d\d-\d\d",  # Blackboard
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) - ",  # Brightspace
    r"(?P<name>.+?)(?:_late)?_(?P<number>\d{3,})_\d{3,}_",  # Canvas
]

Opener = Callable[[], IO[bytes]]


class UnusableError(Exception):
    """A submission cannot be graded. The message says why, to student and instructor."""


@dataclass(frozen=True)
class Submission:
    """One file. Its id is safe as a file name, and is the same on every run."""

    id: str
    student: str
    file: str
    opener: Opener

    def read(self) -> bytes:
        try:
            with self.opener() as stream:
                content = stream.read(LARGEST_MB * 2**20 + 1)
        except UnusableError:
            raise
        except Exception as error:  # each kind of damaged zip has its own
            raise UnusableError("the file could not be read") from error
        if len(content) > LARGEST_MB * 2**20:
            raise UnusableError(f"the file is larger than {LARGEST_MB} MB")
        return content


def find(place: Path, name: str, stack: ExitStack, out: Path) -> list[Submission]:
    """Return every notebook for set `name`, and a file for each student who has none.

    Zip files stay open on `stack`. The folder `out` holds results, and is passed over.
    """
    files = sorted(_files(place, stack, out), key=lambda file: file[0])
    # nbgrader collects every set into one tree, a stamped folder for each.
    stamped = {path.parent for path, _ in files if path.name == "timestamp.txt"}
    other_sets = set(names()) - {name}
    files = [
        (path, opener)
        for path, opener in files
        if not any(p.startswith(".") or p.lower() in CLUTTER for p in path.parts)
        and not (path.parent in stamped and path.parent.name in other_sets)
    ]
    notebooks = [path for path, _ in files if _is_notebook(path)]
    if not notebooks:
        raise ValueError(f"There are no notebooks (.ipynb files) in {place}.")
    owner, by_student = _owners(notebooks, name), defaultdict(list)
    for path, opener in files:
        student = owner(path)
        by_student[student.casefold()].append((student, path, opener))
    submissions, seen = [], Counter[str]()
    for key, own in by_student.items():
        for student, path, opener in [f for f in own if _is_notebook(f[1])] or own[:1]:
            label = f"{key}/{path.name}"
            seen[label] += 1
            digest = sha256(f"{label}/{seen[label]}".encode()).hexdigest()[:8]
            slug = re.sub(r"\W+", "-", key).strip("-")[:40] or "student"
            submissions.append(
                Submission(f"{slug}-{digest}", student, str(path), opener)
            )
    return submissions


def _files(
    place: Path, stack: ExitStack, out: Path
) -> Iterator[tuple[PurePosixPath, Opener]]:
    if not place.exists():
        raise ValueError(f"There is no file or folder {place}.")
    root = place if place.is_dir() else place.parent
    for file in place.rglob("*") if place.is_dir() else [place]:
        path = _path(file.relative_to(root).as_posix())
        if file.is_symlink():  # it could lead to the solutions
            yield path, partial(_refuse, "the file is only a link to another")
        elif file.is_file() and not file.is_relative_to(out):
            yield from _unpack(path, partial(_open, file), stack, depth=2)


def _unpack(
    path: PurePosixPath, opener: Opener, stack: ExitStack, depth: int
) -> Iterator[tuple[PurePosixPath, Opener]]:
    """Treat a zip file as a folder. Nothing is extracted, so no name in it is trusted."""
    if path.suffix.lower() != ".zip" or not depth:
        yield path, opener
        return
    try:
        archive = zipfile.ZipFile(stack.enter_context(opener()))
        members = [member for member in archive.infolist() if not member.is_dir()]
    except Exception:
        members = []
    if not members:
        yield path, partial(_refuse, "the zip file is damaged or empty")
    for member in members:
        inner = path / _path(member.filename.lstrip("/"))
        yield from _unpack(inner, partial(archive.open, member), stack, depth - 1)


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _refuse(reason: str) -> IO[bytes]:
    raise UnusableError(reason)


def _path(text: str) -> PurePosixPath:
    printable = "".join(c if c.isprintable() else " " for c in normalize("NFC", text))
    return PurePosixPath(*(part for part in printable.split("/") if part != ".."))


def _is_notebook(path: PurePosixPath) -> bool:
    return ".ipynb" in path.name.lower()  # browsers sometimes add .txt or .json


def _owners(
    notebooks: list[PurePosixPath], name: str
) -> Callable[[PurePosixPath], str]:
    """Return a function that names a file's student, in the layout of these notebooks."""

    def below(folder: PurePosixPath, path: PurePosixPath) -> tuple[str, ...]:
        return path.relative_to(folder).parts if folder in path.parents else path.parts

    # A folder that holds every notebook is only a wrapper, unless the name is in it.
    wrapper = next(
        (
            folder
            for folder in notebooks[0].parents
            if all(folder in path.parents for path in notebooks)
            and any(_tidy(p, name) for path in notebooks for p in below(folder, path))
        ),
        PurePosixPath(),
    )
    loose = any(path.parent == wrapper for path in notebooks)

    def owner(path: PurePosixPath) -> str:
        for part, site in product(path.parts[::-1], SITES):
            if match := re.match(site, part, re.IGNORECASE):
                number = match.groupdict().get("number")
                person = _tidy(match["name"], name) or match["name"]
                return f"{person} ({number})" if number else person
        parts = below(wrapper, path)
        # Beside loose notebooks, a folder such as "late" is not a student.
        if loose and not parts[0].lower().endswith(".zip"):
            parts = parts[::-1]
        return next(filter(None, (_tidy(part, name) for part in parts)), path.name)

    return owner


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
