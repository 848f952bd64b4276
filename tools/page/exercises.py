"""Mark a formula or a function that a reader has typed under an exercise."""

import json

from .code import define
from .marking import mark


def check(key: str, text: str) -> dict[str, str]:
    """The reply to her TeX or her code. `key` is the part, as JSON."""
    part = json.loads(key)
    return mark(part, define(text, part["name"]) if part["kind"] == "function" else text)
