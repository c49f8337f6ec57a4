#!/usr/bin/env python3
"""Measures what a full trace costs: time against the plain emulator's, bytes, and memory.

It needs the targets ocelot-product, bench-programs and suites-programs. docs/tracing.md has the
method.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, geometric_mean

from report import Report, Target
from running import MEGABYTE, Failure, Setup, add_build_option, race
from workloads import WORKLOADS, Workload, select

# Regular: their addresses do not depend on the data.
REGULAR = """saxpy grid_stride stencil_2d sgemm_naive sgemm_tiled reduction scan black_scholes
    transpose warp_normalise lorenz convolution nbody stencil lbm hotspot""".split()
IRREGULAR = ["histogram", "mandelbrot", "spmv", "bfs"]
GROWN = "sgemm_tiled"


def summary_of(setup: Setup, trace: Path) -> tuple[int, int]:
    """The warp instructions and the bytes of a trace."""
    command = [f"{setup.build}/bin/ocelot", "trace", "summary", str(trace)]
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    totals = dict(re.findall(r"^([A-Z][\w ]+): +(\w+)", text, re.MULTILINE))
    if totals["Complete"] != "yes":
        raise Failure("the trace is incomplete")
    return int(totals["Warp instructions"]), int(totals["Bytes"])


def time_and_bytes(setup: Setup, workloads: list[Workload], report: Report, trace: Path) -> None:
    heads = ["Workload", "Kind", "M instr.", "Plain ns", "Traced ns", "Ratio", "Bytes"]
    table = report.table("For each warp instruction, on one thread", heads, (16, 9))
    ratios, sizes = [], []
    for workload in workloads:
        contenders = [
            setup.on_ocelot(workload, "emulator"),
            setup.on_ocelot(workload, "emulator", "--trace", str(trace)),
        ]
        plain, traced = (setup.seconds(each.best) for each in race(contenders, setup.rounds))
        instructions, size = summary_of(setup, trace)
        shutil.rmtree(trace)
        in_one_run = instructions / (1 + setup.rounds)
        kind = "regular" if workload.name in REGULAR else "irregular"
        times = (1e9 * seconds / in_one_run for seconds in (plain, traced))
        table.add(
            workload.name, kind, in_one_run / 1e6, *times, traced / plain, size / instructions
        )
        ratios.append(traced / plain)
        if kind == "regular":
            sizes.append(size / instructions)
    report.judge(
        Target("Traced over plain time, geometric mean", 3, "x", True), geometric_mean(ratios)
    )
    report.judge(Target("Traced over plain time, worst", 3, "x", True), max(ratios))
    if sizes:
        report.judge(
            Target("Bytes per instruction, mean of the regular", 2, "", True), fmean(sizes)
        )


def peak_megabytes(command: list[str]) -> float:
    """Watches the process, since the peak that `wait4` gives is at least this interpreter's."""
    kilobytes = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            kilobytes = max([kilobytes, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.002)
    if process.returncode != 0:
        raise Failure(f"failed: {' '.join(command)}")
    return 1024 * kilobytes / MEGABYTE


def memory(setup: Setup, report: Report, trace: Path) -> None:
    [workload] = (each for each in WORKLOADS if each.name == GROWN)
    heads = ["Size", "M instr.", "Plain MB", "Traced MB", "Reading MB"]
    table = report.table(f"Peak memory for one launch of {GROWN}", heads)
    added = []
    for factor in (1, 10):
        size = max(1, workload.size * setup.scale) * factor
        program = [f"{setup.build}/{workload.folder}/{workload.name}", str(size)]
        plain = peak_megabytes(setup.ocelot("emulator") + program)
        traced = peak_megabytes(setup.ocelot("emulator", "--trace", str(trace)) + program)
        reading = peak_megabytes([f"{setup.build}/bin/ocelot", "trace", "report", str(trace)])
        table.add(f"{factor}x", summary_of(setup, trace)[0] / 1e6, plain, traced, reading)
        shutil.rmtree(trace)
        added.append(traced - plain)
    growth = Target("Memory that tracing adds: growth at ten times the length", 1, " MB", True)
    report.judge(growth, added[1] - added[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--filter", default="", metavar="REGEX", help="only these workloads, and not the memory")
    add("--size", type=float, default=0.25, help="scales the work of each workload (0.25)")
    add("--rounds", type=int, default=3, help="timed runs of each workload (3)")
    add("--cpu-time", action="store_true", help="compare by CPU time, not wall time")
    add("--markdown", action="store_true", help="print the tables as Markdown")
    add_build_option(parser)
    options = parser.parse_args()
    setup = Setup(options.build, Path(), 1, options.rounds, options.size, options.cpu_time)
    listed = [each for each in WORKLOADS if each.name in REGULAR + IRREGULAR]
    workloads = select(parser, options.filter, listed)

    report = Report(options.markdown)
    with tempfile.TemporaryDirectory() as folder:
        try:
            time_and_bytes(setup, workloads, report, Path(folder, "trace"))
            if not options.filter:
                memory(setup, report, Path(folder, "trace"))
        except Failure as failure:
            report.fail("tracing", failure)
    report.print_targets()
    return int(report.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
