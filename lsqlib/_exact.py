"""Sums and matrix products in about twice float64's precision, using float64 alone."""

from __future__ import annotations

import numpy as np

from ._blocks import blocks
from ._checks import Array

# Terms in one inner product. 2¹¹ products of two 21-bit slices add up within 53 bits.
_TERMS = 2048
_BITS = 21
_SLICES = 3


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
    return product(A * scale, B / scale[:, None])[0]


def power_of_two(sizes: Array) -> Array:
    """The next power of two above each size. Dividing by it rounds nothing."""
    return np.asarray(np.ldexp(1.0, np.frexp(sizes)[1]))


def product(A: Array, B: Array, A_low: Array | None = None) -> tuple[Array, Array]:
    """Return A @ B as a pair (high, low) whose sum is right to about 32 digits.

    Each factor is cut into slices with so few bits that their products, and the sums
    of those products, fit a float64 exactly, so the ordinary matrix product makes no
    error on them. The accuracy is relative to the largest entries in A's row and B's
    column, so A's columns should be on one scale. `A_low` holds any further digits of A.
    """
    high = np.zeros((A.shape[0], B.shape[1]))
    low = np.zeros_like(high) if A_low is None else A_low @ B
    for inner in blocks(A.shape[1], _TERMS):
        right, right_rests = _slices(B[inner], axis=0)
        for rows in blocks(A.shape[0], _TERMS):
            left, left_rests = _slices(A[rows, inner], axis=1)
            total, lost = high[rows], low[rows] + left_rests[-1] @ B[inner]
            for i, piece in enumerate(left):
                for other in right[: _SLICES - i]:
                    total, error = two_sum(total, piece @ other)
                    lost += error
                lost += piece @ right_rests[-1 - i]  # too small for rounding to matter
            high[rows], low[rows] = two_sum(total, lost)
    return high, low


def _halves(a: Array) -> tuple[Array, Array]:
    shifted = a * (2.0**27 + 1)
    high = shifted - (shifted - a)
    return high, a - high


def _slices(A: Array, axis: int) -> tuple[list[Array], list[Array]]:
    """Cut off leading bits, slice by slice; also return what is left after each cut."""
    # Adding a large number and taking it away rounds to a multiple of its last bit.
    large = power_of_two(np.abs(A).max(axis, keepdims=True)) * (1.5 * 2 ** (52 - _BITS))
    slices, rests = [], []
    for _ in range(_SLICES):
        slices.append((A + large) - large)
        A = A - slices[-1]
        rests.append(A)
        large = large * 2.0**-_BITS
    return slices, rests
