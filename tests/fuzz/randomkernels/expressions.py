"""Random arithmetic, and the statements that only compute.

Every instruction here has one defined result, so a GPU must agree too: products name their
rounding, which forbids fusion, and no divisor is zero.
"""

from . import indices
from .builder import Builder, Scope, Shape, Value, Writer, visible

_CONSTANTS = (0, 1, 2, 3, 5, 7, 16, 31, 32, 33, 255, 0x7FFFFFF8, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF0)
_FLOATS = "0f00000000 0f80000000 0f3F000000 0fBFC00000 0f40490FDB 0f00400000 0f7F000000 0f4F000000"
_STRIDE_KEEPING = "add.s32 add.s32 sub.s32 mul.lo.s32"
_BINARY = (
    f"{_STRIDE_KEEPING} and.b32 or.b32 xor.b32 xor.b32 min.s32 min.u32 max.s32 max.u32 "
    "mul.hi.s32 mul.hi.u32 mul24.lo.s32 add.sat.s32"
)
_TERNARY = "mad.lo.s32 mad.lo.s32 mad.hi.u32 sad.u32 shf.l.wrap.b32 shf.r.clamp.b32 prmt.b32"
_UNARY = "neg.s32 not.b32 abs.s32 popc.b32 clz.b32 brev.b32 bfind.u32 cvt.s32.s8 cvt.u32.u16"


def any_shape(b: Builder) -> Shape:
    return b.rng.choices(list(Shape), (1, 2, 3, 3))[0]


def _leaf(b: Builder, scope: Scope, shape: Shape) -> str:
    registers = visible(scope, "b32", shape)
    if shape >= Shape.AFFINE and b.chance(0.25):
        return indices.resized(b, indices.tracked(b), 32).register
    if registers and b.chance(0.85):
        return b.rng.choice(registers)
    if b.is_kernel and b.chance(0.6):
        return indices.scalar(b, b.rng.randrange(len(b.launch.scalars)))
    return indices.special(b, b.one_of("ctaid.x ctaid.x ctaid.y ntid.x nctaid.x"))


def _operand(b: Builder, scope: Scope, shape: Shape) -> str:
    """A second operand: a constant, or a register of at most `shape`."""
    if b.chance(0.4):
        return hex(b.rng.choice(_CONSTANTS))
    return _leaf(b, scope, Shape.FLAT if shape == Shape.AFFINE and b.chance(0.7) else shape)


def _integer_step(b: Builder, scope: Scope, shape: Shape, x: str) -> tuple[str, ...]:
    """An opcode and its sources, of which one is `x`."""
    if shape == Shape.AFFINE and b.chance(0.7):
        return b.one_of(_STRIDE_KEEPING), x, _operand(b, scope, shape)
    match b.one_of("binary binary binary ternary unary shift divide select wide float"):
        case "ternary":
            return b.one_of(_TERNARY), x, _operand(b, scope, shape), _operand(b, scope, shape)
        case "unary":
            return b.one_of(_UNARY), x
        case "shift":
            count = b.op("b32", "and.b32", _leaf(b, scope, shape), b.one_of("3 31 63"))
            return b.one_of("shl.b32 shr.u32 shr.s32"), x, count
        case "divide":
            divisor = b.op("b32", "or.b32", _leaf(b, scope, shape), 2)
            return b.one_of("div.u32 div.s32 rem.u32 rem.s32"), x, divisor
        case "select":
            return "selp.b32", x, _operand(b, scope, shape), predicate(b, scope, shape)
        case "wide":
            return "xor.b32", x, _folded(b, wide(b, scope, shape))
        case "float":
            return "add.s32", x, _float_as_integer(b, real(b, scope, shape))
    return b.one_of(_BINARY), x, _operand(b, scope, shape)


def integer(b: Builder, scope: Scope, shape: Shape) -> str:
    x = _leaf(b, scope, shape)
    return b.op("b32", *_integer_step(b, scope, shape, x)) if b.chance(0.45) else x


