"""Turn what a caller passes into finite float64 arrays, or say why it cannot be."""

from __future__ import annotations

import sys
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._blocks import dot

Array = NDArray[np.float64]

# Variances of coefficients go as (y / x)², which must stay inside float64.
SMALLEST, LARGEST = 1e-70, 1e70
MOST_DENSE_ROWS = 20_000
EPS = float(np.finfo(np.float64).eps)


class Data(NamedTuple):
    """A checked argument, with the labels that it carried if it came from pandas."""

    name: str
    values: Array
    rows: Any = None
    columns: tuple[str, ...] | None = None

    def place(self, index: tuple[int, ...]) -> str:
        """Say where an entry is, in the caller's own labels."""
        if not index:
            return ""
        text = f" in row {index[0]}"
        if self.rows is not None and str(self.rows[index[0]]) != str(index[0]):
            text += f" (label {self.rows[index[0]]})"
        if self.columns is not None:
            text += f", column {self.columns[index[1] if index[1:] else 0]!r}"
        elif index[1:]:
            text += f", column {index[1]}"
        return text

    def refuse(self, where: NDArray[np.bool_], what: str, remedy: str) -> None:
        """Raise if `where` is true of any entry, naming the first."""
        if where.any():
            index = tuple(int(i) for i in np.argwhere(where)[0])
            raise ValueError(f"{self.name} has {what}{self.place(index)}. {remedy}")

    def refuse_negative(self, what: str = "value") -> None:
        self.refuse(np.asarray(self.values < 0), f"a negative {what}", "None can be.")


def read(
    value: ArrayLike,
    name: str,
    ndim: tuple[int, ...] = (1, 2),
    *,
    may_be_tiny: bool = False,
) -> Data:
    """Check one argument. The values may share memory with it: never write to them."""
    rows, columns = _labels(value)
    try:
        raw: NDArray[Any] = np.asarray(value)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length.") from None
    if 2 not in ndim and raw.shape[1:] == (1,):
        column = read(value, name, (2,), may_be_tiny=may_be_tiny)
        return column._replace(values=column.values[:, 0])
    if raw.ndim not in ndim:
        kinds = " or ".join(("a number", "a vector", "a matrix")[d] for d in ndim)
        found = f"has shape {raw.shape}" if raw.ndim else f"is a {type(value).__name__}"
        raise ValueError(f"{name} must be {kinds}, but it {found}.")
    if raw.size == 0:
        raise ValueError(f"{name} is empty.")

    data = Data(name, raw, rows, columns)
    if raw is not value and np.ma.isMaskedArray(value):
        data.refuse(np.ma.getmaskarray(value), "a masked value", _FILL)
    if raw.dtype.kind in "iu":
        data.refuse(np.abs(raw, dtype=float) > 2**53, *_TOO_LONG)
    elif columns and raw.ndim == 2:  # a frame has converted its whole numbers already
        whole = [dtype.kind in "iu" for dtype in value.dtypes]  # type: ignore[union-attr]
        if any(whole) and raw.dtype.kind == "f":
            data.refuse((np.abs(raw) > 2**53) & np.array(whole), *_TOO_LONG)
    if raw.dtype.kind not in "biuf":
        # As objects, a list's entries keep their own types, but dates become integers.
        raw = _from_objects(
            data, raw if raw.dtype.kind in "mM" else np.asarray(value, object)
        )
    if raw.dtype != np.float64 or raw is not data.values:
        data = data._replace(values=raw.astype(np.float64, copy=False))
    _check_range(data, may_be_tiny)
    return data


