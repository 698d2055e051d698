"""Instrumental variables: the sums that vanish come from Z, not from X."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Array, same_rows
from ._solve import Solver
from ._whitening import IDENTITY, squares
from .design import read_design
from .dispersion import VLike
from .estimators import Estimator


class IV(Estimator):
    """Instrumental variables: the fit with Z′r = 0.

    If Z has more columns than X, this is two-stage least squares: Z is first replaced
    by the least-squares fit of X to it. Z must include any column of X, such as the
    constant, that is to be its own instrument. `s2` is r′V⁻¹r / (n − p).

    >>> from lsqlib import design
    >>> IV(design([1, 2, 3, 4]), Z=design([0, 0, 1, 1])).fit([1, 3, 2, 8]).coef
    array([-0.25,  1.5 ])
    """

    def __init__(self, X: ArrayLike, Z: ArrayLike, V: VLike | None = None) -> None:
        super().__init__(X, V)
        instruments = read_design(Z, "Z")
        same_rows(self._design, instruments, *self._labelled)
        self._labelled = [*self._labelled, instruments]
        if (q := instruments.values.shape[1]) < self.p:
            raise ValueError(
                f"Z has {q} columns, but the {self.p} coefficients need at least {self.p} "
                "sums to vanish. If X has a constant, Z usually needs it too."
            )
        self._start(IDENTITY)
        self._Z = Solver(instruments, IDENTITY)
        # The cosines of the angles between the column spaces of Z and of X.
        overlap = self._Z.root.T @ (self._Z.B.T @ self._B) @ self._solver.root
        left, cosines, right = np.linalg.svd(overlap, full_matrices=False)
        if cosines[-1] < 1e-12:
            raise ValueError(
                "Z′r = 0 does not determine the coefficients: some combination of the "
                "columns of X is perpendicular to every column of Z."
            )
        self._mix = self._solver.root @ (right.T / cosines) @ (self._Z.root @ left).T

    def _solve(self, y: Array) -> tuple[Array, Array]:
        # Start from least squares, which has no rounding trouble, and correct it.
        b, r = self._solver.solve(y)
        step = self._mix @ (self._Z.B.T @ r)
        return b + self._to_coef(step), r - self._B @ step

    @cached_property
    def _M(self) -> Array:
        return np.asarray(self._mix @ self._Z.B.T)

    def _sum_of_squares(self, resid: Array) -> Array:
        return squares(resid, self._V)
