"""Least squares, as the book *Least Squares Through Its Residuals* tells it.

>>> import lsqlib as lsq
>>> lsq.OLS(lsq.design([1, 2, 3, 4, 5])).fit([1, 3, 2, 5, 4]).resid
array([-0.4,  0.8, -1. ,  1.2, -0.6])
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from . import datasets
from ._basis import DependentColumnsError
from ._intervals import Interval
from .any_linear import Linear
from .autocorrelation import AR1Estimate, UnitRootError, estimate_ar1
from .design import design
from .diagnostics import blus, residual_r2
from .dispersion import AR1, Equicorrelated
from .errors_in_variables import DemingLine, deming
from .estimators import GLS, OLS, WLS, Estimator
from .fit import Fit, FTest
from .identities import Identities, eiv_identities, normal_identities, supermatrix
from .instruments import IV
from .line import Line, UndeterminedLineError, VerticalLineError
from .optimality import lack_of_fit, residual_cv, residual_dispersion, residual_mse
from .pathology import efficiency, max_r2, worst_y
from .polynomial import polyfit
from .ridge import Ridge
from .unequal_errors import YorkLine, york

__all__ = [
    "AR1",
    "GLS",
    "IV",
    "OLS",
    "WLS",
    "AR1Estimate",
    "DemingLine",
    "DependentColumnsError",
    "Equicorrelated",
    "Estimator",
    "FTest",
    "Fit",
    "Identities",
    "Interval",
    "Line",
    "Linear",
    "Ridge",
    "UndeterminedLineError",
    "UnitRootError",
    "VerticalLineError",
    "YorkLine",
    "blus",
    "datasets",
    "deming",
    "design",
    "efficiency",
    "eiv_identities",
    "estimate_ar1",
    "lack_of_fit",
    "max_r2",
    "normal_identities",
    "polyfit",
    "residual_cv",
    "residual_dispersion",
    "residual_mse",
    "residual_r2",
    "supermatrix",
    "worst_y",
    "york",
]

if TYPE_CHECKING:
    from . import plots as plots
    from . import style as style
    from . import widgets as widgets
else:

    def __getattr__(name: str) -> ModuleType:
        # These need Matplotlib, which takes longer to load than all the rest.
        if name in ("plots", "style", "widgets"):
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
