"""Find the line of least Σ r²/var(r), with proof that no other minimum is lower.

A line is given by its angle, and r is measured at right angles to it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ._blocks import dot
from ._checks import EPS, Array
from .line import UndeterminedLineError

MOST_TRIALS = 5_000
TOLERANCE = 1e-9  # no other line beats the answer's cost by this fraction of it


class Bound(NamedTuple):
    """What the best line at one angle tells us about lines at all the others.

    With u = r/var(r) from this line, Cauchy–Schwarz bounds the cost of every other line
    from below by (Σur)²/Σu²var(r). Turned by an angle with tangent τ, that bound is
    (cost + pull·τ)² / (cost + 2·cross·τ + along·τ²).
    """

    angle: float
    cost: float
    pull: float
    cross: float
    along: float

    def hopeful(self, level: float) -> tuple[float, float]:
        """The arc of angles, outside which no line costs less than `level`."""
        S, q, B, C = self.cost, self.pull, self.cross, self.along
        if level >= S:
            return self.angle, self.angle + np.pi
        room = level * (S * q * (q - 2 * B) + level * B * B + C * S * (S - level))
        if room <= 0:
            return self.angle, self.angle
        half = S * q - level * B
        big = -(half + np.copysign(np.sqrt(room), half))
        cotangents = big / (S * (S - level)), (q * q - level * C) / big
        first, last = sorted(self.angle + np.arctan2(1, cotangents))
        return first, last


class Trial(NamedTuple):
    """The best line at one angle. `gradient` is that of the cost, as the line turns."""

    angle: float
    cost: float
    gradient: float


class Points:
    """Centred points with their errors' variances and covariance, and what trials found.

    Angles are measured with x and y in `units` of their own spread. Each trial overwrites
    `w`, which is 1/var(r), and `u`, which is r/var(r): fresh arrays would double its time.
    """

    def __init__(
        self, x: Array, y: Array, units: tuple[float, float], errors: tuple[Array, ...]
    ) -> None:
        self.x, self.y, self.units = x, y, units
        self.xx, self.yy, self.xy = errors
        self.w, self.u, self._r = np.empty((3, len(x)))
        self.bounds: list[Bound] = []

    def weigh(self, angle: float) -> tuple[float, float]:
        """Set w and u for the best line at this angle, and return its offset and cost."""
        (x_unit, y_unit), w, u = self.units, self.w, self.u
        c, s = np.cos(angle) / y_unit, np.sin(angle) / x_unit
        # The tiny terms keep a weight finite where an exact variable meets its own axis.
        c2, s2 = c * c + (EPS / y_unit) ** 2, s * s + (EPS / x_unit) ** 2
        self._combine(w, c2, self.yy, s2, self.xx)
        if self.xy.ndim:
            w -= np.multiply(self.xy, 2 * c * s, out=u)
        np.reciprocal(w, out=w)
        r, total, offset = self._combine(self._r, c, self.y, -s, self.x), w.sum(), 0.0
        # If one weight dwarfs the rest, its tiny residual needs a second pass.
        for _ in range(1 + int(w.max() > total / 100)):
            shift = dot(w, r) / total
            r -= shift
            offset += shift
        return offset, dot(np.multiply(w, r, out=u), r)

    def trial(self, angle: float) -> Trial:
        cost, (x_unit, y_unit), u = self.weigh(angle)[1], self.units, self.u
        squares = np.multiply(u, u, out=self._r)
        xx = dot(squares, self.xx) / x_unit**2
        yy = dot(squares, self.yy) / y_unit**2
        xy = dot(squares, self.xy) / x_unit / y_unit if self.xy.ndim else 0.0
        c, s = np.cos(angle), np.sin(angle)
        pull = -c * dot(u, self.x) / x_unit - s * dot(u, self.y) / y_unit
        cross = c * s * (xx - yy) - (c * c - s * s) * xy
        along = c * c * xx + s * s * yy + 2 * c * s * xy
        self.bounds.append(Bound(angle, cost, pull, cross, along))
        return Trial(angle, cost, 2 * (pull - cross))

    def stiffness(self, angle: float) -> float:
        """About half the cost's second derivative, for the angle last weighed."""
        c, s = np.cos(angle) / self.units[0], np.sin(angle) / self.units[1]
        return self.spread(self._combine(self._r, c, self.x, s, self.y))[1]

    def spread(self, values: Array) -> tuple[float, float]:
        """Return the weighted mean and sum of squares about it, overwriting `values`."""
        mean = dot(self.w, values) / self.w.sum()
        values -= mean
        return mean, dot(self.w, np.square(values, out=values))

    def _combine(self, out: Array, a: float, A: Array, b: float, B: Array) -> Array:
        np.multiply(A, a, out=out)
        out += np.multiply(B, b, out=self.u)
        return out


