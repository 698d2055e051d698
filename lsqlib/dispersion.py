"""V, the assumed dispersion of the errors: what multiplies σ² in D(y) = σ²V.

Wherever lsqlib takes a V, it may be an `AR1`, an `Equicorrelated`, a vector of
variances, or a matrix. It is never a vector of weights.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Array, Data, allow_dense, number, read, same_rows
from ._whitening import IDENTITY, Dense, Diagonal, Dispersion, Exchangeable, Markov


class AR1:
    """First-order autoregressive errors: V[i, j] = α^|tᵢ − tⱼ| / (1 − α²).

    `alpha` is the correlation between errors one unit of time apart. Without `times`
    the rows are taken to be one unit apart; with it they may have gaps and come in any
    order. The scaling is that of Obenchain (1975), §5.

    >>> AR1(0.5).matrix(3) * 0.75
    array([[1.  , 0.5 , 0.25],
           [0.5 , 1.  , 0.5 ],
           [0.25, 0.5 , 1.  ]])
    """

    def __init__(self, alpha: float, times: ArrayLike | None = None) -> None:
        self._alpha = number(alpha, "alpha")
        if not abs(self.alpha) < 1:
            raise ValueError(f"alpha must lie strictly between -1 and 1, not {alpha}.")
        self._times: list[Data] = []
        self._gaps, self._order = np.ones(1), None
        if times is None:
            return
        given = read(times, "times", (1,))
        t, order = given.values.copy(), np.argsort(given.values, kind="stable")
        self._times, self._gaps = [given._replace(values=t)], np.diff(t[order])
        self._order = order if (np.diff(order) < 0).any() else None
        repeated = np.zeros(len(t), bool)
        repeated[order[1:]] = self._gaps == 0
        given.refuse(repeated, "a repeat", "Each row needs a time of its own.")
        if self.alpha < 0:
            fractional = (t - t[0]) % 1 != 0
            given.refuse(
                fractional, "a fractional gap", "A negative alpha allows none."
            )

    @property
    def alpha(self) -> float:
        return self._alpha

    def __repr__(self) -> str:
        return f"AR1({self.alpha}{', times=...' if self._times else ''})"

    def matrix(self, n: int) -> Array:
        """Return V for n observations as an n × n array."""
        allow_dense(n, "V")
        t = self._times[0].values if self._times else np.arange(n)
        if len(t) != n:
            raise ValueError(f"times has {len(t)} entries, not {n}.")
        powers = self.alpha ** np.abs(t[:, None] - t)
        return np.asarray(powers / ((1 - self.alpha) * (1 + self.alpha)))


class Equicorrelated:
    """Errors of variance 1, every two of which have the correlation `rho`.

    >>> Equicorrelated(0.25).matrix(2)
    array([[1.  , 0.25],
           [0.25, 1.  ]])
    """

    def __init__(self, rho: float) -> None:
        self.rho = number(rho, "rho")
        self._check(2)

    def __repr__(self) -> str:
        return f"Equicorrelated({self.rho})"

    def matrix(self, n: int) -> Array:
        """Return V for n observations as an n × n array."""
        allow_dense(n, "V")
        self._check(n)
        return np.where(np.eye(n, dtype=bool), 1.0, self.rho)

    def _check(self, n: int) -> None:
        if not (self.rho < 1 and 1 + (n - 1) * self.rho > 1e-15):
            raise ValueError(
                f"rho must lie strictly between -1/(n - 1) and 1, which for n = {n} "
                f"rules out {self.rho}."
            )


VLike = AR1 | Equicorrelated | ArrayLike


def dispersion_of(
    V: VLike | None, X: Data, name: str = "V"
) -> tuple[Dispersion, list[Data]]:
    """Check V against X. Also return the row labels in V, which y must match too."""
    n = len(X.values)
    if V is None:
        return IDENTITY, []
    if isinstance(V, AR1):
        same_rows(X, *V._times)
        return Markov(V.alpha, n, V._gaps, V._order), V._times
    if isinstance(V, Equicorrelated):
        V._check(n)
        return Exchangeable(V.rho, n), []

    data, variances = read_dispersion(V, X, name)
    remedy = "Variances must be positive."
    variances.refuse(variances.values <= 0, "a variance of zero or less", remedy)
    if data is variances or (
        not data.values[0, 1] and np.count_nonzero(data.values) == n
    ):
        return Diagonal(variances.values), [variances]
    return Dense(data), [variances]


def read_dispersion(V: ArrayLike, X: Data, name: str) -> tuple[Data, Data]:
    """Return V and its diagonal, which are one object if V is a vector of variances."""
    data, n = read(V, name), len(X.values)
    same_rows(X, data)
    if data.values.size == n:
        return data, data
    if data.values.shape != (n, n):
        raise ValueError(
            f"{name} has shape {data.values.shape}. It must be a vector of {n} "
            f"variances, a matrix of shape {(n, n)}, an AR1 or an Equicorrelated."
        )
    rows = () if data.rows is None else tuple(map(str, data.rows))
    if rows and data.columns != rows and set(data.columns or ()) == set(rows):
        raise ValueError(f"The rows and the columns of {name} are in different orders.")
    return data, Data(name, np.diag(data.values), data.rows)
