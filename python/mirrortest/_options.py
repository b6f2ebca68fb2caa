"""The keyword arguments, which are the command's flags. `mirrortest analyze --help` explains each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict


class Options(TypedDict, total=False):
    """How to read the data, and how to analyse it. An argument that is None is left at its default."""

    table: str
    map: Mapping[str, str]
    set: Mapping[str, str | float]
    axes: Sequence[str]
    keep: Sequence[str]
    scale: tuple[float, float]
    answer: str
    labels: Sequence[str]
    duplicates: Literal["error", "mean", "first", "last"]
    strict: bool
    data: str | PathLike[str]
    registry: str | PathLike[str]
    catalogue: str | PathLike[str]

    ci: str
    resample: str
    resamples: int
    level: float
    seed: int
    threads: int
    normalize: str
    average_over: str
    self_source: str
    exclude: Sequence[str]
    exclude_lab: Sequence[str]
    recognized_only: bool
    exclude_repaired: bool
    unread: Literal["omit", "wrong"]
    reference: Sequence[str]
    where: Sequence[str]
    by: str
    baseline: str | float
    family: str
    cluster: Sequence[str]
    only: Sequence[str]
    embeddings: str
    no_report: bool
    save_draws: bool
    with_replies: bool
    without_rows: bool
