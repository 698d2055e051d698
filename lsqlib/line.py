"""A line fitted with errors in both variables, and what can be read from it."""

from __future__ import annotations

from abc import abstractmethod
from contextlib import suppress
from functools import cached_property
from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Array, frozen, read
from ._intervals import Interval, limits, t_interval
from ._tables import Tabular


class VerticalLineError(ValueError):
    """The best line is vertical, so it has no intercept and slope."""


class UndeterminedLineError(ValueError):
    """Every line through the point of means fits equally well."""


class Centred:
    """Values as an origin and deviations from it, which a far origin does not spoil.

    Replicates, in columns, are averaged.
    """

    def __init__(self, values: Array) -> None:
        self._given = readings = values.reshape(len(values), -1)
        self.origin = float(values[:: len(values) // 1000 or 1].mean())  # near enough
        self.deviations = _row_means(readings - self.origin)
        #: The mean, less the origin.
        self.rest = float(self.deviations.mean())
        self.deviations -= self.rest

    @cached_property
    def values(self) -> Array:
        """A copy of the values, put off until now because most fits never need it."""
        deviations = _row_means(self._given - self.origin) - self.rest
        if np.array_equal(deviations, self.deviations):
            return frozen(_row_means(self._given).copy())
        return frozen(self.deviations + self.rest + self.origin)  # since overwritten


class Line(Tabular):
    """y + s = a + b(x + t), where s and t are the smallest corrections that serve."""

    #: Degrees of freedom for intervals.
    _df: float

    def __init__(self, x: Centred, y: Centred, slope: float, lift: float = 0.0) -> None:
        self._n = len(x.deviations)
        self._x, self._y, self._lift = x, y, lift  # lift: the height above the centre
        #: (intercept, slope).
        self.coef = frozen(np.array([self._height(self._from_centre(0), slope), slope]))

    @property
    def x(self) -> Array:
        """The x values that were fitted: the means, if there were replicates."""
        return self._x.values

    @property
    def y(self) -> Array:
        """The y values that were fitted."""
        return self._y.values

    @property
    def resid(self) -> Array:
        """y − a − bx: how far each point lies above the line."""
        return np.asarray(
            self._y.deviations - self.coef[1] * self._x.deviations - self._lift
        )

    @property
    def s(self) -> Array:
        """The corrections to y."""
        return self._corrections()[0]

    @property
    def t(self) -> Array:
        """The corrections to x."""
        return self._corrections()[1]

    @property
    def cov(self) -> Array:
        """The estimated dispersion of (intercept, slope)."""
        root = np.array([[1, self._from_centre(0)], [0, 1]]) @ self._root
        return np.asarray(root @ root.T)

    @property
    def stderr(self) -> Array:
        """The standard errors of (intercept, slope)."""
        return np.sqrt(np.diag(self.cov))

    def conf_int(self, level: float = 0.95) -> Array:
        """Return a row (lower, upper) for the intercept, and one for the slope."""
        return limits(self.coef, self.stderr, self._df, level)

    @overload
    def predict(self, x_new: ArrayLike) -> Array: ...
    @overload
    def predict(
        self, x_new: ArrayLike, interval: Literal["confidence"], *, level: float = ...
    ) -> Interval: ...
    def predict(
        self, x_new: ArrayLike, interval: str | None = None, *, level: float = 0.95
    ) -> Array | Interval:
        """Return the line's height at each true value in x_new, with an interval if asked."""
        if interval not in (None, "confidence"):
            raise ValueError(f"interval can only be 'confidence', not {interval!r}.")
        dx = self._from_centre(x_new)
        height = self._height(dx, self.coef[1])
        if interval is None:
            return height
        stderr = np.linalg.norm(self._root[0] + dx[..., None] * self._root[1], axis=-1)
        return t_interval(height, stderr, self._df, level)

    def bias(self, at: ArrayLike, *, level: float = 0.95) -> Interval:
        """Return how much higher y reads than x, a + (b − 1)·at, with its interval."""
        x = read(at, "at", (0, 1), may_be_tiny=True).values
        return Interval(
            *(end - x for end in self.predict(x, "confidence", level=level))
        )

    @property
    @abstractmethod
    def _root(self) -> Array:
        """C with CC′ = the dispersion of (the height at the centre of x, the slope)."""

    @abstractmethod
    def _corrections(self) -> tuple[Array, Array]: ...

    @abstractmethod
    def _title(self) -> str: ...

    def _height(self, dx: Array, slope: float) -> Array:
        return self._y.origin + (self._y.rest + self._lift + slope * dx)

    def _from_centre(self, x_new: ArrayLike) -> Array:
        x = read(x_new, "x_new", (0, 1), may_be_tiny=True).values
        return np.asarray((x - self._x.origin) - self._x.rest)

    def _table(self) -> tuple[str, list[list[str]]]:
        results = {"coef": self.coef}
        with suppress(ValueError):  # there may be too few points
            results["stderr"] = self.stderr
        rows = [
            [name, *(f"{values[i]:.6g}" for values in results.values())]
            for i, name in enumerate(("intercept", "slope"))
        ]
        return self._title(), [["term", *results], *rows]


def _row_means(readings: Array) -> Array:
    return (
        readings[:, 0] if readings.shape[1] == 1 else np.asarray(readings.mean(axis=1))
    )
