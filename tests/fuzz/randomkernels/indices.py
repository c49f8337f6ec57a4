"""Thread indices, and values derived from them that cross the edges of the integer ranges.

A SIMD compiler reasons about such values as a base and a stride, which is wrong where they wrap.
To put the wrap inside a warp, each value is also computed here for one chosen thread.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

from .builder import Builder, support

EDGES = (0, 1 << 31, 1 << 32, 1 << 15, 1 << 16)


class Tracked(NamedTuple):
    register: str
    bits: int
    value: int
    """What the register holds in the chosen thread, as an unsigned number."""

    def signed(self) -> int:
        return self.value - ((self.value >> (self.bits - 1)) << self.bits)


@support
def special(b: Builder, name: str) -> str:
    return b.op("b32", "mov.u32", f"%{name}")


@support
def scalar(b: Builder, index: int) -> str:
    return b.op("b32", "ld.param.u32", f"[scalar{index}]")


def _flatten(b: Builder, name: str, extents: tuple[int, ...]) -> str:
    """The linear form of `%tid` or `%ctaid`, from the axes that the launch uses."""
    axes = "xyz"[: max((i + 1 for i, extent in enumerate(extents) if extent > 1), default=1)]
    result = b.op("b32", "mov.u32", f"%{name}.{axes[-1]}")
    for axis in reversed(axes[:-1]):
        extent, index = special(b, f"n{name}.{axis}"), special(b, f"{name}.{axis}")
        result = b.op("b32", "mad.lo.s32", result, extent, index)
    return result


@support
def thread_in_block(b: Builder) -> str:
    return _flatten(b, "tid", b.launch.block)


@support
def block_start(b: Builder) -> str:
    return b.op("b32", "mul.lo.s32", _flatten(b, "ctaid", b.launch.grid), b.launch.block_threads)


@support
def thread_in_grid(b: Builder) -> str:
    return b.op("b32", "add.s32", block_start(b), thread_in_block(b))


def _index(b: Builder) -> Tracked:
    thread = b.rng.randrange(b.launch.threads)
    local, (width, height, _) = thread % b.launch.block_threads, b.launch.block
    match b.one_of("x x x y lane block block grid grid"):
        case "x":
            return Tracked(special(b, "tid.x"), 32, local % width)
        case "y":
            return Tracked(special(b, "tid.y"), 32, local // width % height)
        case "lane":
            return Tracked(special(b, "laneid"), 32, local % 32)
        case "block":
            return Tracked(thread_in_block(b), 32, local)
    return Tracked(thread_in_grid(b), 32, thread)


def constant(b: Builder, value: int, bits: int) -> str:
    """An operand that holds `value`, which half the time the compiler cannot know."""
    value %= 1 << bits
    if not b.is_kernel or b.chance(0.5):
        return hex(value)
    index = b.rng.randrange(len(b.launch.scalars))
    source, rest = scalar(b, index), (value - b.launch.scalars[index]) % (1 << bits)
    if bits != 32:
        source = b.op(f"b{bits}", f"cvt.u{bits}.u32", source)
    return b.op(f"b{bits}", f"add.s{bits}", source, hex(rest))


def _apply(b: Builder, x: Tracked, opcode: str, operand: object, value: int) -> Tracked:
    register = b.op(f"b{x.bits}", f"{opcode}{x.bits}", x.register, operand)
    return Tracked(register, x.bits, value % (1 << x.bits))


def moved_to(b: Builder, x: Tracked, value: int) -> Tracked:
    """`x` plus whatever makes it `value` in the chosen thread."""
    return _apply(b, x, "add.s", constant(b, value - x.value, x.bits), value)


def _to_edge(b: Builder, x: Tracked) -> Tracked:
    edge = b.rng.choice(EDGES[:3] if x.bits > 16 and b.chance(0.9) else EDGES)
    return moved_to(b, x, edge + b.rng.choice((0, 0, -1, 1, -3, 4)))


def _scale(b: Builder, x: Tracked) -> Tracked:
    factor = b.rng.choice((2, 3, 4, -1, -1, -2, 12, 1 << (x.bits - 4), (1 << (x.bits - 1)) + 1))
    return _apply(b, x, "mul.lo.s", constant(b, factor, x.bits), x.value * factor)


def _shift(b: Builder, x: Tracked) -> Tracked:
    count = b.rng.choice((1, 1, 2, 2, 4, 5, x.bits - 5, x.bits - 1, x.bits))
    shifts = {"shl.b": x.value << count, "shr.u": x.value >> count, "shr.s": x.signed() >> count}
    opcode = b.one_of("shl.b shl.b shr.u shr.s")
    return _apply(b, x, opcode, count, shifts[opcode])


def _mask(b: Builder, x: Tracked) -> Tracked:
    opcode, combine = b.rng.choice(
        (("and.b", operator.and_), ("or.b", operator.or_), ("xor.b", operator.xor))
    )
    top = 1 << (x.bits - 1)
    bits = b.rng.choice((1, 3, 7, 15, 31, 32, 63, 255, 1024, -2, -8, -16, -32, top, top - 1))
    bits %= 1 << x.bits
    return _apply(b, x, opcode, hex(bits), combine(x.value, bits))


def _negate(b: Builder, x: Tracked) -> Tracked:
    opcode, value = b.rng.choice((("neg.s", -x.value), ("not.b", ~x.value)))
    register = b.op(f"b{x.bits}", f"{opcode}{x.bits}", x.register)
    return Tracked(register, x.bits, value % (1 << x.bits))


def _divide(b: Builder, x: Tracked) -> Tracked:
    divisor = b.rng.choice((2, 3, 16, 32, 48))
    opcode, value = b.rng.choice((("div.u", x.value // divisor), ("rem.u", x.value % divisor)))
    return _apply(b, x, opcode, divisor, value)


def resized(b: Builder, x: Tracked, bits: int) -> Tracked:
    """`x` truncated, or widened with or without its sign."""
    if bits == x.bits:
        return x
    sign = b.one_of("s u")
    value = x.signed() if sign == "s" else x.value
    if bits == 2 * x.bits and b.chance(0.5):
        factor = b.rng.choice((1, 1, 2, 4))
        register = b.op(f"b{bits}", f"mul.wide.{sign}{x.bits}", x.register, factor)
        value *= factor
    else:
        register = b.op(f"b{bits}", f"cvt.{sign}{bits}.{sign}{x.bits}", x.register)
    return Tracked(register, bits, value % (1 << bits))


def _resize(b: Builder, x: Tracked) -> Tracked:
    return resized(b, x, b.rng.choice((64, 64, 64, 16)) if x.bits == 32 else 32)


_STEPS: dict[Callable[[Builder, Tracked], Tracked], float] = {
    _to_edge: 6,
    _scale: 3,
    _shift: 2,
    _mask: 2,
    _resize: 3,
    _negate: 1,
    _divide: 0.5,
}


def tracked(b: Builder) -> Tracked:
    x = _index(b)
    for step in b.rng.choices(list(_STEPS), list(_STEPS.values()), k=b.rng.randint(0, 3)):
        x = step(b, x)
    return x


def splitting_predicate(b: Builder) -> str:
    """A comparison whose result changes at or near the chosen thread."""
    x = tracked(b)
    bound = constant(b, x.value + b.rng.choice((0, 0, 1, -1, 5, -9)), x.bits)
    operands = (x.register, bound) if b.chance(0.7) else (bound, x.register)
    opcode = f"setp.{b.one_of('lt lt le gt ge ge eq ne')}.{b.one_of('s u')}{x.bits}"
    return b.op("pred", opcode, *operands)
