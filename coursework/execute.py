"""Run one notebook with nbgrader, and leave each check's marks as its cell's output.

The kernel gets a hidden check's arguments and nothing else. Its answers are judged out
here, so nothing that it rebinds, prints or swallows can change a mark.
"""

from __future__ import annotations

import builtins
import inspect
import json
import logging
import pickle
import re
from base64 import b64encode
from collections.abc import Mapping
from math import ceil
from time import monotonic
from typing import Any

from nbclient.exceptions import CellControlSignal, DeadKernelError
from nbformat import NotebookNode, v4
from nbgrader.preprocessors import Execute

from lsqlib import selfcheck

from . import probe
from .hidden import Case, Hidden
from .sandbox import Kernel, Sandbox
from .sets import grade_id

PASSED, TOO_SLOW, NOT_RUN = "passed", "took too long", "was not run"
KEPT = {"text": 50_000, "pictures": 3_000_000}  # characters of each cell's output
RICH = [
    "image/png",
    "image/jpeg",
    "image/svg+xml",
    "text/markdown",
    "text/latex",
    "text/html",
]
FLOOD = 200_000_000
PROGRAM = inspect.getsource(selfcheck) + inspect.getsource(probe)
# The feedback repeats only these words, so a kernel cannot send a hidden case through it.
ERRORS = {
    **{name: f"raised {name}" for name in dir(builtins) if name.endswith("Error")},
    "LinAlgError": "raised LinAlgError",
    "NotImplementedError": "is not written",
    "BorrowedError": "handed the work to lsqlib or a package like it",
    "missing": "is not defined",
}
_SILENT = logging.Logger("kernel", logging.CRITICAL)  # the notes say what happened


