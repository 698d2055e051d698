"""From a folder of submissions to a gradebook, the marker's pages and the feedback."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from . import submissions
from .execute import Run
from .gradebook import Gradebook, total
from .pages import write_pages
from .records import Record, Records
from .repair import repair
from .sandbox import Sandbox
from .sets import ProblemSet
from .spreadsheet import Spreadsheet
from .submissions import Submission, UnusableError


def grade(
    name: str,
    place: Path,
    out: Path,
    sandbox: Sandbox,
    *,
    jobs: int | None = None,
    again: bool = False,
    pages: bool = True,
    say: Callable[[str], object] = print,
) -> None:
    """Grade the submissions at `place` for set `name`, and write the results in `out`.

    Files that are as they were in an earlier run are not run again, unless `again`.
    """
    problems, place, out = ProblemSet(name), place.resolve(), out.resolve()
    if place.is_relative_to(out):
        raise ValueError(
            f"Keep the submissions outside {out}, which is for the results."
        )
    sandbox = replace(sandbox, private=(place, out, *sandbox.private))
    sandbox.require()
    with ExitStack() as stack:
        found = submissions.find(place, name, stack, out)
        out.mkdir(parents=True, exist_ok=True, mode=0o700)
        records = Records(out / ".records")
        book = stack.enter_context(closing(Gradebook(out / "gradebook.db", problems)))
        sheet = Spreadsheet(out / "gradebook.csv", book)
        sheet.take_edits()

        grader = Grader(book, records, sandbox, again)
        for count, record in enumerate(grader.run(found, jobs or _cores()), 1):
            marks = total(book.marks(record.id))
            outcome = (
                f"not run: {record.failure}" if record.failure else f"{marks or 0:g}"
            )
            notes = "".join(f"\n    {note}" for note in record.notes)
            say(f"[{count}/{len(found)}] {record.student}: {outcome}{notes}")

        sheet.take_edits()  # any that were saved while the notebooks ran
        entries = [(record, book.marks(key)) for key, record in records.by_id.items()]
        entries.sort(key=lambda entry: (entry[0].student.casefold(), entry[0].file))
        sheet.write(entries)
        if pages:
            write_pages(
                out, problems, entries, set(filter(sheet.dropped, records.by_id))
            )


@dataclass
class Grader:
    """Runs submissions side by side. Only the calling thread touches the gradebook."""

    book: Gradebook
    records: Records
    sandbox: Sandbox
    again: bool

    def __post_init__(self) -> None:
        problems, box = self.book.problems, self.sandbox
        limits = f"{box.seconds} {box.megabytes} {box.confined}".encode()
        self.conditions = sha256(problems.path.read_bytes() + limits).hexdigest()
        self.checks = problems.hidden

    def run(self, found: list[Submission], jobs: int) -> Iterator[Record]:
        pairs = zip(found, self.records.ids(found), strict=True)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                tasks = [pool.submit(self._one, *pair) for pair in pairs]
                for task in as_completed(tasks):
                    self._keep(record := task.result())
                    yield record
            except BaseException:  # Ctrl-C: what was kept is not run again
                self.sandbox.stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _one(self, new: Submission, key: str) -> Record:
        old = self.records.by_id.get(key)
        same = old and old.content == new.digest and old.conditions == self.conditions
        if old and same and not self.again:
            return replace(old, student=new.student, file=new.file, origin=new.origin)
        record = Record(key, new.student, new.file, new.origin, new.digest)
        try:
            notebook, notes = repair(new.read(), self.book.release, self.book.name)
            record.notes = notes + Run(self.checks, self.sandbox).mark(notebook)
            record.notebook, record.conditions = notebook, self.conditions
        except UnusableError as error:
            record.failure = str(error)
        except Exception as error:
            # It must not stop the rest, and it is tried again on the next run.
            record.failure = f"the grader failed with {type(error).__name__}"
        return record

    def _keep(self, record: Record) -> None:
        old = self.records.by_id.get(record.id)
        if record == old:
            return
        if old:
            marked = any(mark.by_hand for mark in self.book.marks(old.id).values())
            changed = marked and old.content != record.content
            record.changed_since_marking = old.changed_since_marking or changed
        self.book.enter(record)
        self.records.put(record)


def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return min(8, len(usable(0)) if usable else os.cpu_count() or 1)
