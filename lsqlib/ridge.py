"""Ridge regression, solved as least squares with a row for each penalty."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._basis import DependentColumnsError
from ._checks import Array, Data, frozen, nonnegative_definite, read
from ._solve import Solver
from ._whitening import IDENTITY
from .design import constant_column, match_columns
from .dispersion import VLike
from .estimators import Estimator


class Ridge(Estimator):
    """Ridge regression, b = (X′X + K)⁻¹X′y: the fit with X′r = Kb.

    A number `k` puts k on every column but a constant one, in the columns' own units.
    A vector is the diagonal of K, and a matrix is K itself. X may have dependent
    columns. The estimator is biased, so its fits give no intervals or tests.

    >>> from lsqlib import design
    >>> Ridge(design([1, 2, 3, 4, 5]), k=10).fit([1, 3, 2, 5, 4]).coef
    array([1.8, 0.4])
    """

    def __init__(self, X: ArrayLike, k: ArrayLike, V: VLike | None = None) -> None:
        super().__init__(X, V)
        self.K = frozen(_penalty(read(k, "k", (0, 1, 2)), self._design))
        rows, self._spared = nonnegative_definite(Data("k", self.K))
        self.unbiased = len(rows) == 0
        # Ridge is least squares, once each row of K's root is an observation of zero.
        try:
            self._solver = Solver(self._design, IDENTITY, penalty=rows)
        except DependentColumnsError as error:
            error.args = (f"{error} Or put a larger penalty on them.",)
            raise

    def _solve(self, y: Array) -> tuple[Array, Array]:
        b, r = self._solver.solve(y)
        return b, r[: self.n]

    @property
    def _recovered(self) -> Array:
        return np.asarray(self.X @ self._spared)

    def _sum_of_squares(self, resid: Array) -> Array:
        try:
            return super()._sum_of_squares(resid)
        except DependentColumnsError as error:
            raise ValueError(
                f"Ridge takes s2 from least squares, which has no fit here. {error} Or, "
                "if σ² is known, pass it: fit(y, s2=...)."
            ) from None


def _penalty(k: Data, X: Data) -> Array:
    p = X.values.shape[1]
    if k.values.shape not in ((), (p,), (p, p)):
        raise ValueError(
            f"k must be a number, {p} numbers or a {p} × {p} matrix, but it has shape "
            f"{k.values.shape}."
        )
    if k.values.ndim:
        match_columns(k, X)
    if k.values.ndim == 2:
        return k.values.copy()
    k.refuse(
        np.asarray(k.values < 0), "a negative value", "A penalty must be 0 or more."
    )
    diagonal = np.ones(p) * k.values
    if k.values.ndim == 0 and (j := constant_column(X.values)) is not None:
        diagonal[j] = 0
    return np.diag(diagonal)
