"""Sent to a student's kernel, below lsqlib/selfcheck.py, to do the grader's asking."""

import ast
import json
import pickle
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import publish_display_data

ANSWER = "text/x-answer"
MOST_CHARACTERS = 1_000_000


def define(names: dict[str, Any], source: str) -> None:
    """Run just the imports and the definitions of a cell that failed part of the way."""
    for node in ast.parse(TransformerManager().transform_cell(source)).body:
        if isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom):
            with suppress(Exception):
                exec(ast.unparse(node), names)


def probe(
    call: Callable[..., Any], names: dict[str, Any], name: str, arguments: bytes
) -> None:
    try:
        if name in names:
            reply = {"answer": call(names[name], pickle.loads(b64decode(arguments)))}
        else:
            reply = {"error": "missing"}
    except (Exception, SystemExit) as error:
        reply = {"error": type(error).__name__}
    text = json.dumps(reply, default=lambda array: array.tolist())
    publish_display_data({ANSWER: text[:MOST_CHARACTERS]})
