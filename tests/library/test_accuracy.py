"""Digits kept, against exact rational arithmetic, on problems made to lose them."""

from fractions import Fraction

import numpy as np
import pytest
from exact import digits, inverse, least_squares, rational
from numpy.testing import assert_allclose

import lsqlib as lsq
from lsqlib._blocks import ONE_THREAD, dot
from lsqlib._exact import product

x5, y5 = np.arange(1.0, 6), np.array([1.0, 3, 2, 5, 4])


def check(fit, X, y, copies=1):
    coef, stderr = least_squares(X, y, copies)
    assert digits(fit.coef, coef) >= 13
    assert digits(fit.stderr, stderr) >= 12


def ill_conditioned(rng, n, p, condition, noise):
    U, W = (np.linalg.qr(rng.normal(size=(m, p)))[0] for m in (n, p))
    X = (U * np.geomspace(1, 1 / condition, p)) @ W.T * 10.0 ** rng.integers(-6, 7, p)
    e = rng.normal(size=n)
    signal = X @ (rng.normal(size=p) / np.abs(X).max(axis=0))
    return X, signal + noise * (e - U @ (U.T @ e))


def test_a_product_keeps_thirty_digits():
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(2, 5000)), rng.normal(size=(5000, 2))
    high, low = product(A, B)
    error = rational(high) + rational(low) - rational(A) @ rational(B)
    assert np.abs(error.astype(float)).max() < 1e-29


@pytest.mark.parametrize("n", [1, ONE_THREAD - 1, ONE_THREAD, 3 * ONE_THREAD + 7])
def test_an_inner_product_in_blocks_takes_every_term_once(n):
    a, b = np.random.default_rng(0).integers(1, 1000, (n, 2)).T
    assert dot(a.astype(float), b.astype(float)) == a @ b
    assert dot(a.astype(float), np.broadcast_to(2.0, n)) == 2 * a.sum()


@pytest.mark.parametrize("noise", [1e-9, 1, 1e4])
@pytest.mark.parametrize("condition", [1, 1e2, 1e5, 1e8, 1e10])
def test_ill_conditioned(condition, noise):
    rng = np.random.default_rng(1)
    for _ in range(3):
        X, y = ill_conditioned(rng, 25, 5, condition, noise)
        check(lsq.OLS(X).fit(y), X, y)


@pytest.mark.parametrize(("condition", "noise"), [(1e3, 1), (1e9, 1), (1e9, 1e-6)])
def test_ill_conditioned_and_large(condition, noise):
    # Repeating the rows, shuffled, keeps the exact answer cheap.
    rng = np.random.default_rng(2)
    X, y = ill_conditioned(rng, 100, 4, condition, noise)
    rows = rng.permutation(200_000) % 100
    check(lsq.OLS(X[rows]).fit(y[rows]), X, y, copies=2000)


@pytest.mark.parametrize("noise", [1e-12, 1e-6, 1, 1e4])
@pytest.mark.parametrize("condition", [100, 1e3, 1e5, 1e7, 1e11])
def test_every_shortcut_on_sorted_and_repeated_rows(condition, noise):
    # Here roundings all go one way, which is the worst case for the error estimates.
    rng = np.random.default_rng(9)
    x, y = ill_conditioned(rng, 20, 3, condition, noise)
    X, sd = lsq.design(x + 5 * x.std(axis=0)), 2.0 ** rng.integers(-6, 7, 20)
    rows = np.repeat(np.arange(20), 5000)
    check(lsq.OLS(X[rows]).fit(y[rows]), X, y, copies=5000)
    fit = lsq.WLS(X[rows], sd[rows] ** 2).fit(y[rows])
    check(fit, X / sd[:, None], y / sd, copies=5000)


