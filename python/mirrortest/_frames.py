"""pandas, polars and pyarrow, none of which has to be installed."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, Protocol

from . import _core

Library = Literal["pandas", "polars", "pyarrow"]
NEEDS: dict[Library, list[str]] = {"pandas": ["pandas", "pyarrow"], "polars": ["polars"], "pyarrow": ["pyarrow"]}


class Frame(Protocol):
    """Anything that gives an Arrow stream, such as a pandas or polars DataFrame or a pyarrow Table."""

    def __arrow_c_stream__(self) -> object: ...


def library_of(frame: object) -> Library | None:
    package = type(frame).__module__.partition(".")[0]
    return next((library for library in NEEDS if library == package), None)


def to_stream(frame: Any) -> object:
    if library_of(frame) == "pandas" and hasattr(frame, "select_dtypes"):
        # Arrow refuses a column that mixes numbers and text, as scores with one "N/A" do.
        infer = import_module("pandas").api.types.infer_dtype
        objects = [name for name, kind in frame.dtypes.items() if kind.kind == "O"]
        mixed = [name for name in objects if infer(frame[name]).startswith("mixed") and _has_text(frame[name])]
        frame = frame.astype(dict.fromkeys(mixed, "string")) if mixed else frame
    return frame.__arrow_c_stream__()


def _has_text(column: Any) -> bool:
    return any(isinstance(cell, str) for cell in column)


def from_stream(stream: _core.Stream, library: Library | None) -> Any:
    library = library or next((name for name, needs in NEEDS.items() if all(map(find_spec, needs))), None)
    if library is None:
        raise ImportError("a table needs polars, pyarrow, or pandas with pyarrow: pip install pandas pyarrow")
    if library == "polars":
        return import_module("polars").DataFrame(stream)
    table = import_module("pyarrow").table(stream)
    return table.to_pandas() if library == "pandas" else table
