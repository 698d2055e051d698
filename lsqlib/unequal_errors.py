"""York's line: errors in x and y whose sizes are known, and differ from point to point."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Array, Data, read, same_rows
from ._york_search import Points, lowest
from .line import Centred, Line, UndeterminedLineError, VerticalLineError


def york(
    x: ArrayLike, y: ArrayLike, *, sx: ArrayLike, sy: ArrayLike, corr: ArrayLike = 0
) -> YorkLine:
    """Fit the line that minimises Σ r²/var(r), where r = y − a − bx.

    `sx` and `sy` are the standard deviations of the errors, and `corr` is their
    correlation: each is one number, or one for each point. Either deviation may be 0.
    The sum can have several local minima. The search proves that its own is the lowest,
    and raises if it cannot.

    >>> york([1, 2, 3, 4, 5], [1, 3, 2, 5, 4], sx=0, sy=1).coef
    array([0.6, 0.8])
    """
    xs, ys = read(x, "x", (1,)), read(y, "y", (1,))
    errors = [
        read(a, name, (0, 1)) for a, name in ((sx, "sx"), (sy, "sy"), (corr, "corr"))
    ]
    same_rows(xs, ys, *(data for data in errors if data.values.ndim))
    for data in errors[:2]:
        data.refuse_negative()
    bounds = "A correlation must lie strictly between -1 and 1."
    errors[2].refuse(
        np.asarray(np.abs(errors[2].values) >= 1), "a value out of range", bounds
    )
    sd_x, sd_y, rho = (data.values for data in errors)
    exact = np.broadcast_to((sd_x == 0) & (sd_y == 0), len(xs.values))
    Data("sy", ys.values, ys.rows).refuse(
        exact, "a zero, as sx does,", "One must be positive."
    )
    return YorkLine(Typical(xs.values), Typical(ys.values), sd_x, sd_y, rho)


class Typical(Centred):
    """Deviations from a median, since a wild point may have next to no weight."""

    def __init__(self, values: Array) -> None:
        self._given, self.rest = values[:, None], 0.0
        self.origin = _median(values)
        self.deviations = values - self.origin

    def unit(self) -> float:
        typical = _median(np.abs(self.deviations[:: len(self.deviations) // 200 or 1]))
        return typical or float(np.abs(self.deviations).max())


def _median(values: Array) -> float:
    sample = np.sort(values[:: len(values) // 200 or 1])
    return float(sample[len(sample) // 2])


class YorkLine(Line):
    """What `york` returns.

    Standard errors come from `sx` and `sy` alone, and are not scaled by the scatter, so
    intervals use the normal distribution. `mswd` says whether the two agree.
    """

    _df = np.inf

    def __init__(
        self, x: Typical, y: Typical, sx: Array, sy: Array, corr: Array
    ) -> None:
        x_unit, y_unit = x.unit(), y.unit()
        if x_unit == 0:
            if y_unit == 0:
                raise UndeterminedLineError(
                    "The line is undetermined: the points coincide."
                )
            raise VerticalLineError("The best line is vertical: x does not vary.")
        y_unit = y_unit or float(np.max(sy)) or x_unit
        xx, yy = (np.broadcast_to(sd**2, x.deviations.shape) for sd in (sx, sy))
        xy = np.broadcast_to(corr * sx * sy, xx.shape) if corr.any() else np.zeros(())
        self._points = Points(
            x.deviations, y.deviations, (x_unit, y_unit), (xx, yy, xy)
        )
        angle = lowest(self._points).angle
        if abs(np.cos(angle)) < 1e-12:
            raise VerticalLineError(
                "The best line is vertical, so it has no slope. Exchange x and y to get "
                "it as a horizontal line."
            )
        offset, self._cost = self._points.weigh(angle)
        # The search measured residuals across the line, in its own units.
        self._across = np.cos(angle) / y_unit
        super().__init__(x, y, np.tan(angle) * y_unit / x_unit, offset / self._across)

    @property
    def mswd(self) -> float:
        """Σ r²/var(r) over n − 2: near 1 if the stated errors explain the scatter."""
        if self._n < 3:
            raise ValueError("A line through two points leaves no scatter to judge.")
        return self._cost / (self._n - 2)

    def _corrections(self) -> tuple[Array, Array]:
        points = self._points
        return self._move(points.xy, points.yy), self._move(points.xx, points.xy)

    def _move(self, with_x: Array, with_y: Array) -> Array:
        """The correction to a variable whose error has these covariances with x's and y's."""
        move: Array = np.multiply(with_x, self.coef[1], out=np.empty(self._n))
        move -= with_y
        move *= self._across
        move *= self._points.u
        return move

    @cached_property
    def _root(self) -> Array:
        # That of a weighted regression on the corrected x's.
        points = self._points
        x = self._move(points.xx, points.xy)
        x += points.x
        centre, squares = points.spread(x)
        root = np.array([[-centre, 1], [1, 0]]) / np.sqrt([squares, points.w.sum()])
        return np.asarray(root / abs(self._across))

    def _title(self) -> str:
        scatter = f", MSWD = {self.mswd:.4g}" if self._n > 2 else ""
        return f"York line: n = {self._n}{scatter}"
