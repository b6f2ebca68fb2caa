"""Prints the licences of the crates that the wheel links: python python/licences.py > python/THIRD-PARTY-LICENSES.txt."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

NOTICE = re.compile(r"licen[cs]e|copying|notice|copyright", re.IGNORECASE)
# The systems for which wheels are built.
TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]


def cargo(words: str) -> str:
    return subprocess.run(["cargo", *words.split()], check=True, capture_output=True, text=True).stdout


def linked() -> list[dict[str, Any]]:
    targets = " ".join(f"--target {target}" for target in TARGETS)
    tree = cargo(f"tree --locked --features python --edges normal,no-proc-macro --prefix none {targets}")
    names = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata --locked --features python --format-version 1"))["packages"]
    return [one for one in packages if one["source"] and (one["name"], f"v{one['version']}") in names]


def texts(package: dict[str, Any]) -> list[str]:
    """Bundled C code and fonts have notices of their own, further down."""
    files = sorted(Path(package["manifest_path"]).parent.rglob("*"))
    notices = [
        file for file in files if NOTICE.search(file.name) and file.is_file() and file.suffix in ("", ".md", ".txt")
    ]
    return [file.read_text(errors="replace").strip() for file in notices]


def main() -> None:
    users, wordings = defaultdict(list), {}
    print("The mirrortest wheel links these crates.\n")
    for package in sorted(linked(), key=lambda package: (package["name"], package["version"])):
        print(f"{package['name']} {package['version']}: {package['license']} {package['repository'] or ''}".rstrip())
        for text in texts(package):
            key = " ".join(text.split())
            wordings[key] = text
            users[key].append(package["name"])
    for key, names in users.items():
        print(f"\n==== {', '.join(dict.fromkeys(names))}\n\n{wordings[key]}")


if __name__ == "__main__":
    main()
