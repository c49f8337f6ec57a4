#!/usr/bin/env python3
"""Times each kernel on Ocelot's cpu device and on PoCL, in turns, and checks the results.

A time is the best of the launches after the first, which compiles. A ratio above 1 means that
Ocelot is faster. The ratio of CPU times is the steadier one on a busy machine.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple, Self

ROOT = Path(__file__).resolve().parent.parent
ROW = "{:<16}{:>11}{:>11}{:>9}{:>11}{:>17}"


class Failure(Exception):
    """A program ended early or computed a wrong result. It has said why."""


class Timing(NamedTuple):
    wall: float
    cpu: float


class Runner:
    """A process that holds one kernel, and launches it when asked."""

    def __init__(self, name: str, command: Sequence[str]) -> None:
        self._name = name
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.timings: list[Timing] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        if self._process.returncode != 0:
            raise Failure(f"failed on {self._name}")

    def launch(self) -> None:
        assert self._process.stdin and self._process.stdout
        if self.timings:
            self._process.stdin.write(b"\n")
        reply = self._process.stdout.readline()
        if not reply:
            raise Failure(f"failed on {self._name}")
        self.timings.append(Timing(*map(float, reply.split())))

    def best(self) -> Timing:
        return Timing(*map(min, zip(*self.timings[1:])))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--filter", default="", metavar="REGEX", help="only kernels whose name matches")
    add("--size", type=float, default=1, help="scales the work of each kernel (1)")
    add("--rounds", type=int, default=7, help="timed launches of each kernel (7)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both (all cores)")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="Ocelot's build folder")
    add("--pocl", type=Path, default=ROOT / ".deps/pocl", metavar="DIR", help="PoCL's prefix")
    options = parser.parse_args()
    if options.rounds < 1 or options.threads < 1:
        parser.error("--rounds and --threads must be at least 1")
    return options


def measure(kernel: str, options: argparse.Namespace) -> tuple[Runner, Runner]:
    build, prefix, threads = options.build, options.pocl, str(options.threads)
    on_ocelot = [f"{build}/bin/ocelot", "run", "--device", "cpu", "--threads", threads, "--"]
    on_pocl = [
        "env",
        f"LD_LIBRARY_PATH={prefix}/lib",
        f"OCL_ICD_VENDORS={prefix}/etc/OpenCL/vendors",
        f"POCL_CACHE_DIR={build}/bench/pocl-cache",
        f"POCL_CPU_MAX_CU_COUNT={threads}",
    ]
    work = [kernel, str(options.size)]
    with Runner("Ocelot", [*on_ocelot, f"{build}/bench/bench-cuda", *work]) as ocelot:
        ocelot.launch()
        with Runner("PoCL", [*on_pocl, f"{build}/bench/bench-opencl", *work]) as pocl:
            pocl.launch()
            for _ in range(options.rounds):
                ocelot.launch()
                pocl.launch()
    return ocelot, pocl


def main() -> int:
    options = parse_options()
    listing = subprocess.check_output([options.build / "bench/bench-opencl", "--list"], text=True)
    kernels = [name for name in listing.split() if re.search(options.filter, name)]
    if not kernels:
        sys.exit(f"no kernel matches; there are: {' '.join(listing.split())}")

    print(ROW.format("kernel", "Ocelot ms", "PoCL ms", "ratio", "CPU ratio", "first launch ms"))
    ratios: list[Timing] = []
    for kernel in kernels:
        try:
            ocelot, pocl = measure(kernel, options)
        except Failure as failure:
            print(f"{kernel:<16}{failure}", flush=True)
            continue
        ours, theirs = ocelot.best(), pocl.best()
        ratios.append(Timing(theirs.wall / ours.wall, theirs.cpu / ours.cpu))
        figures = (1e3 * ours.wall, 1e3 * theirs.wall, *ratios[-1], 1e3 * ocelot.timings[0].wall)
        print(ROW.format(kernel, *(f"{figure:.2f}" for figure in figures)), flush=True)
    if len(ratios) < len(kernels):
        return 1
    means = (f"{geometric_mean(column):.2f}" for column in zip(*ratios))
    print(ROW.format("geometric mean", "", "", *means, "").rstrip())
    return 0


if __name__ == "__main__":
    sys.exit(main())
