"""Find a basis B = XT of the column space whose normal equations are well conditioned.

Centring the columns often does that. Otherwise T comes from the centred Gram matrix
or, if that has too few digits left, from a QR factorisation.
"""

from __future__ import annotations

from functools import cached_property
from typing import NoReturn

import numpy as np

from ._blocks import row_blocks
from ._checks import EPS, SMALLEST, Array, Data, out_of_range
from ._exact import SLICES, power_of_two, product, rounded_product, slices_for, two_sum
from ._whitening import IDENTITY, Dispersion, squares
from .design import column_names, constant_column

LARGE = 50_000  # entries of X from which accuracy is judged in norm, not one by one
CENTRED_CONDITION = 20.0  # normal equations lose its square, so under three digits
GRAM_CONDITION = 3e6  # they keep the digit or two that a good basis needs
WORST_CONDITION = 1e14  # past this, rounding X could have made its columns dependent


class DependentColumnsError(ValueError):
    """Some columns of a matrix are linearly dependent."""

    #: Their positions.
    columns: list[int]


class Basis:
    """The factorisation of one X under one weighting: B, T, and G = (B′V⁻¹B)⁻¹.

    G is root·root′. If X is known to more digits than float64 holds, `low` is the rest.
    The rows of `penalty` go below those of X, each with a y of zero, and are passed over
    in looking for a constant.
    """

    def __init__(
        self,
        X: Data,
        V: Dispersion,
        low: Array | None = None,
        penalty: Array | None = None,
    ) -> None:
        self._given, self.V, self._low, self._penalty = X, V, low, penalty
        self._n = len(X.values)
        self.constant = constant_column(X.values)
        self._condition = self._use_centred_basis()
        self._centred = low is None and self._condition <= CENTRED_CONDITION
        if not self._centred:
            self._scaled = self._scale(X.values)
            self._use_orthogonal_basis()

    @cached_property
    def X(self) -> Array:
        """A copy of X, put off until now because most fits need only B."""
        if not self._centred:
            X, _, scale = self._scaled
            return np.asarray(X[: self._n] * scale)
        return np.array(self._uncentred())

    @property
    def names(self) -> tuple[str, ...]:
        return column_names(self._given, self.constant)

    @cached_property
    def orthonormal(self) -> Array:
        """A basis U of the column space of X with U′V⁻¹U = I."""
        return np.asarray(self.B @ self.root)

    def in_basis(self, rows: Array) -> Array:
        """Return rows·T, rounded only once."""
        j = self.constant
        if self._centred and (j is None or (rows[:, j] == 1).all()):
            return rows if j is None else rows - self._centre / self._level
        return rounded_product(rows, self.T)

    def _length(self, A: Array) -> Array:
        return np.sqrt(squares(A, self.V))

    @property
    def _tolerance(self) -> float:
        """The error allowed to each shortcut. Small problems can afford every digit."""
        return EPS / 4 if self.B.size < LARGE else 3e-14

    @cached_property
    def _ones(self) -> float:
        """The weighted length of a column of ones, which no scaled column exceeds."""
        return float(self._length(np.ones((len(self.B), 1)))[0])

    def _use_centred_basis(self) -> float:
        """Return its condition number."""
        X, j = self._given.values, self.constant
        self.T, self._centre = np.eye(X.shape[1]), np.zeros(X.shape[1])
        if j is not None:
            self._level = X[0, j]
            self._centre = rough_mean(X)
            self._centre[j] = 0
            self.T[j] -= self._centre / self._level
        self.B = self._shift(X, self._centre, self._penalty)
        if (condition := self._factor()) > GRAM_CONDITION:
            return np.inf
        # How far a unit change in y can move each coefficient, counting cancellation.
        self._reach = np.abs(self.T) @ np.sqrt(self.G.diagonal())
        # A column that differs from a constant only by rounding centres to pure noise.
        if j is not None and self._reach[j] * self._size[j] >= WORST_CONDITION:
            return np.inf
        return condition

    def _use_orthogonal_basis(self) -> None:
        X, _, scale = self._scaled
        if self._condition < np.inf:
            # Unless much cancels in B·root, plain arithmetic keeps 12 digits of it.
            cancels = np.linalg.norm(self._size @ np.abs(self.root))
            if self.V.uncorrelated and EPS * cancels < 10 * self._tolerance:
                self._turn()
                return
            if self._rebase(self.T @ self.root * scale[:, None]):
                return
        R = np.asarray(np.linalg.qr(self.V.whiten(X), mode="r"))
        R = np.pad(R, [(0, R.shape[1] - len(R)), (0, 0)])
        size = np.linalg.norm(R, axis=0)
        if not (
            np.all(np.abs(np.diag(R)) * WORST_CONDITION > size)
            and self._rebase(np.linalg.inv(R))
            and np.linalg.norm((size * scale)[:, None] * (self.T @ self.root))
            <= WORST_CONDITION
        ):
            self._name_dependent_columns(R, size)

    def _turn(self) -> None:
        """Make the centred B into B·root, in place."""
        unit = power_of_two(self._size)
        self.T, lost = two_sum(*product(self.T / unit, self.root * unit[:, None]))
        turn = self.root - lost  # B must be X times T as it is, rounded
        for rows in row_blocks(self.B):
            part = self.B[rows] if self._low is None else self.B[rows] + self._low[rows]
            self.B[rows] = np.matmul(part, turn, order="F")
        self._factor()

    def _rebase(self, T: Array) -> bool:
        """Make B the scaled X times T, and say whether that is well conditioned."""
        X, low, scale = self._scaled
        terms = self._ones * len(T) * np.linalg.norm(np.abs(T).max(axis=0))
        slices = slices_for(terms, self._tolerance) if self.V.uncorrelated else SLICES
        for rows in row_blocks(X):
            parts = product(X[rows], T, None if low is None else low[rows], slices)
            np.add(*parts, out=self.B[rows])
        self.T = T / scale[:, None]
        return self._factor() <= CENTRED_CONDITION

    def _factor(self) -> float:
        """Invert B′V⁻¹B, and return the condition number of B with unit columns."""
        gram = self.V.gram(self.B)
        self._size = size = np.sqrt(gram.diagonal())
        if min(size.tolist()) < SMALLEST:
            return np.inf
        values, vectors = np.linalg.eigh(gram / size / size[:, None])
        if values[0] <= 0:
            return np.inf
        self.root = vectors / np.sqrt(values) / size[:, None]
        self.G = self.root @ self.root.T
        return float((values[-1] / values[0]) ** 0.5)

    def _shift(self, A: Array, centre: Array, below: Array | None = None) -> Array:
        """Return A less multiples of the constant column, with contiguous columns.

        If there is a penalty, A goes on with the rows `below`, or else with zeros.
        """
        penalty, j = self._penalty, self.constant
        if A.size < LARGE and penalty is None:
            return np.asarray(np.subtract(A, centre, order="F"))
        extra = 0 if penalty is None else len(penalty)
        shifted = np.empty((len(A) + extra, A.shape[1]), order="F")
        top, bottom = shifted[: len(A)], shifted[len(A) :]
        for rows in row_blocks(A):
            np.subtract(A[rows].T, centre[:, None], out=top[rows].T, order="C")
        bottom[:] = 0 if below is None else below
        if penalty is not None and j is not None:
            bottom -= penalty[:, [j]] / self._level * centre
        return shifted

    @cached_property
    def _scaled(self) -> tuple[Array, Array | None, Array]:
        return self._scale(self.X if "X" in vars(self) else self._uncentred())

    def _uncentred(self) -> Array:
        X, B, centre = self._given.values, self.B[: self._n], self._centre
        for rows in row_blocks(X):
            if (np.subtract(X[rows].T, centre[:, None], order="C") != B[rows].T).any():
                return B + centre  # the caller has since overwritten X
        return X

    def _scale(self, X: Array) -> tuple[Array, Array | None, Array]:
        """Return X and `low` over the powers of two that bring each column within ±1."""
        X = self._shift(X, np.zeros(X.shape[1]), self._penalty)
        largest = np.maximum(X.max(axis=0), -X.min(axis=0))
        for j in np.flatnonzero((largest > 0) & (largest < SMALLEST)):
            out_of_range(f"Column {self.names[j]!r} of {self._given.name}")
        scale = power_of_two(largest)
        X *= 1 / scale
        return X, None if self._low is None else self._low / scale, scale

    def _name_dependent_columns(self, R: Array, size: Array) -> NoReturn:
        if size.all():
            # The first columns that are dependent give the shortest list of culprits.
            for count in range(2, len(R) + 1):
                _, singular, vectors = np.linalg.svd((R / size)[:count, :count])
                if singular[-1] * WORST_CONDITION < 10:
                    break
            culprits = np.flatnonzero(np.abs(vectors[-1]) > 1e-8).tolist()
            fault = (
                "are linearly dependent, to within rounding, so their coefficients cannot "
                "be told apart. Drop one; or, if one varies only in its last digits, "
                "subtract its mean."
            ) + ("" if self.V is IDENTITY else " A nearly singular V can do this too.")
        else:
            culprits, fault = [int(size.argmin())], "is all zeros. Drop it."
        listed = ", ".join(repr(self.names[j]) for j in culprits)
        noun = "Columns" if size.all() else "Column"
        error = DependentColumnsError(f"{noun} {listed} of {self._given.name} {fault}")
        error.columns = culprits
        raise error


def rough_mean(A: Array) -> Array:
    """Any centre near the mean serves, so a thousand rows or so are enough."""
    sample = A[:: len(A) // 1009 or 1]
    return np.asarray(np.add.reduce(sample) / len(sample))
