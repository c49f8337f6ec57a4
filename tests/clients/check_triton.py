"""Triton kernels compute what NumPy does. CuPy holds their memory, in place of PyTorch."""

# mypy: disable-error-code="import-not-found, import-untyped"
# Triton compiles these functions from their source, and reads their annotations.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-calls, allow-untyped-decorators

import unittest

import cupy
import numpy
import triton
import triton.language as tl
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = numpy.random.default_rng(1)


@triton.jit
def add(left, right, sums, count, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    inside = at < count
    tl.store(sums + at, tl.load(left + at, inside) + tl.load(right + at, inside), inside)


@triton.jit
def softmax(rows, results, length, WIDTH: tl.constexpr):
    inside = tl.arange(0, WIDTH) < length
    at = tl.program_id(0) * length + tl.arange(0, WIDTH)
    row = tl.load(rows + at, inside, float("-inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(results + at, powers / tl.sum(powers), inside)


@triton.jit
def multiply(left, right, product, size, TILE: tl.constexpr):
    span = tl.arange(0, TILE)
    rows = (tl.program_id(0) * TILE + span)[:, None]
    columns = (tl.program_id(1) * TILE + span)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, size, TILE):
        a = tl.load(left + rows * size + start + span[None, :])
        b = tl.load(right + (start + span[:, None]) * size + columns)
        total = tl.dot(a, b, total)
    tl.store(product + rows * size + columns, total)


class Buffer:
    """What Triton needs of a tensor."""

    def __init__(self, values):
        self.array = cupy.asarray(values)
        self.dtype = getattr(tl, values.dtype.name)

    def data_ptr(self):
        return self.array.data.ptr


class Triton(unittest.TestCase):
    def test_vector_add(self):
        left, right = RANDOM.random((2, 5000), numpy.float32)
        sums = Buffer(numpy.zeros_like(left))
        add[(5,)](Buffer(left), Buffer(right), sums, 5000, 1024)
        assert_array_equal(sums.array.get(), left + right)

    def test_softmax(self):
        rows = RANDOM.random((20, 300), numpy.float32)
        results = Buffer(numpy.zeros_like(rows))
        softmax[(20,)](Buffer(rows), results, 300, 512)
        powers = numpy.exp(rows)
        assert_allclose(results.array.get(), powers / powers.sum(1)[:, None], rtol=1e-5)

    def test_matrix_product(self):
        left, right = RANDOM.integers(-4, 5, (2, 128, 128)).astype(numpy.float16)
        product = Buffer(numpy.zeros((128, 128), numpy.float32))
        multiply[(2, 2)](Buffer(left), Buffer(right), product, 128, 64)
        assert_array_equal(product.array.get(), left.astype(numpy.float32) @ right)


unittest.main()
