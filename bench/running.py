"""Starts the workloads' programs on Ocelot and on its peers, and times them in turns."""

import argparse
import math
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workloads import Workload

ROOT = Path(__file__).resolve().parent.parent
MEGABYTE = 1e6
# After a turn, so that threads that spin before they sleep do not slow the next contender.
PAUSE_SECONDS = 0.02
CHECKSUM_TOLERANCE = 1e-4


class Failure(Exception):
    """A program ended early or computed a wrong result, or its times cannot be used."""


class Timing(NamedTuple):
    wall: float
    cpu: float


class Contender(NamedTuple):
    name: str
    command: Sequence[str]


class Result(NamedTuple):
    first: Timing
    # Of the runs after the first, if there are any.
    best: Timing
    operations: float
    traffic: float
    checksum: float


def add_build_option(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--build", type=absolute, default=ROOT / "build", metavar="DIR", help="the build folder")


def add_pocl_option(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--pocl", type=absolute, default=ROOT / ".deps/pocl", metavar="DIR", help="PoCL's prefix")


def absolute(text: str) -> Path:
    return Path(text).resolve()


def pocl_variables(pocl: Path, build: Path, threads: int, cache: Path | None = None) -> list[str]:
    """The arguments of `env` that run an OpenCL program on PoCL."""
    return [
        f"LD_LIBRARY_PATH={pocl}/lib",
        f"OCL_ICD_VENDORS={pocl}/etc/OpenCL/vendors",
        f"POCL_CACHE_DIR={cache or build / 'bench/pocl-cache'}",
        f"POCL_CPU_MAX_CU_COUNT={threads}",
    ]


@dataclass(frozen=True)
class Setup:
    """Where the programs are, and how they are to be run."""

    build: Path
    pocl: Path
    threads: int
    rounds: int
    # Multiplies each workload's own size.
    scale: float
    by_cpu_time: bool = False

    def seconds(self, timing: Timing) -> float:
        return timing.cpu if self.by_cpu_time else timing.wall

    def ocelot(self, device: str, *flags: str) -> list[str]:
        """The words that go before a CUDA program."""
        settings = ["--device", device, "--threads", str(self.threads), *flags]
        return [f"{self.build}/bin/ocelot", "run", *settings, "--"]

    def on_ocelot(self, workload: Workload, device: str = "cpu", *flags: str) -> Contender:
        program = self._timed(self.build / workload.folder, workload, "kernels")
        return Contender(f"Ocelot's {device} device", self.ocelot(device, *flags) + program)

    def on_pocl(self, workload: Workload, cache: Path | None = None) -> Contender:
        environment = pocl_variables(self.pocl, self.build, self.threads, cache)
        return self._peer("PoCL", environment, workload, "kernels")

    def on_openmp(self, workload: Workload) -> Contender:
        return self._peer("OpenMP", [f"OMP_NUM_THREADS={self.threads}"], workload, "reference")

    def _peer(self, name: str, environment: list[str], workload: Workload, side: str) -> Contender:
        program = self._timed(self.build / "bench/peers", workload, side)
        return Contender(name, ["env", *environment, *program])

    def _timed(self, folder: Path, workload: Workload, side: str) -> list[str]:
        return [
            f"{folder}/{workload.name}",
            str(max(1, workload.size * self.scale)),
            "--time",
            side,
        ]


class _Runner:
    """A process that holds one workload, and runs it when asked."""

    def __init__(self, name: str, process: subprocess.Popen[bytes]) -> None:
        self._name = name
        self._process = process
        self._timings: list[Timing] = []
        self._operations, self._traffic = self._reply()

    def run(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # The missing reply reports it.
            self._process.stdin.write(b"\n")
        self._timings.append(Timing(*self._reply()))

    def stop(self) -> None:
        """Has the process check its outputs and end."""
        assert self._process.stdin
        self._process.stdin.close()

    def result(self) -> Result:
        (checksum,) = self._reply()
        if self._process.wait() != 0:
            raise Failure(f"failed on {self._name}")
        first, *later = self._timings
        best = Timing(*map(min, zip(*(later or [first]))))
        return Result(first, best, self._operations, self._traffic, checksum)

    def _reply(self) -> list[float]:
        assert self._process.stdout
        words = self._process.stdout.readline().split()
        if not words:
            raise Failure(f"failed on {self._name}")
        return list(map(float, words))


def race(contenders: Sequence[Contender], rounds: int) -> list[Result]:
    """Runs one workload on each contender in turn, once and then `rounds` times more."""
    with ExitStack() as stack:
        processes = []
        for _, command in contenders:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            processes.append(process)
        # They make their inputs side by side, and later check their outputs so.
        runners = [_Runner(name, process) for (name, _), process in zip(contenders, processes)]
        for _ in range(1 + rounds):
            for runner in runners:
                time.sleep(PAUSE_SECONDS)
                runner.run()
        for runner in runners:
            runner.stop()
        results = [runner.result() for runner in runners]
    for contender, result in zip(contenders, results):
        if not math.isclose(result.checksum, results[0].checksum, rel_tol=CHECKSUM_TOLERANCE):
            raise Failure(
                f"the reference differs between {contenders[0].name} and {contender.name}"
            )
    return results


def numbers_from(command: Sequence[str]) -> list[float]:
    """Runs a probe, and returns what it prints."""
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode != 0:
        raise Failure(f"failed: {' '.join(command)}")
    return list(map(float, result.stdout.split()))
