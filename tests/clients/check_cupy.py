"""CuPy computes what NumPy does."""

# mypy: disable-error-code="import-not-found, import-untyped"

import unittest

import cupy
import numpy
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = numpy.random.default_rng(1)
REALS = RANDOM.uniform(-1, 1, (70, 90)).astype(numpy.float32)
INTEGERS = RANDOM.integers(-1000, 1000, 20_000, dtype=numpy.int32)

HISTOGRAM = r"""
extern "C" __global__ void histogram(const int* values, int count, int* totals) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&bins[values[i] & 15], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&totals[threadIdx.x], bins[threadIdx.x]);
}
"""


class CuPy(unittest.TestCase):
    def test_elementwise(self) -> None:
        x = cupy.asarray(REALS)
        assert_allclose((cupy.exp(x) * x[0]).get(), numpy.exp(REALS) * REALS[0], rtol=1e-5)

    def test_reduction_of_all(self) -> None:
        x = cupy.asarray(INTEGERS)
        self.assertEqual(int(x.sum()), INTEGERS.sum())
        self.assertEqual(int(x.argmax()), INTEGERS.argmax())

    def test_reduction_along_an_axis(self) -> None:
        assert_allclose(cupy.asarray(REALS).sum(axis=0).get(), REALS.sum(axis=0), atol=1e-4)

    def test_scan(self) -> None:
        assert_array_equal(cupy.asarray(INTEGERS).cumsum().get(), INTEGERS.cumsum())

    def test_sort(self) -> None:
        assert_array_equal(cupy.sort(cupy.asarray(INTEGERS)).get(), numpy.sort(INTEGERS))

    def test_raw_kernel(self) -> None:
        kernel = cupy.RawKernel(HISTOGRAM, "histogram")
        with cupy.cuda.Stream() as stream:
            totals = cupy.zeros(16, cupy.int32)
            arguments = (cupy.asarray(INTEGERS), numpy.int32(INTEGERS.size), totals)
            kernel((INTEGERS.size // 128 + 1,), (128,), arguments)
            stream.synchronize()
        assert_array_equal(totals.get(), numpy.bincount(INTEGERS & 15))


unittest.main()