class Run(Execute):  # type: ignore[misc]
    """Runs a notebook. A cell that kills the kernel is left out, and the rest run again."""

    def __init__(self, checks: Mapping[str, Hidden], sandbox: Sandbox) -> None:
        super().__init__(
            log=_SILENT,
            shutdown_kernel="immediate",
            iopub_timeout=sandbox.seconds,
            record_timing=False,
            store_widget_state=False,
        )
        self.checks, self.sandbox = checks, sandbox
        self.call_seconds = ceil(sandbox.seconds / 3)
        self.fatal: dict[tuple[int, str], str] = {}
        self.notes: list[str] = []
        self.step = (-1, "")
        self.extra_arguments = ["--HistoryManager.enabled=False"]

    def mark(self, notebook: NotebookNode) -> list[str]:
        """Run the notebook in place, and return notes on whatever went wrong."""
        self.end = monotonic() + 10 * self.sandbox.seconds
        for cell in notebook.cells:
            if hidden := self.checks.get(grade_id(cell)):
                _record(cell, hidden, [NOT_RUN] * len(hidden.cases))
        while not self._out_of_time():
            with self.sandbox.kernel() as kernel:
                self.kernel: Kernel = kernel
                try:
                    self.preprocess(notebook, {}, kernel)
                    break
                except (DeadKernelError, CellControlSignal):
                    self.fatal[self.step] = kernel.fate or "killed the kernel"
                    self._note(f"{self.fatal[self.step]}, and was left out")
                finally:
                    if self.km:
                        self._cleanup_kernel()
        return list(dict.fromkeys(self.notes))

    def preprocess_cell(
        self, cell: NotebookNode, resources: object, index: int
    ) -> tuple[NotebookNode, object]:
        if cell.cell_type == "code" and not self._out_of_time():
            self.step = index, ""
            if hidden := self.checks.get(grade_id(cell)):
                cell.metadata.said = self._send(cell.source, self.call_seconds)
                _record(cell, hidden, [self._try(hidden, c) for c in hidden.cases])
            else:
                self._run(cell)
        if index == len(self.nb.cells) - 1:
            self._try_later_versions()
        return cell, resources

    def _run(self, cell: NotebookNode) -> None:
        cell.outputs = self._send(cell.source, self.sandbox.seconds)
        cell.metadata.error = self.error
        if self.error.startswith("raised") and re.search("^def ", cell.source, re.M):
            # An import or a magic that is missing here should not cost a function.
            self._note(f"{self.error}, so only its imports and functions were run")
            self.step = self.step[0], "definitions"
            self._send(_program(f"define(NAMES, {cell.source!r})"), self.call_seconds)

    def _try_later_versions(self) -> None:
        """Mark a function again if it was rewritten below its check, and keep the better."""
        for index, cell in enumerate(self.nb.cells):
            if hidden := self.checks.get(grade_id(cell)):
                passed = [verdict for _, verdict in cell.metadata.cases].count(PASSED)
                below = "\n".join(later.source for later in self.nb.cells[index + 1 :])
                if re.search(rf"^def {hidden.function}\b", below, re.M):
                    self.step = index, ""
                    verdicts = [self._try(hidden, c, "again") for c in hidden.cases]
                    if verdicts.count(PASSED) > passed:
                        _record(cell, hidden, verdicts)

    def _try(self, hidden: Hidden, case: Case, attempt: str = "first") -> str:
        if self._out_of_time():
            return NOT_RUN
        self.step = self.step[0], f"{attempt} {case.label}"
        # IPython is slow to read a long string of escapes.
        arguments = b64encode(pickle.dumps(case.arguments))
        code = _program(f"probe(call, NAMES, {hidden.function!r}, {arguments!r})")
        self._send(code, self.call_seconds)
        if self.step in self.fatal or self.error == TOO_SLOW:
            return self.error
        try:
            reply = json.loads(self.reply)
            if "error" in reply:
                return ERRORS.get(reply["error"], "raised an error")
            right = case.accepts(selfcheck.numbers(reply["answer"]))
        except Exception:
            return "gave no answer that could be read"
        return PASSED if right else "gave a wrong answer"

    def _send(self, code: str, seconds: int) -> list[NotebookNode]:
        """Run some code and return its outputs. `error` and `reply` say how it ended."""
        self.error, self.reply = self.fatal.get(self.step, ""), ""
        self.sent = dict.fromkeys(KEPT, 0)
        cell, index = v4.new_code_cell(code), self.step[0]
        if self.step not in self.fatal:
            original, self.timeout = self.nb.cells[index], seconds
            self.kernel.deadline = monotonic() + seconds + self.call_seconds + 1
            try:
                self.execute_cell(cell, index)
            finally:
                # nbclient puts what it ran in the cell's place.
                self.nb.cells[index] = original
        return list(cell.outputs)

    def on_cell_executed(self, **event: Any) -> None:
        reply = event["execute_reply"]["content"]
        if any(action["source"] == "ask_exit" for action in reply.get("payload", [])):
            raise DeadKernelError("exit() would take effect during the next cell")
        if reply.get("ename") == "CellTimeoutError":
            self.error = TOO_SLOW
            self._note(f"was stopped after {self.timeout} s")
        elif reply["status"] == "error":
            self.error = ERRORS.get(str(reply.get("ename")), "raised an error")
            if reply.get("ename") == "MemoryError":
                self._note(f"asked for more than {self.sandbox.megabytes} MB of memory")

    def process_message(
        self, msg: dict[str, Any], cell: NotebookNode, index: int
    ) -> None:
        """Keep a little of the output, and drop the rest as it arrives."""
        kind, content = msg["msg_type"], msg["content"]
        data = (
            content.get("data", {})
            if kind in ("display_data", "execute_result")
            else {}
        )
        if "<table" not in data.get("text/html", "<table"):
            del data["text/html"]
        if kind == "status":
            super().process_message(msg, cell, index)
        elif probe.ANSWER in data:
            self.reply = data[probe.ANSWER]
        elif form := next(filter(data.__contains__, RICH), None):
            rich = str(data[form])
            if self._room("pictures" if "image" in form else "text", rich) >= len(rich):
                cell.outputs.append(v4.new_output("display_data", {form: rich}))
        elif kind in ("stream", "error") or data:
            text = str(content.get("text", f"{data.get('text/plain', '')}\n"))
            if kind == "error":
                text = f"{content['ename']}: {content['evalue']}\n"
            if kept := text[: self._room("text", text)]:
                cell.outputs.append(v4.new_output("stream", text=kept))

    def _room(self, kind: str, output: str) -> int:
        room = max(0, KEPT[kind] - self.sent[kind])
        self.sent[kind] += len(output)
        if self.sent[kind] > FLOOD:
            self.kernel.kill("printed without end")
        elif len(output) > room:
            self._note("gave too much output, which was cut")
        return room

    def _out_of_time(self) -> bool:
        if late := monotonic() > self.end or self.sandbox.stop.is_set():
            limit = 10 * self.sandbox.seconds
            self.notes.append(f"The notebook was stopped after {limit} s in all.")
        return late

    def _note(self, what: str) -> None:
        cell = self.nb.cells[self.step[0]]
        if hidden := self.checks.get(grade_id(cell)):
            self.notes.append(f"A call of {hidden.function} {what}.")
        else:
            line = cell.source.strip().partition("\n")[0][:40]
            opening = "".join(filter(str.isprintable, line))
            self.notes.append(f"The cell that begins “{opening}” {what}.")


def _program(request: str) -> str:
    """Return code that makes a request in a namespace of its own, from fresh source."""
    return f"exec({PROGRAM + request!r}, {{'__name__': 'probe', 'NAMES': globals()}})"


def _record(cell: NotebookNode, hidden: Hidden, verdicts: list[str]) -> None:
    labels = [case.label for case in hidden.cases]
    cell.metadata.cases = list(zip(labels, verdicts, strict=True))
    marks = {"text/plain": str(hidden.share(verdicts.count(PASSED)))}
    cell.outputs = [v4.new_output("execute_result", marks)]
