"""What an analysis gives."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from . import _core
from ._frames import Library, from_stream
from ._messages import reworded, translated_errors


@dataclass(frozen=True)
class Estimate:
    """One number with its uncertainty. The fields are the columns of `Results.estimates`, and then its wording."""

    key: str
    statistic: str
    subject: str
    detail: str
    axis: str
    condition: str
    estimate: float | None
    std_error: float | None
    conf_low: float | None
    conf_high: float | None
    conf_level: float | None
    p_value: float | None
    n: int | None
    method: str
    unit: str
    status: str
    null: float | None
    alternative: str
    df: float | None
    p_adjusted: float | None
    number: str | None
    interval: str | None
    sentence: str
    cautions: list[str]
    simulated: bool

    def __str__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(text)}</p>" for text in [self.sentence, *self.cautions])


def _estimate(text: str) -> Estimate:
    given = json.loads(text)
    given["cautions"] = [reworded(caution) for caution in given["cautions"]]
    return Estimate(**{own.name: given.get(own.name) for own in fields(Estimate)})


@dataclass(frozen=True)
class Figure:
    """A chart. It displays itself in a notebook."""

    name: str
    svg: str = field(repr=False)
    png: bytes = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to a file whose name ends in .svg or .png."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png"):
            raise ValueError(f"path must end in .svg or .png, not {suffix!r}")
        Path(path).write_bytes(self.png if suffix == ".png" else self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_png_(self) -> bytes:
        return self.png


class Results(Mapping[str, Estimate]):
    """Estimates by their keys, as in `results["mean_ego"]`, with tables and figures.

    Tables are frames of the library that the input's were, or else of the first of pandas, polars and pyarrow that is
    installed. Set `frames` to the name of another.
    """

    def __init__(self, native: _core.Native, frames: Library | None = None) -> None:
        self._native = native
        self.frames = frames

    def __getitem__(self, key: str) -> Estimate:
        with translated_errors():
            return _estimate(self._native.estimate(key))

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.keys())

    def __len__(self) -> int:
        return len(self._native.keys())

    @property
    def estimates(self) -> Any:
        """Every estimate, as a frame with one schema."""
        return self.table("estimates")

    @property
    def problems(self) -> Any:
        """The rows that were left out or mended, as a frame. In a frame's rows, the first has line 1."""
        return self.table("problems")

    @property
    def warnings(self) -> list[str]:
        """What a reader should know before trusting the numbers."""
        return [reworded(message) for _, message in self._native.warnings()]

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return ["estimates", "problems", *self._native.table_names()]

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        with translated_errors():
            return self._native.figure_names()

    def table(self, name: str) -> Any:
        """One table, such as "leaderboard", as a frame."""
        with translated_errors():
            return from_stream(self._native.table(name), self.frames)

    def compare(self, first: str, second: str) -> Estimate:
        """The estimate with the first key minus that with the second, paired over the units that they share."""
        with translated_errors():
            return _estimate(self._native.compare(first, second))

    def figure(self, name: str, title: str | None = None) -> Figure:
        """One chart, such as "ego"."""
        with translated_errors():
            return Figure(name, *self._native.figure(name, title))

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the results folder, with its report. Earlier results there are replaced; anything else is an error."""
        with translated_errors():
            self._native.save(folder)

    def __repr__(self) -> str:
        return self._native.summary(False)

    def _repr_html_(self) -> str:
        return self._native.summary(True) + "".join(f"<p>{escape(text)}</p>" for text in self.warnings)
