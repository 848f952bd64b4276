"""The Python that the site's pages call, in the reader's browser.

``bookPython.run("tools.page.MODULE:function", args)`` in ``book/_static/python.js`` arrives at
`answers`. These modules may import only the standard library, NumPy, mpmath, and those parts of
the project that need nothing more.
"""

import inspect
import json
import math
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

from .code import describe


def plain(value: Any) -> Any:
    """A value as JSON can hold it: arrays become lists, and NaN and infinities become None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def answers(target: str, arguments: str) -> Iterator[str]:
    """Call a function with JSON keywords, and give its answers as JSON messages.

    A generator gives a ``partial`` for each value. The last message is a ``result`` or an
    ``error``.
    """
    try:
        result = resolve_name(target)(**json.loads(arguments))
        if inspect.isgenerator(result):
            values, result = result, None
            for result in values:
                yield json.dumps({"partial": plain(result)})
        last = json.dumps({"result": plain(result)})
    except GeneratorExit:
        raise
    except BaseException as error:  # A reader's code may call exit().
        last = json.dumps({"error": describe(error)})
    yield last
