"""Deming's and York's lines."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import lsqlib as lsq

x, y = np.array([1.0, 2, 3, 4, 7]), np.array([1.0, 3, 2, 5, 4])
square = [0, 1, 0, 1], [0, 0, 1, 1]


def jackknife(fit, n):
    left_out = np.array([fit(np.arange(n) != i).coef for i in range(n)])
    return (n - 1) * np.cov(left_out.T, ddof=0)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "k", [0, 5e-324, 1e-300, 1e-17, 1e-8, 0.4, 1, 3, 1e8, 1e17, 1e308]
)
def test_deming_has_no_cancellation(k, sign):
    with mpmath.workdps(800):
        M_x, M_y, M_xy = mpmath.mpf(106) / 5, 10, 10 * sign
        D = M_y - mpmath.mpf(k) * M_x
        slope = float(
            (D + mpmath.sqrt(D**2 + 4 * mpmath.mpf(k) * M_xy**2)) / (2 * M_xy)
        )
    line = lsq.deming(x, sign * y, k=k)
    assert_allclose(line.coef[1], slope, rtol=2e-15)
    assert_allclose(sign * y + line.s, line.predict(x + line.t), rtol=1e-14)


def test_the_ends_are_the_two_regressions():
    line = lsq.deming(x, y, k=np.inf)
    assert_allclose(line.coef, lsq.OLS(lsq.design(x)).fit(y).coef)
    assert not line.t.any()
    assert not lsq.deming(x, y, k=0).s.any()


@pytest.mark.parametrize("shift", [0, 0.1, 1.7e9 + 0.1])
def test_uncorrelated_points(shift):
    xs, ys = np.array(square) * 0.3 + shift
    for k in 2, np.inf:
        assert lsq.deming(xs, ys, k=k).coef[1] == pytest.approx(0, abs=1e-15)
    for k in 0, 0.5:
        with pytest.raises(lsq.VerticalLineError, match="vertical"):
            lsq.deming(xs, ys, k=k)
    with pytest.raises(lsq.UndeterminedLineError, match="undetermined"):
        lsq.deming(xs, ys, k=1)


@pytest.mark.parametrize("k", [0, 1, np.inf])
def test_points_along_one_axis(k):
    flat = np.full(5, 0.1)
    assert_allclose(lsq.deming(x, flat, k=k).coef, [0.1, 0])
    assert_allclose(lsq.deming(x, flat, k=k).stderr, 0)
    with pytest.raises(lsq.VerticalLineError):
        lsq.deming(flat, y, k=k)
    with pytest.raises(lsq.UndeterminedLineError):
        lsq.deming(flat, flat, k=k)


@pytest.mark.parametrize("far", [7, 1e9])
@pytest.mark.parametrize("k", [0, 2, np.inf])
def test_deming_errors_are_the_jackknife(k, far):
    xs = np.append(x[:-1], far)
    line = lsq.deming(xs, y, k=k)
    assert_allclose(
        line.cov, jackknife(lambda i: lsq.deming(xs[i], y[i], k=k), 5), rtol=1e-6
    )
    reach = stats.t.ppf(0.95, 3) * line.stderr
    assert_allclose(line.conf_int(0.9), np.c_[line.coef - reach, line.coef + reach])


def test_no_jackknife_when_one_point_holds_the_line():
    line = lsq.deming([1, 1, 1, 5], [1, 2, 3, 6], k=1)
    assert "stderr" not in repr(line)
    with pytest.raises(ValueError, match=r"without row 3.*vertical"):
        _ = line.stderr


def test_replicates_give_k_for_the_means():
    rng = np.random.default_rng(0)
    true = np.linspace(1, 20, 12)[:, None]
    xs, ys = rng.normal(true, 1, (12, 2)), rng.normal(2 * true, 3, (12, 4))
    line = lsq.deming(xs, ys)
    k = ys.var(axis=1, ddof=1).mean() / 4 / (xs.var(axis=1, ddof=1).mean() / 2)
    assert_allclose(line.k, k)
    assert_allclose(line.coef, lsq.deming(xs.mean(axis=1), ys.mean(axis=1), k=k).coef)
    assert_allclose(line.cov, jackknife(lambda i: lsq.deming(xs[i], ys[i]), 12))
    assert lsq.deming(np.tile(true / 3, 3), ys).k == np.inf


def test_bias_at_a_level():
    line = lsq.deming(x, y, k=2)
    bias, at = line.bias(6), np.array([1, 6])
    assert_allclose(bias.estimate, line.coef @ at - 6)
    assert_allclose(
        bias.upper - bias.estimate, stats.t.ppf(0.975, 3) * np.sqrt(at @ line.cov @ at)
    )


@pytest.mark.parametrize("origin", [0, 1.7e9])
@pytest.mark.parametrize(
    ("u", "v"), [(1, 1), (2.0**100, 2.0**-100), (2.0**-100, 2.0**40)]
)
@pytest.mark.parametrize(
    "fit",
    [
        lambda x, y, u, v: lsq.deming(x, y, k=2 * (v / u) ** 2),
        lambda x, y, u, v: lsq.york(x, y, sx=u * np.arange(5), sy=v * 2, corr=0.3),
    ],
)
def test_a_change_of_origin_and_units_costs_nothing(fit, u, v, origin):
    near, far = fit(x, y, 1, 1), fit((x + origin) * u, (y + origin) * v, u, v)
    assert_allclose(far.coef[1] * u / v, near.coef[1], rtol=1e-13)
    assert_allclose(far.stderr[1] * u / v, near.stderr[1], rtol=1e-13)
    assert_allclose(far.resid / v, near.resid, atol=1e-13)


def test_york_contains_deming_and_both_regressions():
    line, deming = lsq.york(x, y, sx=2, sy=3), lsq.deming(x, y, k=9 / 4)
    assert_allclose(
        [*line.coef, *line.s, *line.t], [*deming.coef, *deming.s, *deming.t]
    )
    line, wls = lsq.york(x, y, sx=0, sy=y), lsq.WLS(lsq.design(x), y**2).fit(y, s2=1)
    assert_allclose(line.cov, wls.cov)
    assert_allclose(line.conf_int(), wls.conf_int())
    assert_allclose(lsq.york(x, y, sx=1, sy=0).coef, lsq.deming(x, y, k=0).coef)
    assert_allclose(lsq.york(x, 3 - 2 * x, sx=y, sy=1).coef, [3, -2])
    assert_allclose(lsq.york(x, 0 * x + 3, sx=y, sy=1).coef, [3, 0])


def test_york_finds_the_lowest_of_several_minima():
    rng, several = np.random.default_rng(1), 0
    b = np.tan(np.linspace(-1.57, 1.57, 4000))[:, None]
    for _ in range(300):
        n = rng.integers(3, 9)
        (xs, ys), (sx, sy) = rng.normal(size=(2, n)), 10 ** rng.uniform(-2, 1, (2, n))
        corr, sx[0] = rng.uniform(-0.95, 0.95, n), 0
        w = 1 / (sy**2 + b**2 * sx**2 - 2 * b * corr * sx * sy)
        r = ys - b * xs
        cost = np.sum(w * (r - np.average(r, 1, w, keepdims=True)) ** 2, axis=1)
        several += np.sum(np.diff(np.sign(np.diff(cost))) > 0) > 1
        line = lsq.york(xs, ys, sx=sx, sy=sy, corr=corr)
        a, slope = line.coef
        variance = sy**2 + slope**2 * sx**2 - 2 * slope * corr * sx * sy
        assert np.sum((ys - a - slope * xs) ** 2 / variance) <= cost.min() * (1 + 1e-9)
        assert_allclose(ys + line.s, a + slope * (xs + line.t), atol=1e-9)
    assert several > 100


def test_york_says_when_there_is_no_slope():
    with pytest.raises(lsq.VerticalLineError):
        lsq.york(*square, sx=2, sy=1)
    with pytest.raises(lsq.UndeterminedLineError, match="did not converge"):
        lsq.york(*square, sx=1, sy=1)


def test_york_with_exact_points_on_one_axis():
    line = lsq.york([2, 0, 1], [3, 3, 2], sx=[2, 0.1, 1], sy=[0, 0, 0.5])
    assert_allclose(line.coef, [3.005, -1.005], atol=1e-3)
    line = lsq.york([3, 2, 0, 3], [2, 2, 2, 3], sx=[0.1, 5, 0.5, 2], sy=[0, 0, 1, 2])
    assert_allclose(line.coef, [2, 0], atol=1e-12)


def test_york_ignores_a_wild_point_with_no_weight():
    line = lsq.york(
        [1, 2, 3, 4, 5, 3], [1, 3, 2, 5, 4, 1e12], sx=0, sy=[1] * 5 + [1e15]
    )
    assert_allclose(line.coef, [0.6, 0.8], rtol=1e-13)


def test_replicates_at_a_far_origin():
    xs, ys = np.c_[x, x + 1, x * 2], np.c_[y, y - 1, y * 3]
    far = lsq.deming(xs + 1.7e12, ys + 1.7e12)
    assert_allclose(far.coef[1], lsq.deming(xs, ys).coef[1], rtol=1e-14)


def test_overwriting_the_callers_arrays_changes_no_line():
    xs, ys = x.copy(), y.copy()
    lines = lsq.deming(xs, ys, k=2), lsq.york(xs, ys, sx=1, sy=2)
    xs[:], ys[:] = 9, 9
    for line in lines:
        assert_allclose([line.x, line.y], [x, y], rtol=1e-15)
    assert_allclose(lines[0].stderr, lsq.deming(x, y, k=2).stderr)


def test_residuals_are_heights_above_the_line():
    for line in lsq.deming(x, y, k=2), lsq.york(x, y, sx=1, sy=y):
        assert_allclose(line.resid, y - line.coef[0] - line.coef[1] * x)


def test_a_horizontal_a_vertical_and_an_undetermined_line_are_told_apart():
    def outcome(k):
        try:
            return lsq.deming(*square, k=k).coef[1]
        except ValueError as error:
            return type(error)

    expected = [0, lsq.VerticalLineError, lsq.UndeterminedLineError]
    assert [outcome(k) for k in (2, 0.5, 1)] == expected
