#!/usr/bin/env python3
"""Times the parser on the PTX in some files, beside ptxas's. docs/limits.md has the method."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from report import Report, Target
from running import MEGABYTE, Failure, add_build_option, numbers_from

# Thrust and CUB programs in the build folder. The last is there once its test has run.
PROGRAMS = [
    "examples/radix_sort",
    "tests/suites/radix_sort",
    "tests/checkers/libraries",
    "tests/hardware/programs/thrust_algorithms-*",
]
PARSES_PER_ROUND = 7


def ptxas_seconds(ptxas: str, text: bytes, folder: Path, rounds: int) -> float:
    """ptxas cannot be told only to parse, but it stops at a syntax error in the last line."""
    source = folder / "broken.ptx"
    source.write_bytes(text + b"\n]\n")
    last_line = text.count(b"\n") + 2
    times = []
    for _ in range(rounds):
        command = [ptxas, "-arch=sm_90", str(source), "-o", os.devnull]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            said = process.stderr.read()
            _, process.returncode, usage = os.wait4(process.pid, 0)
        if f"line {last_line}; fatal" not in said:
            raise Failure(f"ptxas did not read all of the text: {said}")
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def measure(options: argparse.Namespace, file: Path, folder: Path) -> Sequence[float]:
    """The bytes of the file's largest module, the probe's four times, and that of ptxas."""
    extract = [options.build / "bin/ocelot", "ptx", "extract", file]
    extracted = subprocess.run(extract, stdout=subprocess.PIPE)
    if extracted.returncode != 0:
        raise Failure("it has no PTX")
    text = max(re.split(rb"(?m)^// ---- ocelot: .*\n", extracted.stdout), key=len)
    (folder / "module.ptx").write_bytes(text)
    probe = [f"{options.build}/bench/parse", f"{folder}/module.ptx", str(PARSES_PER_ROUND)]
    ours = map(min, zip(*(numbers_from(probe) for _ in range(options.rounds))))
    whole, start = (
        ptxas_seconds(options.ptxas, each, folder, options.rounds)
        for each in (text, b".version 8.0\n.target sm_80")
    )
    return [len(text), *ours, whole - start]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="by default, Thrust and CUB programs")
    add("--rounds", type=int, default=5, help="runs of each, of which the fastest counts (5)")
    add_build_option(parser)
    add("--ptxas", default="ptxas", metavar="FILE")
    add("--markdown", action="store_true", help="print the tables as Markdown")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    files = options.files or [file for name in PROGRAMS for file in options.build.glob(name)]
    if not files:
        parser.error(f"the programs in {options.build} are not built yet")

    report = Report(options.markdown)
    heads = ["File", "MB", "Parse", "First parse", "With verify", "Print", "ptxas", "Ratio"]
    table = report.table("Megabytes of PTX per second of CPU time", heads, [30])
    rates = []
    for file in files:
        name = "/".join(file.parts[-2:])[:30]
        try:
            with tempfile.TemporaryDirectory() as folder:
                size, first, parse, verify, printing, ptxas = measure(options, file, Path(folder))
        except (Failure, OSError) as failure:
            report.fail(name, failure)
            continue
        size /= MEGABYTE
        times = [parse, first, parse + verify, printing, ptxas]
        table.add(name, size, *(size / time if time > 0 else None for time in times), ptxas / parse)
        rates.append(size / parse)
    if rates:
        report.judge(Target("Parsing: the lowest rate", 50, " MB/s"), min(rates))
    report.print_targets()
    return 1 if report.failures else 0


if __name__ == "__main__":
    sys.exit(main())
