"""Launches kernels of a PTX file through the driver API.

    launch.py FILE KERNEL:BLOCKS:THREADS[:COUNT[:STREAM]]...

Each kernel is given 64 KiB of zeros and the count. The status is 3 if one has failed.
"""

import collections
import ctypes
import sys
from pathlib import Path

MEMORY_BYTES = 65536
NON_BLOCKING = 1


def main(path: str, *launches: str) -> int:
    cuda = ctypes.CDLL("libcuda.so.1")

    def make(function: str, *arguments: object) -> ctypes.c_void_p:
        result = ctypes.c_void_p()
        if getattr(cuda, function)(ctypes.byref(result), *arguments):
            sys.exit(f"{function} has failed")
        return result

    if cuda.cuInit(0):
        return 4
    cuda.cuCtxSetCurrent(make("cuDevicePrimaryCtxRetain", 0))
    module = make("cuModuleLoadData", Path(path).read_bytes())
    memory = make("cuMemAlloc_v2", ctypes.c_size_t(MEMORY_BYTES))
    cuda.cuMemsetD8_v2(memory, 0, ctypes.c_size_t(MEMORY_BYTES))
    cuda.cuCtxSynchronize()
    streams: dict[int, ctypes.c_void_p]
    streams = collections.defaultdict(lambda: make("cuStreamCreate", NON_BLOCKING))
    for launch in launches:
        name, *numbers = launch.split(":")
        blocks, threads, count, stream = [*map(int, numbers), 0, 0][:4]
        values = (memory, ctypes.c_uint32(count))
        parameters = (ctypes.c_void_p * 2)(*map(ctypes.addressof, values))
        kernel = make("cuModuleGetFunction", module, name.encode())
        shape = (blocks, 1, 1, threads, 1, 1)
        cuda.cuLaunchKernel(kernel, *shape, 0, streams[stream], parameters, None)
    failed = cuda.cuCtxSynchronize()
    cuda.cuModuleUnload(module)
    return 3 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
