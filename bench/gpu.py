#!/usr/bin/env python3
"""Times the nvidia device against NVIDIA's own runtime, on the same GPU and in turns."""

import argparse
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from running import Failure, numbers_from
from workloads import WORKLOADS, Workload

LAUNCH_KINDS = ("default stream", "other stream", "waited for", "graph node")
# Processes are started this many workloads at a time, as starting takes longer than timing.
BATCH = 8
# The first run of a turn pays for the GPU's switch between processes.
RUNS_IN_A_TURN = 8


def launch_costs(build: Path, launcher: list[str], rounds: int) -> None:
    probe = [str(build / "bench/launch_costs")]
    turns = [(numbers_from(probe), numbers_from(launcher + probe)) for _ in range(rounds)]
    print("| Launch | NVIDIA, us | Ocelot, us | More, us |\n|---|---|---|---|")
    for index, kind in enumerate(LAUNCH_KINDS):
        theirs, ours = (min(turn[side][index] for turn in turns) * 1e6 for side in (0, 1))
        print(f"| {kind} | {theirs:.2f} | {ours:.2f} | {ours - theirs:+.2f} |", flush=True)


def seconds_of(process: "subprocess.Popen[bytes]", runs: int) -> float:
    """The best of some runs of a workload's kernels."""
    assert process.stdin and process.stdout
    process.stdin.write(b"\n" * runs)
    replies = [process.stdout.readline().split() for _ in range(runs)]
    if not all(replies):
        raise Failure(f"failed: {process.args!r}")
    return min(float(reply[0]) for reply in replies)


def kernel_times(
    batch: Sequence[Workload], launcher: list[str], options: argparse.Namespace
) -> Iterator[tuple[str, float, float]]:
    """Each workload's seconds without Ocelot and with it. The tests check the results."""
    with ExitStack() as stack:

        def start(words: list[str], workload: Workload) -> "subprocess.Popen[bytes]":
            program = options.build / workload.folder / workload.name
            command = [*words, program, str(workload.size * options.scale), "--time", "kernels"]
            pipe = subprocess.PIPE
            process = stack.enter_context(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0)
            )
            stack.callback(process.kill)
            return process

        pairs = [(start([], workload), start(launcher, workload)) for workload in batch]
        for process in (process for pair in pairs for process in pair):
            assert process.stdout
            process.stdout.readline()
        for workload, pair in zip(batch, pairs):
            turns = [
                [seconds_of(side, RUNS_IN_A_TURN) for side in pair] for _ in range(options.rounds)
            ]
            yield workload.name, min(turn[0] for turn in turns), min(turn[1] for turn in turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="WORKLOAD", help="only these")
    add("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    add("--scale", type=float, default=4, help="multiplies the workloads' sizes (default 4)")
    add("--rounds", type=int, default=3, help="turns for each side (default 3)")
    options = parser.parse_args()
    launcher = [str(options.build / "bin/ocelot"), "run", "--device", "nvidia", "--"]
    chosen = [each for each in WORKLOADS if not options.names or each.name in options.names]
    if options.names and len(chosen) != len(set(options.names)):
        parser.error("bench/workloads.py lists the workloads")
    if subprocess.run([*launcher, "true"]).returncode != 0:
        sys.exit(2)

    launch_costs(options.build, launcher, options.rounds)
    print("\n| Workload | NVIDIA, us | Ocelot, us | Ratio |\n|---|---|---|---|")
    ratios = []
    for first in range(0, len(chosen), BATCH):
        for name, theirs, ours in kernel_times(chosen[first : first + BATCH], launcher, options):
            ratios.append(ours / theirs)
            print(f"| {name} | {theirs * 1e6:.1f} | {ours * 1e6:.1f} | {ratios[-1]:.3f} |", flush=True)
    print(
        f"\nGeometric mean {statistics.geometric_mean(ratios):.3f}, "
        f"from {min(ratios):.3f} to {max(ratios):.3f}"
    )


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"gpu.py: {failure}")
