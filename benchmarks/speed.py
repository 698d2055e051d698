"""Time lsqlib beside its peers, in one run, and print the ratios.

Usage: python benchmarks/speed.py [WORD], to run only the jobs whose name has WORD.
lsqlib's time covers construction, input checks, coefficients and standard errors.
A peer is asked for coefficients alone, except where a job says otherwise.
"""

from __future__ import annotations

import subprocess
import sys
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.linalg
import statsmodels.api as sm
from odrpack import odr_fit
from sklearn.linear_model import LinearRegression, Ridge
from statsmodels.sandbox.regression.gmm import IV2SLS

import lsqlib as lsq

Call = Callable[[], object]
rng = np.random.default_rng(0)


class Job(NamedTuple):
    name: str
    target: float | None
    ours: Call
    peers: dict[str, Call]


def problem(
    n: int, p: int, condition: float = 1, noise: float = 0.2
) -> tuple[Any, Any]:
    """A constant, and uncentred columns in assorted units.

    `condition` is roughly that of the centred columns.
    """
    x = rng.normal(size=(n, p - 1))
    if condition > 1:
        turn = np.linalg.qr(rng.normal(size=(p - 1, p - 1)))[0]
        x = (x * np.geomspace(1, 1 / condition, p - 1)) @ turn
    X = lsq.design((x + 5) * 10 ** rng.uniform(-1, 2, p - 1))
    return X, X @ (rng.normal(size=p) / X.mean(axis=0)) + rng.normal(0, noise, n)


def ordinary(n: int, p: int, target: float | None) -> Job:
    X, y = problem(n, p)
    peers: dict[str, Call] = {
        "numpy": lambda: np.linalg.lstsq(X, y),
        "scipy": lambda: scipy.linalg.lstsq(X, y, lapack_driver="gelsy"),
        "scikit-learn": lambda: LinearRegression().fit(X[:, 1:], y),
        "statsmodels": lambda: sm.OLS(y, X).fit().params,
    }
    return Job(f"OLS {n:,} × {p}", target, lambda: lsq.OLS(X).fit(y).stderr, peers)


def awkward(name: str, X: Any, y: Any) -> Job:
    """OLS on other kinds of input, beside the two peers that win the rows above."""
    peers: dict[str, Call] = {
        "numpy": lambda: np.linalg.lstsq(X, y),
        "scipy": lambda: scipy.linalg.lstsq(X, y, lapack_driver="gelsy"),
    }
    name = f"OLS {len(X):,} × {X.shape[1]}{name}"
    return Job(name, 2, lambda: lsq.OLS(X).fit(y).stderr, peers)


def instruments() -> Job:
    X, y = problem(200_000, 5)
    Z = np.c_[
        X + X.std(axis=0) * rng.normal(size=X.shape), rng.normal(size=(len(X), 2))
    ]
    return Job(
        "IV 200,000 × 5, 7 instruments",
        2,
        lambda: lsq.IV(X, Z).fit(y).stderr,
        {"statsmodels": lambda: IV2SLS(y, X, Z).fit().params},
    )


def influence() -> Job:
    """statsmodels refits n times for R's rstudent, so it gets the internal kind."""
    X, y = problem(200_000, 5)

    def ours() -> object:
        fit = lsq.OLS(X).fit(y)
        return fit.studentized, fit.cooks_distance

    def peer() -> object:
        measures = sm.OLS(y, X).fit().get_influence()
        return measures.resid_studentized_internal, measures.cooks_distance

    return Job("influence 200,000 × 5", 2, ours, {"statsmodels": peer})


def autocorrelation() -> Job:
    """The peer iterates Cochrane–Orcutt, which is not REML and gives no interval."""
    X, y = problem(200_000, 5)
    return Job(
        "estimate_ar1 200,000 × 5",
        2,
        lambda: lsq.estimate_ar1(X, y),
        {"statsmodels": lambda: sm.GLSAR(y, X, 1).iterative_fit()},
    )


def weighted(n: int, p: int) -> Job:
    (X, y), v = problem(n, p), rng.uniform(0.5, 2, n)

    def rescaled(solve: Callable[..., object]) -> Call:
        return lambda: solve(X * (w := v**-0.5)[:, None], y * w)

    peers: dict[str, Call] = {
        "numpy": rescaled(np.linalg.lstsq),
        "scipy": rescaled(partial(scipy.linalg.lstsq, lapack_driver="gelsy")),
        "scikit-learn": lambda: LinearRegression().fit(X[:, 1:], y, 1 / v),
        "statsmodels": lambda: sm.WLS(y, X, 1 / v).fit().params,
    }
    return Job(f"WLS {n:,} × {p}", 2, lambda: lsq.WLS(X, v).fit(y).stderr, peers)


def small() -> Job:
    """Many different problems, since a small fit's time depends on whether it refines."""
    problems = [problem(50, 3) for _ in range(100)]
    return Job(
        "100 × OLS 50 × 3, both with errors",
        1,
        lambda: [lsq.OLS(X).fit(y).stderr for X, y in problems],
        {"statsmodels": lambda: [sm.OLS(y, X).fit().bse for X, y in problems]},
    )


def autoregressive() -> Job:
    X, y = problem(10**6, 5)
    return Job(
        "GLS AR(1) 1,000,000 × 5",
        5,
        lambda: lsq.GLS(X, lsq.AR1(0.7)).fit(y).stderr,
        {"statsmodels": lambda: sm.GLSAR(y, X, rho=0.7).fit().params},
    )


