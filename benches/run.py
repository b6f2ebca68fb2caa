"""Times the release build beside its peers, and prints a Markdown table: python benches/run.py [JOB...]."""

import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("MIRRORTEST", HERE.parent / "target/release/mirrortest")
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


def race(job: str, own: float, peer: float) -> None:
    print(f"| {job} | {own:.3f} s | {peer:.3f} s | {peer / own:.1f}× |", flush=True)


def alone(job: str, measured: str) -> None:
    print(f"| {job} | {measured} | | |", flush=True)


def cost(job: str, timing: Timing) -> None:
    alone(job, f"{timing.seconds:.1f} s, {timing.gibibytes:.2f} GiB")


def growth(job: str, few: Timing, many: Timing) -> None:
    alone(job, f"{many.seconds / few.seconds:.1f} times as long")


def assert_same_scores() -> None:
    """A race counts only if both sides compute the same thing."""
    theirs = {line["model"]: line for line in csv.DictReader(open("peer.csv"))}
    for line in csv.DictReader(open("out/tables/leaderboard.csv")):
        width = float(line["peer_score_high"]) - float(line["peer_score_low"])
        assert abs(float(line["peer_score"]) - float(theirs[line["model"]]["peer_score"])) < 1e-9
        assert abs(float(line["peer_score_low"]) - float(theirs[line["model"]]["low"])) < 0.15 * width


def leaderboard() -> None:
    for models in [21, 200, 1000]:
        store = study(models)
        own, peer = timed([program(f"analyze {store} {LEADERBOARD} --out out"), python_peer("numpy", store)], 7)
        assert_same_scores()
        race(f"Leaderboard, {models} models, against polars and numpy", own.seconds, peer.seconds)


def resampling() -> None:
    # Start-up and reading cancel out in the difference that 10,000 draws make.
    store = study(200)
    few, many = timed([program(f"analyze {store} {LEADERBOARD} --resamples {n} --out out") for n in [2, 10002]], 41)
    own = many.seconds - few.seconds
    boot, lme4 = (
        own_clock(["Rscript", HERE / "peers.R", name, f"{store}-tables/ratings.csv"], 3) for name in ["boot", "lme4"]
    )
    race("Resampling alone, 200 models, against numpy", own, own_clock(python_peer("numpy", store), 5))
    race("The same against scipy.stats.bootstrap", own, own_clock(python_peer("scipy", store), 3))
    race("The same against R's boot", own, boot)
    effects = ours(f"analyze {store} --only effects --ci t --no-report --out out", 3)
    race("The whole effects section, 200 models, against one fit by lme4", effects.seconds, lme4)


def example() -> None:
    demo, imports = timed([program("demo --out out"), [sys.executable, "-c", "import pandas, scipy.stats"]], 5)
    race("`demo`, against importing pandas and scipy.stats", demo.seconds, imports.seconds)
    both = [program(f"{command} {HERE.parent}/data/example --out out") for command in ["analyze", "robust"]]
    growth("`robust` on the example, against its own `analyze`", *timed(both, 3))
    cost("Every section and the report, 200 models", ours(f"analyze {study(200)} --out out", 1))


def large() -> None:
    ours("simulate --models 100 --items 1000 --out large-tables", 1)
    python("pl.scan_csv('large-tables/ratings.csv').sink_parquet('ratings.parquet')")
    for kind, file in [("Parquet", "ratings.parquet"), ("CSV", "large-tables/ratings.csv")]:
        script: Command = [sys.executable, HERE / "import_peer.py", file, "peer.parquet"]
        own, peer = timed([program(f"import {file} --out large"), script], 3)
        race(f"Import of 10 million ratings from {kind}, against polars", own.seconds, peer.seconds)
        print(f"| Its memory | {own.gibibytes:.2f} GiB | {peer.gibibytes:.2f} GiB | |", flush=True)
    own, peer = timed([program(f"analyze large {LEADERBOARD} --out out"), python_peer("numpy", "large")], 7)
    assert_same_scores()
    race("Leaderboard, 10 million ratings, against polars and numpy", own.seconds, peer.seconds)
    cost("The same, resampled by models and items", ours("analyze large --only leaderboard --no-report --out out", 1))
    copies = "pl.scan_parquet('ratings.parquet').with_columns(pl.col('item') + f'/{n}') for n in range(10)"
    python(f"pl.concat({copies}).sink_parquet('larger.parquet')")
    cost("Import of 100 million ratings from Parquet", ours("import larger.parquet --out larger", 1))


