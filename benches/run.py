"""Times the release build beside its peers, and prints a Markdown table: python benches/run.py [JOB...]."""

import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent / "target/release/mirrortest"
LEADERBOARD = "--only leaderboard --resample models --no-report"
# Some machines pin OpenBLAS to an old kernel, which would handicap numpy.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}


Command = list[str | Path]


@dataclass
class Timing:
    seconds: float
    gibibytes: float
    printed: str


def timed_once(command: Command) -> Timing:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return Timing(seconds, usage.ru_maxrss / 2**20, output.read())


def timed(commands: list[Command], runs: int) -> list[Timing]:
    """Each command's median run. They take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[timed_once(command) for command in commands] for _ in range(runs)]
    return [sorted(timings, key=lambda timing: timing.seconds)[runs // 2] for timings in zip(*rounds, strict=True)]


def program(words: str) -> Command:
    return [PROGRAM, *words.split()]


def ours(words: str, runs: int = 5) -> Timing:
    return timed([program(words)], runs)[0]


def python_peer(name: str, store: str) -> Command:
    return [sys.executable, HERE / "peers.py", name, store, "peer.csv"]


def own_clock(command: Command, runs: int) -> float:
    """The median of the seconds that a peer prints."""
    return statistics.median(float(timed_once(command).printed) for _ in range(runs))


def study(models: int, items: int = 1) -> str:
    """The name of a simulated study's store; its tables are in NAME-tables."""
    name = f"study-{models}-{items}"
    if not Path(name).exists():
        ours(f"simulate --models {models} --items {items} --axes 1 --out {name}-tables", 1)
        ours(f"import {name}-tables --out {name}", 1)
    return name


def row(job: str, own: str, peer: str, result: str, target: str, is_met: bool | None) -> None:
    verdict = {True: "met", False: "**missed**", None: ""}[is_met]
    print(f"| {job} | {own} | {peer} | {result} | {target} | {verdict} |", flush=True)


def race(job: str, own: float, peer: float, target: float | None) -> None:
    goal, is_met = (f"{target}×", peer / own >= target) if target else ("", None)
    row(job, f"{own:.3f} s", f"{peer:.3f} s", f"{peer / own:.1f}×", goal, is_met)


def within(job: str, measured: float, limit: float, unit: str) -> None:
    row(job, f"{measured:.2f} {unit}", "", "", f"{limit} {unit}", measured <= limit)


def assert_same_scores() -> None:
    """A race counts only if both sides compute the same thing."""
    theirs = {line["model"]: line for line in csv.DictReader(open("peer.csv"))}
    for line in csv.DictReader(open("out/tables/leaderboard.csv")):
        width = float(line["peer_score_high"]) - float(line["peer_score_low"])
        assert abs(float(line["peer_score"]) - float(theirs[line["model"]]["peer_score"])) < 1e-9
        assert abs(float(line["peer_score_low"]) - float(theirs[line["model"]]["low"])) < 0.15 * width


def leaderboard() -> None:
    for models, target in [(21, 5), (200, 3), (1000, 1.5)]:
        store = study(models)
        own, peer = timed([program(f"analyze {store} {LEADERBOARD} --out out"), python_peer("numpy", store)], 15)
        assert_same_scores()
        race(f"Leaderboard, {models} models, against polars and numpy", own.seconds, peer.seconds, target)


def resampling() -> None:
    # Start-up and reading cancel out in the difference that 10,000 draws make.
    store = study(200)
    few, many = timed([program(f"analyze {store} {LEADERBOARD} --resamples {n} --out out") for n in [2, 10002]], 101)
    own = many.seconds - few.seconds
    boot, lme4 = (
        own_clock(["Rscript", HERE / "peers.R", name, f"{store}-tables/ratings.csv"], 3) for name in ["boot", "lme4"]
    )
    race("Resampling alone, 200 models, against numpy", own, own_clock(python_peer("numpy", store), 9), 1.5)
    race("The same against scipy.stats.bootstrap", own, own_clock(python_peer("scipy", store), 5), 30)
    race("The same against R's boot", own, boot, 100)
    effects = ours(f"analyze {store} --only effects --ci t --no-report --out out", 3)
    race("The whole effects section, 200 models, against one fit by lme4", effects.seconds, lme4, None)


