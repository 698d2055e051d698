"""Sums and matrix products in about twice float64's precision, using float64 alone."""

from __future__ import annotations

import numpy as np

from ._blocks import BLOCK, blocks
from ._checks import EPS, Array

# Terms in one inner product. 2¹³ products of two 20-bit slices add up within 53 bits.
_TERMS = 8192
_BITS = 20
SLICES = 3


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """Return the rounded sum of a and b, and exactly what the rounding lost."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def two_product(a: Array, b: Array) -> tuple[Array, Array]:
    """Return the rounded product of a and b, and exactly what the rounding lost."""
    (a1, a2), (b1, b2), rounded = _halves(a), _halves(b), a * b
    return rounded, ((a1 * b1 - rounded) + a1 * b2 + a2 * b1) + a2 * b2


def rounded_product(A: Array, B: Array) -> Array:
    """Return A @ B, rounded only once however much cancels, in any units."""
    scale = power_of_two(np.abs(B).max(axis=1))
    return np.asarray(np.add(*product(A * scale, B / scale[:, None])))


def power_of_two(sizes: Array) -> Array:
    """The next power of two above each size. Dividing by it rounds nothing."""
    return np.asarray(np.ldexp(1.0, np.frexp(sizes)[1]))


def product(
    A: Array, B: Array, A_low: Array | None = None, slices: int = SLICES
) -> tuple[Array, Array]:
    """Return A @ B as a pair (high, low) whose sum is right to about 32 digits.

    Each factor is cut into slices with so few bits that their products, and the sums
    of those products, fit a float64 exactly, so the ordinary matrix product makes no
    error on them. The accuracy is relative to the largest entries in A's row and B's
    column, so A's columns should be on one scale. `A_low` holds any further digits of A.

    Each slice adds six digits to float64's. Fewer slices are quicker, but then no
    entry of A may exceed 1, and the accuracy is relative to 1.
    """
    high, low = np.empty((2, B.shape[1], len(A))).transpose(0, 2, 1)
    for inner in blocks(len(B), _TERMS):
        right, right_rests = _slices(B[inner], slices, _bound(B[inner], axis=0))
        for rows in blocks(len(A), max(2 * BLOCK // len(right[0]), B.shape[1])):
            part = A[rows, inner]
            bound = _bound(part, axis=1) if slices == SLICES else 1.0
            left, left_rests = _slices(part, slices, bound)
            exact = [high[rows], low[rows]] if inner.start else []
            lost = left_rests[-1] @ B[inner]  # too small for rounding to matter
            if A_low is not None:
                lost += A_low[rows, inner] @ B[inner]
            for i, piece in enumerate(left):
                exact += [piece @ other for other in right[: slices - i]]
                lost += piece @ right_rests[-1 - i]
            total = exact[0]
            for term in exact[1:]:
                total, error = two_sum(total, term)
                lost += error
            high[rows], low[rows] = total, lost
    return high, low


def slices_for(sizes: Array | float, allowed: Array | float) -> int:
    """The fewest slices that keep the rounding of sums of these sizes as small as allowed."""
    for slices in range(1, SLICES):
        if np.all(sizes * (EPS * 2.0 ** (-_BITS * slices)) <= allowed):
            return slices
    return SLICES


def _halves(a: Array) -> tuple[Array, Array]:
    shifted = a * (2.0**27 + 1)
    high = shifted - (shifted - a)
    return high, a - high


def _bound(A: Array, axis: int) -> Array:
    return power_of_two(np.abs(A).max(axis, keepdims=True))


def _slices(
    A: Array, count: int, bound: Array | float
) -> tuple[list[Array], list[Array]]:
    """Cut off leading bits, slice by slice; also return what is left after each cut."""
    # Adding a large number and taking it away rounds to a multiple of its last bit.
    large = bound * (1.5 * 2 ** (52 - _BITS))
    slices, rests = [], []
    for _ in range(count):
        piece = A + large
        piece -= large
        A = A - piece
        slices.append(piece)
        rests.append(A)
        large = large * 2.0**-_BITS
    return slices, rests
