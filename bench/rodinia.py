#!/usr/bin/env python3
"""Times the kernels of Rodinia's CUDA programs on Ocelot, and of its OpenCL programs on PoCL.

Both versions run in turns on the same input. A time is the sum over launches, each from its start
to its completion, of the best round. Each kernel's first launch compiles it, and is left out on
both sides. A ratio above 1 means that Ocelot is faster. The ratio of CPU times is the steadier one
on a busy machine.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from running import ROOT, Failure, absolute, add_build_option, add_pocl_option, pocl_variables

ROW = "{:<15}{:>10}{:>12}{:>12}{:>8}{:>14}"


class Program(NamedTuple):
    name: str
    cuda: str
    opencl: str
    # Arguments for tests/outside/inputs.py.
    inputs: tuple[str, ...] = ()
    # What the OpenCL version looks for in its working folder, by its path in the suite.
    kernels: str = ""


# Not every pair can be compared: lavaMD is in double precision for CUDA alone, pathfinder starts a
# hundred times the threads for OpenCL, and backprop launches each kernel only once.
PROGRAMS = (
    Program(
        "bfs",
        "bfs/bfs.out graph.txt",
        "bfs/bfs.out graph.txt",
        ("graph graph.txt 262144",),
        "bfs/Kernels.cl",
    ),
    Program(
        "cfd",
        "cfd/euler3d mesh.txt",
        "cfd/euler3d.out mesh.txt -p 0 -d 0",
        ("mesh mesh.txt 96 48",),
        "cfd/Kernels.cl",
    ),
    Program(
        "gaussian",
        "gaussian/gaussian -s 512",
        "gaussian/gaussian.out -s 512",
        kernels="gaussian/gaussianElim_kernels.cl",
    ),
    Program(
        "hotspot",
        "hotspot/hotspot 512 2 200 temperature.txt power.txt output.txt",
        "hotspot/hotspot.out 512 2 200 temperature.txt power.txt output.txt",
        ("column temperature.txt 262144 320 345", "column power.txt 262144 0 0.003"),
        "hotspot/hotspot_kernel.cl",
    ),
    Program(
        "lud", "lud/cuda/lud_cuda -s 1024", "lud/ocl/lud.out -s 1024", kernels="lud/lud_kernel.cl"
    ),
    Program("nw", "nw/needle 4096 10", "nw/nw.out 4096 10 nw.cl", kernels="nw/nw.cl"),
    Program(
        "srad",
        "srad/srad_v1/srad 100 0.5 502 458",
        "srad/srad.out -n 100 -l 0.5 -s 502 458",
        # The versions look for it at different depths.
        tuple(f"grey_map {up}/data/srad/image.pgm 458 502" for up in ("../..", "../../..")),
        "srad/kernel srad/main.h",
    ),
    Program(
        "streamcluster",
        "streamcluster/sc_gpu 10 20 64 8192 8192 1000 none output.txt 1",
        "streamcluster/streamcluster.out 10 20 64 8192 8192 1000 none output.txt 1 -p 0 -d 0",
        kernels="streamcluster/Kernels.cl",
    ),
)


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    launches: int
    threads: int


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rodinia", type=absolute, help="Rodinia 3.1, built; the CUDA programs with -cudart shared")
    add("--filter", default="", metavar="REGEX", help="only programs whose name matches")
    add("--rounds", type=int, default=3, help="runs of each version (3)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both (all cores)")
    add_build_option(parser)
    add_pocl_option(parser)
    add("--kernels", action="store_true", help="also each kernel's CPU time, in order of use")
    options = parser.parse_args()
    if options.rounds < 1 or options.threads < 1:
        parser.error("--rounds and --threads must be at least 1")
    if not (options.pocl / "etc/OpenCL/vendors").is_dir():
        parser.error(f"{options.pocl} holds no PoCL; scripts/bench installs it")
    return options


def launchers(options: argparse.Namespace) -> dict[str, list[str]]:
    """What goes before a program, by the suite's folder for its version."""
    clock = ["env", "LD_PRELOAD=./kernel_clock.so", "KERNEL_CLOCK_FILE=launches.txt"]
    ocelot = [f"{options.build}/bin/ocelot", "run", "--device", "cpu"]
    return {
        "cuda": [*clock, *ocelot, "--threads", str(options.threads), "--"],
        "opencl": [*clock, *pocl_variables(options.pocl, options.build, options.threads)],
    }


