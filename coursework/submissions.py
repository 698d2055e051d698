"""Find the submissions in a folder or a zip file."""

from __future__ import annotations

import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import IO
from unicodedata import normalize

from .owners import Owners
from .sets import names

LARGEST_MB = 200
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "index.html"}

Opener = Callable[[], IO[bytes]]


class UnusableError(Exception):
    """A submission cannot be graded. The message says why, to student and instructor."""


@dataclass(frozen=True)
class Submission:
    """One file. `file` is its path in the download, and `origin` its place on the disk."""

    student: str
    file: str
    origin: str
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

    @cached_property
    def digest(self) -> str:
        try:
            return sha256(self.read()).hexdigest()
        except UnusableError:
            return ""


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
    notebooks = [path for path, _ in files if _is_notebook(str(path))]
    if not notebooks:
        raise ValueError(f"There are no notebooks (.ipynb files) in {place}.")
    owner, by_student = Owners(notebooks, name), defaultdict(list)
    seen = Counter[PurePosixPath]()  # a zip file can hold one name twice
    for path, opener in files:
        seen[path] += 1
        file, origin = str(path), f"{place / path}#{seen[path]}"
        submission = Submission(owner(path), file, origin, opener)
        by_student[submission.student.casefold()].append(submission)
    return [
        submission
        for own in by_student.values()
        for submission in [s for s in own if _is_notebook(s.file)] or own[:1]
    ]


def _files(
    place: Path, stack: ExitStack, out: Path
) -> Iterator[tuple[PurePosixPath, Opener]]:
    if not place.exists():
        raise ValueError(f"There is no file or folder {place}.")
    if place.is_file():
        # The name of the download itself is no part of any student's.
        whole = _path(place.name)
        for path, opener in _unpack(whole, partial(_open, place), stack, depth=2):
            yield (path if path == whole else path.relative_to(whole)), opener
        return
    for file in place.rglob("*"):
        path = _path(file.relative_to(place).as_posix())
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


def _is_notebook(file: str) -> bool:
    """Look anywhere in the name, because browsers sometimes add .txt or .json."""
    return ".ipynb" in file.rpartition("/")[2].lower()