@pytest.mark.parametrize("noise", [1e-12, 1e-5, 1, 1e6])
@pytest.mark.parametrize(("origin", "degree"), [(0, 2), (0, 9), (3, 5), (1.7e9, 3)])
def test_large_polynomials_with_repeated_x(origin, degree, noise):
    rng = np.random.default_rng(10)
    x = origin + rng.uniform(-1, 1, 20)
    y = (x - origin) ** degree + noise * rng.normal(size=20)
    X = np.array([[Fraction(v) ** j for j in range(degree + 1)] for v in x])
    check(lsq.polyfit(np.repeat(x, 3000), np.repeat(y, 3000), degree), X, y, 3000)


def test_correlated_columns_at_a_far_origin_predict_their_own_fit():
    rng = np.random.default_rng(11)
    x = rng.normal(size=(30_000, 1)) + rng.normal(0, 0.02, (30_000, 2))
    X = lsq.design(x + 1.7e9)
    fit = lsq.OLS(X).fit(x.sum(axis=1) + rng.normal(size=30_000))
    assert_allclose(fit.predict(X), fit.fitted, rtol=0, atol=1e-12)


@pytest.mark.parametrize("slices", [1, 2])
def test_each_slice_adds_six_digits(slices):
    A, B = np.random.default_rng(0).uniform(0.9, 1, (2, 2, 10_000))
    high, low = product(A, B.T, slices=slices)
    error = rational(high) + rational(low) - rational(A) @ rational(B.T)
    assert np.abs(error.astype(float)).max() < 10_000 * 10.0 ** (-16 - 6 * slices)


@pytest.mark.parametrize("noise", [1e-11, 1e-4, 1, 100])
@pytest.mark.parametrize("shared", [0, 1, 6])
def test_large_and_well_conditioned(noise, shared):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(100, 4)) + shared * rng.normal(size=(100, 1))
    X = lsq.design((x + np.array([0, 10, 1e4, 1e9])) * [1, 1e-6, 1e6, 1])
    y = 3 + x @ [1, 2, 3, 4] + noise * rng.normal(size=100)
    rows = rng.permutation(200_000) % 100
    fit = lsq.OLS(X[rows]).fit(y[rows])
    coef, stderr = least_squares(X, y, copies=2000)
    for scale in np.linalg.norm(X, axis=0), X.std(axis=0):
        assert np.linalg.norm((fit.coef - coef) * scale) < 1e-13 * np.linalg.norm(
            coef * scale
        )
    assert digits(fit.stderr, stderr) >= 12


def test_small_problems_near_the_edge_of_the_quick_route():
    rng = np.random.default_rng(4)
    for _ in range(300):
        n = rng.integers(4, 20)
        x = rng.normal(size=(n, 2)) + rng.uniform(0, 5) * rng.normal(size=(n, 1))
        X = lsq.design(x + 10 ** rng.uniform(-1, 3, 2))
        y = X @ 10 ** rng.uniform(-2, 1, 3) + rng.normal(0, 10 ** rng.uniform(-4, 1), n)
        check(lsq.OLS(X).fit(y), X, y)


@pytest.mark.parametrize(
    ("origin", "width", "degree"),
    [(0, 20, 8), (-9, 6, 10), (1.7e9, 100, 3), (2000, 30, 12)],
)
def test_polynomials(origin, width, degree):
    rng = np.random.default_rng(5)
    x, y = origin + rng.uniform(0, width, 40), rng.normal(size=40)
    fit = lsq.polyfit(x, y, degree)
    check(fit, np.array([[Fraction(v) ** j for j in range(degree + 1)] for v in x]), y)
    assert_allclose(fit.predict(x), fit.fitted, atol=1e-13)


