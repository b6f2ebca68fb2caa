"""The `mirrortest` command."""

import sys

from . import _core


def main() -> None:
    sys.exit(_core.main(["mirrortest", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
