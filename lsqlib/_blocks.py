"""Work through long arrays a block of rows at a time, so that each stays in the cache."""

from __future__ import annotations

import numpy as np

from ._checks import Array

BLOCK = 32_768  # entries that stay in the cache together


def blocks(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]


def row_blocks(A: Array) -> list[slice]:
    return blocks(len(A), max(2048, BLOCK // A.shape[1]))


def cross(A: Array, B: Array) -> Array:
    """Return A′B, summed a block at a time so that rounding errors do not pile up."""
    if len(A) <= BLOCK:
        return A.T @ B
    return np.asarray(sum(A[rows].T @ B[rows] for rows in blocks(len(A), BLOCK)))
