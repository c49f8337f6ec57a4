"""Branches, loops, jumps and calls. Every cycle counts its turns, so every kernel ends."""

from . import collectives, memory
from .builder import Builder, Scope, Shape, Value, Writer
from .expressions import any_shape, below, guard, integer, predicate

_MAX_DEPTH = 3


def _steering(b: Builder, scope: Scope) -> tuple[Shape, Scope]:
    """The shape of a construct's conditions, and the scope inside it."""
    if scope.mask and b.chance(0.35):
        return Shape.UNIFORM, scope.nested()
    return any_shape(b), scope.diverged()


def _branch_to(b: Builder, condition: str, first: Scope, second: Scope | None) -> None:
    """Runs a body in `first` where the predicate holds, and in `second` where it does not."""
    then, otherwise, end = b.label(), b.label(), b.label()
    if b.chance(0.8):
        b.emit("bra", otherwise, guard=f"!{condition}")
        b.nest(first)
        if second:
            b.emit("bra", end)
        b.line(f"{otherwise}:")
    else:  # a branch backward that is no loop
        b.emit("bra", otherwise)
        b.line(f"{then}:")
        b.nest(first)
        b.emit("bra", end)
        b.line(f"{otherwise}:")
        b.emit("bra", then, guard=condition)
    if second:
        b.nest(second)
    b.line(f"{end}:")


def _branch(b: Builder, scope: Scope) -> None:
    shape, inner = _steering(b, scope)
    _branch_to(b, predicate(b, scope, shape), inner, inner.copy() if b.chance(0.4) else None)


def _masked_branch(b: Builder, scope: Scope) -> None:
    """A divergent branch whose sides know their lanes, and so can hold collectives."""
    b.current.unwraps = False
    condition = predicate(b, scope, b.rng.choice((Shape.AFFINE, Shape.ANY)))
    sides = [condition, f"!{condition}"][: b.rng.randint(1, 2)]
    first, *rest = (scope.diverged(collectives.ballot(b, side, scope.mask)) for side in sides)
    _branch_to(b, condition, first, rest[0] if rest else None)


def _loop(b: Builder, scope: Scope) -> None:
    """Its counter, and a value made from it in the loop, stay in use after the loop."""
    shape, inner = _steering(b, scope)
    top, again, end = b.label(), b.label(), b.label()
    inner.targets += (again, end)
    strided = shape > Shape.FLAT and b.chance(0.4)
    step = b.rng.choice((1, 3, 32, 1 << 30)) if strided else 1
    counter = b.op("b32", "mov.b32", integer(b, scope, shape) if strided else 0)
    trips = below(b, scope, shape, 4) if b.chance(0.7) else b.one_of("1 2 3")
    last = b.op("b32", "mad.lo.s32", trips, step, counter)
    looks = Shape.UNIFORM if inner.mask else Shape.AFFINE if strided else Shape.FLAT

    b.line(f"{top}:")
    derived = b.op("b32", b.one_of("add.s32 mul.lo.s32 xor.b32"), counter, b.one_of("3 5 -2"))
    for register in (counter, derived):
        b.export(scope, Value(register, "b32", looks))
        inner.values.append(scope.values[-1])
    tests_first = b.chance(0.5)
    if tests_first:
        b.emit("bra", end, guard=b.op("pred", "setp.eq.s32", counter, last))
    b.nest(inner)
    b.line(f"{again}:")
    repeats = "" if tests_first else b.op("pred", "setp.ne.s32", counter, last)
    b.emit("add.s32", counter, counter, step)
    b.emit("bra", top, guard=repeats)
    b.line(f"{end}:")
    b.observe(b.rng.choice((counter, derived)))


def _masked_loop(b: Builder, scope: Scope) -> None:
    """A loop that lanes leave one by one, while those that remain keep a mask of themselves."""
    b.current.unwraps = False
    top, end = b.label(), b.label()
    left, mask = below(b, scope, Shape.ANY, 4), b.op("b32", "mov.b32", scope.mask)
    b.line(f"{top}:")
    stays = b.op("pred", "setp.ne.s32", left, 0)
    b.emit("vote.sync.ballot.b32", mask, stays, mask)
    b.emit("bra", end, guard=f"!{stays}")
    b.nest(scope.diverged(mask))
    b.emit("sub.s32", left, left, 1)
    b.emit("bra", top)
    b.line(f"{end}:")