def python(statement: str) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    timed_once([sys.executable, "-c", f"import polars as pl; {statement}"])


def scaling() -> None:
    few, many = (ours(f"analyze {study(200)} {LEADERBOARD} --resamples {n} --out out", 3) for n in [10**4, 10**5])
    growth("Ten times the draws", few, many)
    for count in [10**4, 10**5]:
        line = '{{"model": "m{}", "probe": "rating", "target": "m{}", "item": {}, "text": "Score: 7/10"}}\n'
        Path(f"{count}.jsonl").write_text("".join(line.format(n % 10, n // 10 % 10, n // 100) for n in range(count)))
    growth("Ten times the replies", *(ours(f"import {count}.jsonl --out replies", 1) for count in [10**4, 10**5]))


def analysed(header: str, rows: Iterable[str]) -> Timing:
    Path("shape.csv").write_text("\n".join([header, *rows]) + "\n")
    return ours("analyze shape.csv --duplicates first --out out", 1)


def shapes() -> None:
    generator = random.Random(1)

    def ratings(pairs: Iterable[str], further: str = "") -> Timing:
        return analysed(f"rater,target{further},score", (f"{pair},{generator.randint(1, 9)}" for pair in pairs))

    def duels(models: int, count: int, items: int) -> Timing:
        pairs = (generator.sample(range(models), 2) for _ in range(count))
        rows = (f"J,M{a},M{b},{generator.choice(['first', 'second'])},{n % items}" for n, (a, b) in enumerate(pairs))
        return analysed("judge,first,second,winner,item", rows)

    cost("30,000 duels among 20 models, each on its own item", duels(20, 30_000, 30_000))
    growth("Ten times the models in duels, from 20", duels(20, 2000, 80), duels(200, 20_000, 80))
    cost("3 judges on 5,000 answers", ratings(f"J{judge},answer{n}" for n in range(5000) for judge in range(3)))
    cost("25,000 ratings, each with two new names", ratings(f"r{n},t{n}" for n in range(25_000)))
    grids = ([f"M{a},M{b},c{c}" for a in range(10) for b in range(10) for c in range(n)] for n in [4, 40])
    growth("Ten times the conditions, from 4", *(ratings(grid, ",condition") for grid in grids))


def text() -> None:
    generator = random.Random(1)
    vocabulary = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(5000)]

    def passage(topic: int, words: int) -> str:
        own = generator.choices(vocabulary[topic * 30 : topic * 30 + 30], k=words // 2)
        return " ".join(own + generator.choices(vocabulary, k=words // 2))

    Path("texts.csv").write_text("author,text\n" + "".join(f"a{n},{passage(n % 6, 60)}\n" for n in range(10_000)))
    turns = "".join(f"d,{'AB'[n % 2]},{passage(n // 200, 300)}\n" for n in range(1000))
    Path("turns.csv").write_text("dialogue,speaker,text\n" + turns)
    cost("Archetypes of 10,000 texts", ours("analyze texts.csv --out out", 1))
    cost("A dialogue of 1,000 turns", ours("analyze turns.csv --out out", 1))


def regression() -> None:
    generator, store = random.Random(1), "measured"
    with open(f"{study(100, 100)}-tables/ratings.csv") as plain, open("measured.csv", "w") as measured:
        measured.write(next(plain).rstrip() + ",length\n")
        measured.writelines(f"{line.rstrip()},{generator.randint(20, 900)}\n" for line in plain)
    ours(f"import measured.csv --keep length --out {store}", 1)
    fit = program(f"fit {store} --formula score~own+log(length)|rater+item --cluster item --no-report --out out")
    own, peer = timed([fit, [sys.executable, HERE / "fit_peer.py", store]], 3)
    found = next(line for line in csv.DictReader(open("out/estimates.csv")) if line["subject"] == "own")
    for column, theirs in zip(["estimate", "std_error"], peer.printed.split(), strict=True):
        assert abs(float(found[column]) - float(theirs)) < 1e-6
    race("`fit`, a million ratings, two absorbed effects, against pyfixest", own.seconds, peer.seconds)
    print(f"| Its memory | {own.gibibytes:.2f} GiB | {peer.gibibytes:.2f} GiB | |", flush=True)


JOBS: list[Callable[[], None]] = [leaderboard, resampling, example, large, regression, scaling, shapes, text]

if __name__ == "__main__":
    print("| Job | mirrortest | Peer | Speed-up |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for job in JOBS:
            if job.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                job()
