"""The one solver: given X and V, find b and r with r + Xb = y and X′V⁻¹r = 0.

It works in a basis B = XT of the same column space, chosen so that the normal
equations of B are well conditioned however bad those of X are. Centring the columns
often does that. Otherwise T comes from the centred Gram matrix or, if that has too few
digits left, from a QR factorisation. Wherever plain arithmetic might leave fewer than
13 digits, the answer is refined on the supermatrix, with its errors measured in as
much extra precision as the problem needs.
"""

from __future__ import annotations

from functools import cached_property
from typing import NoReturn

import numpy as np

from ._blocks import TERMS, cross, row_blocks
from ._checks import EPS, SMALLEST, Array, Data, out_of_range
from ._exact import SLICES, power_of_two, product, rounded_product, slices_for, two_sum
from ._whitening import IDENTITY, Dispersion, squares
from .design import column_names, constant_column

LARGE = 50_000  # entries of X from which accuracy is judged in norm, not one by one
CENTRED_CONDITION = 20.0  # normal equations lose its square, so under three digits
GRAM_CONDITION = 3e6  # they keep the digit or two that a good basis needs
WORST_CONDITION = 1e14  # past this, rounding X could have made its columns dependent
MOST_STEPS = 30


class DependentColumnsError(ValueError):
    """Some columns of a matrix are linearly dependent."""

    #: Their positions.
    columns: list[int]


class Solver:
    """The factorisation of one X under one weighting, ready for any y.

    With G = (B′V⁻¹B)⁻¹ = root·root′, the coefficients are b = T G B′V⁻¹y. If X is known
    to more digits than float64 holds, `low` is the rest. The rows of `penalty` go below
    those of X, each with a y of zero, and are passed over in looking for a constant.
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

    def solve(self, y: Array, only_r: bool = False) -> tuple[Array, Array]:
        """Return the coefficients and residuals for each column of y.

        `only_r` says that the coefficients will not be used, so need not be refined.
        """
        if not self._centred or self.V.cancels:
            return self.refine(y)[:2]
        b, r, doubtful = self._solve_centred(y, only_r)
        if doubtful.any():
            b[:, doubtful], r[:, doubtful], _ = self.refine(y[:, doubtful])
        return b, r

    def refine(self, y: Array, S: Array | None = None) -> tuple[Array, Array, Array]:
        """Return b, r and what rounding b has lost. S says if Sb is what matters."""
        X, low, scale = self._scaled
        B, G, V, T = self.B, self.G, self.V, self.T * scale[:, None]
        y = self._stack(y)
        step = G @ cross(B, V.solve(y))
        b, r, last = T @ step, y - B @ step, np.inf
        for _ in range(MOST_STEPS):
            f_slices, g_slices, negligible = self._plan(b, r, S)

            # The defects: by how much r + Xb = y and X′V⁻¹r = 0 fail.
            Xb, Xb_lost = product(X, b, low, f_slices)
            gap, gap_lost = two_sum(y, -Xb)
            f = (gap - r) + (gap_lost - Xb_lost)
            g = -V.sums(X, r, low, g_slices)  # X′V⁻¹r, by `product` too

            step = G @ (cross(B, V.solve(f)) - T.T @ g)
            change = T @ step
            (b, b_lost), r = two_sum(b, change), r + (f - B @ step)

            size = np.abs(change).max(axis=0)
            done = self._length(f) + self._size @ np.abs(step) <= negligible
            if (done | (size >= last / 2)).all():
                break
            last = size
        return b / scale[:, None], r, b_lost / scale[:, None]

    def _plan(self, b: Array, r: Array, S: Array | None) -> tuple[int, int, Array]:
        """Return the slices that f and g need, and how small a last correction is.

        Errors are measured as lengths in the space of y. One of length e moves r by at
        most e, and each coefficient by e times the length of its row of T·root.
        """
        scale = self._scaled[2]
        spread = self.T @ self.root * scale[:, None]
        sizes, rows = np.abs(b), spread
        if S is not None:
            S = S / scale
            sizes = np.maximum(np.abs(S @ b) - 4 * EPS * (np.abs(S) @ sizes), 0)
            rows = S @ spread
        room = (sizes / np.hypot.reduce(rows, axis=1)[:, None]).min(axis=0)
        allowed = self._tolerance * np.minimum(room, self._length(r))
        if not self.V.uncorrelated:  # V⁻¹ may magnify errors, so take no shortcut
            return SLICES, SLICES, EPS * room
        # What the terms of f, and those of g, could add up to. The second are many,
        # and if rows repeat, their roundings all go one way.
        gain = float(np.linalg.norm(np.abs(spread).sum(axis=0)))
        of_f = self._ones * len(b) * np.abs(b).max(axis=0)
        of_g = 16 * gain * len(r) * np.abs(self.V.solve(r)).max(axis=0)
        # A correction leaves at most this fraction of the error that it removes.
        left = 1e-10 + 16 * EPS * gain * self._ones
        return slices_for(of_f, allowed), slices_for(of_g, allowed), allowed / left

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
            self._centre = _rough_mean(X)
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

    def _solve_centred(self, y: Array, only_r: bool) -> tuple[Array, Array, np.ndarray]:
        """Solve the normal equations of B, and say for which columns that is not enough."""
        j, n = self.constant, len(self.B)
        centre = np.zeros(y.shape[1]) if j is None else _rough_mean(y)
        r = self._shift(y, centre)
        z = self.V.solve(r)
        total, sums = np.vecdot(r.T, z.T), cross(self.B, z)
        step = self.G @ sums
        explained = np.vecdot(step.T, sums.T)
        # In a close fit the residuals would be mostly rounding error.
        doubtful = explained > total * (1 - max(1e-5 / n, 1e-7))
        del z
        r -= np.matmul(self.B, step, order="F")
        small = self.B.size < LARGE
        twice = self._condition > 1.5 or (small and n > 100)
        if twice:
            more = self.G @ cross(self.B, self.V.solve(r))
            step += more
            r -= np.matmul(self.B, more, order="F")
        b = self.T @ step
        if j is not None:
            b[j] += centre / self._level
        # Roundings in a long sum pile up if its terms repeat.
        rounding = 2 * EPS * (1 + min(n / TERMS, 1))
        if small:
            error = self._reach[:, None] * (np.sqrt(total) * rounding * self._condition)
            doubtful |= (error > 1e-13 * np.abs(b)).any(axis=0)
        elif not only_r:
            # In norm, with X's columns at equal lengths. A second step removes the
            # Gram matrix's error, but not that of the sums of residuals.
            unexplained = np.sqrt(np.abs(total - explained)) * self._condition
            error = rounding * (np.sqrt(total) * (1 if twice else 8) + unexplained) / 2
            lengths = self._size @ np.abs(self.T)  # within a factor of √2
            gain = np.linalg.norm(lengths * self._reach) / np.sqrt(len(b))
            doubtful |= gain * error > 1e-13 * np.linalg.norm(lengths * b.T, axis=1)
        return b, r, doubtful

    def _stack(self, y: Array) -> Array:
        extra = len(self.B) - self._n
        return np.pad(y, [(0, extra), (0, 0)]) if extra else y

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


def _rough_mean(A: Array) -> Array:
    """Any centre near the mean serves, so a thousand rows or so are enough."""
    sample = A[:: len(A) // 1009 or 1]
    return np.asarray(np.add.reduce(sample) / len(sample))
