"""The result of applying an estimator to data."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Array, Data, frozen, read, same_rows
from ._intervals import Interval, limits, t_interval
from ._restrictions import standard_gaps
from ._solve import Solver
from ._tables import Tabular
from ._whitening import IDENTITY, squares
from .design import match_columns

if TYPE_CHECKING:
    from .estimators import Estimator

MOST_RESPONSES_SHOWN = 6


class FTest(NamedTuple):
    """The F statistic, its two degrees of freedom, and its p-value."""

    statistic: float | Array
    df: tuple[int, float]
    p_value: float | Array


class Fit(Tabular):
    """Coefficients, residuals and their precision.

    If y has m columns, every result that depends on y has a last axis of length m.
    Intervals and tests are exact, for normal errors, when the fit is the Gauss–Markov
    one for its V, or when s2 is given. Otherwise they are approximate.

    >>> from lsqlib import OLS, design
    >>> OLS(design([1, 2, 3, 4, 5])).fit([1, 3, 2, 5, 4])
    OLS fit: n = 5, p = 2
    term      coef   stderr
    constant   0.6  1.14891
    x1         0.8  0.34641
    """

    def __init__(
        self, estimator: Estimator, y: Data, coef: Array, resid: Array, s2: float | None
    ) -> None:
        self.estimator = estimator
        self.y = frozen(y.values.copy())
        self._coef, self._resid, self._known_s2 = coef, resid, s2
        self._responses = y.columns
        #: b = Ly, in the order of the columns of X.
        self.coef = self._shaped(coef)
        #: r = y − Xb, in the units of y: never weighted or whitened.
        self.resid = self._shaped(resid)
        #: n − p.
        self.df_resid = max(estimator.n - estimator.p, 0)

    @cached_property
    def fitted(self) -> Array:
        """Xb."""
        return frozen(self.y - self.resid)

    @property
    def s2(self) -> float | Array:
        """σ² if it was given, or else its estimate r′(QVQ′)⁻r / (n − p).

        The estimate is the same for every unbiased estimator (Obenchain 1975, §3), and
        the biased ones borrow it. `IV` has its own.
        """
        return self._number(self._s2)

    @cached_property
    def cov(self) -> Array:
        """s²·LVL′, the estimated dispersion of the coefficients."""
        root = self.estimator._coef_spread
        return self._shaped((root @ root.T)[..., None] * self._s2)

    @property
    def stderr(self) -> Array:
        """The standard errors of the coefficients."""
        return self._stderr(self.estimator._coef_spread)

    @cached_property
    def r_squared(self) -> float | Array:
        """1 − (sum of squares) / (that of a fit with only a constant), as in R.

        Both sums use the fit's own weighting. If X cannot make a constant, the second is
        the sum of squares of y itself.
        """
        solver, y = self.estimator._solver, self.y.reshape(self._resid.shape)
        if self.estimator._has_constant():
            ones = np.ones((len(y), 1))
            y = Solver(Data("1", ones), solver.V).solve(y - y[0], only_r=True)[1]
        if not (total := squares(y, solver.V)).all():
            raise ValueError("y does not vary, so R² is undefined.")
        return self._number(1 - squares(self._resid, solver.V) / total)

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of XL: how much each y moves its own fitted value."""
        estimator = self.estimator
        if not estimator._keeps_labels:
            raise ValueError(
                "Leverage, studentized residuals and Cook's distance are defined here "
                "only for OLS and WLS. Take them from lsq.OLS(X).fit(y)."
            )
        U = estimator._solver.V.whiten(estimator._solver.orthonormal)
        h = np.einsum("ij,ij->i", U, U)
        return frozen(np.where(h > 1 - 1e-13, 1.0, h))

    @cached_property
    def studentized(self) -> Array:
        """Each residual over its standard error, with σ estimated from the other rows.

        A row with leverage 1 has no residual to judge, and gives NaN.
        """
        z, W = self._standardized(needs=2), self.estimator._solver.V
        others = self.df_resid - z**2  # the other rows' sum of squares, in units of s²
        # For a gross outlier that cancels, so put it on the others' fit, and fit again.
        for i, j in np.argwhere(others < 1e-3 * self.df_resid):
            y, r = self.y.reshape(z.shape)[:, [j]], self._resid[:, [j]]
            total = squares(r, W)[0]
            for _ in range(3):
                y[i] -= r[i] / (1 - self.leverage[i])
                r = self.estimator._solve(y)[1]
            others[i, j] = self.df_resid * squares(r, W)[0] / total
        with np.errstate(divide="ignore"):
            return self._shaped(z / np.sqrt(others / (self.df_resid - 1)))

    @cached_property
    def cooks_distance(self) -> Array:
        """How far the fit moves when each row is left out. NaN where leverage is 1."""
        z, h = self._standardized(needs=1), self.leverage[:, None]
        return self._shaped(z**2 * h / (1 - h) / self.estimator.p)

    def conf_int(self, level: float = 0.95) -> Array:
        """Return a row (lower, upper) for each coefficient."""
        return limits(self.coef, self.stderr, self._df(), level)

    def test(self, C: ArrayLike, d: ArrayLike = 0) -> FTest:
        """Test the hypothesis Cβ = d. C has a row for each restriction.

        >>> from lsqlib import OLS, design
        >>> fit = OLS(design([1, 2, 3, 4, 5])).fit([1, 3, 2, 5, 4])
        >>> round(fit.test([0, 1]).p_value, 4)
        0.1041
        """
        from scipy.special import chdtrc, fdtrc

        df, estimator = self._df(), self.estimator
        given, values = read(C, "C"), read(d, "d", (0, 1), may_be_tiny=True)
        target = values.values
        if given.values.ndim == 2 and target.ndim:
            same_rows(given, values)
        rows = np.atleast_2d(given.values)
        q = len(rows)
        match_columns(given, estimator._design)
        if target.shape not in ((), (q,)):
            raise ValueError(f"d must be one number, or one for each of C's {q} rows.")
        y, target = self.y.reshape(self._resid.shape), np.broadcast_to(target, q)
        gap = standard_gaps(estimator, y, self._coef, rows, target)
        with np.errstate(divide="ignore", invalid="ignore"):  # a perfect fit
            F = squares(gap, IDENTITY) / q / self._s2
        p_value = fdtrc(q, df, F) if np.isfinite(df) else chdtrc(q, q * F)
        return FTest(self._number(F), (q, df), self._number(p_value))

    @overload
    def predict(self, X_new: ArrayLike) -> Array: ...
    @overload
    def predict(
        self,
        X_new: ArrayLike,
        interval: Literal["confidence", "prediction"],
        *,
        level: float = ...,
        variances: ArrayLike | None = ...,
    ) -> Interval: ...
    def predict(
        self,
        X_new: ArrayLike,
        interval: str | None = None,
        *,
        level: float = 0.95,
        variances: ArrayLike | None = None,
    ) -> Array | Interval:
        """Return X_new·b, for new rows with the same columns as X.

        `interval="confidence"` adds an interval for the mean, and `"prediction"` one for
        a new observation. The second needs uncorrelated errors and, if V was given, the
        new rows' `variances` on V's scale.
        """
        if interval not in (None, "confidence", "prediction"):
            raise ValueError(
                f"interval is 'confidence' or 'prediction', not {interval!r}."
            )
        if variances is not None and interval != "prediction":
            raise ValueError("variances is used only with interval='prediction'.")
        rows = self.estimator._new_rows(X_new)
        refit = self._refit
        estimate = rows @ self._coordinates if refit is None else refit.predict(X_new)
        if interval is None:
            return estimate
        df, spread = self._df(), rows @ self.estimator._spread
        if interval == "prediction":
            new = np.broadcast_to(self._new_sd(variances, X_new), len(rows))
            spread = np.column_stack([spread, new])
        return t_interval(estimate, self._stderr(spread), df, level)

    @cached_property
    def _refit(self) -> Fit | None:
        return self.estimator._refit(self)

    @cached_property
    def _coordinates(self) -> Array:
        return self.estimator._M @ self.y

    @cached_property
    def _s2(self) -> Array:
        if self._known_s2 is not None:
            return np.full(self._resid.shape[1], self._known_s2)
        if self.df_resid == 0:
            raise ValueError(
                "With no more observations than coefficients, the residuals say nothing "
                "about σ², so there are no standard errors. If σ² is known, pass it: "
                "fit(y, s2=...)."
            )
        return self.estimator._sum_of_squares(self._resid) / self.df_resid

    def _stderr(self, root: Array) -> Array:
        return self._shaped(np.sqrt(np.vecdot(root, root)[:, None] * self._s2))

    def _df(self) -> float:
        if not self.estimator.unbiased:
            raise ValueError(
                "This estimator is biased, so an interval or test built on its standard "
                "errors would not be about β. Use an unbiased fit for that."
            )
        return self.df_resid if self._known_s2 is None else np.inf

    def _new_sd(self, variances: ArrayLike | None, X_new: ArrayLike) -> Array:
        V = self.estimator._V
        if not V.uncorrelated:
            raise ValueError(
                "Under a correlated V a new error depends on the past ones, so there is "
                "no general prediction interval. interval='confidence' is available."
            )
        if variances is None and V is not IDENTITY:
            raise ValueError("A prediction interval needs the new rows' variances=...")
        given = read(1 if variances is None else variances, "variances", (0, 1))
        given.refuse_negative()
        if given.values.ndim:
            same_rows(read(X_new, "X_new", may_be_tiny=True), given)
        return np.sqrt(given.values)

    def _standardized(self, needs: int) -> Array:
        h, W = self.leverage[:, None], self.estimator._solver.V
        if self.df_resid < needs:
            raise ValueError(
                f"This needs at least {needs} more observations than coefficients."
            )
        variance = squares(self._resid, W) / self.df_resid * (1 - h)
        return W.whiten(self._resid) / np.sqrt(np.where(variance > 0, variance, np.nan))

    def _shaped(self, columns: Array) -> Array:
        """Drop the last axis if y was a vector."""
        return frozen(columns if self.y.ndim == 2 else columns[..., 0])

    def _number(self, values: Array) -> float | Array:
        return frozen(values) if self.y.ndim == 2 else float(values[0])

    def _table(self) -> tuple[str, list[list[str]]]:
        estimator, (p, m) = self.estimator, self._coef.shape
        title = f"{type(estimator).__name__} fit: n = {estimator.n}, p = {p}"
        results = {"coef": self._coef}
        with suppress(ValueError):  # there may be no estimate of σ²
            results["stderr"] = self.stderr.reshape(p, m)
        if m > MOST_RESPONSES_SHOWN:
            title += f", the first {MOST_RESPONSES_SHOWN} of {m} responses"
        columns = [["term", *estimator.names]]
        for i in range(min(m, MOST_RESPONSES_SHOWN)):
            name = self._responses[i] if self._responses else f"y{i + 1}"
            for kind, values in results.items():
                header = f"{name} {kind}" if m > 1 else kind
                columns.append([header, *(f"{v:.6g}" for v in values[:, i])])
        return title, [list(row) for row in zip(*columns, strict=True)]
