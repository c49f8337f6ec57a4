"""cuda.core compiles a kernel, moves memory and launches on a stream."""

# mypy: disable-error-code="import-not-found, import-untyped"

import ctypes
import unittest

import numpy
from cuda import core
from numpy.testing import assert_array_equal

COUNT = 5000
SOURCE = r"""
template <typename T>
__global__ void scaleAndShift(T* values, T factor, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = values[i] * factor + i;
}
"""
NAME = "scaleAndShift<int>"


class CudaCore(unittest.TestCase):
    def check(self, target: str, lineinfo: bool) -> None:
        device = core.Device()
        device.set_current()
        stream = device.create_stream()
        options = core.ProgramOptions(arch=f"sm_{device.arch}", lineinfo=lineinfo)
        code = core.Program(SOURCE, "c++", options).compile(target, name_expressions=(NAME,))

        pinned = core.LegacyPinnedMemoryResource().allocate(4 * COUNT)
        values = numpy.ctypeslib.as_array((ctypes.c_int * COUNT).from_address(int(pinned.handle)))
        values[:] = numpy.arange(COUNT) % 17
        expected = values * 3 + numpy.arange(COUNT)

        buffer = device.allocate(4 * COUNT, stream=stream)
        buffer.copy_from(pinned, stream=stream)
        config = core.LaunchConfig(grid=COUNT // 256 + 1, block=256)
        core.launch(
            stream, config, code.get_kernel(NAME), buffer, numpy.int32(3), numpy.int32(COUNT)
        )
        buffer.copy_to(pinned, stream=stream)
        stream.record().sync()
        assert_array_equal(values, expected)

    def test_ptx(self) -> None:
        self.check("ptx", lineinfo=False)

    def test_cubin_with_line_information(self) -> None:
        self.check("cubin", lineinfo=True)


unittest.main()
