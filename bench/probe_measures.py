"""The measures of fixed costs and of growth, which run the programs in probes/."""

import os
import tempfile
import time
from statistics import median

from report import Report, Target
from running import MEGABYTE, Failure, Setup, numbers_from

EMPTY_LAUNCHES = 20_000
GROWTH = 10
# Enough that the smaller launch takes milliseconds, and its fixed cost hides no growth.
BLOCKS = {"cpu": 100_000, "emulator": 10_000}
# Kernels, and stages in each: the smaller module, and then the larger.
MODULES = {
    "one kernel": [(1, 100), (1, 100 * GROWTH)],
    "many kernels": [(5, 10), (5 * GROWTH, 10)],
}
MODULE_ROUNDS = 2
SOAK = {"launches": 1_000_000, "modules": 10_000}
# What the resident size of two runs of the same launch can differ by.
MEMORY_NOISE = 1.05


def _probe(setup: Setup, device: str, name: str, *arguments: object) -> list[float]:
    program = [f"{setup.build}/bench/{name}", *map(str, arguments)]
    return numbers_from(setup.ocelot(device, "--jit-cache", "none") + program)


def _time_and_memory(command: list[str]) -> tuple[float, float]:
    """The wall seconds and peak resident bytes of a process."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status != 0:
        raise Failure(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def whole_process(setup: Setup, report: Report) -> None:
    with tempfile.TemporaryDirectory() as cache:
        command = [*setup.ocelot("cpu", "--jit-cache", cache), f"{setup.build}/bench/vector_add"]
        _time_and_memory(command)
        times, sizes = zip(*(_time_and_memory(command) for _ in range(setup.rounds)))
    measure = "Vector add, whole process, warm cache"
    report.judge(Target(f"{measure}: time", 80, " ms", at_most=True), 1e3 * median(times))
    report.judge(Target(f"{measure}: memory", 90, " MB", at_most=True), max(sizes) / MEGABYTE)


def empty_launch(setup: Setup, report: Report) -> None:
    seconds, _ = _probe(setup, "cpu", "launches", "empty", EMPTY_LAUNCHES)
    report.judge(Target("Empty launch, queued", 3, " µs", at_most=True), 1e6 * seconds)


def growth(setup: Setup, report: Report) -> None:
    table = report.table("Ten times the size", ["Of", "Before", "After", "Ratio"], [40])

    def add(measure: str, unit: str, before: float, after: float, bound: float) -> None:
        table.add(f"{measure}, {unit}", before, after, after / before)
        report.judge(Target(f"Ten times the {measure}", bound, "x", at_most=True), after / before)

    for device, blocks in BLOCKS.items():
        grids = [_probe(setup, device, "launches", "grid", n) for n in (blocks, GROWTH * blocks)]
        (short, small), (long, large) = grids
        add(f"grid on {device}: time", "ms", 1e3 * short, 1e3 * long, 11)
        add(f"grid on {device}: memory", "MB", small / MEGABYTE, large / MEGABYTE, MEMORY_NOISE)
        for form, shapes in MODULES.items():
            rounds = [
                [_probe(setup, device, "long_ptx", *shape)[0] for shape in shapes]
                for _ in range(min(setup.rounds, MODULE_ROUNDS))
            ]
            short, long = map(min, zip(*rounds))
            add(f"PTX on {device}, {form}: time", "ms", 1e3 * short, 1e3 * long, 11)


def soak(setup: Setup, report: Report) -> None:
    table = report.table("Resident MB in a soak", ["Of", "After a tenth", "At the end"], [40])
    with tempfile.TemporaryDirectory() as cache:
        for device in BLOCKS:
            for what, count in SOAK.items():
                program = [f"{setup.build}/bench/soak", what, str(count)]
                early, late = numbers_from(setup.ocelot(device, "--jit-cache", cache) + program)
                measure = f"{count:,} {what} on {device}"
                table.add(measure, early / MEGABYTE, late / MEGABYTE)
                target = Target(f"Soak of {measure}: memory", MEMORY_NOISE, "x", at_most=True)
                report.judge(target, late / early)
