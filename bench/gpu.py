#!/usr/bin/env python3
"""Times the nvidia device against NVIDIA's own runtime, on the same GPU and in turns."""

import argparse
import ctypes
import os
import re
import signal
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from running import Failure, add_build_option, numbers_from
from workloads import WORKLOADS, Workload

LAUNCH_KINDS = ("default stream", "other stream", "waited for", "graph node")
# Processes are started this many workloads at a time, as starting takes longer than timing.
BATCH = 8
# The first run of a turn pays for the GPU's switch between processes.
RUNS_IN_A_TURN = 8

Process = subprocess.Popen[bytes]


def launch_costs(build: Path, launcher: list[str], rounds: int) -> None:
    probe = [str(build / "bench/launch_costs")]
    turns = [(numbers_from(probe), numbers_from(launcher + probe)) for _ in range(rounds)]
    print("| Launch | NVIDIA, us | Ocelot, us | More, us |\n|---|---|---|---|")
    for index, kind in enumerate(LAUNCH_KINDS):
        theirs, ours = (min(turn[side][index] for turn in turns) * 1e6 for side in (0, 1))
        print(f"| {kind} | {theirs:.2f} | {ours:.2f} | {ours - theirs:+.2f} |", flush=True)


def preload_clock(build: Path) -> None:
    """It comes after NVIDIA's driver, so that CUPTI finds that and not the stand-in."""
    clock = build / "bench/gpu_clock.so"
    source = Path(__file__).parent / "probes/gpu_clock.cu"
    flags = ["-shared", "-cudart=none", "-Xcompiler=-fPIC", "-x=c++", "-lcupti"]
    subprocess.run(["nvcc", *flags, source, "-o", clock], check=True)
    ctypes.CDLL("libcuda.so.1")
    driver = re.findall(r"/\S*/libcuda\.so\S*", Path("/proc/self/maps").read_text())[0]
    # LD_PRELOAD cannot hold a path with a space.
    folders = [str(clock.parent), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    os.environ["LD_PRELOAD"] = f"{driver}:{clock.name}"


def reply(process: Process) -> float:
    assert process.stdout
    words = process.stdout.readline().split()
    if not words:
        raise Failure(f"failed: {process.args!r}")
    return float(words[0])


def wall_time(process: Process) -> float:
    """Of one run of a workload's kernels, with their launches and the wait for them."""
    assert process.stdin
    process.stdin.write(b"\n")
    return reply(process)


def kernel_time(process: Process) -> float:
    """Of the same on the GPU alone. The first call starts the clock, and gives 0."""
    wall_time(process)
    process.send_signal(signal.SIGUSR1)
    return reply(process)


def best_times(
    pair: Sequence[Process], measure: Callable[[Process], float], rounds: int
) -> list[float]:
    times: list[list[float]] = [[] for _ in pair]
    for _ in range(rounds):
        for process, seen in zip(pair, times):
            seen += [measure(process) for _ in range(RUNS_IN_A_TURN)]
    return [min(seen[1:]) for seen in times]


def time_workloads(
    batch: Sequence[Workload], launcher: list[str], options: argparse.Namespace
) -> Iterator[list[list[float]]]:
    """Kernel and wall seconds, each without Ocelot and with it. The tests check the results."""
    with ExitStack() as stack:

        def start(words: list[str], workload: Workload) -> Process:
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
            reply(process)
        for pair in pairs:
            wall = best_times(pair, wall_time, options.rounds)
            yield [best_times(pair, kernel_time, options.rounds), wall]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="WORKLOAD", help="only these")
    add_build_option(parser)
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
    preload_clock(options.build)
    print("\n| Workload | Kernels, us | Ocelot / NVIDIA | With launches, us | Ocelot / NVIDIA |")
    print("|---|---|---|---|---|")
    ratios = []
    for first in range(0, len(chosen), BATCH):
        batch = chosen[first : first + BATCH]
        for times, workload in zip(time_workloads(batch, launcher, options), batch):
            ratios.append([ours / theirs for theirs, ours in times])
            cells = (f"{theirs * 1e6:.1f} | {ours / theirs:.3f}" for theirs, ours in times)
            print(f"| {workload.name} | {' | '.join(cells)} |", flush=True)
    print()
    for kind, column in zip(("Kernels", "With launches"), zip(*ratios)):
        mean = statistics.geometric_mean(column)
        print(f"{kind}: geometric mean {mean:.3f}, from {min(column):.3f} to {max(column):.3f}")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"gpu.py: {failure}")
