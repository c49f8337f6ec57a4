"""Kernels that numba-cuda compiles compute what NumPy does."""

# mypy: disable-error-code="import-not-found, import-untyped"

import unittest
from typing import Any

import numpy
from numba import cuda
from numpy.testing import assert_array_equal

VALUES = numpy.random.default_rng(1).integers(0, 1000, 4096, dtype=numpy.int32)


def square(values: Any) -> None:
    i = cuda.grid(1)
    if i < values.size:
        values[i] *= values[i]


def histogram(values: Any, totals: Any) -> None:
    bins = cuda.shared.array(64, numpy.int32)
    bins[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    cuda.atomic.add(bins, values[cuda.grid(1)] % 64, 1)
    cuda.syncthreads()
    cuda.atomic.add(totals, cuda.threadIdx.x, bins[cuda.threadIdx.x])


class Numba(unittest.TestCase):
    def test_elementwise_under_the_debug_variable(self) -> None:
        values = cuda.to_device(VALUES)
        cuda.jit(square)[33, 128](values)
        assert_array_equal(values.copy_to_host(), VALUES * VALUES)

    def test_shared_memory_with_line_information(self) -> None:
        totals = cuda.to_device(numpy.zeros(64, numpy.int32))
        cuda.jit(histogram, debug=False, lineinfo=True)[64, 64](cuda.to_device(VALUES), totals)
        assert_array_equal(totals.copy_to_host(), numpy.bincount(VALUES % 64))


unittest.main()
