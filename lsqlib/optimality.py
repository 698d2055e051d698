"""The mean and dispersion of an estimator's residuals, whether or not the model is right.

Throughout, E y = μ and D y = Σ are the truth. After Obenchain (1975), §§2–4.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._checks import EPS, Array, Data, allow_dense, nonnegative_definite, same_rows
from ._solve import Solver
from ._whitening import IDENTITY
from .dispersion import AR1, Equicorrelated, VLike, dispersion_of, read_dispersion
from .estimators import Estimator


def lack_of_fit(estimator: Estimator, mu: ArrayLike) -> Array:
    """Return E r = Qμ.

    >>> from lsqlib import OLS
    >>> lack_of_fit(OLS([[1], [1]]), mu=[1, 3])
    array([-1.,  1.])
    """
    return estimator._solve(estimator._read(mu, "mu", (1,)).values[:, None])[1][:, 0]


def residual_dispersion(estimator: Estimator, Sigma: VLike) -> Array:
    """Return D r = QΣQ′. Σ may be singular.

    >>> from lsqlib import OLS
    >>> residual_dispersion(OLS([[1], [1]]), Sigma=[1, 3])
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    allow_dense(estimator.n, "The dispersion of the residuals")
    same_rows(estimator._design, *estimator._labelled, *_labelled(Sigma, estimator))
    root = _root(Sigma, estimator)
    root -= estimator._B @ (estimator._M @ root)
    return root @ root.T


def residual_mse(estimator: Estimator, mu: ArrayLike, Sigma: VLike) -> Array:
    """Return E rr′ = Q(Σ + μμ′)Q′, the residuals' mean squared error matrix."""
    mean = lack_of_fit(estimator, mu)
    same_rows(estimator._read(mu, "mu", (1,)), *_labelled(Sigma, estimator))
    return residual_dispersion(estimator, Sigma) + np.outer(mean, mean)


def residual_cv(estimator: Estimator, mu: ArrayLike, Sigma: VLike) -> float:
    """Return CV(r) = [μ′Q′(QΣQ′)⁻Qμ]^(−1/2), or infinity if Qμ = 0 to within rounding.

    Σ must be positive definite. No g-inverse is formed: the bracket is the squared
    distance, under Σ⁻¹, from μ to the null space of Q, and each estimator knows that
    space exactly.

    >>> from lsqlib import OLS
    >>> round(residual_cv(OLS([[1], [1]]), mu=[1, 3], Sigma=[2, 2]), 12)
    1.0
    """
    given = estimator._read(mu, "mu", (1,))
    dispersion, labelled = dispersion_of(Sigma, estimator._design, "Sigma")
    same_rows(given, *estimator._labelled, *labelled)
    rest, null = given.values[:, None], Data("X", estimator._recovered)
    rounding = 0.0
    if null.values.size:
        coef, rest = Solver(null, IDENTITY).solve(rest)
        rounding = 4 * EPS * float(np.linalg.norm(np.abs(null.values) @ np.abs(coef)))
    if np.linalg.norm(rest) <= rounding:
        return np.inf
    if null.values.size:
        rest = Solver(null, dispersion).solve(rest)[1]
    return float(1 / np.linalg.norm(dispersion.whiten(rest)))


def _labelled(Sigma: VLike, estimator: Estimator) -> list[Data]:
    if isinstance(Sigma, AR1 | Equicorrelated):
        return dispersion_of(Sigma, estimator._design, "Sigma")[1]
    return [read_dispersion(Sigma, estimator._design, "Sigma")[1]]


def _root(Sigma: VLike, estimator: Estimator) -> Array:
    """Return an n × n matrix T with TT′ = Σ."""
    if isinstance(Sigma, AR1 | Equicorrelated):
        dispersion = dispersion_of(Sigma, estimator._design, "Sigma")[0]
        return dispersion.colour(np.eye(estimator.n)).T
    data, variances = read_dispersion(Sigma, estimator._design, "Sigma")
    variances.refuse_negative("variance")
    if data is variances:
        return np.diag(np.sqrt(data.values.ravel()))
    return nonnegative_definite(data)[0].T
