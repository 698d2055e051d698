"""Polynomial fits whose powers of x are not rounded first."""

from __future__ import annotations

from math import comb

import numpy as np
from numpy.typing import ArrayLike

from ._blocks import BLOCK, blocks
from ._checks import SMALLEST, Array, Data, out_of_range, read
from ._exact import power_of_two, rounded_product, two_product, two_sum
from ._solve import Solver
from ._whitening import IDENTITY
from .design import design
from .estimators import LeastSquares
from .fit import Fit


def polyfit(x: ArrayLike, y: ArrayLike, degree: int) -> Fit:
    """Fit a polynomial by least squares. `coef` runs from the constant up.

    Rounding x² and higher powers to float64 can by itself ruin the coefficients. This
    keeps 32 digits of each. The fit's `predict` takes new values of x.

    >>> fit = polyfit([0, 1, 2, 3], [1, 6, 17, 34], degree=2)
    >>> fit.coef, fit.predict([4])
    (array([1., 2., 3.]), array([57.]))
    """
    return Polynomial(read(x, "x", (1,)), degree).fit(y)


class Polynomial(LeastSquares):
    """Least squares on powers of u = (x − centre)/scale, reported in powers of x."""

    def __init__(self, x: Data, degree: int) -> None:
        self._x, ends = x.values.copy(), np.array([x.values.min(), x.values.max()])
        # The ends show whether any power is out of range. X is made only if asked for.
        super().__init__(design(ends, degree=degree), None)
        self.n = len(self._x)
        # The first few values usually settle this, and save sorting them all.
        if (
            len(np.unique(self._x[: 10 * self.p])) < self.p
            and (distinct := len(np.unique(self._x))) < self.p
        ):
            raise ValueError(
                f"A polynomial of degree {degree} needs {self.p} different values of x, "
                f"and there are {distinct}."
            )
        letter = x.columns[0] if x.columns else "x"
        names = ("constant", letter, *(f"{letter}^{j}" for j in range(2, self.p)))
        shape_only = np.broadcast_to(np.nan, (self.n, self.p))
        self._design = Data("x", shape_only, x.rows, names[: self.p])
        self._centre = np.asarray(ends.mean())
        self._scale = power_of_two(np.abs(ends - self._centre).max())
        if self._scale**degree < SMALLEST:
            out_of_range(f"The spread of x to the power {degree}")
        high, low = self._powers(x.values)
        self._solver = Solver(self._design._replace(values=high), IDENTITY, low)

        # By the binomial theorem, S[i, j] is the coefficient of x^i in u^j.
        i, j = np.indices((self.p, self.p))
        high, low = (part[0][np.abs(j - i)] for part in self._powers(np.zeros(1)))
        factor = np.vectorize(comb)(j, i) / self._scale**i
        high, lost = two_product(high, factor)
        self._S = np.hstack([high, lost + low * factor])

    @property
    def X(self) -> Array:
        return design(self._x, degree=self.p - 1)

    def _solve(self, y: Array) -> tuple[Array, Array]:
        b, r, lost = self._solver.refine(y, self._S[:, : self.p])
        return self._expand(b) + self._expand(lost), r

    def _to_coef(self, coordinates: Array) -> Array:
        return np.asarray(self._expand(self._solver.T) @ coordinates)

    def _in_basis(self, rows: Array) -> Array:
        return rounded_product(rows, self._expand(self._solver.T))

    @property
    def _basis_factors(self) -> tuple[Array, ...]:
        return self._S, np.tile(self._solver.T, (2, 1))

    def _new_rows(self, X_new: ArrayLike) -> Array:
        x = np.atleast_1d(read(X_new, "x_new", (0, 1, 2), may_be_tiny=True).values)
        if x.shape[1:] not in ((), (1,)):
            rows, x = x, x[:, 1]
            if rows.shape[1] != self.p or not np.allclose(
                rows, design(x, degree=self.p - 1), atol=0
            ):
                raise ValueError("A polynomial predicts from a vector of new x values.")
        powers = np.hstack(self._powers(x.ravel()))
        return rounded_product(powers, np.tile(self._solver.T, (2, 1)))

    @property
    def _recovered(self) -> Array:
        return self._B

    def _expand(self, coef: Array) -> Array:
        return rounded_product(self._S, np.tile(coef, (2, 1)))

    def _powers(self, x: Array) -> tuple[Array, Array]:
        """Return the powers of u, rounded, and what the rounding lost."""
        high, low = np.empty((2, self.p, len(x)))
        high[0], low[0] = 1, 0
        for i in blocks(len(x), BLOCK // 4):
            u, u_low = (part / self._scale for part in two_sum(x[i], -self._centre))
            high[1:2, i], low[1:2, i] = u, u_low
            for j in range(2, self.p):
                high[j, i], lost = two_product(high[j - 1, i], u)
                low[j, i] = lost + high[j - 1, i] * u_low + low[j - 1, i] * u
        return high.T, low.T
