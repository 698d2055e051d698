"""How badly a design X and a dispersion V can pair. After Obenchain (1975), §5."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Array, Data
from ._solve import Solver
from ._whitening import IDENTITY
from .dispersion import VLike
from .estimators import OLS


def max_r2(X: ArrayLike, V: VLike) -> float:
    """Return the largest R̂², over all y, of the Gauss–Markov residuals on X.

    It is the squared sine of the widest angle between C(X) and C(V⁻¹X).

    >>> from lsqlib import AR1, design
    >>> round(max_r2(design(range(25)), AR1(0.9)), 6)
    0.684186
    """
    return _widest_angle(OLS(X, V))[0] ** 2


def worst_y(X: ArrayLike, V: VLike) -> Array:
    """Return a y of length 1 that attains `max_r2`, and is its own Gauss–Markov residual.

    Any nonzero multiple of it, plus anything in C(X), attains the maximum too. The sign
    is chosen to make the largest entry positive.
    """
    estimator = OLS(X, V)
    if estimator.n == estimator.p:
        raise ValueError(
            "X is square, so every residual is zero and no y is the worst."
        )
    sine, z = _widest_angle(estimator)
    U = estimator._solver.orthonormal
    if sine < 1e-13:  # the two fits agree, and any residual will do
        z = np.eye(1, len(U), int(np.vecdot(U, U).argmin()))[0]
    # Turn z through a right angle, in the plane of its parts in and across C(X).
    inside, across = U @ (U.T @ z), estimator.fit(z).resid
    y = inside * sine**2 - across * (inside @ inside if sine >= 1e-13 else 1)
    return np.asarray(y / np.linalg.norm(y) * np.sign(y[np.abs(y).argmax()]))


def efficiency(X: ArrayLike, V: VLike) -> float:
    """Return det D(Gauss–Markov b) / det D(OLS b), when V is the true structure.

    >>> round(efficiency([[1], [1]], V=[1, 4]), 12)
    0.64
    """
    estimator = OLS(X, V)
    U, dispersion = estimator._solver.orthonormal, estimator._V
    # det(U′VU) and det(U′V⁻¹U), without squaring the condition of either.
    diagonals = [
        np.diag(np.linalg.qr(root, mode="r"))
        for root in (dispersion.colour(U), dispersion.whiten(U))
    ]
    return min(float(np.exp(-2 * np.log(np.abs(diagonals)).sum())), 1.0)


def _widest_angle(estimator: OLS) -> tuple[float, Array]:
    """Return its sine, and the unit vector of C(V⁻¹X) that lies farthest from C(X)."""
    U = estimator._solver.orthonormal
    Z = Solver(Data("V⁻¹X", estimator._V.solve(U)), IDENTITY).orthonormal
    # Sines come from the part of Z across C(X). Cosines would lose small angles.
    across = Z - U @ (U.T @ Z)
    squares, vectors = np.linalg.eigh(across.T @ across)
    sine = (
        float(np.sqrt(np.clip(squares[-1], 0, 1))) if estimator.n > estimator.p else 0.0
    )
    return sine, Z @ vectors[:, -1]
