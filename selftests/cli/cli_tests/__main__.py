# SPDX-License-Identifier: GPL-2.0
"""Print KTAP. The arguments are those of the other test programs.

A module's function test_x is the case module_x. It gets a stack for what has to
be undone.
"""

import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from fnmatch import fnmatch

from . import bench, check, refusal, report, status, switch, symptoms, watch

EXIT_SKIP = 4
CASES: dict[str, Callable[[ExitStack], None]] = {
    module.__name__.rpartition(".")[2] + name.removeprefix("test"): function
    for module in (status, symptoms, watch, report, refusal, check, bench, switch)
    for name, function in vars(module).items()
    if name.startswith("test_")
}


def _chosen(globs: list[str]) -> list[str]:
    wanted = [glob for glob in globs if glob[0] not in "!-"] or ["*"]
    return [
        name
        for name in CASES
        if any(fnmatch(name, glob) for glob in wanted)
        and not any(fnmatch(f"!{name}", glob) for glob in globs if glob[0] == "!")
    ]


def main() -> int:
    names = _chosen(sys.argv[1:])
    if "-l" in sys.argv:
        print(*names, sep="\n")
        return 0
    if "DMA_MODE" not in os.environ:
        print("1..0 # SKIP needs the test VM")
        return EXIT_SKIP
    print(f"KTAP version 1\n1..{len(names)}")
    failed = False
    for number, name in enumerate(names, 1):
        word, began = "ok", time.monotonic()
        try:
            with ExitStack() as undo:
                CASES[name](undo)
        except Exception:
            word, failed = "not ok", True
            print(*(f"# {x}" for x in traceback.format_exc().splitlines()), sep="\n")
        print(f"{word} {number} {name} # {time.monotonic() - began:.0f} s", flush=True)
    return int(failed)


sys.exit(main())