def run(command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise Failure(f"{' '.join(command)} failed:\n{done.stdout[-1000:]}{done.stderr[-1000:]}")


def time_kernels(command: list[str], folder: Path) -> list[Timing]:
    """One for each kernel."""
    record = folder / "launches.txt"
    record.write_text("")
    run(command, folder)
    kernels: dict[str, Timing] = {}
    for kernel, threads, seconds, cpu_seconds in map(str.split, record.read_text().splitlines()):
        seen = kernels.get(kernel)
        launch = Timing(float(seconds), float(cpu_seconds), 1, int(threads))
        kernels[kernel] = total([seen, launch]) if seen else Timing(0, 0, 0, 0)
    if not any(timing.launches for timing in kernels.values()):
        raise Failure(f"{' '.join(command)} showed no launch; is its CUDA runtime the shared one?")
    return list(kernels.values())


def total(timings: list[Timing]) -> Timing:
    return Timing(*map(sum, zip(*timings)))


def measure(program: Program, options: argparse.Namespace, top: Path) -> list[list[Timing]]:
    """The best round of each version."""
    folder = top / program.name / "two/deep/folder"
    (folder / "output").mkdir(parents=True)
    links = [options.rodinia / "opencl" / name for name in program.kernels.split()]
    for target in [top / "kernel_clock.so", *links]:
        (folder / target.name).symlink_to(target)
    for arguments in program.inputs:
        run([sys.executable, f"{ROOT}/tests/outside/inputs.py", *arguments.split()], folder)
    commands = []
    for version, launcher in launchers(options).items():
        path, *arguments_of_version = getattr(program, version).split()
        commands.append([*launcher, f"{options.rodinia}/{version}/{path}", *arguments_of_version])
    rounds = [[time_kernels(c, folder) for c in commands] for _ in range(options.rounds)]
    return [min(version, key=total) for version in zip(*rounds)]


def report(program: Program, versions: list[list[Timing]], each_kernel: bool) -> list[float]:
    ours, theirs = map(total, versions)
    if not 0.9 < ours.threads / theirs.threads < 1.1:
        raise Failure(f"{program.name} ran {ours.threads} CUDA and {theirs.threads} OpenCL threads")
    ratios = [theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds]
    times = (f"{timing.seconds * 1e3:.1f}" for timing in (ours, theirs))
    print(
        ROW.format(program.name, ours.launches, *times, *(f"{r:.2f}" for r in ratios)), flush=True
    )
    for name, kernels in zip(("Ocelot", "PoCL"), versions) if each_kernel else ():
        print(f"  {name:<8}", *(f"{k.cpu_seconds * 1e3:.1f} in {k.launches};" for k in kernels))
    return ratios


def main() -> None:
    options = parse_options()
    programs = [program for program in PROGRAMS if re.search(options.filter, program.name)]
    if not programs:
        raise Failure(f"no program matches {options.filter}")
    print(ROW.format("Program", "Launches", "Ocelot, ms", "PoCL, ms", "Ratio", "Of CPU time"))
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        source = f"{ROOT}/bench/kernel_clock.c"
        run(["cc", "-O2", "-shared", "-fPIC", source, "-o", "kernel_clock.so"], top)
        ratios = [report(p, measure(p, options, top), options.kernels) for p in programs]
    means = (f"{geometric_mean(column):.2f}" for column in zip(*ratios))
    print(ROW.format("Geometric mean", "", "", "", *means))


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"rodinia.py: {failure}")