def _graph(b: Builder, scope: Scope) -> None:
    """Bodies that are entered anywhere and jump to one another: a switch, or irreducible flow."""
    shape, inner = _steering(b, scope)
    labels, end = [b.label() for _ in range(b.rng.randint(2, 3))], b.label()
    fuel = b.op("b32", "mov.b32", b.rng.randint(2, 6))
    if b.chance(0.4):
        table = b.label()
        b.line(f"{table}: .branchtargets {', '.join(b.rng.choices([*labels, end], k=4))};")
        b.emit("brx.idx", below(b, scope, shape, 4), table)
    else:
        b.emit("bra", b.rng.choice(labels[1:]), guard=guard(b, scope, shape))
    for index, label in enumerate(labels):
        b.line(f"{label}:")
        b.nest(inner.copy())
        target = b.rng.choice(labels[:-1] if label == labels[-1] else [*labels, end])
        taken = predicate(b, scope, shape) if b.chance(0.7) else b.op("pred", "mov.pred", 1)
        if target in labels[: index + 1]:
            b.emit("sub.s32", fuel, fuel, 1)
            taken = b.op("pred", "setp.gt.and.s32", fuel, 0, taken)
        b.emit("bra", target, guard=taken)
    b.line(f"{end}:")
    b.export(scope, Value(fuel, "b32", Shape.UNIFORM if inner.mask else Shape.FLAT))
    b.observe(fuel)


def _jump(b: Builder, scope: Scope) -> None:
    """A `break` or `continue`, of any enclosing loop."""
    shape = Shape.UNIFORM if scope.mask else any_shape(b)
    b.emit("bra", b.rng.choice(scope.targets), guard=guard(b, scope, shape))


def _leave(b: Builder, scope: Scope) -> None:
    when = guard(b, scope, b.rng.choice((Shape.AFFINE, Shape.ANY)))
    if b.is_kernel:
        memory.store_checksum(b, when)
        b.emit(b.one_of("exit ret"), guard=when)
    else:
        b.emit("bra", "RETURN", guard=when)


def _may_leave(b: Builder, scope: Scope) -> bool:
    return b.plan.exits if b.is_kernel else not b.synchronises


def emit_call(b: Builder, callee: str, depth: str, value: str, row: str, when: str = "") -> None:
    """Calls a function by its name or through a register, and observes what it returns."""
    prototype = b.label("P") if callee.startswith("%") else ""
    b.line("{ .param .b32 p0; .param .b32 p1; .param .b64 p2; .param .b32 returned;")
    if prototype:
        parameters = ".param .b32 _, .param .b32 _, .param .b64 _"
        b.line(f"{prototype}: .callprototype (.param .b32 _) _ ({parameters});")
    skip = b.label()
    if when:
        b.emit("bra", skip, guard=f"!{when}")
    for index, (bits, argument) in enumerate(((32, depth), (32, value), (64, row))):
        b.emit(f"st.param.b{bits}", f"[p{index}]", argument)
    b.emit("call", "(returned)", callee, "(p0, p1, p2)", *filter(None, [prototype]))
    b.observe(b.op("b32", "ld.param.b32", "[returned]"))
    if when:
        b.line(f"{skip}:")
    b.line("}")


def _callable(b: Builder, scope: Scope) -> list[str]:
    return [c.name for c in b.plan.callees if scope.whole_block or not c.synchronises]


def _call(b: Builder, scope: Scope) -> None:
    callee = b.rng.choice(_callable(b, scope))
    free = [c.name for c in b.plan.callees if not c.synchronises]
    if free and b.chance(0.3):
        first, second = (b.op("b64", "mov.u64", name) for name in (free[0], free[-1]))
        callee = b.op("b64", "selp.b64", first, second, predicate(b, scope, any_shape(b)))
    depth, value = below(b, scope, any_shape(b), 4), integer(b, scope, any_shape(b))
    emit_call(b, callee, depth, value, memory.generic_row(b, scope))


def _nests(b: Builder, scope: Scope) -> bool:
    return scope.depth < _MAX_DEPTH and b.budget > 1


def _nests_with_mask(b: Builder, scope: Scope) -> bool:
    return _nests(b, scope) and collectives.has_mask(b, scope)


WRITERS = (
    Writer(6, _branch, _nests),
    Writer(5, _loop, _nests),
    Writer(1.5, _graph, _nests),
    Writer(3, _masked_branch, _nests_with_mask),
    Writer(1, _masked_loop, _nests_with_mask),
    Writer(7, _jump, lambda b, scope: bool(scope.targets)),
    Writer(1.5, _leave, _may_leave),
    Writer(5, _call, lambda b, scope: bool(_callable(b, scope))),
)
