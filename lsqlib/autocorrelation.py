"""Estimate the α of AR(1) errors, by restricted maximum likelihood (REML)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ._checks import confidence
from ._whitening import Markov, neighbours
from .dispersion import AR1
from .estimators import OLS


class UnitRootError(ValueError):
    """The likelihood is highest at α = ±1, so there is no estimate."""


@dataclass(frozen=True)
class AR1Estimate:
    """What `estimate_ar1` returns."""

    alpha: float
    #: The profile-likelihood interval. An end at ±1 means that the data do not bound α.
    interval: tuple[float, float]
    #: The estimated dispersion, ready for `GLS(X, V)`.
    V: AR1


def estimate_ar1(
    X: ArrayLike, y: ArrayLike, times: ArrayLike | None = None, *, level: float = 0.95
) -> AR1Estimate:
    """Estimate α, the correlation between errors one unit of time apart.

    Raises `UnitRootError` if the likelihood runs to α = ±1. Intervals for β that treat
    the estimate as known are too short, especially for large α and small n.

    >>> from lsqlib import datasets, design
    >>> lake = datasets.load("lake_huron")
    >>> round(estimate_ar1(design(lake["year"]), lake["level"]).alpha, 4)
    0.8248
    """
    from scipy.optimize import brentq, minimize_scalar
    from scipy.special import chdtri

    drop, spacing = chdtri(1, 1 - confidence(level)), AR1(0, times)
    estimator = OLS(X, spacing)
    n, p, gaps = estimator.n, estimator.p, spacing._gaps
    values = estimator._read(y, "y", (1,)).values
    resid = estimator.fit(values).resid
    if n < p + 2 or np.linalg.norm(resid) <= 1e-15 * np.linalg.norm(values):
        raise ValueError(
            "To estimate alpha, X must leave residuals that are not all zero, and there "
            "must be at least two more observations than coefficients."
        )
    columns = np.column_stack(
        [estimator._solver.orthonormal, resid / np.linalg.norm(resid)]
    )
    columns = np.asfortranarray(
        columns[spacing._order] if spacing._order is not None else columns
    )
    unit, typical = float(gaps.min()), float(gaps.mean())
    gaps = gaps[:1] if (gaps == unit).all() else gaps
    # With even gaps, one pass over the rows serves for every α.
    pairs = neighbours(columns) if len(gaps) == 1 else None

    def rate(theta: float) -> float:
        """−log|α|, where tanh θ is the correlation across the shortest gap."""
        return float(np.log1p(2 / np.expm1(2 * abs(theta))) / unit) if theta else np.inf

    def alpha_at(theta: float) -> float:
        return float(np.sign(theta) * np.exp(-rate(theta)))

    @cache
    def deviance(theta: float) -> float:
        """log|V| + log|X′V⁻¹X| + (n − p)·log r′V⁻¹r, less a constant."""
        if theta > 0:  # in rescaled time, so that nothing rounds to 0 or 1
            V = Markov(np.exp(-1), n, gaps * rate(theta))
        else:
            V = Markov(alpha_at(theta), n, gaps)
        gram = V.gram(columns) if pairs is None else V.gram_of_pairs(columns[0], pairs)
        logs = 2 * np.log(np.diag(np.linalg.cholesky(gram)))
        return float(V.log_determinant() + logs[:-1].sum() + (n - p) * logs[-1])

    # The grid ends where the correlation across a typical gap is 1 − 2e-7.
    last = 8 + np.log(typical / unit) / 2
    grid = np.concatenate([[0, 0.25, 0.5], np.linspace(0.8, last, int(1.5 * last))])
    # A negative α needs whole gaps of a few steps, and shows only across an odd one.
    if not (gaps % 1).any() and (gaps % 2).any() and typical < 1000:
        grid = np.union1d(-grid, grid)
    heights = np.array([deviance(theta) for theta in grid])
    i = int(heights.argmin())
    if abs(grid[i]) == last:
        raise UnitRootError(
            f"The likelihood runs to alpha = {np.sign(grid[i]):+.0f}, so there is no "
            "estimate. X may miss part of the mean, or the series may be too short for "
            "so strong a correlation. Plot the OLS residuals."
        )
    bounds = grid[max(i - 1, 0)], grid[i + 1]
    found = minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-8}).x
    best = min(found, grid[i], key=deviance)
    alpha = alpha_at(best)
    if best > 1e-3 and not 0 < alpha < 1 - 1e-12:
        raise ValueError(
            f"Over one unit of time the correlation would round to {alpha:.0f}. Express "
            f"times in a unit nearer to their typical gap, {typical:g}."
        )

    def excess(theta: float) -> float:
        """Positive outside the interval, and nearly straight, which suits brentq."""
        return float(np.sqrt(max(deviance(theta) - deviance(best), 0)) - np.sqrt(drop))

    def end(inward: list[float]) -> float:
        if excess(inward[0]) <= 0:
            return float(np.sign(inward[0]))
        j = next(j for j, theta in enumerate(inward) if excess(theta) <= 0)
        return alpha_at(brentq(excess, inward[j - 1], inward[j], xtol=1e-8))

    tried = sorted([*grid, best])
    return AR1Estimate(alpha, (end(tried), end(tried[::-1])), AR1(alpha, times))