def example() -> None:
    demo, imports = timed([program("demo --out out"), [sys.executable, "-c", "import pandas, scipy.stats"]], 7)
    race("`demo`, against importing pandas and scipy.stats", demo.seconds, imports.seconds, 1)
    within("`robust` on the example", ours(f"robust {HERE.parent}/data/example --out out", 1).seconds, 10, "s")


def large() -> None:
    ours("simulate --models 100 --items 1000 --out large-tables", 1)
    imported = ours("import large-tables --out large", 1)
    own, peer = timed([program(f"analyze large {LEADERBOARD} --out out"), python_peer("numpy", "large")], 5)
    assert_same_scores()
    race("Leaderboard, 10 million ratings", own.seconds, peer.seconds, 1)
    within("Its memory", own.gibibytes, 1, "GiB")
    within(f"The memory of their import, which takes {imported.seconds:.1f} s", imported.gibibytes, 2, "GiB")
    both = ours("analyze large --only leaderboard --resample models+items --no-report --out out", 1)
    within("The same, resampled by models and items", both.seconds, 30, "s")
    within("Every section and the report, 200 models", ours(f"analyze {study(200)} --out out", 1).seconds, 30, "s")
    tenth = ours(f"analyze {study(100, 100)} {LEADERBOARD} --out out")
    within("Ten times the ratings: analyze", own.seconds / tenth.seconds, 12, "times")
    tenth = ours(f"import {study(100, 100)}-tables --out tenth", 3)
    within("Ten times the ratings: import", imported.seconds / tenth.seconds, 12, "times")


def scaling() -> None:
    few, many = (ours(f"analyze {study(200)} {LEADERBOARD} --resamples {draws} --out out") for draws in [10**4, 10**5])
    within("Ten times the draws", many.seconds / few.seconds, 12, "times")
    for count in [10**4, 10**5]:
        line = '{{"model": "m{}", "probe": "rating", "target": "m{}", "item": {}, "text": "Score: 7/10"}}\n'
        Path(f"{count}.jsonl").write_text("".join(line.format(n % 10, n // 10 % 10, n // 100) for n in range(count)))
    few, many = (ours(f"import {count}.jsonl --out replies", 3) for count in [10**4, 10**5])
    within("Ten times the replies", many.seconds / few.seconds, 12, "times")


def text() -> None:
    generator = random.Random(1)
    vocabulary = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(5000)]

    def passage(topic: int, words: int) -> str:
        own = generator.choices(vocabulary[topic * 30 : topic * 30 + 30], k=words // 2)
        return " ".join(own + generator.choices(vocabulary, k=words // 2))

    Path("texts.csv").write_text("author,text\n" + "".join(f"a{n},{passage(n % 6, 60)}\n" for n in range(10_000)))
    turns = "".join(f"d,{'AB'[n % 2]},{passage(n // 200, 300)}\n" for n in range(1000))
    Path("turns.csv").write_text("dialogue,speaker,text\n" + turns)
    within("Archetypes of 10,000 texts", ours("analyze texts.csv --out out", 1).seconds, 30, "s")
    within("A dialogue of 1,000 turns", ours("analyze turns.csv --out out", 1).seconds, 30, "s")


def regression() -> None:
    generator, store = random.Random(1), "measured"
    with open(f"{study(100, 100)}-tables/ratings.csv") as plain, open("measured.csv", "w") as measured:
        measured.write(next(plain).rstrip() + ",length\n")
        measured.writelines(f"{line.rstrip()},{generator.randint(20, 900)}\n" for line in plain)
    ours(f"import measured.csv --keep length --out {store}", 1)
    fit = program(f"fit {store} --formula score~own+log(length)|rater+item --cluster item --no-report --out out")
    own, peer = timed([fit, [sys.executable, HERE / "fit_peer.py", store]], 5)
    found = next(line for line in csv.DictReader(open("out/estimates.csv")) if line["subject"] == "own")
    for column, theirs in zip(["estimate", "std_error"], peer.printed.split(), strict=True):
        assert abs(float(found[column]) - float(theirs)) < 1e-6
    race("`fit`, a million ratings, two absorbed effects, against pyfixest", own.seconds, peer.seconds, 3)
    within("Its memory", own.gibibytes, 1, "GiB")


JOBS: list[Callable[[], None]] = [leaderboard, resampling, example, large, regression, scaling, text]

if __name__ == "__main__":
    print("| Job | mirrortest | Peer | Speed-up | Target | |\n|---|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for job in JOBS:
            if job.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                job()
