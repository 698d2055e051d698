"""Standard plots. Each draws on the Matplotlib axes given, or on new ones, and returns them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from . import style
from ._checks import Array, confidence
from ._whitening import IDENTITY
from .diagnostics import ordinary_fit, residual_r2
from .estimators import GLS
from .fit import Fit
from .line import Line


def residuals(fit: Fit, axes: Sequence[Axes] | None = None) -> list[Axes]:
    """Plot residuals against fitted values, row order, normal quantiles and leverage.

    An OLS fit shows its residuals, and a WLS fit its residuals over their assumed
    standard deviations. Any other fit's residuals can keep a pattern from X, so, on
    Obenchain's (1975) advice, they are drawn beside those of OLS, and the legend gives
    their R̂². `axes` are four axes to draw on.
    """
    if not isinstance(fit, Fit):
        raise ValueError(
            "residuals takes an estimator's fit. For a line, use comparison."
        )
    if fit.y.size != len(fit.y):
        raise ValueError(
            "The fit has several responses. Fit one column of y to plot it."
        )
    estimator = fit.estimator
    weighting = estimator._solver.V if estimator._keeps_labels else IDENTITY
    weighted = weighting is not IDENTITY
    base = fit if estimator._keeps_labels else ordinary_fit(fit)
    shown = [(base, style.WLS if weighted else style.OLS, "OLS")]
    if base is not fit:
        name, look = type(estimator).__name__, style.OTHER
        if isinstance(estimator, GLS):
            name, look = "Gauss–Markov", style.GLS
        shown.append((fit, look, f"{name}, R̂² = {np.squeeze(residual_r2(fit)):.3f}"))

    panels = by_fit, by_order, by_rank, by_leverage = _axes(axes, 2, 2)
    n = estimator.n
    quantiles = ndtri((np.arange(n) + 0.625) / (n + 0.25))
    for each, line, label in shown:
        r, look = weighting.whiten(each._resid)[:, 0], _points(line, n)
        by_fit.plot(each.fitted, r, **look, label=label)
        by_order.plot(r, **look)
        by_rank.plot(quantiles, np.sort(r), **look)
        if each is base:
            by_rank.axline((0, r.mean()), slope=r.std(), **style.GUIDE)
            if base.df_resid > 1 and r.any():
                by_leverage.plot(base.leverage, base.studentized, **look)
            else:
                note = "too few residuals to judge"
                by_leverage.text(
                    0.5, 0.7, note, ha="center", transform=by_leverage.transAxes
                )
    if base is not fit:
        by_fit.legend(loc="upper center")
        low, high = by_fit.get_ylim()
        by_fit.set_ylim(low, high + 0.3 * (high - low))  # room for the legend

    ylabel = "residual / √variance" if weighted else "residual"
    by_fit.set(title="Against fitted values", xlabel="fitted value", ylabel=ylabel)
    by_order.set(title="In row order", xlabel="row", ylabel=ylabel)
    by_rank.set(title="Normal probability", xlabel="normal quantile", ylabel=ylabel)
    by_leverage.set(xlabel="leverage", ylabel="studentized residual")
    by_leverage.set_title("Influence" if base is fit else "Influence, in the OLS fit")
    for ax in by_fit, by_order, by_leverage:
        ax.axhline(0, **style.GUIDE)
    return panels


def comparison(
    line: Line, axes: Sequence[Axes] | None = None, *, level: float = 0.95
) -> list[Axes]:
    """Plot two methods against each other, and their differences against their mean.

    Both panels show the fitted line with its pointwise confidence band, and the line of
    perfect agreement. `axes` are two axes to draw on.
    """
    if not isinstance(line, Line):
        raise ValueError("comparison takes a line from deming or york.")
    x, y = line.x, line.y
    grid: Array = np.linspace(x.min(), x.max(), 60)
    height = lower = upper = line.predict(grid)
    label, level = "no band: too few points", confidence(level)
    with suppress(ValueError):
        _, lower, upper = line.predict(grid, "confidence", level=level)
        label = f"{100 * level:g}% band"
    panels = scatter, differences = _axes(axes, 1, 2)
    agreement: dict[str, Any] = {**style.GUIDE, "linestyle": "--", "linewidth": 1.2}
    band: dict[str, Any] = {"color": style.PURPLE, "alpha": 0.18, "linewidth": 0}

    scatter.plot(x, y, **_points(style.DATA, len(x)))
    scatter.plot(grid, height, **style.DEMING, label="fitted line")
    scatter.fill_between(grid, lower, upper, **band, label=label)
    scatter.axline((grid[0], grid[0]), slope=1, **agreement, label="y = x")
    scatter.set(title="One method against the other", xlabel="x", ylabel="y")
    scatter.legend(loc="upper left")

    mean = (grid + height) / 2
    differences.plot((x + y) / 2, y - x, **_points(style.DATA, len(x)))
    differences.plot(mean, height - grid, **style.DEMING)
    differences.fill_between(mean, lower - grid, upper - grid, **band)
    differences.axhline(0, **agreement)
    differences.set(title="Their differences", xlabel="(x + y) / 2", ylabel="y − x")
    return panels


def _points(line: dict[str, Any], n: int) -> dict[str, Any]:
    look = line if "marker" in line else style.as_points(line)
    return {**look, "markersize": 3.5 if n < 1000 else 1, "rasterized": n > 20_000}


def _axes(axes: Sequence[Axes] | None, rows: int, columns: int) -> list[Axes]:
    if axes is None:
        import matplotlib.pyplot as plt

        with matplotlib.rc_context({**style.RC, "axes.formatter.useoffset": True}):
            size = 4 * columns, 3.2 * rows
            axes = plt.subplots(rows, columns, figsize=size, layout="constrained")[1]
    panels = list(np.ravel(np.array(axes, dtype=object)))
    if len(panels) != rows * columns or not all(isinstance(ax, Axes) for ax in panels):
        raise ValueError(f"axes must be {rows * columns} Matplotlib axes.")
    return panels