def below(b: Builder, scope: Scope, shape: Shape, limit: int) -> str:
    opcode, operand = ("rem.u32", limit) if limit & (limit - 1) else ("and.b32", limit - 1)
    return b.op("b32", opcode, integer(b, scope, shape), operand)


def wide(b: Builder, scope: Scope, shape: Shape) -> str:
    registers = visible(scope, "b64", shape)
    if registers and b.chance(0.6):
        return b.rng.choice(registers)
    if shape >= Shape.AFFINE and b.chance(0.6):
        return indices.resized(b, indices.tracked(b), 64).register
    x = _leaf(b, scope, shape)
    if b.chance(0.5):
        return b.op("b64", b.one_of("cvt.s64.s32 cvt.u64.u32"), x)
    return b.op("b64", b.one_of("mul.wide.s32 mul.wide.u32"), x, _operand(b, scope, shape))


def _wide_step(b: Builder, scope: Scope, shape: Shape, x: str) -> tuple[str, ...]:
    if b.chance(0.25):
        return b.one_of("shl.b64 shr.u64 shr.s64"), x, b.one_of("1 2 31 32 33")
    opcode = b.one_of("add.s64 add.s64 sub.s64 mul.lo.s64 xor.b64 min.s64 max.u64 mul.hi.u64")
    return opcode, x, wide(b, scope, shape)


def _folded(b: Builder, x: str) -> str:
    low, high = b.register("b32"), b.register("b32")
    b.emit("mov.b64", f"{{{low}, {high}}}", x)
    return b.op("b32", "mad.lo.u32", high, 0x9E3779B1, low)


def real(b: Builder, scope: Scope, shape: Shape) -> str:
    registers = visible(scope, "f32", shape)
    if registers and b.chance(0.7):
        return b.rng.choice(registers)
    opcode = f"cvt.{b.one_of('rn rn rz rp')}.f32.{b.one_of('s32 u32 s8')}"
    return b.op("f32", opcode, _leaf(b, scope, shape))


def _real_step(b: Builder, scope: Scope, shape: Shape, x: str) -> tuple[str, ...]:
    def other() -> str:
        return b.one_of(_FLOATS) if b.chance(0.3) else real(b, scope, shape)

    modifiers = f".{b.one_of('rn rn rn rn rz rm rp')}{b.one_of('- - - .ftz')}"
    match b.one_of("add sub mul fma fma div sqrt min max round double"):
        case "fma":
            return f"fma{modifiers}{b.one_of('- - - .sat')}.f32", x, other(), other()
        case "sqrt":
            return f"sqrt{modifiers}.f32", x
        case "min" | "max" as opcode:
            return f"{opcode}.f32", x, other()
        case "round":
            return f"cvt.{b.one_of('rni rzi rmi rpi')}.f32.f32", x
        case "double":
            return "cvt.rn.f32.f64", _in_double(b, x, real(b, scope, shape))
        case opcode:
            return f"{opcode}{modifiers}.f32", x, other()


def _in_double(b: Builder, x: str, y: str) -> str:
    operands = [b.op("f64", "cvt.f64.f32", source) for source in (x, y)]
    result = b.op("f64", f"{b.one_of('add sub mul div')}.rn.f64", *operands)
    # A double NaN keeps the payload of whichever operand the GPU's compiler puts second.
    return b.op("f64", "selp.f64", result, 1.0, b.op("pred", "testp.number.f64", result))


def _float_as_integer(b: Builder, x: str) -> str:
    return b.op("b32", b.one_of("mov.b32 mov.b32 cvt.rzi.s32.f32 cvt.rni.u32.f32"), x)


def _predicate_step(b: Builder, scope: Scope, shape: Shape, x: str) -> tuple[str, ...]:
    return b.one_of("and.pred or.pred xor.pred"), x, predicate(b, scope, shape)


