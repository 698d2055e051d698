"""Linear estimators b = Ly. Each depends on X and V, and not on y."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Array, Data, allow_dense, frozen, number, read, same_rows
from ._solve import Solver
from ._whitening import IDENTITY, Dispersion, squares
from .design import match_columns, read_design
from .dispersion import VLike, dispersion_of
from .fit import Fit


class Estimator(ABC):
    """A choice of L, with residual maker Q = I − XL, in Obenchain's (1975) notation.

    V is the assumed dispersion of the errors, up to a factor σ². It always sets the
    standard errors; whether it also moves the fit depends on the estimator.
    """

    #: Whether LX = I.
    unbiased = True
    #: Whether it is OLS on rescaled rows, so that each residual keeps its own row.
    _keeps_labels = False
    # L is held as T·M, where B = XT is this solver's well-conditioned basis.
    _solver: Solver

    def __init__(self, X: ArrayLike, V: VLike | None) -> None:
        self._design = read_design(X)
        self.n, self.p = self._design.values.shape
        self._V, self._labelled = dispersion_of(V, self._design)

    def fit(self, y: ArrayLike, s2: float | None = None) -> Fit:
        """Fit y, or each of its columns. Give `s2` if σ² is known: 1 if V is exact."""
        data = self._read(y, "y")
        if s2 is not None and not 0 < (s2 := number(s2, "s2")) < np.inf:
            raise ValueError(f"s2 is a variance: positive and finite, not {s2}.")
        coef, resid = self._solve(data.values.reshape(self.n, -1))
        return Fit(self, data, coef, resid, s2)

    @property
    def X(self) -> Array:
        """The design matrix, as it was when the estimator was made."""
        return frozen(self._solver.X)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the columns of X."""
        return self._solver.names

    @cached_property
    def L(self) -> Array:
        """The p × n matrix that turns y into coefficients."""
        return frozen(self._to_coef(self._M))

    @cached_property
    def Q(self) -> Array:
        """The n × n matrix that turns y into residuals. The limit is 20,000 rows."""
        allow_dense(self.n, "Q")
        Q = -self._B @ self._M
        Q[np.diag_indices(self.n)] += 1
        return frozen(Q)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: n = {self.n}, p = {self.p}>"

    @abstractmethod
    def _solve(self, y: Array) -> tuple[Array, Array]:
        """Return the coefficients and residuals for each column of y."""

    @property
    def _B(self) -> Array:
        return self._solver.B[: self.n]

    @cached_property
    def _M(self) -> Array:
        return np.asarray(self._solver.G @ self._solver.V.solve(self._B).T)

    def _to_coef(self, coordinates: Array) -> Array:
        return np.asarray(self._solver.T @ coordinates)

    def _in_basis(self, rows: Array) -> Array:
        """Turn combinations of the coefficients into combinations of coordinates."""
        return self._solver.in_basis(rows)

    @property
    def _basis_factors(self) -> tuple[Array, ...]:
        """Matrices whose product, unrounded, turns coordinates into coefficients."""
        return (self._solver.T,)

    def _new_rows(self, X_new: ArrayLike) -> Array:
        new = read_design(X_new, "X_new")
        match_columns(new, self._design)
        return self._in_basis(new.values)

    def _refit(self, fit: Fit) -> Fit | None:
        """A fit with the same coefficients, if this basis is too poor to predict in."""
        return None

    @cached_property
    def _spread(self) -> Array:
        """A matrix C with CC′ = MVM′, so that every variance is a sum of squares."""
        return np.asarray(np.linalg.qr(self._V.colour(self._M.T), mode="r")).T

    @property
    def _coef_spread(self) -> Array:
        """A matrix C with CC′ = LVL′."""
        return self._to_coef(self._spread)

    @property
    def _recovered(self) -> Array:
        """Columns that span the null space of Q: the means that the fit gives back."""
        return self.X

    def _sum_of_squares(self, resid: Array) -> Array:
        """The Gauss–Markov fit's r′V⁻¹r: r′(QVQ′)⁻r, for every unbiased L."""
        return squares(self._gauss_markov.solve(resid, only_r=True)[1], self._V)

    @cached_property
    def _gauss_markov(self) -> Solver:
        return Solver(self._design._replace(values=self.X), self._V)

    def _has_constant(self) -> bool:
        """Whether 1 is in C(X), as a column or hidden among them."""
        if self._solver.constant is not None:
            return True
        B = self._solver.B[: self.n]
        B = B / np.maximum(np.abs(B).max(axis=0), np.finfo(float).tiny)
        return bool(
            np.abs(B @ np.linalg.lstsq(B, np.ones(self.n))[0] - 1).max() < 1e-11
        )

    def _start(self, weighting: Dispersion) -> None:
        if self.n < self.p:
            raise ValueError(
                f"X has {self.n} rows and {self.p} columns, and {self.n} observations "
                f"cannot determine {self.p} coefficients. Each row is one observation."
            )
        self._solver = Solver(self._design, weighting)

    def _read(
        self, value: ArrayLike, name: str, ndim: tuple[int, ...] = (1, 2)
    ) -> Data:
        data = read(value, name, ndim)
        same_rows(self._design, data, *self._labelled)
        return data


class LeastSquares(Estimator):
    """An estimator that minimises a weighted sum of squared residuals."""

    @property
    def _keeps_labels(self) -> bool:  # type: ignore[override]
        return self._solver.V.uncorrelated

    def _solve(self, y: Array) -> tuple[Array, Array]:
        return self._solver.solve(y)

    @cached_property
    def _spread(self) -> Array:
        return self._solver.root if self._solver.V is self._V else super()._spread

    def _sum_of_squares(self, resid: Array) -> Array:
        if self._solver.V is self._V:
            return squares(resid, self._V)
        return super()._sum_of_squares(resid)


class OLS(LeastSquares):
    """Ordinary least squares: the fit with X′r = 0.

    Giving V leaves the fit as it is, and makes its standard errors right under V.

    >>> from lsqlib import design
    >>> OLS(design([1, 2, 3, 4, 5])).fit([1, 3, 2, 5, 4]).coef
    array([0.6, 0.8])
    """

    def __init__(self, X: ArrayLike, V: VLike | None = None) -> None:
        super().__init__(X, V)
        self._start(IDENTITY)


class WLS(LeastSquares):
    """Diagonally weighted least squares: the fit with X′Wr = 0, for W = Diag(V)⁻¹.

    >>> WLS([[1], [1]], V=[1, 4]).fit([0, 5]).coef
    array([1.])
    """

    def __init__(self, X: ArrayLike, V: VLike) -> None:
        super().__init__(X, V)
        self._start(self._V.diagonal())


class GLS(LeastSquares):
    """Generalised least squares, the Gauss–Markov estimator: the fit with X′V⁻¹r = 0.

    >>> GLS([[1], [1]], V=[[1, 1.8], [1.8, 4]]).fit([0, 7]).resid
    array([ 4., 11.])
    """

    def __init__(self, X: ArrayLike, V: VLike) -> None:
        super().__init__(X, V)
        self._start(self._V)

    def _refit(self, fit: Fit) -> Fit | None:
        # The fitted values lie in C(X), so they give b back without V's help.
        return OLS(self.X).fit(fit.fitted) if self._V.cancels else None
