"""Confidence intervals, from estimates and their standard errors."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ._checks import Array, confidence


class Interval(NamedTuple):
    """Estimates, with the ends of an interval for each."""

    estimate: Array
    lower: Array
    upper: Array


def t_interval(estimate: Array, stderr: Array, df: float, level: float) -> Interval:
    """Return the t interval on df degrees of freedom; df = inf gives the normal one."""
    from scipy.special import stdtrit

    reach = -stdtrit(min(df, 1e300), (1 - confidence(level)) / 2) * stderr
    return Interval(estimate, estimate - reach, estimate + reach)


def limits(coef: Array, stderr: Array, df: float, level: float) -> Array:
    """Return a row (lower, upper) for each coefficient."""
    return np.stack(t_interval(coef, stderr, df, level)[1:], axis=1)
