"""The checks that a student sees in the problem sets.

This file is also sent whole to a student's kernel, to call a function under a hidden
check. So it imports nothing from the rest of the package.
"""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Mapping
from copy import deepcopy
from types import FrameType
from typing import Any

import numpy as np

OFF_LIMITS = ("lsqlib", "statsmodels", "sklearn")


class BorrowedError(Exception):
    """A function handed its work to a package that already does it."""


def check(
    function: Callable[..., object],
    *arguments: object,
    gives: object = None,
    mistakes: Mapping[str, object] | None = None,
    needs: Mapping[str, Callable[[Any], object]] | None = None,
    tol: float = 1e-4,
) -> None:
    """Call a student's function, and print whether it is right, or what may be wrong.

    `gives` is the right answer, and `mistakes` maps a hint to the wrong answer that calls
    for it. Where many answers are right, `needs` maps a hint to a test of the answer.

    >>> check(np.var, [1, 2, 3], gives=1, mistakes={"You divided by n.": 0.66667})
    ✗ var gave 0.66667, and should give 1.
      You divided by n.
    """
    if gives is None and not needs:
        raise ValueError("A check needs `gives` or `needs`, or it could not fail.")
    name = getattr(function, "__name__", "Your function")
    try:
        answer = call(function, arguments)
    except NotImplementedError:
        print(f"✗ {name} is not written yet, or calls a function that is not.")
        return
    except BorrowedError as error:
        print(f"✗ {name} calls {error}, and would earn no marks. Write it in NumPy.")
        return
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[2:3]
        where = "".join(f"\n  in the line: {frame.line}" for frame in last)
        print(f"✗ {name} failed with {type(error).__name__}: {error}{where}")
        return
    if gives is not None and not agrees(answer, gives, tol):
        verdict = f"gave {_show(answer)}, and should give {_show(numbers(gives))}"
        if _shape(answer) != _shape(numbers(gives)):
            verdict = f"gave {_shape(answer)}, and should give {_shape(numbers(gives))}"
        hints = [
            h for h, wrong in (mistakes or {}).items() if agrees(answer, wrong, tol)
        ]
        print(f"✗ {name} {verdict}.", *hints, sep="\n  ")
    elif unmet := [
        h for h, test in (needs or {}).items() if not satisfies(answer, test)
    ]:
        print(f"✗ {name} gave {_show(answer)}.", unmet[0], sep="\n  ")
    else:
        print(f"✓ {name} passes this check.")


def call(function: Callable[..., object], arguments: tuple[object, ...]) -> Any:
    """Return a function's answer as numbers, unless it ran code that is off limits."""
    used = set()

    def watch(frame: FrameType, event: str, value: object) -> None:
        if event == "call":
            used.add(str(frame.f_globals.get("__name__")).partition(".")[0])

    arguments, before = deepcopy(arguments), sys.getprofile()
    sys.setprofile(watch)
    try:
        answer = function(*arguments)
    finally:
        watched = sys.getprofile() is watch
        sys.setprofile(before)
    if borrowed := sorted(used.intersection(OFF_LIMITS) if watched else ["setprofile"]):
        raise BorrowedError(borrowed[0])
    return numbers(answer)


def numbers(value: object) -> Any:
    """Return an array of floats with no axis of length 1, or a tuple of unlike ones."""
    if isinstance(value, tuple | list):
        parts = [numbers(part) for part in value]
        shapes = {getattr(part, "shape", None) for part in parts}
        if len(shapes) > 1 or None in shapes:
            return tuple(parts)
        value = parts
    if value is None:
        raise TypeError("it returned None. Is a `return` missing?")
    array = np.real_if_close(np.asarray(value), tol=1e6)  # as from np.linalg.eig
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"it should return real numbers, not this {type(value).__name__}."
        )
    return array.astype(float).squeeze()


def agrees(answer: Any, right: object, tol: float) -> bool:
    """Say whether an answer is within a relative `tol` of the right one."""
    target = numbers(right)
    if _shape(answer) != _shape(target):
        return False
    if isinstance(target, tuple):
        return all(agrees(a, b, tol) for a, b in zip(answer, target, strict=True))
    # An entry that should be 0 is judged on the scale of its neighbours.
    slack = tol * (abs(target) + 0.01 * abs(target).max()) + 1e-9
    return bool(np.all(abs(answer - target) <= slack))


def satisfies(answer: Any, test: Callable[[Any], object]) -> bool:
    """Say whether an answer passes a test. One that the test cannot take does not."""
    try:
        with np.errstate(all="ignore"):
            return bool(test(answer))
    except Exception:
        return False


def _shape(answer: Any) -> str:
    if isinstance(answer, tuple):
        return f"({', '.join(map(_shape, answer))})"
    if answer.ndim > 1:
        return f"a {' × '.join(map(str, answer.shape))} array"
    return f"{answer.size} numbers" if answer.ndim else "one number"


def _show(answer: Any) -> str:
    if isinstance(answer, tuple):
        return f"({', '.join(map(_show, answer))})"
    digits = "{:.5g}".format
    text = np.array2string(
        answer, separator=", ", threshold=40, formatter={"all": digits}
    )
    return f"\n{text}" if answer.ndim > 1 else text