@pytest.mark.parametrize("origin", [1.7e9, -1.7e12])
@pytest.mark.parametrize("unit", [1, 2.0**100, 2.0**-100])
@pytest.mark.parametrize(
    "make",
    [
        lsq.OLS,
        lambda X: lsq.WLS(X, [1, 2, 3, 4, 5]),
        lambda X: lsq.GLS(X, lsq.AR1(0.9)),
        lambda X: lsq.OLS(X, lsq.AR1(0.9)),
        lambda X: lsq.IV(X, lsq.design([0, 0, 1, 1, 3])),
        lambda X: lsq.Ridge(X, (X[1, 1] - X[0, 1]) ** 2),
    ],
)
def test_a_change_of_origin_and_units_costs_nothing(make, unit, origin):
    near, X = make(lsq.design(x5)).fit(y5), lsq.design((x5 + origin) * unit)
    far = make(X).fit(y5 + origin)
    assert_allclose(far.coef[1] * unit, near.coef[1], rtol=1e-13)
    assert_allclose(far.stderr[1] * unit, near.stderr[1], rtol=1e-13)
    assert_allclose(far.resid, near.resid, atol=1e-13)
    assert_allclose(make(X).fit(y5).predict(X), near.fitted, rtol=1e-13)


def test_timestamps():
    assert_allclose(lsq.OLS(lsq.design(x5 + 1.7e9)).fit(y5).coef[1], 0.8, rtol=1e-15)


@pytest.mark.parametrize("large", [False, True])
def test_overwriting_the_callers_arrays_changes_no_fit(large):
    copies = 20_000 if large else 1
    X, y, v = lsq.design(np.tile(x5, copies)), np.tile(y5, copies), np.ones(5 * copies)
    estimator = lsq.WLS(X, v)
    fit = estimator.fit(y)
    X[:], y[:], v[::2] = 7, 7, 7
    assert_allclose(estimator.fit(np.tile(y5, copies)).coef, [0.6, 0.8])
    assert_allclose(estimator.fit(np.tile(x5, copies) + 1).coef, [1, 1])
    assert_allclose(estimator.X[:5, 1], x5)
    assert_allclose(fit.fitted[:5], 0.6 + 0.8 * x5)


def test_sorted_and_repeated_rows():
    rng = np.random.default_rng(3)
    x = rng.normal(size=20)
    X, y = lsq.design(np.c_[x, x + 0.2 * rng.normal(size=20)]), rng.normal(size=20)
    fit = lsq.OLS(np.repeat(X, 50_000, axis=0)).fit(np.repeat(y, 50_000))
    coef, stderr = least_squares(X, y, copies=50_000)
    assert np.linalg.norm(fit.coef - coef) < 1e-13 * np.linalg.norm(coef)
    assert digits(fit.stderr, stderr) >= 12


@pytest.mark.parametrize("copies", [500, 3000])
def test_small_problems_with_long_runs_of_equal_rows(copies):
    rng = np.random.default_rng(12)
    for _ in range(100):
        X = lsq.design(rng.normal(1, 1, 4))
        y = X @ [10 ** rng.uniform(-3, 0), 1] + rng.normal(0, 0.005, 4)
        fit = lsq.OLS(np.repeat(X, copies, axis=0)).fit(np.repeat(y, copies))
        check(fit, X, y, copies)


@pytest.mark.parametrize("noise", [1, 100, 1e4, 1e8])
def test_large_residuals_in_a_large_well_conditioned_problem(noise):
    X, y = ill_conditioned(np.random.default_rng(13), 20, 3, 2, noise)
    fit = lsq.OLS(np.repeat(X, 5000, axis=0)).fit(np.repeat(y, 5000))
    coef, size = least_squares(X, y)[0], np.linalg.norm(X, axis=0)
    assert np.linalg.norm((fit.coef - coef) * size) < 1e-13 * np.linalg.norm(
        coef * size
    )


def test_a_polynomial_at_a_far_origin_is_never_refitted_from_rounded_powers():
    x = np.arange(30.0)
    fit = lsq.polyfit(x + 1.7e9, np.sin(x / 5), 3)
    assert lsq.residual_r2(fit) == 0
    assert_allclose(fit.predict(fit.estimator.X), fit.fitted, atol=1e-13)


