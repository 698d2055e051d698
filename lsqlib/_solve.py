"""The one solver: given X and V, find b and r with r + Xb = y and X′V⁻¹r = 0.

It works in a basis B = XT of the same column space, chosen so that the normal
equations of B are well conditioned however bad those of X are. Centring the columns
often does that; otherwise T comes from a QR factorisation. Wherever plain arithmetic
might leave fewer than 13 digits, the answer is refined on the supermatrix, with its
errors measured in doubled precision.
"""

from __future__ import annotations

from functools import cached_property
from typing import NoReturn

import numpy as np

from ._blocks import cross, row_blocks
from ._checks import EPS, SMALLEST, Array, Data, out_of_range
from ._exact import power_of_two, product, two_sum
from ._whitening import IDENTITY, Dispersion
from .design import column_names, constant_column

LARGE = 50_000  # entries of X from which accuracy is judged in norm, not one by one
CENTRED_CONDITION = 20.0  # normal equations lose its square, so under three digits
WORST_CONDITION = 1e14  # past this, rounding X could have made its columns dependent
MOST_STEPS = 30


class DependentColumnsError(ValueError):
    """Some columns of a matrix are linearly dependent."""

    #: Their positions.
    columns: list[int]


class Solver:
    """The factorisation of one X under one weighting, ready for any y.

    With G = (B′V⁻¹B)⁻¹ = root·root′, the coefficients are b = T G B′V⁻¹y. If X is known
    to more digits than float64 holds, `low` is the rest. The last `extra` rows of X are
    a penalty, and are passed over in looking for a constant column.
    """

    def __init__(
        self, X: Data, V: Dispersion, low: Array | None = None, extra: int = 0
    ) -> None:
        self._given, self.V, self._low = X, V, low
        self._n = len(X.values) - extra
        self.constant = constant_column(X.values[: self._n])
        self._centred = low is None and self._use_centred_basis()
        if not self._centred:
            self.X = X.values.copy(order="F")
            self._use_qr_basis()

    @cached_property
    def X(self) -> Array:
        """A copy of X, put off until now because most fits need only B."""
        X = self._given.values
        if np.array_equal(self._shift(X, self._centre), self.B):
            return np.array(X, dtype=np.float64)
        return self._shift(self.B, -self._centre)  # the caller has since overwritten X

    @property
    def names(self) -> tuple[str, ...]:
        return column_names(self._given, self.constant)

    @cached_property
    def orthonormal(self) -> Array:
        """A basis U of the column space of X with U′V⁻¹U = I."""
        return np.asarray(self.B @ self.root)

    def solve(self, y: Array) -> tuple[Array, Array]:
        """Return the coefficients and residuals for each column of y."""
        if not self._centred or self.V.cancels:
            return self.refine(y)[:2]
        b, r, doubtful = self._solve_centred(y)
        if doubtful.any():
            b[:, doubtful], r[:, doubtful], _ = self.refine(y[:, doubtful])
        return b, r

    def refine(self, y: Array) -> tuple[Array, Array, Array]:
        """Return b and r, refined on the supermatrix, and what rounding b has lost."""
        X, low, scale = self._scaled
        B, G, V, T = self.B, self.G, self.V, self.T * scale[:, None]
        step = G @ (B.T @ V.solve(y))
        b, r, last = T @ step, y - B @ step, np.inf
        for _ in range(MOST_STEPS):
            # The defects: by how much r + Xb = y and X′V⁻¹r = 0 fail.
            Xb, Xb_lost = product(X, b, low)
            gap, gap_lost = two_sum(y, -Xb)
            f = (gap - r) + (gap_lost - Xb_lost)
            g = -V.sums(X, r, low)  # X′V⁻¹r, by `product` too

            step = G @ (B.T @ V.solve(f) - T.T @ g)
            change = T @ step
            (b, b_lost), r = two_sum(b, change), r + (f - B @ step)

            size = np.abs(change).max(axis=0)
            settled = (np.abs(change) <= EPS * np.abs(b)).all(axis=0)
            if (settled | (size >= last / 2)).all():
                break
            last = size
        return b / scale[:, None], r, b_lost / scale[:, None]

    def _use_centred_basis(self) -> bool:
        X, j = self._given.values, self.constant
        self.T, self._centre = np.eye(X.shape[1]), np.zeros(X.shape[1])
        if j is not None:
            self._level, self._tail = X[0, j], X[self._n :, j, None] / X[0, j]
            self._centre = _rough_mean(X[: self._n])
            self._centre[j] = 0
            self.T[j] -= self._centre / self._level
        self.B = self._shift(X, self._centre)
        self._condition = self._factor()
        if self._condition > CENTRED_CONDITION:
            return False
        # How far a unit change in y can move each coefficient, counting cancellation.
        self._reach = np.abs(self.T) @ np.sqrt(self.G.diagonal())
        # A column that differs from a constant only by rounding centres to pure noise.
        return j is None or bool(self._reach[j] * self._size[j] < WORST_CONDITION)

    def _use_qr_basis(self) -> None:
        X, low, scale = self._scaled
        R = np.asarray(np.linalg.qr(self.V.whiten(X), mode="r"))
        R = np.pad(R, [(0, R.shape[1] - len(R)), (0, 0)])
        size = np.linalg.norm(R, axis=0)
        if not np.all(np.abs(np.diag(R)) * WORST_CONDITION > size):
            self._name_dependent_columns(R, size)
        T = np.linalg.inv(R)
        self.B, self.T = product(X, T, low)[0], T / scale[:, None]
        if (
            self._factor() > CENTRED_CONDITION
            or np.linalg.norm(size[:, None] * (T @ self.root)) > WORST_CONDITION
        ):
            self._name_dependent_columns(R, size)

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

    def _solve_centred(self, y: Array) -> tuple[Array, Array, np.ndarray]:
        """Solve the normal equations of B, and say for which columns that is not enough."""
        j, n = self.constant, len(y)
        centre = np.zeros(y.shape[1]) if j is None else _rough_mean(y[: self._n])
        r = self._shift(y, centre)
        z = self.V.solve(r)
        total, sums = np.vecdot(r.T, z.T), cross(self.B, z)
        step = self.G @ sums
        # In a close fit the residuals would be mostly rounding error.
        doubtful = np.vecdot(step.T, sums.T) > total * (1 - max(1e-5 / n, 1e-7))
        del z
        r -= self.B @ step
        if self._condition > 3:
            more = self.G @ cross(self.B, self.V.solve(r))
            step += more
            r -= self.B @ more
        b = self.T @ step
        if j is not None:
            b[j] += centre / self._level
        if self.B.size < LARGE:
            error = self._reach[:, None] * (
                np.sqrt(total) * (2 * EPS * self._condition)
            )
            doubtful |= (error > 1e-13 * np.abs(b)).any(axis=0)
        return b, r, doubtful

    def _shift(self, A: Array, centre: Array) -> Array:
        """Return A less multiples of the constant column, with contiguous columns."""
        if A.size < LARGE:
            shifted = np.subtract(A, centre, order="F")
        else:
            shifted = np.empty(A.shape, order="F")
            for rows in row_blocks(A):
                np.subtract(A[rows].T, centre[:, None], out=shifted[rows].T, order="C")
        if self.constant is not None and self._n < len(A):
            shifted[self._n :] = A[self._n :] - self._tail * centre
        return np.asarray(shifted)

    @cached_property
    def _scaled(self) -> tuple[Array, Array | None, Array]:
        largest = np.abs(self.X).max(axis=0)
        for j in np.flatnonzero((largest > 0) & (largest < SMALLEST)):
            out_of_range(f"Column {self.names[j]!r} of {self._given.name}")
        scale = power_of_two(largest)
        return (
            np.divide(self.X, scale, order="F"),
            None if self._low is None else self._low / scale,
            scale,
        )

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


def _rough_mean(A: Array) -> Array:
    """Any centre near the mean serves, so a thousand rows or so are enough."""
    sample = A[:: len(A) // 1009 or 1]
    return np.asarray(np.add.reduce(sample) / len(sample))