def number(value: float, name: str) -> float:
    """Check a scalar parameter. Infinity passes, and NaN does not."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not _is_real(value) or value != value:
        raise ValueError(f"{name} must be a real number, but it is {value!r}.")
    return float(value)


def same_rows(first: Data, *others: Data) -> None:
    """Require one row of each argument for each observation, with matching labels."""
    for other in others:
        if len(other.values) != len(first.values):
            raise ValueError(
                f"{other.name} has {len(other.values)} rows, but {first.name} has "
                f"{len(first.values)}. Each needs one row for each observation."
            )
    labelled = [data for data in (first, *others) if data.rows is not None]
    for other in labelled[1:]:
        if not other.rows.equals(labelled[0].rows):
            raise ValueError(
                f"The row labels of {other.name} and {labelled[0].name} disagree. Align "
                "them with .loc, or pass .to_numpy() to match the rows by position."
            )


def confidence(level: float) -> float:
    if not 0 < (level := number(level, "level")) < 1:
        raise ValueError(f"level must lie between 0 and 1, like 0.95, not {level}.")
    return level


def symmetric(data: Data, size: Array) -> None:
    """Require A[i, j] = A[j, i] to within rounding, on the scale size[i]·size[j]."""
    A, step = data.values, 128  # strips that stay in the cache
    for i in range(0, len(A), step):
        gap = np.abs(A[i : i + step, i:] - A[i:, i : i + step].T)
        if gap.any() and (gap > 1e-6 * np.outer(size[i : i + step], size[i:])).any():
            data.refuse(
                np.abs(A - A.T) > 1e-6 * np.outer(size, size),
                "an entry that differs from its mirror image",
                "It must be symmetric.",
            )


def nonnegative_definite(data: Data) -> tuple[Array, Array]:
    """Return R with R′R = the matrix, and a basis for the vectors that it sends to 0."""
    size = np.sqrt(np.abs(np.diag(data.values)))
    symmetric(data, size)
    size[size == 0] = 1
    values, vectors = np.linalg.eigh(data.values / np.outer(size, size))
    noise = 8 * len(values) * EPS * values[-1]
    if values[0] < -noise:
        raise ValueError(f"{data.name} has a negative eigenvalue. It must have none.")
    kept = values > noise
    root = (vectors[:, kept] * np.sqrt(values[kept])).T * size
    return root, vectors[:, ~kept] / size[:, None]


def allow_dense(n: int, what: str) -> None:
    """Refuse an n × n matrix that would not fit in an ordinary machine's memory."""
    if n > MOST_DENSE_ROWS:
        raise ValueError(
            f"{what} would be {n:,} × {n:,} ({8e-9 * n * n:,.1f} GB), and the limit is "
            f"{MOST_DENSE_ROWS:,} rows. Fitting never needs it."
        )


def frozen(values: Array) -> Array:
    """Make an array of ours read-only, so that results derived later stay true."""
    values.setflags(write=False)
    return values


def out_of_range(what: str) -> NoReturn:
    raise ValueError(
        f"{what} is outside the range of sizes that lsqlib works in, "
        f"{SMALLEST:g} to {LARGEST:g}. Change its units."
    )


_TOO_LONG = (
    "a whole number too long for float64 to hold every digit",
    "Subtract an origin first, or convert to float to accept the rounding.",
)
_FILL = "No row is dropped for you: remove that row from every argument, or fill it in."


def _labels(value: object) -> tuple[Any, tuple[str, ...] | None]:
    if type(value) is np.ndarray:
        return None, None
    pandas = sys.modules.get("pandas")  # if it is not loaded, value is not from it
    if pandas and isinstance(value, pandas.DataFrame):
        return value.index, tuple(map(str, value.columns))
    if pandas and isinstance(value, pandas.Series):
        return value.index, None if value.name is None else (str(value.name),)
    return None, None


def _is_real(entry: object) -> bool:
    real = isinstance(entry, Real | Decimal | np.bool_)
    return real and not isinstance(entry, np.timedelta64)


def _from_objects(data: Data, entries: NDArray[Any]) -> Array:
    pandas = sys.modules.get("pandas")
    values, cells = np.empty(entries.shape), list(np.ndenumerate(entries))
    if data.values.dtype.kind == "c":
        # Show the entry that made the whole array complex.
        cells.sort(key=lambda cell: cell[1].imag == 0)
    for index, entry in cells:
        if isinstance(entry, int) and abs(entry) > 2**53:
            raise ValueError(
                f"{data.name} has {_TOO_LONG[0]}{data.place(index)}. {_TOO_LONG[1]}"
            )
        if _is_real(entry):
            values[index] = entry
        elif entry is None or (pandas and entry is pandas.NA):
            values[index] = np.nan
        else:
            raise ValueError(
                f"{data.name} has {entry!r}{data.place(index)}, which is not a real "
                "number. Convert it first: categories to 0/1 columns, dates to "
                "elapsed time."
            )
    return values


def _check_range(data: Data, may_be_tiny: bool) -> None:
    # One fast pass settles the usual case, since NaN and infinity both spoil the sum.
    flat = data.values.ravel(order="K")
    if SMALLEST**2 * flat.size < dot(flat, flat) < LARGEST**2:
        return
    remedy = _FILL if data.values.ndim else "It must be finite."
    data.refuse(np.isnan(data.values), "a missing value (NaN)", remedy)
    data.refuse(np.isinf(data.values), "an infinite value", remedy)
    largest = np.abs(flat).max()
    if largest > LARGEST or (0 < largest < SMALLEST and not may_be_tiny):
        out_of_range(f"The largest value in {data.name}, {largest:g},")
