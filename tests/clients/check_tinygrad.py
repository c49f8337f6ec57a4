"""tinygrad, on the back end that DEV names, computes what NumPy does."""

# mypy: disable-error-code="import-not-found, import-untyped"

import unittest

import numpy
from numpy.testing import assert_allclose
from tinygrad import Device, Tensor

RANDOM = numpy.random.default_rng(1)
A = RANDOM.uniform(-1, 1, (48, 64)).astype(numpy.float32)
B = RANDOM.uniform(-1, 1, (64, 40)).astype(numpy.float32)


class Tinygrad(unittest.TestCase):
    def setUp(self) -> None:
        self.assertEqual(Device.DEFAULT, "CUDA")

    def test_product(self) -> None:
        assert_allclose((Tensor(A) @ Tensor(B)).relu().numpy(), (A @ B).clip(0), atol=1e-5)

    def test_softmax(self) -> None:
        powers = numpy.exp(A)
        assert_allclose(Tensor(A).softmax().numpy(), powers / powers.sum(1)[:, None], rtol=1e-5)

    def test_gradient(self) -> None:
        a = Tensor(A)
        (gradient,) = (a @ Tensor(B)).square().sum().gradient(a)
        assert_allclose(gradient.numpy(), 2 * A @ B @ B.T, atol=1e-3)


unittest.main()
