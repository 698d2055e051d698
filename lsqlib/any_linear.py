"""The estimator whose L the caller gives."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._checks import EPS, Array, read, same_rows
from ._exact import rounded_product
from ._whitening import IDENTITY
from .dispersion import VLike
from .estimators import Estimator


class Linear(Estimator):
    """The estimator b = Ly, for any p × n matrix L, biased or not.

    >>> first = Linear([[1], [1]], L=[[1, 0]])
    >>> first.fit([3, 5]).resid, first.unbiased
    (array([0., 2.]), True)
    """

    def __init__(self, X: ArrayLike, L: ArrayLike, V: VLike | None = None) -> None:
        super().__init__(X, V)
        given = read(L, "L", (2,), may_be_tiny=True)
        if given.values.shape != (self.p, self.n):
            raise ValueError(
                f"L must have shape {(self.p, self.n)}, a row for each coefficient, but "
                f"it has shape {given.values.shape}."
            )
        if given.columns:  # the columns of L are the observations
            self._labelled = [*self._labelled, read(L.T, "L′", may_be_tiny=True)]  # type: ignore[union-attr]
            same_rows(self._design, *self._labelled)
        self._start(IDENTITY)
        self._M = given.values.copy()

        # Q sends Uc to zero when XLUc = Uc. That is judged in an orthonormal basis U,
        # against the rounding of L, so that the verdict depends on no unit or origin.
        U = self._solver.orthonormal
        coordinates = U.T @ self.X
        defect = rounded_product(coordinates, self._M @ U) - np.eye(self.p)
        rounding = EPS * np.linalg.norm(
            np.abs(coordinates) @ (np.abs(self._M) @ np.abs(U))
        )
        _, singular, vectors = np.linalg.svd(defect)
        allowed = max(min(1e4 * rounding, 1e-6), 32 * rounding)
        self._fixed = U @ vectors[singular <= allowed].T
        self.unbiased = self._fixed.shape[1] == self.p

    def _solve(self, y: Array) -> tuple[Array, Array]:
        b = self._M @ y
        return b, y - self.X @ b

    @property
    def _B(self) -> Array:
        return self.X

    def _to_coef(self, coordinates: Array) -> Array:
        return coordinates

    _in_basis = _to_coef  # type: ignore[assignment]

    @property
    def _basis_factors(self) -> tuple[Array, ...]:
        return ()  # L comes rounded, in no better basis than the coefficients' own

    @property
    def _recovered(self) -> Array:
        return self.X if self.unbiased else self._fixed
