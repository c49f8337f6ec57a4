"""The benchmark's list. Its members and their classes were fixed before any tuning against it."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto


class Trait(Flag):
    NONE = 0
    # No barrier, no shuffle, and no loop but those marked UNROLLED. Others have barriers or loops.
    LOOP_FREE = auto()
    # Contiguous accesses, no shared memory, and about one operation for each byte at most.
    STREAMING = auto()
    # One or two long launches, of arithmetic on data that stays in the caches.
    COMPUTE_BOUND = auto()
    DOUBLE = auto()


@dataclass(frozen=True)
class Workload:
    name: str
    # Of the program, in the build folder.
    folder: str
    # The program's SIZE.
    size: float
    traits: Trait = Trait.NONE
    # Why PoCL cannot run it, if it cannot.
    no_opencl: str = ""

    @property
    def kind(self) -> str:
        kind = "loop-free" if Trait.LOOP_FREE in self.traits else "barriers or loops"
        return f"{kind}, streaming" if Trait.STREAMING in self.traits else kind


BENCH = "bench"
SUITES = "tests/suites"

WORKLOADS = [
    Workload("saxpy", BENCH, 16777, Trait.LOOP_FREE | Trait.STREAMING),
    Workload("grid_stride", BENCH, 256, Trait.STREAMING),
    Workload("stencil_2d", BENCH, 6944, Trait.LOOP_FREE | Trait.STREAMING),
    Workload("sgemm_naive", BENCH, 1000),
    Workload("sgemm_tiled", BENCH, 1000, Trait.COMPUTE_BOUND),
    Workload("reduction", BENCH, 4194),
    Workload("scan", BENCH, 2097),
    Workload("black_scholes", BENCH, 2097, Trait.LOOP_FREE),
    Workload("histogram", BENCH, 256),
    Workload("transpose", BENCH, 2500),
    Workload("warp_normalise", BENCH, 8192),
    Workload("lorenz", BENCH, 200, Trait.COMPUTE_BOUND | Trait.DOUBLE),
    Workload("half_swish", BENCH, 4000, Trait.LOOP_FREE, "PoCL 7.1 lacks cl_khr_fp16"),
    Workload("texture_rotate", BENCH, 400, Trait.LOOP_FREE),
    Workload("wmma_gemm", BENCH, 64, no_opencl="OpenCL C has no matrix fragments"),
    Workload("convolution", SUITES, 256),
    Workload("dct", SUITES, 1024),
    Workload("fdtd", SUITES, 216),
    Workload("mandelbrot", SUITES, 256, Trait.COMPUTE_BOUND),
    Workload("monte_carlo", SUITES, 128, Trait.COMPUTE_BOUND),
    Workload("nbody", SUITES, 144, Trait.COMPUTE_BOUND),
    Workload("radix_sort", SUITES, 20, no_opencl="its kernels are Thrust's"),
    Workload("sorting_networks", SUITES, 64),
    Workload("cutcp", SUITES, 64),
    Workload("histo", SUITES, 384),
    Workload("lbm", SUITES, 144, Trait.LOOP_FREE),
    Workload("mri_q", SUITES, 128, Trait.COMPUTE_BOUND),
    Workload("sad", SUITES, 144),
    Workload("spmv", SUITES, 262),
    Workload("stencil", SUITES, 1900, Trait.STREAMING),
    Workload("tpacf", SUITES, 25),
    Workload("backprop", SUITES, 640),
    Workload("bfs", SUITES, 64),
    Workload("hotspot", SUITES, 400),
    Workload("kmeans", SUITES, 100),
    Workload("lud", SUITES, 512),
    Workload("nw", SUITES, 144),
    Workload("pathfinder", SUITES, 300),
    Workload("srad", SUITES, 450),
]


def select(
    parser: argparse.ArgumentParser, pattern: str, among: Sequence[Workload] = WORKLOADS
) -> list[Workload]:
    """Those that `--filter` leaves. It is a mistake in the command line if there are none."""
    try:
        chosen = [workload for workload in among if re.search(pattern, workload.name)]
    except re.error as error:
        parser.error(f"--filter: {error}")
    if not chosen:
        parser.error(f"no workload matches; there are: {' '.join(w.name for w in among)}")
    return chosen