def lowest(points: Points) -> Trial:
    """Try angles until every angle not yet tried is known to be no better."""
    x, y, (x_unit, y_unit) = points.x, points.y, points.units
    across = 2 * dot(x, y) / x_unit / y_unit
    start = np.arctan2(across, dot(x, x) / x_unit**2 - dot(y, y) / y_unit**2) / 2
    best, noise = _descend(points, points.trial(start))
    # Points that are exact in one variable can make an axis cheaper than any line near it.
    for angle, variances in (0.0, points.yy), (np.pi / 2, points.xx):
        if variances.min() == 0 and (trial := points.trial(angle)).cost < best.cost:
            best, noise = _descend(points, trial)
    arcs = [(best.angle, best.angle + np.pi)]
    for _ in range(MOST_TRIALS):
        level = best.cost * (1 - TOLERANCE) - noise
        while points.bounds and arcs and level > 0:
            first, last = points.bounds.pop().hopeful(level)
            turns = np.pi * (np.floor((arcs[0][0] - first) / np.pi) + np.arange(3))
            cut = [
                (max(a, first + k), min(b, last + k)) for a, b in arcs for k in turns
            ]
            arcs = [(a, b) for a, b in cut if b - a > 1e-14]
        if level <= 0 or not arcs:
            return best
        # A trial rules out half its distance back to the best line, and far more beyond.
        distance = [abs(np.sin(end - best.angle)) for end in arcs[0]]
        near, far = arcs[0] if distance[0] < distance[1] else arcs[0][::-1]
        reach = min(0.9 * min(distance) + 1e-9, abs(far - near) / 2)
        trial = points.trial(near + np.copysign(reach, far - near))
        if trial.cost < level:
            best, noise = _descend(points, trial)
            best = min(best, trial, key=lambda each: each.cost)
    raise UndeterminedLineError(
        f"york did not converge in {MOST_TRIALS} trials: lines in many directions fit "
        "almost equally well, so the points do not determine a slope."
    )


def _descend(points: Points, trial: Trial) -> tuple[Trial, float]:
    """Go downhill by secant steps to a local minimum. Also return its cost's rounding."""
    stiffness = points.stiffness(trial.angle)
    curvature = 2 * stiffness
    for _ in range(200):
        noise = 8 * EPS * (trial.cost + np.sqrt(trial.cost * stiffness))
        noise = min(noise, 1e-6 * trial.cost)
        step = float(np.clip(-trial.gradient / curvature, -0.5, 0.5))
        if abs(step) <= 1e-13 * max(abs(trial.angle), 1e-3):
            return trial._replace(angle=trial.angle + step), noise
        new = points.trial(trial.angle + step)
        if new.cost > trial.cost * (1 + 1e-12) + noise:
            curvature = 2 * abs(trial.gradient / step)  # halve the step
        elif new.cost > trial.cost - noise and abs(new.gradient) >= abs(trial.gradient):
            return trial, noise  # rounding now hides any further gain
        else:
            secant = (new.gradient - trial.gradient) / step
            trial, curvature = new, secant if secant > 0 else curvature / 4
            if abs(step) > 0.05:
                stiffness = points.stiffness(trial.angle)
    raise ValueError("york did not converge: the sum of squares is too irregular.")
