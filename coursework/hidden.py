"""The hidden checks of a problem set: cases on which a student's function is tried."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsqlib.selfcheck import agrees, call, satisfies


@dataclass(frozen=True)
class Case:
    """Arguments, and what the answer must be. The feedback shows only the label."""

    label: str
    arguments: tuple[object, ...]
    gives: object
    holds: Callable[[Any], object] | None
    tol: float

    def accepts(self, answer: Any) -> bool:
        if self.holds:
            return satisfies(answer, self.holds)
        return agrees(answer, self.gives, self.tol)


class Hidden:
    """Decorates `cases(case, rng)`, which calls `case` once for each case of a question.

    The cases share the question's marks equally.
    """

    def __init__(self, function: str, marks: float) -> None:
        self.function, self.marks = function, marks
        self.cases: list[Case] = []

    def __call__(self, cases: Callable[..., None]) -> Hidden:
        cases(self.case, np.random.default_rng(zlib.crc32(self.function.encode())))
        return self

    def case(
        self,
        label: str,
        *arguments: object,
        gives: object = None,
        holds: Callable[[Any], object] | None = None,
        tol: float = 1e-6,
    ) -> None:
        if (gives is None) == (holds is None):
            raise ValueError(f"The case {label!r} needs one of `gives` and `holds`.")
        self.cases.append(Case(label, arguments, gives, holds, tol))

    def share(self, passed: int) -> float:
        return round(self.marks * passed / len(self.cases), 2)

    def score(self, namespace: Mapping[str, Any]) -> float:
        """Return the marks of the function in `namespace`, as a cell does for nbgrader."""
        passed = 0
        for case in self.cases:
            try:
                passed += case.accepts(call(namespace[self.function], case.arguments))
            except Exception:
                continue
        return self.share(passed)
