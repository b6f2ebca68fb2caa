"""Errors and warnings, worded with Python's arguments in the place of the command's flags."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from . import _core

ARGUMENTS = dict(_core.arguments())
FLAG = re.compile(r"""(?<![\w"-])--([a-z][a-z-]*)(?: ('[^']*'|[\w=:,+.-]*\w))?""")


class MirrortestError(ValueError):
    """A fault in the input or the arguments. Its `code` stays the same in later releases."""

    code = ""


class UnknownKeyError(MirrortestError, KeyError):
    """No estimate has this key."""

    __str__ = ValueError.__str__


class MirrortestWarning(UserWarning):
    """Something to know before trusting the numbers. Its `code` stays the same in later releases."""

    code = ""


def _literal(name: str, value: str) -> str | None:
    """A flag's value in Python, or None if the word after the flag is just the next of the sentence."""
    if name in ("map", "set") and "=" in value:
        return '{{"{}": "{}"}}'.format(*value.split("=", 1))
    if name == "scale" and ":" in value:
        return "({}, {})".format(*value.split(":", 1))
    if re.fullmatch(r"[\d.]+|'.*'|[A-Z_]+", value):
        return value
    if value in ARGUMENTS[name] or "," in value:
        return f'"{value}"'
    return None


def _as_argument(flag: re.Match[str]) -> str:
    name, value = flag[1].replace("-", "_"), flag[2] or ""
    if name not in ARGUMENTS:
        return flag[0]
    if ARGUMENTS[name] == ["true", "false"]:
        return f"{name}=True {value}".rstrip()
    literal = _literal(name, value)
    return f"{name}={literal}" if literal else f"{name}= {value}".rstrip()


def reworded(message: str) -> str:
    return FLAG.sub(_as_argument, message).replace("problems.csv", "results.problems")


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except _core.Fault as fault:
        code, message = fault.args
        error = (UnknownKeyError if code == "unknown_key" else MirrortestError)(reworded(message))
        error.code = code
        raise error from None


def warning(code: str, message: str) -> MirrortestWarning:
    made = MirrortestWarning(reworded(message))
    made.code = code
    return made
