"""PyCUDA's modules and arrays compute what NumPy does."""

# mypy: disable-error-code="import-not-found, import-untyped"

import unittest

import numpy
import pycuda.autoinit  # noqa: F401
from numpy.testing import assert_array_equal
from pycuda import compiler, driver, gpuarray

VALUES = numpy.random.default_rng(1).integers(-100, 100, 4096, dtype=numpy.int32)
SOURCE = r"""
__global__ void reverseEachBlock(int* results, const int* values) {
  __shared__ int tile[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = values[i];
  __syncthreads();
  results[i] = tile[127 - threadIdx.x];
}
"""


class PyCuda(unittest.TestCase):
    def test_source_module(self) -> None:
        kernel = compiler.SourceModule(SOURCE).get_function("reverseEachBlock")
        results = numpy.zeros_like(VALUES)
        kernel(driver.Out(results), driver.In(VALUES), block=(128, 1, 1), grid=(32, 1))
        assert_array_equal(results, VALUES.reshape(32, 128)[:, ::-1].ravel())

    def test_elementwise(self) -> None:
        x = gpuarray.to_gpu(VALUES)
        assert_array_equal((x * x).get(), VALUES * VALUES)

    def test_reduction(self) -> None:
        self.assertEqual(gpuarray.sum(gpuarray.to_gpu(VALUES)).get(), VALUES.sum())


unittest.main()
