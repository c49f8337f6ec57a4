#!/usr/bin/env python3
"""Turns the kernels of a workload's file into OpenCL C.

usage: to_opencl.py SOURCE.cu OUTPUT.cl

The kernels are what precedes the file's namespace. The rewrite is mechanical, and the same for all.
"""

import re
import sys
from pathlib import Path

HOST_CODE = "namespace ocelot::workloads {"
CONSTANT_ARRAY = re.compile(r"__constant__ (\w+) (\w+)\[.*\];")
KERNEL_HEAD = re.compile(r"(__global__ void \w+)\(([^)]*)\)")

# In order. `@` stands for an axis: its letter in a pattern, and its number in a replacement.
INDICES = [
    (r"blockIdx\.@ \* blockDim\.@ \+ threadIdx\.@", "get_global_id(@)"),
    (r"gridDim\.@ \* blockDim\.@", "get_global_size(@)"),
    (r"threadIdx\.@", "get_local_id(@)"),
    (r"blockIdx\.@", "get_group_id(@)"),
    (r"blockDim\.@", "get_local_size(@)"),
    (r"gridDim\.@", "get_num_groups(@)"),
]
SPELLINGS = [
    (r"#include .*", ""),
    (r"constexpr (\w+) (\w+) = (.*);", r"#define \2 ((\1)(\3))"),
    (r"tex2D<float>", "tex2D"),
]


def translate(source: str) -> str:
    text = source[: source.index(HOST_CODE)]
    for pattern, replacement in INDICES:
        for number, letter in enumerate("xyz"):
            text = re.sub(pattern.replace("@", letter), replacement.replace("@", str(number)), text)
    for pattern, replacement in SPELLINGS:
        text = re.sub(pattern, replacement, text)

    # The host cannot write to a program's constants in OpenCL, so they become the last parameters
    # of every kernel, in the order of their names.
    arrays = sorted((name, element) for element, name in CONSTANT_ARRAY.findall(text))
    constants = [f" __constant {element}* {name}" for name, element in arrays]
    warps = "__attribute__((intel_reqd_sub_group_size(32))) " if "__shfl" in text else ""

    def head(match: re.Match[str]) -> str:
        parameters = [f" __global {p}" if "*" in p else p for p in match[2].split(",")]
        return f"{warps}{match[1]}({','.join(parameters + constants)})"

    return KERNEL_HEAD.sub(head, CONSTANT_ARRAY.sub("", text))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    source, output = map(Path, sys.argv[1:])
    prelude = Path(__file__).with_name("prelude.cl").read_text()
    output.write_text(f'{prelude}#line 1 "{source.name}"\n{translate(source.read_text())}')


if __name__ == "__main__":
    main()
