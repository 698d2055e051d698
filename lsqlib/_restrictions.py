"""How far a fit lies from the hypothesis Cβ = d, in its own standard errors.

At a far origin the estimates Cb can be almost perfectly correlated although the
hypothesis is a plain one, such as that every slope is 0. Their differences, which
carry the test, are then lost in float64, so they are taken in decimal arithmetic.
"""

from __future__ import annotations

from decimal import Context, Decimal, localcontext
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from ._basis import DependentColumnsError
from ._checks import Array, Data
from ._exact import power_of_two, rounded_product
from ._solve import Solver
from ._whitening import IDENTITY

if TYPE_CHECKING:
    from .estimators import Estimator

PLAIN_CONDITION = 1e4  # float64 loses about this factor
MOST_COLUMNS = 50  # the decimal work grows as p³
DIGITS = 200  # more than the range of sizes that lsqlib works in can cancel


def standard_gaps(
    estimator: Estimator, y: Array, coef: Array, C: Array, d: Array
) -> Array:
    """Return Cb − d, recombined so that its dispersion is σ²I. Each y is a column."""
    spread = estimator._in_basis(C) @ estimator._spread
    may_recombine = bool(estimator._basis_factors) and estimator.p <= MOST_COLUMNS
    try:
        rows = Solver(Data("C′", spread.T), IDENTITY)
    except DependentColumnsError as error:
        _refuse_dependent_rows(C)
        if not may_recombine:
            raise ValueError(
                f"The columns of X are too nearly dependent to test rows {error.columns} "
                "of C together. Drop a row, or centre the predictors."
            ) from None
    else:
        whiten = (rows.T @ rows.root).T
        # How many standard errors cancel, in forming Cb and then in recombining it.
        stderr = np.linalg.norm(estimator._coef_spread, axis=1)
        loss = np.abs(whiten) @ (np.abs(C) @ stderr)
        if loss.max() <= PLAIN_CONDITION or not may_recombine:
            return np.asarray(whiten @ (rounded_product(C, coef) - d[:, None]))
    # Rounding b has already lost the differences, and its coordinates have not.
    A, target = _recombine(estimator, C, d)
    return np.asarray(A @ (estimator._M @ y) - target[:, None])


def _recombine(estimator: Estimator, C: Array, d: Array) -> tuple[Array, Array]:
    """Restate the hypothesis on the coordinates, with uncorrelated rows of variance 1."""
    exact, p = np.vectorize(Decimal.from_float, otypes=[object]), estimator.p
    with localcontext(Context(prec=DIGITS)):
        A = reduce(np.matmul, map(exact, estimator._basis_factors), exact(C))
        # Gram–Schmidt on the first p columns, with the others carried along.
        table = np.column_stack([A @ exact(estimator._spread), A, exact(d)])
        for i, row in enumerate(table):
            row /= (row[:p] @ row[:p]).sqrt()
            table[i + 1 :] -= np.outer(table[i + 1 :, :p] @ row[:p], row)
    return table[:, p:-1].astype(float), table[:, -1].astype(float)


def _refuse_dependent_rows(C: Array) -> None:
    # Each column on one scale, so that the coefficients' units do not decide.
    scaled = C / power_of_two(np.abs(C).max(axis=0))
    try:
        Solver(Data("C′", scaled.T), IDENTITY)
    except DependentColumnsError as error:
        raise ValueError(
            f"Rows {error.columns} of C are dependent, to within rounding. Drop one."
        ) from None