@pytest.mark.parametrize("code", [1e4, 999_999_999, 1e30])
def test_the_studentized_residual_of_a_gross_outlier(code):
    X, y = lsq.design(np.arange(8)), np.array([1, 3, 2, code, 4, 6, 8, 7])
    rest = lsq.OLS(np.delete(X, 3, 0)).fit(np.delete(y, 3))
    expected = (code - X[3] @ rest.coef) / np.sqrt(rest.s2 + X[3] @ rest.cov @ X[3])
    assert_allclose(lsq.OLS(X).fit(y).studentized[3], expected, rtol=1e-11)


def test_r_squared_sees_a_hidden_constant():
    X = np.c_[[1, 1, 0, 0, 0], [0, 0, 1, 1, 1], x5]
    for estimator in lsq.OLS(X), lsq.Ridge(X, 1e-9):
        fit = estimator.fit(y5 + 100)
        assert_allclose(fit.r_squared, 1 - fit.resid @ fit.resid / 10)


def exact_f(X, y, C, d):
    y, C, G = rational(y), rational(C), inverse(X.T @ X)
    b = G @ X.T @ y
    r, gap = y - X @ b, C @ b - d
    s2 = r @ r / (len(y) - len(b))
    return float(gap @ inverse(C @ G @ C.T) @ gap / len(C) / s2)


@pytest.mark.parametrize(("origin", "degree"), [(2000, 3), (2000, 6), (1.7e9, 3)])
def test_f_tests_at_a_far_origin(origin, degree):
    x, y = origin + np.arange(30.0), np.random.default_rng(6).normal(size=(30, 2))
    X = np.array([[Fraction(v) ** j for j in range(degree + 1)] for v in x])
    fits, rows = [lsq.polyfit(x, y, degree)], np.eye(degree + 1)
    if X.max() < 2**53:
        fits.append(lsq.OLS(X.astype(float)).fit(y))
    mixed, heights = rows[1:].cumsum(axis=0), X[[0, 29]].astype(float)
    for C, d in (rows[1:], 0), (rows, 1), (rows[::2], 1), (mixed, 0), (heights, 1):
        expected = [exact_f(X, column, C, d) for column in y.T]
        for fit in fits:
            assert digits(fit.test(C, d).statistic, expected) >= 11
    with pytest.raises(ValueError, match=r"Rows \[0, 1, 2\] of C are dependent"):
        fits[0].test([rows[1], rows[2], rows[1] + rows[2]])


def test_an_f_test_that_a_rounded_l_cannot_support_is_refused():
    X = lsq.design(x5 + 1e14)
    fit = lsq.Linear(X, lsq.OLS(X).L).fit(y5)
    with pytest.raises(ValueError, match="too nearly dependent"):
        fit.test(np.eye(2))


@pytest.mark.parametrize("rho", [0.001, 0.9, 1 - 1e-6, 1 - 1e-10, 1 - 1e-14])
@pytest.mark.parametrize("copies", [1, 2000])
def test_errors_that_are_almost_one_error(rho, copies):
    # With a constant in C(X), equal correlations leave the OLS coefficients unchanged.
    x, y = np.random.default_rng(7).normal(size=(2, 30))
    for X in lsq.design(x), np.c_[x < 0, x >= 0, x]:
        gls = lsq.GLS(np.tile(X, (copies, 1)), lsq.Equicorrelated(rho))
        fit, b = gls.fit(np.tile(y, copies)), least_squares(X, y)[0]
        assert digits(fit.coef, b) >= 12
        assert digits(fit.predict(np.eye(len(b))), b) >= 12


def test_a_polynomial_with_coefficients_of_very_different_sizes():
    # Rounding the powers, even of a centred x, would swamp the small ones.
    x = np.random.default_rng(8).uniform(-1, 1, 30)
    X = np.array([[Fraction(v) ** j for j in range(6)] for v in x])
    y = x**5 + 1e-8 * np.cos(7 * x)
    check(lsq.polyfit(x, y, 5), X, y)
