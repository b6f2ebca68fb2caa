"""What mirrortest writes, opened by other people's programs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("MIRRORTEST", Path(sys.executable).with_name("mirrortest"))
AWKWARD = [
    "=1+1",
    "<b>x</b>",
    "a|b",
    "50%_x",
    "a-very-long-host/and-a-very-long-maker/Grand-Model-3.5-Instruct-Preview-2025-11-05",
]


def run(*words):
    return subprocess.run([PROGRAM, *map(str, words)], check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="session")
def mirrortest():
    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "results"
    run("demo", "--with-replies", "--out", folder)
    return folder


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """A study with one table, whose names are markup or very long."""
    folder = tmp_path_factory.mktemp("awkward")
    rows = [f"{a},{b},{(3 * i + 4 * j) % 10}\n" for i, a in enumerate(AWKWARD) for j, b in enumerate(AWKWARD)]
    (folder / "ratings.csv").write_text("rater,target,score\n" + "".join(rows))
    run("analyze", folder / "ratings.csv", "--out", folder / "results")
    return folder / "results"


@pytest.fixture(scope="session")
def names():
    return AWKWARD
