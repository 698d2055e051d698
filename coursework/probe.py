"""Sent to a student's kernel, below lsqlib/selfcheck.py, to get one answer from it."""

import json
import pickle
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from IPython.display import publish_display_data

ANSWER = "text/x-answer"
MOST_CHARACTERS = 1_000_000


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
