"""Residuals made for looking at."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._basis import DependentColumnsError
from ._checks import Array, read
from ._whitening import IDENTITY
from .estimators import OLS
from .fit import Fit


def ordinary_fit(fit: Fit) -> Fit:
    """Return the OLS fit of the same y, less any columns of X that repeat the others."""
    if fit.estimator._keeps_labels and fit.estimator._solver.V is IDENTITY:
        return fit
    X = fit.estimator.X
    while True:
        try:
            return OLS(X[:, : len(X)]).fit(fit.y)
        except DependentColumnsError as error:
            X = np.delete(X, error.columns[-1], axis=1)


def residual_r2(fit: Fit) -> float | Array:
    """Return Obenchain's R² = r′XX⁺r / r′r: the share of r that X could still explain.

    It is 0 for OLS, and is taken to be 0 when r is.

    >>> from lsqlib import GLS
    >>> round(residual_r2(GLS([[1], [1]], V=[1, 4]).fit([0, 5])), 4)
    0.2647
    """
    ordinary = ordinary_fit(fit)
    gap = np.sum((fit._resid - ordinary._resid) ** 2, axis=0)  # XX⁺r = r − r°
    total = gap + np.sum(ordinary._resid**2, axis=0)
    rounding = 1e-30 * np.sum(fit.y**2, axis=0)
    return fit._number(gap / np.where(total > rounding, total, np.inf))


def blus(X: ArrayLike, y: ArrayLike, omit: ArrayLike) -> Array:
    """Return Theil's BLUS residuals for all the rows but the p at the positions `omit`.

    They are unbiased, and when D y = σ²I they are uncorrelated with variance σ². Of all
    such linear residuals they come closest to the errors in their rows.

    >>> blus([[1], [1]], [1, 3], omit=[0])
    array([1.41421356])
    """
    estimator = OLS(X)
    resid, n, p = estimator.fit(y).resid, estimator.n, estimator.p
    given = read(omit, "omit", (0, 1)).values.ravel()
    in_range = ((given % 1 == 0) & (-n <= given) & (given < n)).all()
    if not in_range or len(given) != p or len(np.unique(given % n)) != p:
        raise ValueError(
            f"omit must be the positions of {p} different rows, from 0 to {n - 1}, but it "
            f"is {omit!r}."
        )
    base, U = given.astype(int), estimator._solver.orthonormal
    left, singular, right = np.linalg.svd(U[base])
    if singular[-1] < 1e-14:
        raise ValueError("The rows of X in omit are linearly dependent. Choose others.")
    turn = (right.T / (1 + singular)) @ left.T
    return np.asarray(np.delete(resid - U @ (turn @ resid[base]), base, axis=0))
