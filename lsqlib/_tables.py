"""Show a result as a table, in text and in a notebook."""

from __future__ import annotations

from abc import ABC, abstractmethod
from html import escape


class Tabular(ABC):
    """A result that prints as a title above rows of text, the first row a header."""

    @abstractmethod
    def _table(self) -> tuple[str, list[list[str]]]:
        """Return the title and the rows."""

    def __repr__(self) -> str:
        title, rows = self._table()
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in rows
        ]
        return "\n".join([title, *lines])

    def _repr_html_(self) -> str:
        title, (header, *rows) = self._table()
        head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
        body = "".join(
            f'<tr><th scope="row">{escape(name)}</th>'
            + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
            + "</tr>"
            for name, *cells in rows
        )
        return (
            '<table class="dataframe tex2jax_ignore mathjax_ignore">'
            f'<caption style="caption-side:top">{escape(title)}</caption>'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        )
