"""How each kind of V = TT′ acts on the columns of a matrix A.

A structured V is never stored as n × n, and acts in time proportional to A's size.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from ._blocks import cross, row_blocks
from ._checks import EPS, Array, Data, symmetric
from ._exact import product


class Dispersion(ABC):
    """A positive definite V, for a known number of observations."""

    uncorrelated = False
    #: Whether sums of V⁻¹r cancel so far that only `sums` keeps their digits.
    cancels = False

    @abstractmethod
    def whiten(self, A: Array) -> Array:
        """Return T⁻¹A, whose Gram matrix is A′V⁻¹A."""

    @abstractmethod
    def colour(self, A: Array) -> Array:
        """Return T′A, whose Gram matrix is A′VA."""

    @abstractmethod
    def solve(self, A: Array) -> Array:
        """Return V⁻¹A."""

    def gram(self, A: Array) -> Array:
        """Return A′V⁻¹A."""
        white = self.whiten(A)
        return cross(white, white)

    def sums(self, X: Array, r: Array, low: Array | None, slices: int) -> Array:
        """Return X′V⁻¹r, summed in doubled precision. `low` is any more digits of X."""
        low = None if low is None else low.T
        return np.asarray(np.add(*product(X.T, self.solve(r), low, slices)))

    def diagonal(self) -> Dispersion:
        """Return Diag(V): the same variances with no correlations."""
        return self


class Identity(Dispersion):
    """Equal variances and no correlation."""

    uncorrelated = True

    def whiten(self, A: Array) -> Array:
        return A

    colour = solve = whiten


IDENTITY = Identity()


class Diagonal(Dispersion):
    """Unequal variances and no correlation."""

    uncorrelated = True

    def __init__(self, variances: Array) -> None:
        self.variances = variances.reshape(-1, 1).copy()

    def whiten(self, A: Array) -> Array:
        return A / np.sqrt(self.variances)

    def colour(self, A: Array) -> Array:
        return A * np.sqrt(self.variances)

    def solve(self, A: Array) -> Array:
        return A / self.variances

    def gram(self, A: Array) -> Array:
        # A block at a time, so that there is never a second copy of A.
        white = (A[rows] * self.variances[rows] ** -0.5 for rows in row_blocks(A))
        return np.asarray(sum(cross(block, block) for block in white))


class Dense(Dispersion):
    """Any V, held as its Cholesky factor."""

    def __init__(self, V: Data) -> None:
        from scipy.linalg.lapack import dpotrf

        self.variances = np.diag(V.values).copy()
        sd = np.sqrt(self.variances)
        symmetric(V, sd)
        # V is its own transpose, and LAPACK is quicker with whichever is column-major.
        self.T, failed = dpotrf(
            V.values.T if V.values.flags.c_contiguous else V.values, 1
        )
        if failed or np.min(np.diag(self.T) / sd) ** 2 < 4 * len(sd) * EPS:
            raise ValueError(
                f"{V.name} is not positive definite: it gives some combination of the "
                "observations a variance that is negative, or zero to within rounding."
            )

    def whiten(self, A: Array) -> Array:
        return self._substitute(A, "N")

    def colour(self, A: Array) -> Array:
        return np.asarray(self.T.T @ A)

    def solve(self, A: Array) -> Array:
        return self._substitute(self.whiten(A), "T")

    def diagonal(self) -> Dispersion:
        return Diagonal(self.variances)

    def _substitute(self, A: Array, trans: str) -> Array:
        from scipy.linalg import solve_triangular

        return np.asarray(solve_triangular(self.T, A, trans, True, check_finite=False))


class Exchangeable(Dispersion):
    """(1 − ρ)I + ρ11′, which scales a mean by 1 + (n − 1)ρ, and the rest by 1 − ρ."""

    def __init__(self, rho: float, n: int) -> None:
        self.rho, self.n = rho, n
        self.cancels = n * rho > 100 * (1 - rho)

    def whiten(self, A: Array) -> Array:
        return self._power(A, -0.5)

    def colour(self, A: Array) -> Array:
        return self._power(A, 0.5)

    def solve(self, A: Array) -> Array:
        return self._power(A, -1)

    def sums(self, X: Array, r: Array, low: Array | None, slices: int) -> Array:
        # Near ρ = 1, rounding swamps the mean of V⁻¹r, which is what sets the intercept.
        rounded = super().sums(np.ones((self.n, 1)), r, None, slices)[0] / self.n
        lost = r.mean(axis=0) / (1 + (self.n - 1) * self.rho) - rounded
        sums = super().sums(X, r, low, slices)
        return np.asarray(sums + np.outer(X.sum(axis=0), lost))

    def diagonal(self) -> Dispersion:
        return IDENTITY

    def _power(self, A: Array, power: float) -> Array:
        mean, rho = A.mean(axis=0), self.rho
        rest = (A - mean) * (1 - rho) ** power
        return np.asarray(rest + mean * (1 + (self.n - 1) * rho) ** power)


class Markov(Dispersion):
    """AR(1): in time order, each error is φ times the one before, plus a fresh shock.

    `gaps` are the n − 1 steps between the sorted times, or one step that serves for all.
    `order` sorts the rows by time, if they are not sorted already.
    """

    def __init__(
        self, alpha: float, n: int, gaps: Array, order: np.ndarray | None = None
    ) -> None:
        self.n, self.variance = n, 1 / ((1 - alpha) * (1 + alpha))
        self.order = slice(None) if order is None else order
        self.back = slice(None) if order is None else np.argsort(order)
        # 1 − φ², computed so that it keeps its digits when φ is near ±1.
        fresh = (
            -np.expm1(2 * gaps * np.log(abs(alpha))) if alpha else np.ones_like(gaps)
        )
        self.phi = np.broadcast_to((alpha**gaps)[:, None], (n - 1, 1))
        #: One over the standard deviation: of the first error, and of each later shock.
        self.first = self.variance**-0.5
        self._each = self.first / np.sqrt(fresh)[:, None]
        self.later = np.broadcast_to(self._each, (n - 1, 1))

    def whiten(self, A: Array) -> Array:
        A = A[self.order]
        white = np.empty_like(A)
        white[0] = A[0] * self.first
        self._shocks(A, slice(None), out=white[1:])
        return white

    def gram(self, A: Array) -> Array:
        A = A[self.order]
        white = (self._shocks(A, rows) for rows in row_blocks(A[1:]))
        return np.asarray(
            np.outer(A[0], A[0]) / self.variance + sum(w.T @ w for w in white)
        )

    def gram_of_pairs(self, first: Array, pairs: Array) -> Array:
        """Return `gram(A)` for even gaps, from A's first row and `neighbours(A)`."""
        before, after = np.hsplit(pairs, 2)
        shocks = (after - self.phi[0] * before) * self.later[0]
        return np.asarray(np.outer(first, first) / self.variance + shocks.T @ shocks)

    def colour(self, A: Array) -> Array:
        from scipy.linalg import solve_banded

        bands = [np.append(0, -self.phi), np.ones(self.n)]
        Z = solve_banded((0, 1), bands, A[self.order], check_finite=False)
        return np.asarray(Z / np.append(self.first, self.later)[:, None])

    def solve(self, A: Array) -> Array:
        Z = self.whiten(A)
        Z[0] *= self.first
        Z[1:] *= self.later
        Z[:-1] -= self.phi * Z[1:]
        return Z[self.back]

    def diagonal(self) -> Dispersion:
        return Diagonal(np.full(self.n, self.variance))

    def log_determinant(self) -> float:
        return float(
            -2 * (np.log(self.first) + (self.n - 1) * np.log(self._each).mean())
        )

    def _shocks(self, A: Array, rows: slice, out: Array | None = None) -> Array:
        shocks = np.multiply(A[:-1][rows], self.phi[rows], out=out)
        np.subtract(A[1:][rows], shocks, out=shocks)
        shocks *= self.later[rows]
        return np.asarray(shocks)


def neighbours(A: Array) -> Array:
    """Put each row beside the next, and return a few rows with the same Gram matrix."""
    before, after = A[:-1], A[1:]
    pairs = (np.hstack([before[rows], after[rows]]) for rows in row_blocks(after))
    roots = np.vstack([np.linalg.qr(block, mode="r") for block in pairs])
    return np.asarray(np.linalg.qr(roots, mode="r"))


def squares(resid: Array, V: Dispersion) -> Array:
    """Return r′V⁻¹r for each column r."""
    if resid.shape[1] == 1:  # the same sum, but with no copy of a long column
        return np.asarray(V.gram(resid)[0])
    white = V.whiten(resid).T
    return np.asarray(np.vecdot(white, white))
