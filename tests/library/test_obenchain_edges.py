"""The residual measures, where a tolerance or a squared condition number would fail."""

import mpmath
import numpy as np
import pytest
from exact import inverse, rational
from numpy.testing import assert_allclose

import lsqlib as lsq

x, mu = np.arange(1.0, 6), np.array([1.0, 3, 2, 5, 4])
X, ones = lsq.design(x), np.ones(5)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
@pytest.mark.parametrize("origin", [0, 1.7e9])
def test_no_lack_of_fit_gives_an_infinite_cv(unit, origin):
    far = lsq.design((x + origin) * 0.7 * unit)
    gls = lsq.GLS(far, lsq.AR1(0.9))
    for estimator in (
        lsq.OLS(far),
        gls,
        lsq.IV(far, lsq.design(mu)),
        lsq.Linear(far, gls.L),
    ):
        assert lsq.residual_cv(estimator, far @ [0.3 * unit, -0.1], x) == np.inf
        assert lsq.residual_cv(estimator, 0 * x, x) == np.inf
        assert lsq.residual_cv(estimator, mu, ones) == pytest.approx(
            3.6**-0.5, rel=1e-5
        )


@pytest.mark.parametrize("k", [1e-30, 1e-9, 1, 1e9])
def test_the_cv_of_ridge_jumps_at_zero(k):
    for K, expected in (k * np.eye(2), 55), (k, 10), (0, 3.6):
        assert lsq.residual_cv(lsq.Ridge(X, K), mu, ones) ** -2 == pytest.approx(
            expected
        )


def test_any_l_knows_a_slight_bias():
    for K, expected in (1e-9 * np.eye(2), 55), (1e-9, 10):
        estimator = lsq.Linear(X, lsq.Ridge(X, K).L)
        assert lsq.residual_cv(estimator, mu, ones) ** -2 == pytest.approx(expected)


def test_an_ill_conditioned_x_with_n_under_2p():
    wide = lsq.design(np.arange(100.0, 107), degree=4)
    V, y = lsq.AR1(0.5).matrix(7), np.array([1.0, 3, 2, 5, 4, 9, 0])
    A, W = rational(wide), inverse(rational(V))
    Q = rational(np.eye(7)) - A @ inverse(A.T @ W @ A) @ A.T @ W
    r, gls = Q @ rational(y), lsq.GLS(wide, V)
    assert_allclose(lsq.lack_of_fit(gls, y), r.astype(float), rtol=1e-12)
    assert_allclose(
        lsq.residual_dispersion(gls, V),
        (Q @ rational(V) @ Q.T).astype(float),
        atol=1e-13,
    )
    assert_allclose(lsq.residual_cv(gls, y, V) ** -2, float(r @ W @ r), rtol=1e-12)
    centred = lsq.design(np.arange(-3, 4), degree=4)
    for measure in lsq.max_r2, lsq.efficiency:
        assert_allclose(measure(wide, V), measure(centred, V), rtol=1e-12)


def test_a_singular_truth_has_a_dispersion_but_no_cv():
    ols, Sigma = lsq.OLS(X), np.outer(mu, mu)
    assert_allclose(lsq.residual_dispersion(ols, Sigma), ols.Q @ Sigma @ ols.Q)
    with pytest.raises(ValueError, match="Sigma is not positive definite"):
        lsq.residual_cv(ols, mu, Sigma)


@pytest.mark.parametrize("alpha", [1e-7, 0.5, 1 - 1e-9, -1 + 1e-9])
def test_pathology_near_the_identity_and_near_a_unit_root(alpha):
    with mpmath.workdps(60):
        a, A = mpmath.mpf(alpha), mpmath.matrix(X.tolist())
        V = mpmath.matrix([[a ** abs(i - j) for i in range(5)] for j in range(5)])
        Z = V**-1 * A
        cosines = (A.T * A) ** -1 * A.T * Z * (Z.T * Z) ** -1 * Z.T * A
        worst = float(1 - min(map(mpmath.re, mpmath.eig(cosines)[0])))
        ratio = float(
            mpmath.det(A.T * A) ** 2 / mpmath.det(A.T * V * A) / mpmath.det(A.T * Z)
        )
    assert_allclose(lsq.max_r2(X, lsq.AR1(alpha)), worst, rtol=1e-7)
    assert_allclose(lsq.efficiency(X, lsq.AR1(alpha)), ratio, rtol=1e-7)
    fit = lsq.GLS(X, lsq.AR1(alpha)).fit(lsq.worst_y(X, lsq.AR1(alpha)))
    assert_allclose(lsq.residual_r2(fit), worst, rtol=1e-6)


def test_no_pathology_when_the_fits_agree():
    V = lsq.Equicorrelated(0.7)
    assert lsq.max_r2(X, V) < 1e-28
    assert lsq.efficiency(X, V) == pytest.approx(1)
    y = lsq.worst_y(X, V)
    assert_allclose([y @ y, *X.T @ y], [1, 0, 0], atol=1e-14)


def test_any_l_knows_its_bias_at_a_far_origin():
    far = lsq.design(x + 1.7e9)
    assert not lsq.Linear(far, lsq.Ridge(far, 0.01).L).unbiased
    far = lsq.design(x + 1.7e12)
    assert not lsq.Linear(far, lsq.OLS(far).L / 2).unbiased


def test_pathology_with_one_almost_exact_observation():
    assert lsq.max_r2(X, [1, 1e-13, 1, 1, 1]) == pytest.approx(0.7, rel=1e-9)


def test_the_worst_y_has_length_one_and_its_largest_entry_positive():
    y = lsq.worst_y(X, x**2)
    assert y @ y == pytest.approx(1)
    assert y.max() > -y.min()
