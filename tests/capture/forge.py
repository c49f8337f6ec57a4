"""Writes captures from what docs/capture.md says of the format, with none of Ocelot's code."""

import struct
from dataclasses import dataclass

DEVICE, PINNED, MANAGED, REGISTERED, VARIABLE = range(5)
RECORD, PTX, BEFORE, AFTER, RESULT = range(1, 6)

KERNEL = """
.version 8.0
.target sm_80
.address_size 64
.global .align 4 .u32 counter;
.const .align 4 .u32 factor;

// Reaches each variable by its name and through a pointer, and its data through another pointer.
.entry scale(.param .u64 pointers, .param .u64 texture) {
  .reg .b32 %r<12>;
  .reg .b64 %d<6>;
  ld.param.u64 %d0, [pointers];
  ld.param.u64 %d5, [texture];
  ld.global.v2.u64 {%d1, %d2}, [%d0];
  ld.global.u64 %d3, [%d0+16];
  mov.u32 %r0, %tid.x;
  mad.wide.u32 %d4, %r0, 4, %d1;
  ld.global.u32 %r1, [%d4];
  ld.const.u32 %r2, [factor];
  ld.u32 %r3, [%d2];
  mad.lo.u32 %r1, %r1, %r2, %r3;
  tex.1d.v4.u32.s32 {%r4, %r5, %r6, %r7}, [%d5, {%r0}];
  add.u32 %r1, %r1, %r4;
  st.global.u32 [%d4], %r1;
  red.global.add.u32 [counter], 1;
  red.add.u32 [%d3], 1;
  ret;
}
"""


def crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def numbers(*values: int) -> bytes:
    coded = bytearray()
    for value in values:
        while value >= 0x80:
            coded.append(value & 0x7F | 0x80)
            value >>= 7
        coded.append(value)
    return bytes(coded)


def text(value: bytes) -> bytes:
    return numbers(len(value)) + value


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def section(kind: int, contents: bytes, buffer: int = 0) -> bytes:
    return words(kind, buffer, 0, len(contents), len(contents)) + contents


def sealed(body: bytes, has_result: bool = True, version: int = 1) -> bytes:
    header = b"\x89OCECAP\n" + struct.pack("<IIQI", version, has_result, len(body), crc32c(body))
    return header + words(crc32c(header)) + body


@dataclass
class Buffer:
    kind: int
    address: int
    before: bytes
    after: bytes | None = None
    name: bytes = b""


def body_at(base: int, threads: int = 4, third: int = 334) -> bytes:
    """A launch of KERNEL whose memory lies in the 8 MiB from `base`, as a GPU's would."""
    pointers, data, texels = base, base + 0x200, base + 0x200000
    counter, factor = base + 0x400100, base + 0x600000
    handle = 0x100007
    buffers = [
        Buffer(DEVICE, pointers, struct.pack("<3Q", data, factor, counter)),
        Buffer(MANAGED, data, words(1, 2, 3, 4), words(112, 223, third, 445)),
        Buffer(PINNED, texels, words(2, 58, 114, 170)),
        Buffer(VARIABLE, counter, words(5), words(13), b"counter"),
        Buffer(VARIABLE, factor, words(55), name=b"factor"),
    ]
    shape = numbers(1, 1, 1, threads, 1, 1, 0, 0, 0)
    record = numbers(0) + text(b"scale") + text(b"forged.ptx") + shape + numbers(2, 0, 8, 8, 8)
    record += text(struct.pack("<2Q", pointers, handle))
    record += text(b"A GPU") + numbers(90, 132, 1, 1024, 2048, 8 << 20, 0, len(buffers))
    for each in buffers:
        record += numbers(each.kind, each.address, len(each.before)) + text(each.name) + numbers(0)
    record += numbers(1, 0, handle, 0, 4, 1, 0, 0, 0, 1, texels, 16, 4, 1, 1, *[0] * 17)
    record += numbers(0)
    body = section(RECORD, record) + section(PTX, KERNEL.encode())
    body += b"".join(section(BEFORE, each.before, i) for i, each in enumerate(buffers))
    body += b"".join(section(AFTER, each.after, i) for i, each in enumerate(buffers) if each.after)
    return body + section(RESULT, words(0))
