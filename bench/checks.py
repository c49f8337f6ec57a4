#!/usr/bin/env python3
"""What `--check all` costs against the plain emulator, in CPU time and in memory.

Each workload runs once on one host thread, at a small size and at ten times that. The time is that
of its kernels' first run, which also builds the checks' tables. The memory is the growth of the
process's peak resident size, over the device memory that the workload touches.
"""

import argparse
import ctypes
import re
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from report import Report, Target
from running import add_build_option
from workloads import Workload, select

# Of the sizes that the cpu device is measured at.
SCALES = (1 / 80, 1 / 8)
# Below this, the tables for the code and for one block's shared memory outweigh the rest.
LEAST_TOUCHED = 1 << 20
DEVICE_ADDRESSES = range(1 << 45, (1 << 45) + (1 << 40))
PR_SET_THP_DISABLE = 41


class Usage(NamedTuple):
    seconds: float
    peak: int
    device: int


class Cost(NamedTuple):
    plain: float
    checked: float
    touched: int
    added: int


def without_huge_pages() -> None:
    ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)


def resident_device_bytes(process: Path) -> int:
    pattern = r"^([0-9a-f]+)-.*?^Rss: +(\d+) kB"
    mappings = re.findall(pattern, (process / "smaps").read_text(), re.MULTILINE | re.DOTALL)
    return sum(int(size) << 10 for start, size in mappings if int(start, 16) in DEVICE_ADDRESSES)


def measure(command: Sequence[str], small_pages: bool = False) -> Usage:
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        preexec_fn=without_huge_pages if small_pages else None,
    ) as child:
        assert child.stdin and child.stdout
        child.stdin.write(b"\n")
        child.stdout.readline()
        times = child.stdout.readline().split()
        if not times:
            sys.exit(f"failed: {' '.join(command)}")
        process = Path(f"/proc/{child.pid}")
        (peak,) = re.findall(r"VmHWM:\s+(\d+) kB", (process / "status").read_text())
        usage = Usage(float(times[1]), int(peak) << 10, resident_device_bytes(process))
        # The tests compare its results; here that would take as long as the kernels.
        child.kill()
    return usage


def cost_of(build: Path, workload: Workload, scale: float) -> Cost:
    ocelot = [f"{build}/bin/ocelot", "run", "--device", "emulator", "--threads", "1"]
    size = str(max(1, workload.size * scale))
    program = ["--", f"{build / workload.folder / workload.name}", size, "--time", "kernels"]
    plain = measure(ocelot + program)
    checked = measure([*ocelot, "--check", "all", *program])
    touched = measure(ocelot + program, small_pages=True).device
    return Cost(plain.seconds, checked.seconds, touched, checked.peak - plain.peak)


def report_on(report: Report, build: Path, workloads: Sequence[Workload], scale: float) -> None:
    heads = ["Plain, ms", "Checked, ms", "Times", "Touched, MiB", "Added, MiB", "Bytes a byte"]
    table = report.table(f"All checks at {scale:g} of the full size", ["Workload", *heads])
    times, sizes = [], []
    for workload in workloads:
        plain, checked, touched, added = cost_of(build, workload, scale)
        times.append(checked / plain)
        sizes += [added / touched] if touched >= LEAST_TOUCHED else []
        memory = touched / 2**20, added / 2**20, added / touched
        table.add(workload.name, plain * 1e3, checked * 1e3, times[-1], *memory)
    mean = statistics.geometric_mean(times)
    report.judge(Target(f"Time at {scale:g}: geometric mean", 10, "x", at_most=True), mean)
    report.judge(Target(f"Time at {scale:g}: worst", 10, "x", at_most=True), max(times))
    if sizes:
        title = f"Memory at {scale:g}: worst of the {len(sizes)} that touch 1 MiB"
        report.judge(Target(title, 12, " bytes a byte", at_most=True), max(sizes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_build_option(parser)
    parser.add_argument("--filter", default="", metavar="REGEX", help="only these workloads")
    parser.add_argument("--scale", type=float, action="append", help="in place of 1/80 and 1/8")
    parser.add_argument("--markdown", action="store_true", help="print tables as Markdown")
    options = parser.parse_args()
    chosen = select(parser, options.filter)
    report = Report(options.markdown)
    for scale in options.scale or SCALES:
        report_on(report, options.build, chosen, scale)
    report.print_targets()


if __name__ == "__main__":
    main()