def dense() -> Job:
    (X, y), V = problem(2000, 5), lsq.AR1(0.9).matrix(2000) + 1
    return Job(
        "GLS dense 2,000 × 5",
        1.5,
        lambda: lsq.GLS(X, V).fit(y).stderr,
        {"statsmodels": lambda: sm.GLS(y, X, V).fit().params},
    )


def two_errors(name: str, target: float, sx: Any, sy: Any, n: int = 10**5) -> Job:
    true = rng.uniform(0, 20, n)
    x, y = rng.normal(true, sx), rng.normal(1 + 2 * true, sy)

    def ours() -> object:
        deming = name == "Deming"
        return (
            lsq.deming(x, y, k=(sy / sx) ** 2)
            if deming
            else lsq.york(x, y, sx=sx, sy=sy)
        ).stderr

    def odrpack() -> object:
        weights = {"weight_x": sx**-2.0, "weight_y": sy**-2.0}
        start = np.polyfit(x, y, 1)[::-1].copy()
        return odr_fit(lambda x, b: b[0] + b[1] * x, x, y, start, **weights)

    return Job(f"{name} {n:,}", target, ours, {"odrpack": odrpack})


def ridge() -> Job:
    X, y = problem(10**6, 10)
    return Job(
        "ridge 1,000,000 × 10, both without errors",
        None,
        lambda: lsq.Ridge(X, 1).fit(y),
        {"scikit-learn": lambda: Ridge(1).fit(X[:, 1:], y)},
    )


def polynomial(n: int) -> Job:
    x, y = rng.uniform(0, 10, (2, n))
    return Job(
        f"polyfit {n:,}, degree 5",
        None,
        lambda: lsq.polyfit(x, y, 5).stderr,
        {"numpy": lambda: np.polyfit(x, y, 5)},
    )


def importing() -> Job:
    def load(module: str) -> Call:
        return lambda: subprocess.run(
            [sys.executable, "-c", f"import {module}"], check=True
        )

    return Job("import", 3, load("lsqlib"), {"statsmodels": load("statsmodels.api")})


def jobs() -> Iterator[Job]:
    for n, p in (10**6, 10), (10**5, 100):
        yield ordinary(n, p, 2)
        yield weighted(n, p)
    yield ordinary(10**4, 10, None)
    yield awkward("", *problem(10**7, 10))
    X, y = problem(10**6, 10)
    yield awkward(", pandas", pd.DataFrame(X), pd.Series(y))
    for condition in 10, 100, 10**6:
        yield awkward(f", condition {condition:,}", *problem(10**6, 10, condition))
    yield awkward(", almost exact", *problem(10**6, 10, noise=1e-9))
    yield awkward(", y pure noise", X, rng.normal(size=len(X)))
    yield from (instruments(), influence(), autocorrelation())
    yield from (small(), autoregressive(), dense())
    yield two_errors("Deming", 100, 0.5, 1.0)
    yield two_errors("York", 20, *rng.uniform(0.2, 1, (2, 10**5)))
    yield from (ridge(), polynomial(10**5), importing())


def seconds(call: Call) -> float:
    """The best of three calls, or of more if they are quick, or fewer if they are slow."""
    times: list[float] = []
    while sum(times) < (0.3 if len(times) < 3 else 0.1):
        times.append(timeit.timeit(call, number=1))
    return min(times)


def race(job: Job) -> None:
    # Rounds in turn, so that a busy moment on the machine does not fall on one side.
    calls = {"lsqlib": job.ours, **job.peers}
    rounds = [[seconds(call) for call in calls.values()] for _ in range(3)]
    times = dict(zip(calls, np.min(rounds, axis=0).tolist(), strict=True))
    ours, fastest = times.pop("lsqlib"), min(times, key=times.__getitem__)
    ratio = times[fastest] / ours
    verdict = (
        f"target {job.target}×" + " MISSED" * (ratio < job.target) if job.target else ""
    )
    print(
        f"{job.name:42} {1e3 * ours:8.1f} ms  {fastest:>12} {1e3 * times[fastest]:8.1f} ms"
        f"  {ratio:6.2f}×  {verdict}"
    )


def memory() -> None:
    for n, p in (10**6, 10), (10**5, 100):
        (X, y), v = problem(n, p), rng.uniform(0.5, 2, n)
        for name, estimator in (
            ("OLS", partial(lsq.OLS, X)),
            ("WLS", partial(lsq.WLS, X, v)),
        ):
            tracemalloc.start()
            estimator().fit(y).conf_int()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(
                f"memory, {name} {n:,} × {p}: {peak / X.nbytes:.2f} copies of X at the peak"
            )


def scaling() -> None:
    features: dict[str, Callable[[Any, Any], object]] = {
        "max_r2": lambda X, y: lsq.max_r2(X, lsq.AR1(0.7)),
        "efficiency": lambda X, y: lsq.efficiency(X, lsq.AR1(0.7)),
        "estimate_ar1": lsq.estimate_ar1,
        "leverage": lambda X, y: lsq.OLS(X).fit(y).leverage,
    }
    problems = [problem(n, 5) for n in (10**5, 10**6)]
    for name, feature in features.items():
        tenth, whole = (1e3 * seconds(partial(feature, *data)) for data in problems)
        print(
            f"scaling, {name}: {tenth:.1f} ms at n = 100,000, {whole:.1f} ms at 1,000,000"
        )


if __name__ == "__main__":
    word = "".join(sys.argv[1:2])
    for job in jobs():
        if word in job.name:
            race(job)
    for extra in memory, scaling:
        if word in extra.__name__:
            extra()
