"""From a folder of submissions to a gradebook, the marker's pages and the feedback."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from dataclasses import replace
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
        keys = dict.fromkeys([*sheet.rows, *(submission.id for submission in found)])
        entries = [(r, book.marks(r.id)) for r in filter(None, map(records.get, keys))]
        entries.sort(key=lambda entry: (entry[0].student.casefold(), entry[0].file))
        sheet.write(entries)
        if pages:
            write_pages(out, problems, entries)


class Grader:
    """Runs submissions side by side. Only the calling thread touches the gradebook."""

    def __init__(
        self, book: Gradebook, records: Records, sandbox: Sandbox, again: bool
    ) -> None:
        self.book, self.records, self.sandbox, self.again = (
            book,
            records,
            sandbox,
            again,
        )
        self.checks = book.problems.hidden
        limits = f"{sandbox.seconds} {sandbox.megabytes} {sandbox.confined}"
        self.conditions = sha256(
            book.problems.path.read_bytes() + limits.encode()
        ).hexdigest()

    def run(self, found: list[Submission], jobs: int) -> Iterator[Record]:
        earlier = {
            submission.id: self.records.get(submission.id) for submission in found
        }
        with ThreadPoolExecutor(jobs) as pool:
            try:
                tasks = [pool.submit(self._one, s, earlier[s.id]) for s in found]
                for task in as_completed(tasks):
                    record = task.result()
                    if record != earlier[record.id]:
                        self._keep(record, earlier[record.id])
                    yield record
            except BaseException:  # Ctrl-C: what was kept is not run again
                self.sandbox.stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _one(self, submission: Submission, old: Record | None) -> Record:
        record = Record(submission.id, submission.student, submission.file)
        try:
            content = submission.read()
            record.content, record.conditions = (
                sha256(content).hexdigest(),
                self.conditions,
            )
            same = old and (old.content, old.conditions) == (
                record.content,
                self.conditions,
            )
            if old and same and not self.again:
                return replace(old, student=record.student, file=record.file)
            notebook, notes = repair(content, self.book.release, self.book.name)
            record.notes = notes + Run(self.checks, self.sandbox).mark(notebook)
            record.notebook = notebook
        except UnusableError as error:
            record.failure = str(error)
        except (
            Exception
        ) as error:  # it must not stop the rest, and is tried again next time
            record.failure = f"the grader failed with {type(error).__name__}"
            record.conditions = ""
        return record

    def _keep(self, record: Record, old: Record | None) -> None:
        if old:
            marked = any(mark.by_hand for mark in self.book.marks(old.id).values())
            changed = marked and old.content != record.content
            record.changed_since_marking = old.changed_since_marking or changed
        self.book.enter(record)
        self.records.put(record)


def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return min(8, len(usable(0)) if usable else os.cpu_count() or 1)
