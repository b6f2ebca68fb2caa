"""Statistics for studies in which language models rate each other and themselves.

    results = mirrortest.analyze({"ratings": frame, "models": roster}, scale=(1, 10))
    results["mean_ego"].sentence

Each function is the command of the same name, and its keyword arguments are that command's flags (see `Options`).
"""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Union

from . import _core
from ._frames import Frame, library_of, to_stream
from ._messages import ARGUMENTS, MirrortestError, MirrortestWarning, UnknownKeyError, translated_errors, warning
from ._options import Options
from ._results import Estimate, Figure, Results

if TYPE_CHECKING:
    from typing_extensions import Unpack

__version__ = _core.__version__
__all__ = [
    "Estimate",
    "Figure",
    "MirrortestError",
    "MirrortestWarning",
    "Options",
    "Results",
    "UnknownKeyError",
    "analyze",
    "demo",
    "fit",
    "load",
    "plan",
    "robust",
]

Input = Union[str, os.PathLike[str], Frame]
Inputs = Union[Input, Sequence[Input], Mapping[str, Input]]


def analyze(
    inputs: Inputs, *, formula: str | None = None, detect: float | None = None, **options: Unpack[Options]
) -> Results:
    """Compute every estimate that the data allow.

    `inputs` is a frame or a path (a file, folder, glob, recipe or store), a list of those, or a dict of them by the
    names of their tables, such as "ratings" or "models". `formula` adds a `fit`, and `detect` a `plan`.
    """
    return _run("analyze", inputs, {**options, "formula": formula, "detect": detect})


def fit(inputs: Inputs, formula: str, **options: Unpack[Options]) -> Results:
    """Fit a regression in fixest's notation, such as "score ~ own + log(length) | rater + item"."""
    return _run("fit", inputs, {**options, "formula": formula})


def plan(inputs: Inputs, detect: float, **options: Unpack[Options]) -> Results:
    """Find from a pilot how many raters and items it takes to detect this difference between two models' scores."""
    return _run("plan", inputs, {**options, "detect": detect})


def robust(
    inputs: Inputs,
    *,
    claims: str | os.PathLike[str] | None = None,
    formula: str | None = None,
    **options: Unpack[Options],
) -> Results:
    """Analyse, and grade the headline findings, or those in a file of `claims`, in the table "robustness"."""
    return _run("robust", inputs, {**options, "formula": formula}, claims)


def demo(**options: Unpack[Options]) -> Results:
    """Analyse the simulated survey of 21 fictional models."""
    return _run("demo", [], options)


def load(folder: str | os.PathLike[str]) -> Results:
    """Read a results folder that `Results.save` or the command wrote."""
    with translated_errors():
        return Results(_core.load(folder))


def _named(inputs: Inputs) -> list[tuple[str | None, Any]]:
    if isinstance(inputs, Mapping):
        named: list[tuple[str | None, Any]] = list(inputs.items())
    else:
        named = [(None, one) for one in (inputs if isinstance(inputs, (list, tuple)) else [inputs])]
    if not named:
        raise ValueError("inputs is empty; give it a frame or a path")
    for name, one in named:
        if not isinstance(one, (str, os.PathLike)) and not hasattr(one, "__arrow_c_stream__"):
            place = "inputs" if name is None else f"inputs[{name!r}]"
            raise TypeError(f"{place} must be a path, or a pandas, polars or pyarrow frame, not {type(one).__name__}")
    return named


def _plain(value: Any) -> object:
    """For JSON: a path, a numpy number or array, or any other collection."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else list(value)


def _run(
    command: str, inputs: Inputs, options: Mapping[str, object], claims: str | os.PathLike[str] | None = None
) -> Results:
    for name in options.keys() - ARGUMENTS.keys():
        hint = "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, ARGUMENTS, 1))
        raise TypeError(f"{command}() got an unexpected keyword argument {name!r}{hint}")
    named = [] if command == "demo" else _named(inputs)
    streams = [(name, one if isinstance(one, (str, os.PathLike)) else to_stream(one)) for name, one in named]
    arguments = json.dumps({name: value for name, value in options.items() if value is not None}, default=_plain)
    with translated_errors():
        native = _core.run(command, streams, arguments, claims)
    notes = native.warnings()
    if problems := native.problems():
        notes.append(("rows_with_problems", f"Rows with problems: {problems}. Each is listed in results.problems."))
    for code, message in notes:
        warnings.warn(warning(code, message), stacklevel=3)
    return Results(native, next(filter(None, (library_of(one) for _, one in named)), None))
