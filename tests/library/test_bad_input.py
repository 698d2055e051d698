"""Ordinary input in any ordinary form works, and bad input is named, in every function."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lsqlib as lsq

x, y = np.arange(1.0, 6), np.array([1.0, 3, 2, 5, 4])
X, Xp, yp = lsq.design(x), lsq.design(pd.Series(x, name="dose")), pd.Series(y)
fit, ols = lsq.OLS(X).fit(y), lsq.OLS(Xp)

# Every way in for a vector of five: the argument's name, and a call that returns numbers.
DOORS = [
    ("x", lambda v: lsq.OLS(lsq.design(v)).fit(yp**2).coef),
    ("y", lambda v: ols.fit(v).stderr),
    ("V", lambda v: lsq.WLS(Xp, v).fit(y).coef),
    ("V", lambda v: lsq.GLS(X, v).fit(yp).coef),
    ("V", lambda v: lsq.max_r2(Xp, v)),
    ("V", lambda v: lsq.efficiency(Xp, v)),
    ("times", lambda v: lsq.GLS(Xp, lsq.AR1(0.5, v)).fit(y).coef),
    ("x", lambda v: lsq.polyfit(v, yp**3, 2).coef),
    ("y", lambda v: lsq.polyfit(yp**3, v, 2).coef),
    ("x", lambda v: lsq.deming(v, yp**2, k=2).stderr),
    ("y", lambda v: lsq.deming(yp**2, v, k=2).coef),
    ("x", lambda v: lsq.york(v, yp**2, sx=1, sy=x).coef),
    ("sy", lambda v: lsq.york(x, yp, sx=1, sy=v).stderr),
    ("y", lambda v: lsq.normal_identities(Xp, v, [1, 2]).sums),
    ("t", lambda v: lsq.eiv_identities(x, yp, [1, 2], v).sums),
    ("y", lambda v: lsq.blus(Xp, v, [0, 1])),
    ("y", lambda v: lsq.estimate_ar1(Xp[["constant"]], v).alpha),
    ("mu", lambda v: lsq.lack_of_fit(ols, v)),
    ("mu", lambda v: lsq.residual_cv(ols, v, x)),
    ("Sigma", lambda v: lsq.residual_cv(ols, y, v)),
    ("Sigma", lambda v: lsq.residual_mse(ols, y, v)),
]
every_door = pytest.mark.parametrize(("name", "call"), DOORS)


@every_door
def test_every_ordinary_form_gives_the_same_answer(name, call):
    locked = y.copy()
    locked.flags.writeable = False
    forms = [
        locked,
        list(y),
        tuple(y),
        y.astype(np.int8),
        y.astype(np.float32),
        y.astype(">f8"),
    ]
    forms += [np.repeat(y, 2)[::2], y[:, None], np.ma.array(y), [Decimal(v) for v in y]]
    forms += [yp, yp.astype("Int64"), yp.astype(object), yp.to_frame("v")]
    for form in forms:
        assert_allclose(np.ravel(call(form)), np.ravel(call(y)), rtol=1e-9, atol=1e-13)
        assert np.array_equal(np.ravel(np.asarray(form, float)), y)


@every_door
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([1, 3, np.nan, 5, 4], "missing value .* row 2"),
        ([1, 3, None, 5, 4], "missing value .* row 2"),
        (pd.Series([1, 3, pd.NA, 5, 4], dtype="Int64"), "missing value .* row 2"),
        ([1, 3, 2, -np.inf, 4], "infinite value in row 3"),
        (np.ma.array(y, mask=[0, 1, 0, 0, 0]), "masked value in row 1"),
        ([1, 3, "two", 5, 4], "'two' in row 2"),
        (pd.DataFrame({"site": [1, 3, 2, "5", 4]}), "'5' in row 3, column 'site'"),
        (
            pd.Series(pd.date_range("2020", periods=5), name="day"),
            "2020.* column 'day'",
        ),
        (np.arange(5).astype("m8[s]"), "timedelta.* row 0"),
        ([1, 3, 2, 5, 4j], "4j in row 4"),
        (np.array([1, 3, 2 + 1j, 5, 4]), r"\(2\+1j\) in row 2"),
        (y.astype(int) + 2**60, "too long"),
    ],
)
def test_a_bad_value_is_named_with_its_place(name, call, bad, message):
    with pytest.raises(ValueError, match=f"^{name} has .*{message}"):
        call(bad)


@every_door
def test_rows_must_match(name, call):
    with pytest.raises(ValueError, match="row labels"):
        call(yp[::-1])
    with pytest.raises(ValueError, match=r"has [45] rows, but \w+ has [45]"):
        call(y[:4])
    with pytest.raises(ValueError, match="range of sizes"):
        call(y * 1e200)


def test_booleans_and_integer_powers():
    flags = np.array([False, False, True, True, True])
    assert_allclose(lsq.OLS(lsq.design(flags)).fit(y).coef, [2, 5 / 3])
    assert lsq.design(np.array([100_000], np.int32), degree=5)[0, -1] == pytest.approx(
        1e25
    )


def test_a_column_of_responses_stays_a_column():
    assert lsq.OLS(X).fit(y[:, None]).resid.shape == (5, 1)


def test_column_names_reach_the_summary_as_text():
    named = lsq.OLS(lsq.design(pd.DataFrame({"<b>dose": x}), degree=2)).fit(y)
    assert "<b>dose^2" in repr(named)
    assert "&lt;b&gt;dose^2" in named._repr_html_()
    assert "<b>" not in named._repr_html_()


def test_dependent_columns_are_named_and_ridge_accepts_them():
    wide = pd.DataFrame({"one": 1, "x": x, "other": x**2, "twice": 2 * x})
    with pytest.raises(lsq.DependentColumnsError, match=r"^Columns 'x', 'twice' of X"):
        lsq.OLS(wide)
    ridge = lsq.Ridge(wide[["one", "x", "twice"]], 1e-9).fit(y)
    assert_allclose(ridge.coef, [0.6, 0.16, 0.32])
    assert "stderr" not in repr(ridge)
    assert lsq.residual_r2(ridge) < 1e-15
    with pytest.raises(ValueError, match="takes s2 from least squares"):
        _ = ridge.stderr


@pytest.mark.parametrize("n", [20, 200_000])
def test_columns_that_are_dependent_but_for_rounding(n):
    a, b = np.random.default_rng(0).normal(size=(2, n))
    for last in 0.1 * a + 0.3 * b, 0.1 * a + 1e6, (a + 0.1) - a:
        with pytest.raises(lsq.DependentColumnsError):
            lsq.OLS(lsq.design(np.c_[a, b, last]))


def test_as_many_coefficients_as_observations():
    exact = lsq.OLS(X[:2]).fit(y[:2])
    assert_allclose(exact.coef, [-1, 2])
    assert "coef" in repr(exact)
    with pytest.raises(ValueError, match="say nothing about σ²"):
        _ = exact.stderr


million = np.ones((10**6, 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lsq.OLS(x), r"design\(x\)"),
        (lambda: lsq.OLS(X.T), "2 observations cannot determine 5"),
        (lambda: lsq.OLS([[1, 2], [1]]), "differ in length"),
        (lambda: lsq.OLS(np.empty((0, 2))), "empty"),
        (lambda: lsq.OLS(np.c_[x, 0 * x]), "'x2' of X is all zeros"),
        (lambda: lsq.OLS(np.c_[x, 1e-200 * y]), "'x2' of X is outside the range"),
        (lambda: lsq.OLS(million).Q, "limit is 20,000"),
        (lambda: lsq.supermatrix(million), "limit is 20,000"),
        (
            lambda: lsq.residual_dispersion(lsq.OLS(million), lsq.AR1(0)),
            "limit is 20,000",
        ),
        (lambda: lsq.AR1(0.5).matrix(10**6), "limit is 20,000"),
        (lambda: lsq.GLS(X, np.tri(5)), "mirror image in row 0, column 1"),
        (lambda: lsq.GLS(X, np.ones((5, 5))), "not positive definite"),
        (lambda: lsq.WLS(X, 2 * np.ones((5, 5)) - np.eye(5)), "not positive definite"),
        (lambda: lsq.WLS(X, [1, 1, 0, 1, 1]), "zero or less in row 2"),
        (lambda: lsq.GLS(X, np.ones((5, 2))), "shape"),
        (lambda: lsq.AR1(1), "between -1 and 1"),
        (lambda: lsq.AR1(np.nan), "real number"),
        (lambda: lsq.AR1(0.5, [1, 2, 1]), "repeat in row 2"),
        (lambda: lsq.AR1(-0.5, [1, 2.5]), "fractional gap in row 1"),
        (lambda: lsq.GLS(X, lsq.Equicorrelated(-0.25)), "n = 5"),
        (lambda: lsq.Ridge(X, -1), "negative"),
        (lambda: lsq.Ridge(X, [1, 2, 3]), "shape"),
        (lambda: lsq.Ridge(X, [[1, 2], [2, 1]]), "negative eigenvalue"),
        (lambda: lsq.Ridge(X, 1).fit(y).conf_int(), "biased"),
        (lambda: lsq.IV(X, X[:, :1]), "at least 2"),
        (lambda: lsq.IV(X, lsq.design((x - 3) ** 2)), "perpendicular"),
        (lambda: lsq.IV(Xp, Xp[::-1]), "row labels"),
        (lambda: lsq.Linear(X, X), r"shape \(2, 5\)"),
        (lambda: lsq.design(x, degree=1.5), "whole number"),
        (lambda: lsq.polyfit([1, 1, 2, 2, 2], y, 2), "3 different values"),
        (lambda: lsq.OLS(X).fit(y, s2=0), "positive"),
        (lambda: lsq.OLS(X).fit(0 * y + 0.1).r_squared, "does not vary"),
        (lambda: fit.conf_int(95), "like 0.95"),
        (lambda: fit.test([[0, 1], [0, 2]]), "dependent"),
        (lambda: fit.predict([[1, 2, 3]]), "2 columns of X"),
        (lambda: ols.fit(y).predict(Xp[["dose", "constant"]]), "labelled"),
        (lambda: lsq.WLS(X, x).fit(y).predict(X, "prediction"), "variances"),
        (
            lambda: lsq.GLS(X, lsq.AR1(0.5)).fit(y).predict(X, "prediction"),
            "correlated",
        ),
        (lambda: lsq.GLS(X, lsq.AR1(0.5)).fit(y).leverage, "OLS and WLS"),
        (lambda: lsq.blus(X, y, [0, -5]), "2 different rows"),
        (lambda: lsq.deming(x, y), "needs k"),
        (lambda: lsq.deming(x, y, k=-1), "from 0 to infinity"),
        (lambda: lsq.york(x, y, sx=x - 1, sy=x - 1), "row 0"),
        (lambda: lsq.york(x, y, sx=1, sy=1, corr=1), "strictly between"),
        (
            lambda: lsq.design(pd.DataFrame({"t": [2**60, 1], "z": [0.5, 1]})),
            "too long",
        ),
        (lambda: lsq.design([10**400, 1]), "too long"),
        (lambda: lsq.polyfit(x * 1e-30, y, 3), "range of sizes"),
        (
            lambda: ols.fit(y).predict(Xp, "prediction", variances=yp[::-1]),
            "row labels",
        ),
        (lambda: fit.test(pd.DataFrame(np.eye(2)), yp[1::-1]), "row labels"),
        (lambda: lsq.residual_dispersion(lsq.WLS(X, yp), yp[::-1]), "row labels"),
        (lambda: lsq.residual_mse(lsq.OLS(X), yp, yp[::-1]), "row labels"),
        (lambda: lsq.plots.comparison(fit), "deming or york"),
        (lambda: lsq.datasets.load("../x"), "boscovich"),
    ],
)
def test_a_clear_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("row", [3, 25_000])
@pytest.mark.parametrize(
    ("value", "message"),
    [(np.nan, "missing"), (np.inf, "infinite"), (1e200, "largest")],
)
def test_a_bad_value_anywhere_in_a_long_column(row, value, message):
    long = np.arange(25_001.0)
    spoilt = np.where(long == row, value, long)
    with pytest.raises(ValueError, match=message):
        lsq.deming(long, spoilt, k=1)
