"""The measures that run the list of workloads."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import chart
from report import Report, Target, figure
from running import Contender, Failure, Result, Setup, numbers_from, race
from workloads import Trait, Workload

PEERS = ["PoCL", "OpenMP"]
# The emulator would take many minutes at full size.
EMULATOR_SCALE = 1 / 8
EMULATOR_ROUNDS = 2


class Speed(NamedTuple):
    workload: Workload
    against_pocl: float | None
    against_openmp: float
    percent_of_rate: float
    percent_of_bandwidth: float


def _races(
    workloads: Iterable[Workload],
    contenders: Callable[[Workload], Sequence[Contender]],
    rounds: int,
    report: Report,
) -> Iterator[tuple[Workload, list[Result]]]:
    """Goes on after a workload fails, and leaves it out."""
    for workload in workloads:
        try:
            yield workload, race(contenders(workload), rounds)
        except Failure as failure:
            report.fail(workload.name, failure)


def _judge(
    report: Report,
    target: Target,
    summary: Callable[[list[float]], float],
    values: Iterable[float | None],
) -> None:
    if known := [value for value in values if value is not None]:
        count = f" ({len(known)} workloads)" if len(known) > 1 else ""
        report.judge(target._replace(measure=target.measure + count), summary(known))


def _judge_speeds(speeds: Sequence[Speed], report: Report) -> None:
    loop_free = [s for s in speeds if Trait.LOOP_FREE in s.workload.traits]
    others = [s for s in speeds if s not in loop_free]
    for kind, bound, chosen in [("barriers or loops", 7, others), ("loop-free", 1.6, loop_free)]:
        target = Target(f"Against PoCL: {kind}, geometric mean", bound, "x")
        _judge(report, target, geometric_mean, (s.against_pocl for s in chosen))
    target = Target("Against PoCL: the lowest ratio", 0.9, "x")
    _judge(report, target, min, (s.against_pocl for s in speeds))
    target = Target("Against OpenMP: geometric mean", 1.2, "x")
    _judge(report, target, geometric_mean, (s.against_openmp for s in speeds))
    streaming = (s.percent_of_bandwidth for s in speeds if Trait.STREAMING in s.workload.traits)
    _judge(report, Target("Streaming: the lowest share of the bandwidth", 80, "%"), min, streaming)
    tiled = (s.percent_of_rate for s in speeds if s.workload.name == "sgemm_tiled")
    _judge(report, Target("Tiled SGEMM: share of the peak rate", 40, "%"), min, tiled)


def against_peers(
    setup: Setup, workloads: Sequence[Workload], report: Report, svg: Path | None = None
) -> None:
    def contenders(workload: Workload) -> list[Contender]:
        pocl = [] if workload.no_opencl else [setup.on_pocl(workload)]
        return [setup.on_ocelot(workload), setup.on_openmp(workload), *pocl]

    peak = ["env", f"OMP_NUM_THREADS={setup.threads}", f"{setup.build}/bench/peers/peak"]
    single_rate, double_rate, bandwidth = numbers_from(peak)
    heads = ["Workload", "Class", "Ocelot, ms", "PoCL, ms", "OpenMP, ms"]
    heads += ["vs PoCL", "vs OpenMP", "% of rate", "% of bandwidth"]
    table = report.table("The cpu device against its peers", heads, [16, 28])
    speeds = []
    for workload, results in _races(workloads, contenders, setup.rounds, report):
        ours, openmp, *rest = (1e3 * setup.seconds(result.best) for result in results)
        pocl = rest[0] if rest else None
        best = results[0].best
        wall = best.cpu / setup.threads if setup.by_cpu_time else best.wall
        rate = double_rate if Trait.DOUBLE in workload.traits else single_rate
        shares = results[0].operations / wall / rate, results[0].traffic / wall / bandwidth
        speed = Speed(workload, pocl and pocl / ours, openmp / ours, *(100 * s for s in shares))
        table.add(workload.name, workload.kind, ours, pocl, openmp, *speed[1:])
        speeds.append(speed)

    report.note(
        f"The machine's peak: {figure(single_rate / 1e9)} GFLOP/s in single precision, "
        f"{figure(double_rate / 1e9)} in double, and {figure(bandwidth / 1e9)} GB/s."
    )
    if absent := [f"{w.name} ({w.no_opencl})" for w in workloads if w.no_opencl]:
        report.note(f"Not run on PoCL: {', '.join(absent)}.")
    ratios = {s.workload.name: (s.against_pocl, s.against_openmp) for s in speeds}
    if ratios and not report.markdown:
        report.note(chart.as_text(ratios, PEERS))
    if ratios and svg:
        svg.write_text(chart.as_svg(ratios, PEERS))
    _judge_speeds(speeds, report)


def alone(setup: Setup, workloads: Sequence[Workload], report: Report, device: str) -> None:
    heads = ["Workload", "CPU, ms", "Wall, ms", "First run's CPU, ms"]
    table = report.table(f"The {device} device alone", heads)
    times = []
    races = _races(workloads, lambda w: [setup.on_ocelot(w, device)], setup.rounds, report)
    for workload, (result,) in races:
        times.append([1e3 * result.best.cpu, 1e3 * result.best.wall, 1e3 * result.first.cpu])
        table.add(workload.name, *times[-1])
    if len(times) > 1:
        table.add("Geometric mean", *map(geometric_mean, zip(*times)))


def two_cores(setup: Setup, workloads: Sequence[Workload], report: Report) -> None:
    chosen = [workload for workload in workloads if Trait.COMPUTE_BOUND in workload.traits]
    if not chosen or len(os.sched_getaffinity(0)) < 2:
        report.note("Two cores against one: skipped; it needs two, and a compute-bound workload.")
        return

    def contenders(workload: Workload) -> list[Contender]:
        return [replace(setup, threads=threads).on_ocelot(workload) for threads in (1, 2)]

    table = report.table("Two cores against one", ["Workload", "One, ms", "Two, ms", "Ratio"])
    ratios = []
    for workload, (one, two) in _races(chosen, contenders, setup.rounds, report):
        ratios.append(one.best.wall / two.best.wall)
        table.add(workload.name, 1e3 * one.best.wall, 1e3 * two.best.wall, ratios[-1])
    target = Target("Two cores against one: geometric mean", 1.85, "x")
    _judge(report, target, geometric_mean, ratios)


def first_launch(setup: Setup, workloads: Sequence[Workload], report: Report) -> None:
    smallest = replace(setup, scale=0)
    table = report.table("The first run, with empty caches", ["Workload", "Ocelot, ms", "PoCL, ms"])
    times = []
    with tempfile.TemporaryDirectory() as caches:

        def contenders(workload: Workload) -> list[Contender]:
            ours, theirs = (tempfile.mkdtemp(dir=caches) for _ in range(2))
            ocelot = smallest.on_ocelot(workload, "cpu", "--jit-cache", ours)
            return [ocelot, smallest.on_pocl(workload, Path(theirs))]

        chosen = [workload for workload in workloads if not workload.no_opencl]
        for workload, results in _races(chosen, contenders, 0, report):
            times.append([1e3 * setup.seconds(result.first) for result in results])
            table.add(workload.name, *times[-1])
    if times:
        ours, theirs = map(median, zip(*times))
        table.add("Median", ours, theirs)
        target = Target("First run: the median, over PoCL's", 1, "x", at_most=True)
        report.judge(target, ours / theirs)


def emulator(setup: Setup, workloads: Sequence[Workload], report: Report) -> None:
    small = replace(setup, scale=setup.scale * EMULATOR_SCALE)

    def contenders(workload: Workload) -> list[Contender]:
        return [small.on_ocelot(workload, "emulator"), small.on_pocl(workload)]

    heads = ["Workload", "Emulator, ms", "PoCL, ms", "Times as long"]
    table = report.table("The emulator against PoCL", heads)
    chosen = [workload for workload in workloads if not workload.no_opencl]
    ratios = []
    for workload, results in _races(chosen, contenders, min(setup.rounds, EMULATOR_ROUNDS), report):
        ours, theirs = (1e3 * setup.seconds(result.best) for result in results)
        ratios.append(ours / theirs)
        table.add(workload.name, ours, theirs, ratios[-1])
    target = Target("Emulator's time over PoCL's: geometric mean", 5, "x", at_most=True)
    _judge(report, target, geometric_mean, ratios)
