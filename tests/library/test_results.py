"""What a fit and a line report and show, on numbers small enough to check by hand."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import lsqlib as lsq

x, y = np.arange(1.0, 6), np.array([1.0, 3, 2, 5, 4])


def html_rows(result):
    rows = re.findall(r"<tr>(.*?)</tr>", result._repr_html_())
    return [re.findall(r">([^<]+)</t[hd]>", row) for row in rows]


def test_a_design_with_no_constant():
    assert lsq.design([2, 3], degree=2, intercept=False).tolist() == [[2, 4], [3, 9]]


def test_an_estimator_keeps_its_design_and_names():
    X = np.c_[x, np.ones(5), y]
    assert lsq.OLS(X).X.tolist() == X.tolist()
    assert lsq.OLS(X).names == ("x1", "constant", "x2")


def test_dependent_columns_are_counted_from_zero():
    with pytest.raises(lsq.DependentColumnsError) as caught:
        lsq.OLS(np.c_[x, y, 2 * x])
    assert caught.value.columns == [0, 2]


def test_a_fit_shows_one_table_in_text_and_in_html():
    fit = lsq.OLS(lsq.design(x)).fit(y)
    rows = [
        ["term", "coef", "stderr"],
        ["constant", "0.6", "1.14891"],
        ["x1", "0.8", "0.34641"],
    ]
    assert [line.split() for line in repr(fit).splitlines()[1:]] == rows
    assert html_rows(fit) == rows


def test_a_line_shows_its_table():
    assert html_rows(lsq.york(x, y, sx=0, sy=1))[1:] == [
        ["intercept", "0.6", "1.04881"],
        ["slope", "0.8", "0.316228"],
    ]


def test_the_f_test_with_the_variance_estimated_and_known():
    # The fitted values have a sum of squares of 51.4, and s² is 1.2.
    ols = lsq.OLS(lsq.design(x))
    estimated, known = (ols.fit(y, s2).test(np.eye(2)) for s2 in (None, 10))
    assert (estimated.df, known.df) == ((2, 3), (2, np.inf))
    assert_allclose([estimated.statistic, known.statistic], [51.4 / 2.4, 2.57])
    assert_allclose(estimated.p_value, stats.f.sf(51.4 / 2.4, 2, 3))
    assert_allclose(known.p_value, stats.chi2.sf(5.14, 2))
