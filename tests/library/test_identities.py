import numpy as np
from numpy.testing import assert_allclose

import lsqlib as lsq

x, y = np.arange(1.0, 6), np.array([1.0, 3, 2, 5, 4])
X = lsq.design(x)


def test_terms_for_any_coefficients():
    terms = lsq.normal_identities(X, y, [2, -1])
    r = y - 2 + x
    assert_allclose(terms.left.ravel(), [15, 53, y @ r])
    assert_allclose(terms.right, [[10, -15, 20], [30, -55, 78], [40, -78, r @ r]])
    assert (
        r"a\sum x & + & b\sum x^2 & + & \sum xr \\ 53 & = & 30 & - & 55 & + & 78"
        in terms._repr_latex_()
    )


def test_only_vanishing_sums_of_residuals_are_boxed():
    def boxes(X, coef):
        return lsq.normal_identities(X, y, coef)._repr_latex_().count("boxed")

    assert boxes(X, [0.6, 0.8]) == 4
    assert boxes(X, [0.6 + 1e-9, 0.8]) == 0
    assert boxes(lsq.design(x - 3), [0, 1]) == 0


def test_several_unknowns_are_numbered():
    terms = lsq.normal_identities(np.c_[x, x**2], y, [1, 1])
    assert repr(terms).split()[:5] == ["Σx₁y", "=", "b₁Σx₁²", "+", "b₂Σx₁x₂"]


def test_the_five_identities():
    t = np.array([1, 0, -2, 0, 0.5])
    terms, s = lsq.eiv_identities(x, y, [1, 2], t), 1 + 2 * (x + t) - y
    M = np.array([np.ones(5), x, y, s, t])
    assert_allclose(terms.left, np.c_[M @ y, M @ s])
    assert_allclose(terms.right, np.c_[M.sum(axis=1), 2 * M @ x, 2 * M @ t])


def test_the_supermatrix_gives_residuals_and_coefficients():
    solution = np.linalg.solve(lsq.supermatrix(X), np.r_[y, 0, 0])
    assert_allclose(solution, np.r_[y - 0.6 - 0.8 * x, 0.6, 0.8])


def test_the_sums_are_a_gram_matrix():
    A = np.c_[X, y - 2 + x]
    assert_allclose(lsq.normal_identities(X, y, [2, -1]).sums, A.T @ A)
