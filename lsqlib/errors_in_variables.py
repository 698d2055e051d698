"""Siegel's line, which is Deming's: errors in x and y, with a known ratio of variances."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._blocks import blocks, dot
from ._checks import EPS, Array, number, read, same_rows
from ._exact import power_of_two
from .line import Centred, Line, UndeterminedLineError, VerticalLineError

JACKKNIFE_ROWS = 34_000  # as many as stay in the cache together


def deming(x: ArrayLike, y: ArrayLike, *, k: float | None = None) -> DemingLine:
    """Fit the line that minimises Σs²/k + Σt², where y + s = a + b(x + t).

    k = var(errors in y) / var(errors in x), from 0 to `numpy.inf`; some programs define
    it the other way up. k = inf regresses y on x, k = 0 regresses x on y, and k = 1 is
    orthogonal regression. The slope is the root of Siegel's quadratic,
    b²M_xy + b(kM_x − M_y) − kM_xy = 0, that has the sign of M_xy.

    If x and y have a column for each replicate, their row means are fitted, and k is the
    ratio for those means. It is then estimated from the replicates, unless it is given.

    Raises `VerticalLineError` or `UndeterminedLineError`, both kinds of `ValueError`,
    if x and y are uncorrelated and the best line is not horizontal.

    >>> deming([1, 2, 3, 4, 5], [1, 3, 2, 5, 4], k=1).coef
    array([0., 1.])
    """
    given = read(x, "x"), read(y, "y")
    same_rows(*given)
    xs, ys = (data.values.reshape(len(data.values), -1) for data in given)
    if len(xs) < 2:
        raise ValueError("A line needs two points or more, one in each row of x and y.")
    errors = None
    if k is not None:
        if (k := number(k, "k")) < 0:
            raise ValueError(f"k is a ratio of variances, from 0 to infinity, not {k}.")
    elif min(xs.shape[1], ys.shape[1]) < 2:
        raise ValueError(
            "deming needs k = var(errors in y) / var(errors in x), which single readings "
            "cannot reveal. Pass k, or give x and y a column for each replicate."
        )
    else:
        errors = np.array(
            [(a - a[:, :1]).var(axis=1, ddof=1) / a.shape[1] for a in (xs, ys)]
        )
        if not errors.any():
            raise ValueError("The replicates all agree exactly, so they do not give k.")
        k = float(errors[1].sum() / errors[0].sum()) if errors[0].any() else np.inf
    return DemingLine(Centred(xs), Centred(ys), k, errors)


class DemingLine(Line):
    """What `deming` returns.

    Standard errors are the jackknife's, and intervals use t on n − 2 degrees of freedom.
    If k came from replicates, the jackknife estimates it afresh each time.
    """

    def __init__(self, x: Centred, y: Centred, k: float, errors: Array | None) -> None:
        #: The ratio of error variances, y's to x's.
        self.k = k
        self._df, self._ratios = len(x.deviations) - 2, None
        if errors is not None:  # (u, v), as below, with each row left out
            totals = errors.sum(axis=1, keepdims=True)
            self._ratios = np.where(
                (totals > errors).any(axis=0), totals - errors, totals
            )
        self._moments = _moments(x.deviations, y.deviations)
        # Write k = v/u with neither above 1, so that 0 and infinity are ordinary cases.
        self._uv = (1.0, k) if k <= 1 else (1 / k, 1.0)
        if not self._moments[:2].all():
            self._uv = 1.0, 1.0  # the points lie along one axis, whatever k is
        self._levels = np.sqrt(len(x.deviations)) * np.abs([x.origin, y.origin])
        self._rounding = self._noise(self._moments)[2]
        self._refuse_if_no_slope(self._moments, *self._uv)
        uv = np.array(self._uv)[:, None]
        super().__init__(x, y, self._slope(self._moments[:, None].copy(), uv)[0])

    def _corrections(self) -> tuple[Array, Array]:
        (u, v), b, r = self._uv, self.coef[1], self.resid
        length = np.hypot(np.sqrt(v), np.sqrt(u) * b)
        return -r * (np.sqrt(v) / length) ** 2, r * (u * b / length / length)

    @cached_property
    def _root(self) -> Array:
        if (n := self._n) < 3:
            raise ValueError("A line through two points has no standard errors.")
        totals = sum(
            np.array([[h.sum(), b.sum()], [dot(h, h), 0], [dot(h, b), dot(b, b)]])
            for h, b in self._changes()
        )
        means, sums = np.asarray(totals)[0] / n, np.asarray(totals)[1:]
        centred = sums - n * np.outer(means, means)
        determinant = centred[0, 0] * centred[1, 1] - centred[1, 0] ** 2
        if determinant > 1e-3 * sums[0, 0] * sums[1, 1]:
            root = np.linalg.cholesky(centred)
        else:  # those sums cancelled, as they do if one point sets the line
            changes = np.hstack(list(self._changes())).T - means
            root = np.asarray(np.linalg.qr(changes, mode="r")).T
        return np.asarray(np.sqrt((n - 1) / n) * root / [[n - 1], [1]])

    def _changes(self) -> Iterator[tuple[Array, Array]]:
        """Yield, in blocks, what leaving out each row does to the line.

        That is n − 1 times the change in its height at the mean of x, and the change in
        its slope.
        """
        for rows in blocks(self._n, JACKKNIFE_ROWS):
            slopes = self._slopes_without(rows)
            heights = slopes * self._x.deviations[rows]
            heights -= self._y.deviations[rows]
            slopes -= self.coef[1]
            yield heights, slopes

    def _slopes_without(self, rows: slice) -> Array:
        """Return the slope with each of these rows left out in turn."""
        dx, dy, n = self._x.deviations[rows], self._y.deviations[rows], self._n
        # Leaving out a point takes n/(n − 1) times its own term off each moment. The slope
        # depends only on their ratios, so it is quicker to scale the rest down instead.
        moments, shrink = np.empty((3, len(dx))), (n - 1) / n
        for row, first, second in zip(moments, (dx, dy, dx), (dx, dy, dy), strict=True):
            np.multiply(first, second, out=row)
        np.subtract(shrink * self._moments[:, None], moments, out=moments)
        # That subtraction loses digits for a point that supplies most of a moment.
        for j, i in enumerate(moments[:2].argmin(axis=1)):
            if moments[j, i] < self._moments[j] / 4:
                kept = (np.delete(a, rows.start + i) for a in (self.x, self.y))
                moments[:, i] = shrink * _moments(
                    *(Centred(a).deviations for a in kept)
                )

        uv = np.array(self._uv)[:, None]
        if self._ratios is not None:
            uv = self._ratios[:, rows]
        weakest = moments[2].min() if self.coef[1] > 0 else -moments[2].max()
        if weakest <= self._rounding:
            for i in np.flatnonzero(np.abs(moments[2]) <= self._rounding):
                try:
                    self._refuse_if_no_slope(moments[:, i], *uv[:, i % uv.shape[1]])
                except ValueError as error:
                    raise ValueError(
                        f"There is no jackknife: without row {rows.start + i}, this "
                        f"happens. {error}"
                    ) from None
        return self._slope(moments, uv)

    def _slope(self, moments: Array, uv: Array) -> Array:
        """Solve u·M_xy·b² − (u·M_y − v·M_x)·b − v·M_xy = 0 for each column, in place."""
        M_x, M_y, M_xy = moments
        # Scaling u and v together keeps the squares below inside float64.
        u, v = uv / power_of_two(self._moments[1::-1] @ uv)
        gap = np.multiply(M_y, u / 2, out=M_y)
        gap -= np.multiply(M_x, v / 2, out=M_x)
        root = np.multiply(M_xy, np.sqrt(u * v), out=M_x)
        root *= root
        root += gap * gap
        np.sqrt(root, out=root)
        # The slope is (root + gap)/(u·M_xy), and also v·M_xy/(root − gap). Each form is
        # used where it adds numbers of one sign.
        if gap.max() <= 0:
            root -= gap
            return np.asarray(np.divide(np.multiply(M_xy, v, out=gap), root, out=gap))
        if gap.min() > 0:
            root += gap
            return np.asarray(np.divide(root, np.multiply(M_xy, u, out=gap), out=gap))
        root += np.abs(gap)
        top = np.where(gap > 0, root, M_xy * v)
        return np.asarray(top / np.where(gap > 0, M_xy * u, root))

    def _noise(self, moments: Array) -> Array:
        """What rounding the data to float64, and summing, could do to each moment."""
        spread = np.sqrt(np.abs(moments[:2]))
        noise = EPS * (self._levels / 2 + 4 * spread)
        return np.append(2 * noise * spread, noise @ spread[::-1])

    def _refuse_if_no_slope(self, moments: Array, u: float, v: float) -> None:
        (M_x, M_y, M_xy), noise = moments, self._noise(moments)
        if abs(M_xy) > noise[2] or (M_y == 0 < M_x and v > 0):
            return
        gap, gap_noise = u * M_y - v * M_x, u * noise[1] + v * noise[0]
        if gap > gap_noise:
            raise VerticalLineError(
                "The best line is vertical, so it has no slope: x and y are "
                "uncorrelated, and y varies more than k times as much as x does. "
                "Exchange x and y, and use 1/k, to get it as a horizontal line."
            )
        if gap >= -gap_noise:
            raise UndeterminedLineError(
                "The line is undetermined: x and y are uncorrelated, and y varies just "
                "k times as much as x does, so every line through the point of means "
                "fits equally well."
            )

    def _title(self) -> str:
        return f"Deming line: n = {self._n}, k = {self.k:.6g}"


def _moments(dx: Array, dy: Array) -> Array:
    return np.array([dot(dx, dx), dot(dy, dy), dot(dx, dy)])
