"""The draft check on drafts with planted errors. A figure is marked ⟦right|wrong⟧, and each copy has one in five wrong."""

import json
import re
import subprocess
from collections import Counter

import pytest
from conftest import PROGRAM, ROOT

MARK = re.compile(r"⟦([^⟦⟧|]*)\|([^⟦⟧]*)⟧")
COPIES = 5


def planted(source, copy):
    """The draft, and the start, end and falsity of each marked figure."""
    text, marks, read = "", [], 0
    for place, mark in enumerate(MARK.finditer(source)):
        is_wrong = place % COPIES == copy
        text += source[read : mark.start()]
        marks.append((len(text), len(text) + len(mark[1 + is_wrong]), is_wrong))
        text += mark[1 + is_wrong]
        read = mark.end()
    return (text + source[read:]).replace("−", "-"), marks


def located(figures, text):
    starts = [0] + [match.end() for match in re.finditer("\n", text)]
    read = 0
    for figure in figures:
        written = re.compile(rf"(?<![\w.]){re.escape(figure['text'].replace('−', '-'))}(?!\w|\.\d)")
        match = written.search(text, max(read, starts[figure["line"] - 1]))
        if match and text.count("\n", 0, match.start()) + 1 == figure["line"]:
            read = match.end()
            yield match.start(), match.end(), figure["verdict"]


def outcomes(source, results, folder):
    for copy in range(COPIES):
        text, marks = planted(source, copy)
        (folder / "draft.md").write_text(text)
        command = [PROGRAM, "check", folder / "draft.md", "--results", results, "--format", "json"]
        found = list(located(json.loads(subprocess.run(command, capture_output=True).stdout), text))
        for start, end, is_wrong in marks:
            own = [figure for figure in found if figure[0] < end and start < figure[1]]
            # In "16 of 21" the check judges one figure, which is wrong if either number is.
            is_shared = any(other[2] and a < other[1] and other[0] < b for a, b, _ in own for other in marks)
            verdicts = {verdict for *_, verdict in own}
            if is_wrong or not is_shared:
                yield is_wrong, "wrong" if "wrong" in verdicts else "confirmed" if verdicts == {"confirmed"} else ""


@pytest.mark.parametrize(
    "pattern, label",
    [
        ("sentences.md", "Free sentences"),
        ("article_*.md", "Whole articles"),
        ("plain.md", "Plain sentences"),
        ("studied_*.md", "Harder drafts"),
    ],
)
def test_the_manual_gives_the_rates_that_the_check_has(pattern, label, demo, tmp_path):
    counts = Counter()
    for path in (ROOT / "tests/fixtures/drafts").glob(pattern):
        counts.update(outcomes(path.read_text(), demo, tmp_path))
    totals = {
        is_wrong: sum(count for (kind, _), count in counts.items() if kind == is_wrong) for is_wrong in [True, False]
    }
    kinds = [(True, "wrong"), (True, "confirmed"), (False, "wrong"), (False, "confirmed")]
    rates = " | ".join(f"{counts[kind] / totals[kind[0]]:.1%}" for kind in kinds)
    row = next(line for line in (ROOT / "docs/writers.md").read_text().splitlines() if line.startswith(f"| {label}"))
    assert row.endswith(f"| {totals[True]} | {rates} |")
