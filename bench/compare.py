#!/usr/bin/env python3
"""Times Ocelot against PoCL and OpenMP, checks every result, and prints figures beside targets.

measures:
  kernels       each workload on the cpu device, on PoCL and in OpenMP, in turns
  cores         two cores against one
  first-launch  the first run with an empty cache, against PoCL's
  emulator      the emulator against PoCL
  process       the time and memory of a whole process that adds two vectors
  empty-launch  the cost of a queued launch
  growth        ten times the grid, and ten times the PTX
  soak          memory over a million launches, and over 10,000 loads of a module

The default is all of them, or with --filter only `kernels`. The exit status is 1 if a program
fails or gives a wrong result; a missed target is only reported. docs/performance.md has the method.
"""

import argparse
import math
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import kernel_measures
import probe_measures
from report import Report
from running import Failure, Setup, add_build_option, add_pocl_option
from workloads import Workload, select


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("measures", nargs="*", metavar="MEASURE", help="from the list above")
    add("--filter", default="", metavar="REGEX", help="only workloads whose name matches")
    add("--size", type=float, default=1, help="scales the work of each workload (1)")
    add("--rounds", type=int, default=7, help="timed runs of each workload (7)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for all (every core)")
    add("--alone", choices=["cpu", "emulator"], help="only time the workloads on this device")
    add("--cpu-time", action="store_true", help="compare with the peers by CPU time, not wall time")
    add("--markdown", action="store_true", help="print the tables as Markdown")
    add("--svg", type=Path, metavar="FILE", help="write the chart of `kernels` there")
    add_build_option(parser)
    add_pocl_option(parser)
    return parser


def list_measures(
    options: argparse.Namespace, workloads: Sequence[Workload], report: Report
) -> dict[str, Callable[[], None]]:
    setup = Setup(
        options.build, options.pocl, options.threads, options.rounds, options.size, options.cpu_time
    )
    if options.alone:
        return {"kernels": lambda: kernel_measures.alone(setup, workloads, report, options.alone)}
    return {
        "kernels": lambda: kernel_measures.against_peers(setup, workloads, report, options.svg),
        "cores": lambda: kernel_measures.two_cores(setup, workloads, report),
        "first-launch": lambda: kernel_measures.first_launch(setup, workloads, report),
        "emulator": lambda: kernel_measures.emulator(setup, workloads, report),
        "process": lambda: probe_measures.whole_process(setup, report),
        "empty-launch": lambda: probe_measures.empty_launch(setup, report),
        "growth": lambda: probe_measures.growth(setup, report),
        "soak": lambda: probe_measures.soak(setup, report),
    }


def main() -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    if options.rounds < 1 or options.threads < 1:
        parser.error("--rounds and --threads must be at least 1")
    if not 0 < options.size < math.inf:
        parser.error("--size must be a positive number")
    report = Report(options.markdown)
    measures = list_measures(options, select(parser, options.filter), report)
    chosen = options.measures or (["kernels"] if options.filter else list(measures))
    for name in chosen:
        if name not in measures:
            parser.error(f"'{name}' is not among the measures: {', '.join(measures)}")
    if options.svg and (options.alone or "kernels" not in chosen):
        parser.error("--svg needs the measure `kernels`, with its peers")

    for name in chosen:
        try:
            measures[name]()
        except (Failure, OSError) as failure:
            report.fail(name, failure)
    report.print_targets()
    if report.failures:
        report.note(f"Failures: {report.failures}. The figures above leave them out.")
    return 1 if report.failures else 0


if __name__ == "__main__":
    sys.exit(main())
