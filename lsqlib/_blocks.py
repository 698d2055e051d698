"""Work through long arrays a block of rows at a time, so that each stays in the cache."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._checks import Array

BLOCK = 32_768  # entries that stay in the cache together
TERMS = 256  # in a plain sum, before its rounding errors could matter
ONE_THREAD = 10_000  # the longest inner product that OpenBLAS does not share out


def blocks(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]


def row_blocks(A: Array) -> list[slice]:
    return blocks(len(A), max(2048, BLOCK // A.shape[1]))


def dot(a: Array, b: Array) -> np.float64:
    """Return a′b on one thread: others would draw the vectors out of this core's cache."""
    end = len(a) - len(a) % ONE_THREAD
    total = np.float64(np.vdot(a[end:], b[end:]))
    if end:
        parts = (c[:end].reshape(-1, ONE_THREAD) for c in (a, b))
        with np.errstate(all="ignore"):  # as in vdot: `read` looks for overflow by this
            total += np.vecdot(*parts).sum()
    return total


def cross(A: Array, B: Array) -> Array:
    """Return A′B, summed a block at a time so that rounding errors do not pile up."""
    terms = max(TERMS, A.shape[1] * B.shape[1] // 4)  # or the parts would fill memory
    count = len(A) // terms
    if count < 2:
        return A.T @ B
    end = count * terms
    parts = A[:end].reshape(count, terms, -1).mT @ B[:end].reshape(count, terms, -1)
    # Along a contiguous axis NumPy adds in pairs, then pairs of pairs, and so on.
    total = parts.transpose(1, 2, 0).copy().sum(axis=-1)
    return np.asarray(total + A[end:].T @ B[end:])
