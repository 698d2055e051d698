import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import lsqlib as lsq

co2 = lsq.datasets.load("mauna_loa_co2")
X, y = lsq.design(co2.year), co2.co2
ols = lsq.OLS(X).fit(y)


def panel(fit):
    given = Figure().subplots(2, 2)
    axes = lsq.plots.residuals(fit, given)
    assert axes == list(given.flat)
    return axes


def test_the_four_plots_of_an_ordinary_fit():
    fitted, order, normal, leverage = (ax.lines[0].get_xydata().T for ax in panel(ols))
    assert_allclose(fitted, [ols.fitted, ols.resid])
    assert_allclose(order[1], ols.resid)
    assert_allclose(normal[1], np.sort(ols.resid))
    assert_allclose(normal[0], -normal[0][::-1])
    assert_allclose(leverage, [ols.leverage, ols.studentized])


def test_weighted_residuals_are_scaled():
    fit = lsq.WLS(X, y**2).fit(y)
    assert_allclose(panel(fit)[1].lines[0].get_ydata(), fit.resid / y)


@pytest.mark.parametrize(
    ("estimator", "label"),
    [
        (lsq.GLS(X, lsq.AR1(0.99)), "Gauss–Markov, R̂² = 0.753"),
        (lsq.Ridge(X, 1e3), "Ridge, R̂² = 0.1"),
    ],
)
def test_other_fits_stand_beside_ols(estimator, label):
    fit = estimator.fit(y)
    axes = panel(fit)
    assert_allclose(
        [line.get_ydata() for line in axes[1].lines[:2]], [ols.resid, fit.resid]
    )
    assert axes[0].get_legend().get_texts()[1].get_text().startswith(label)


def test_a_comparison_shows_the_identity_and_the_differences():
    slag = lsq.datasets.load("iron_slag")
    x, y = slag.chemical, slag.magnetic
    line = lsq.deming(x, y, k=1)
    scatter, differences = lsq.plots.comparison(line, Figure().subplots(1, 2))
    assert scatter.lines[2].get_slope() == 1
    assert_allclose(differences.lines[0].get_xydata().T, [(x + y) / 2, y - x])
    assert_allclose(differences.lines[1].get_ydata()[0], line.bias(x.min()).estimate)


def test_the_normal_plot_has_the_line_of_a_normal_sample():
    assert_allclose(panel(ols)[2].lines[1].get_slope(), ols.resid.std())


def test_a_comparison_draws_the_band_that_it_names():
    line = lsq.deming([1, 2, 3, 4, 7], [1, 3, 2, 5, 4], k=1)
    scatter, _ = lsq.plots.comparison(line, Figure().subplots(1, 2), level=0.5)
    band = scatter.collections[0]
    assert band.get_label() == "50% band"
    x, y = band.get_paths()[0].vertices.T
    _, lower, upper = line.predict(7, "confidence", level=0.5)
    assert_allclose([y[x == 7].min(), y[x == 7].max()], [lower, upper])


def test_points_differ_in_shape_as_well_as_colour():
    style = lsq.style
    lines = style.OLS, style.GLS, style.WLS, style.DEMING, style.OTHER
    points = [style.as_points(line) for line in lines]
    assert [look["color"] for look in points] == [line["color"] for line in lines]
    assert len({look["marker"] for look in points}) == len(lines)
