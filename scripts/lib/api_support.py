#!/usr/bin/env python3
"""Writes docs/api-support.md from the lists of exports that the build makes, or checks it."""

import argparse
import re
import sys
from pathlib import Path

COMMAND = "cmake --build build --target update-api-support"
INTRODUCTION = f"""\
# CUDA API support

<!-- Generated from the compiled code by `{COMMAND}`. -->

Ocelot exports every public function of NVIDIA's libraries, so a program always loads. A function
marked "no" returns the error "not supported" and says its name on standard error, once. One marked
"yes" does the same for an option that Ocelot lacks. `ocelot doctor PROGRAM` lists the functions
marked "no" that a program calls.

The `_ptsz` and `_ptds` variants for the per-thread default stream go with their plain functions. A
dash means that NVIDIA's library of that version has no such function.
"""
# It has a body only to say why its caller cannot work.
ALWAYS_FAILING = {"cuGetExportTable"}


def read_exports(folder: Path) -> dict[str, bool]:
    entries = re.findall(r"OCELOT_(\w+)\((\w+)", (folder / "exports.inc").read_text())
    return {
        name: kind == "IMPLEMENTED" and name not in ALWAYS_FAILING
        for kind, name in entries
        if not name.endswith(("_ptsz", "_ptds"))
    }


def section(title: str, columns: dict[str, dict[str, bool]]) -> str:
    counts = (f"{sum(c.values())} of {len(c)} in `{name}`" for name, c in columns.items())
    lines = [f"\n## {title}\n", f"Implemented: {' and '.join(counts)}.\n"]
    lines += [f"| Function | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|"]
    words = {True: "yes", False: "no", None: "-"}
    for name in sorted(set().union(*columns.values()), key=str.lower):
        lines.append(f"| `{name}` | {' | '.join(words[c.get(name)] for c in columns.values())} |")
    return "\n".join(lines) + "\n"


def implemented_rows(page: str) -> set[str]:
    """The other rows depend on which release of the toolkit is installed."""
    return {line for line in page.splitlines() if "| yes |" in line}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, help="ocelot/cuda in the build folder")
    parser.add_argument("page", type=Path)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    runtimes = {
        "libcudart.so.13": read_exports(options.lists / "runtime"),
        "libcudart.so.12": read_exports(options.lists / "runtime12"),
    }
    driver = {"libcuda.so.1": read_exports(options.lists / "driver")}
    page = INTRODUCTION + section("Runtime API", runtimes) + section("Driver API", driver)
    if not options.check:
        options.page.write_text(page)
        return 0
    stale = implemented_rows(page) ^ implemented_rows(options.page.read_text())
    if stale:
        print(*sorted(stale), f"{options.page} is out of date; run: {COMMAND}", sep="\n")
    return int(bool(stale))


if __name__ == "__main__":
    sys.exit(main())
