"""The one solver: given X and V, find b and r with r + Xb = y and X′V⁻¹r = 0.

It solves the normal equations of a well-conditioned basis. Wherever plain arithmetic
might leave fewer than 13 digits, the answer is refined on the supermatrix, with its
errors measured in as much extra precision as the problem needs.
"""

from __future__ import annotations

import numpy as np

from ._basis import LARGE, Basis, rough_mean
from ._blocks import TERMS, cross
from ._checks import EPS, Array
from ._exact import SLICES, product, slices_for, two_sum

MOST_STEPS = 30


class Solver(Basis):
    """A basis, ready for any y. The coefficients are b = T G B′V⁻¹y."""

    def solve(self, y: Array, only_r: bool = False) -> tuple[Array, Array]:
        """Return the coefficients and residuals for each column of y.

        `only_r` says that the coefficients will not be used, so need not be refined.
        """
        if not self._centred or self.V.cancels:
            return self.refine(y)[:2]
        b, r, doubtful = self._solve_centred(y, only_r)
        if doubtful.any():
            b[:, doubtful], r[:, doubtful], _ = self.refine(y[:, doubtful])
        return b, r

    def refine(self, y: Array, S: Array | None = None) -> tuple[Array, Array, Array]:
        """Return b, r and what rounding b has lost. S says if Sb is what matters."""
        X, low, scale = self._scaled
        B, G, V, T = self.B, self.G, self.V, self.T * scale[:, None]
        y = self._stack(y)
        step = G @ cross(B, V.solve(y))
        b, r, last = T @ step, y - B @ step, np.inf
        for _ in range(MOST_STEPS):
            f_slices, g_slices, negligible = self._plan(b, r, S)

            # The defects: by how much r + Xb = y and X′V⁻¹r = 0 fail.
            Xb, Xb_lost = product(X, b, low, f_slices)
            gap, gap_lost = two_sum(y, -Xb)
            f = (gap - r) + (gap_lost - Xb_lost)
            g = -V.sums(X, r, low, g_slices)  # X′V⁻¹r, by `product` too

            step = G @ (cross(B, V.solve(f)) - T.T @ g)
            change = T @ step
            (b, b_lost), r = two_sum(b, change), r + (f - B @ step)

            size = np.abs(change).max(axis=0)
            done = self._length(f) + self._size @ np.abs(step) <= negligible
            if (done | (size >= last / 2)).all():
                break
            last = size
        return b / scale[:, None], r, b_lost / scale[:, None]

    def _plan(self, b: Array, r: Array, S: Array | None) -> tuple[int, int, Array]:
        """Return the slices that f and g need, and how small a last correction is.

        Errors are measured as lengths in the space of y. One of length e moves r by at
        most e, and each coefficient by e times the length of its row of T·root.
        """
        scale = self._scaled[2]
        spread = self.T @ self.root * scale[:, None]
        sizes, rows = np.abs(b), spread
        if S is not None:
            S = S / scale
            sizes = np.maximum(np.abs(S @ b) - 4 * EPS * (np.abs(S) @ sizes), 0)
            rows = S @ spread
        room = (sizes / np.hypot.reduce(rows, axis=1)[:, None]).min(axis=0)
        if not self.V.uncorrelated:
            # V⁻¹ may magnify errors, so go on until a correction spares 13 digits.
            return SLICES, SLICES, 1e-13 * room
        allowed = self._tolerance * np.minimum(room, self._length(r))
        # What the terms of f, and those of g, could add up to. The second are many,
        # and if rows repeat, their roundings all go one way.
        gain = float(np.linalg.norm(np.abs(spread).sum(axis=0)))
        of_f = self._ones * len(b) * np.abs(b).max(axis=0)
        of_g = 16 * gain * len(r) * np.abs(self.V.solve(r)).max(axis=0)
        # A correction leaves at most this fraction of the error that it removes.
        left = 1e-10 + 16 * EPS * gain * self._ones
        return slices_for(of_f, allowed), slices_for(of_g, allowed), allowed / left

    def _solve_centred(self, y: Array, only_r: bool) -> tuple[Array, Array, np.ndarray]:
        """Solve the normal equations of B, and say for which columns that is not enough."""
        j, n = self.constant, len(self.B)
        centre = np.zeros(y.shape[1]) if j is None else rough_mean(y)
        r = self._shift(y, centre)
        z = self.V.solve(r)
        total, sums = np.vecdot(r.T, z.T), cross(self.B, z)
        step = self.G @ sums
        explained = np.vecdot(step.T, sums.T)
        # In a close fit the residuals would be mostly rounding error.
        doubtful = explained > total * (1 - max(1e-5 / n, 1e-7))
        del z
        r -= np.matmul(self.B, step, order="F")
        small = self.B.size < LARGE
        twice = self._condition > 1.5 or (small and n > 100)
        if twice:
            more = self.G @ cross(self.B, self.V.solve(r))
            step += more
            r -= np.matmul(self.B, more, order="F")
        b = self.T @ step
        if j is not None:
            b[j] += centre / self._level
        # Roundings in a long sum pile up if its terms repeat.
        rounding = 2 * EPS * (1 + min(n / TERMS, 1))
        if small:
            error = self._reach[:, None] * (np.sqrt(total) * rounding * self._condition)
            doubtful |= (error > 1e-13 * np.abs(b)).any(axis=0)
        elif not only_r:
            # In norm, with X's columns at equal lengths. A second step removes the
            # Gram matrix's error, but not that of the sums of residuals.
            unexplained = np.sqrt(np.abs(total - explained)) * self._condition
            error = rounding * (np.sqrt(total) * (1 if twice else 8) + unexplained) / 2
            lengths = self._size @ np.abs(self.T)  # within a factor of √2
            gain = np.linalg.norm(lengths * self._reach) / np.sqrt(len(b))
            doubtful |= gain * error > 1e-13 * np.linalg.norm(lengths * b.T, axis=1)
        return b, r, doubtful

    def _stack(self, y: Array) -> Array:
        extra = len(self.B) - self._n
        return np.pad(y, [(0, extra), (0, 0)]) if extra else y
