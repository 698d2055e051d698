import numpy as np
import pytest
from numpy.testing import assert_allclose

import lsqlib as lsq

lake = lsq.datasets.load("lake_huron").sample(60, random_state=0)
t, y = lake.year.to_numpy(), lake.level.to_numpy()
X = lsq.design(t)


def deviance(alpha):
    V = lsq.AR1(alpha, t).matrix(len(t))
    W, r = np.linalg.inv(V), lsq.GLS(X, V).fit(y).resid
    logs = np.linalg.slogdet(V)[1] + np.linalg.slogdet(X.T @ W @ X)[1]
    return logs + (len(t) - 2) * np.log(r @ W @ r)


def test_gaps_and_disorder_against_the_dense_likelihood():
    found = lsq.estimate_ar1(X, y, t)
    least = deviance(found.alpha)
    assert least < min(deviance(found.alpha + step) for step in (-1e-4, 1e-4))
    assert_allclose(
        [deviance(end) - least for end in found.interval], 3.841459, rtol=1e-5
    )
    assert found.V.alpha == found.alpha


@pytest.mark.parametrize("unit", [0.5, 86_400])
def test_the_unit_of_time_only_changes_the_power(unit):
    alpha = lsq.estimate_ar1(X, y, t * unit).alpha
    assert alpha**unit == pytest.approx(lsq.estimate_ar1(X, y, t).alpha, rel=1e-6)


def test_a_negative_alpha():
    rng, V = np.random.default_rng(0), lsq.AR1(-0.6).matrix(500)
    found = lsq.estimate_ar1(
        np.ones((500, 1)), np.linalg.cholesky(V) @ rng.normal(size=500)
    )
    assert -0.72 < found.interval[0] < -0.6 < found.interval[1] < -0.48


def test_a_line_through_the_co2_series_has_no_estimate():
    co2 = lsq.datasets.load("mauna_loa_co2")
    with pytest.raises(lsq.UnitRootError, match=r"alpha = \+1"):
        lsq.estimate_ar1(lsq.design(co2.year), co2.co2)
    assert lsq.estimate_ar1(lsq.design(co2.year, degree=2), co2.co2).interval[1] == 1


def test_very_uneven_gaps():
    times = np.cumsum(np.tile([1, 365], 30))
    root = np.linalg.cholesky(lsq.AR1(0.5, times).matrix(60))
    data = root @ np.random.default_rng(0).normal(size=60)
    found = lsq.estimate_ar1(np.ones((60, 1)), data, times)
    assert_allclose([found.alpha, *found.interval], [0.51, 0.20, 0.72], atol=0.01)


def test_the_estimated_dispersion_keeps_the_times():
    found = lsq.estimate_ar1(X, y, t)
    assert_allclose(found.V.matrix(60), lsq.AR1(found.alpha, t).matrix(60))