def predicate(b: Builder, scope: Scope, shape: Shape) -> str:
    """A condition that is neither always true nor always false, as far as that is easy."""
    registers = visible(scope, "pred", shape)
    if registers and b.chance(0.3):
        return b.rng.choice(registers)
    if shape >= Shape.AFFINE and b.chance(0.8 if shape == Shape.AFFINE else 0.2):
        return indices.splitting_predicate(b)
    x, order = _leaf(b, scope, shape), b.one_of("lt le gt ge")
    match b.one_of("bits bits bits order order float"):
        case "bits":
            bits = b.op("b32", "and.b32", x, b.one_of("1 1 2 3 4 16 33"))
            return b.op("pred", f"setp.{b.one_of('eq ne')}.s32", bits, 0)
        case "order":
            return b.op("pred", f"setp.{order}.{b.one_of('s32 u32')}", x, _operand(b, scope, shape))
    opcode = f"setp.{order}{b.one_of('- u')}.f32"
    return b.op("pred", opcode, real(b, scope, shape), real(b, scope, shape))


def guard(b: Builder, scope: Scope, shape: Shape) -> str:
    return b.one_of("- - !") + predicate(b, scope, shape)


_EXPRESSIONS = {"b32": integer, "b64": wide, "f32": real, "pred": predicate}
_STEPS = {"b32": _integer_step, "b64": _wide_step, "f32": _real_step, "pred": _predicate_step}


def observe(b: Builder, value: Value) -> None:
    match value.type:
        case "b64":
            b.observe(_folded(b, value.register))
        case "f32":
            b.observe(b.op("b32", "mov.b32", value.register))
        case "pred":
            b.observe(b.op("b32", "selp.b32", 1, 2, value.register))
        case _:
            b.observe(value.register)


def declare(b: Builder, scope: Scope, assignable: bool) -> Value:
    type_name, shape = b.one_of("b32 b32 b32 b32 b64 b64 f32 pred"), any_shape(b)
    x = _EXPRESSIONS[type_name](b, scope, shape)
    step = (f"mov.{type_name}", x) if assignable else _STEPS[type_name](b, scope, shape, x)
    value = Value(b.op(type_name, *step), type_name, shape, assignable)
    b.export(scope, value)
    return value


def _let(b: Builder, scope: Scope) -> None:
    """A register with one definition."""
    observe(b, declare(b, scope, assignable=False))


def _variables(scope: Scope) -> list[Value]:
    return [v for v in scope.values if v.assignable and (v.shape > 0 or scope.whole_block)]


def _assign(b: Builder, scope: Scope) -> None:
    """One more definition of a variable, often from its old value and often under a guard."""
    target = b.rng.choice(_variables(scope))
    # A variable of any shape may be given a lower one, so that its definitions disagree.
    shape = min(target.shape, any_shape(b)) if b.chance(0.3) else target.shape
    x = target.register if b.chance(0.5) else _EXPRESSIONS[target.type](b, scope, shape)
    copies = x != target.register and b.chance(0.4)
    opcode, *sources = (
        (f"mov.{target.type}", x) if copies else _STEPS[target.type](b, scope, shape, x)
    )
    guard_shape = Shape.UNIFORM if target.shape == Shape.UNIFORM else any_shape(b)
    condition = guard(b, scope, guard_shape) if b.chance(0.3) else ""
    b.emit(opcode, target.register, *sources, guard=condition)


def _look(b: Builder, scope: Scope) -> None:
    observe(b, b.rng.choice(scope.values[-4:]))


def _carry(b: Builder, scope: Scope) -> None:
    shape, opcode = any_shape(b), b.one_of("add sub")
    x, y = integer(b, scope, shape), integer(b, scope, shape)
    low = b.op("b32", f"{opcode}.cc.u32", x, y)
    b.observe(b.op("b32", f"{opcode}c.u32", low, x))


WRITERS = (
    Writer(3, _let),
    Writer(9, _assign, lambda b, scope: bool(_variables(scope))),
    Writer(2, _look),
    Writer(0.3, _carry),
)
