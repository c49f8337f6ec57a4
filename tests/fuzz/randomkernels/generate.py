"""Makes the module and the launch of a seed."""

import random

from . import collectives, control, expressions, memory
from .builder import FULL_MASK, Builder, Callee, Plan, Scope, Shape, Value
from .case import Launch
from .tree import Program, Routine

_WRITERS = expressions.WRITERS + memory.WRITERS + collectives.WRITERS + control.WRITERS
_GRIDS = ((1, 1, 1), (2, 1, 1), (3, 1, 1), (1, 2, 1), (2, 1, 2))
_WHOLE_WARPS = ((32, 1, 1), (64, 1, 1), (96, 1, 1), (128, 1, 1), (16, 4, 1), (8, 8, 1), (32, 3, 1))
_ODD_BLOCKS = ((1, 1, 1), (1, 40, 1), (2, 3, 17), (4, 4, 4), (16, 3, 1), (48, 2, 1), (33, 2, 1))
_SCALARS = (0, 1, 2, 5, 37, 0x7FFFFFF5, 0x80000000, 0xFFFFFFEB)
_KERNEL = (
    ".visible .entry form(.param .u64 inputs, .param .u64 outputs, .param .u64 scratch,\n"
    "                     .param .u32 scalar0, .param .u32 scalar1)"
)
_FUNCTION = ".func (.param .b32 result) {}(.param .b32 depth, .param .b32 value, .param .b64 row)"


def _launch(rng: random.Random) -> Launch:
    block = rng.choice(
        (
            rng.choice(_WHOLE_WARPS),
            rng.choice(_WHOLE_WARPS),
            rng.choice(_ODD_BLOCKS),
            (rng.randint(2, 130), 1, 1),
            (rng.randint(1, 19), rng.randint(1, 5), rng.randint(1, 2)),
        )
    )
    scalars = rng.choice(_SCALARS), rng.getrandbits(32)
    launch = Launch(rng.choice(_GRIDS), block, scalars, 0)
    return Launch(launch.grid, block, scalars, memory.output_bytes(launch.threads))


def _fill(b: Builder, scope: Scope, variables: int, statements: int) -> None:
    body = b.routine.body
    with b.statement(body):
        b.emit("mov.b32", b.checksum, 1)
        b.define(b.checksum)
    for _ in range(variables):
        with b.statement(body):
            expressions.declare(b, scope, assignable=True)
    b.budget = statements
    b.fill(body, scope, statements)
    for value in scope.values:
        if value.assignable:
            with b.statement(body):
                expressions.observe(b, value)
    memory.observe_private_memory(b)


def _function(rng: random.Random, plan: Plan) -> Routine:
    callee = Callee(f"function{len(plan.callees)}", synchronises=rng.random() < 0.3)
    routine = Routine(callee.name, _FUNCTION.format(callee.name))
    b = Builder(rng, plan, routine, is_kernel=False, synchronises=callee.synchronises)
    scope = Scope([], callee.synchronises, FULL_MASK if callee.synchronises else None)
    with b.statement(routine.body):
        depth, value = (b.op("b32", "ld.param.b32", f"[{name}]") for name in ("depth", "value"))
        b.export(scope, Value(depth, "b32", Shape.ANY))
        b.export(scope, Value(value, "b32", Shape.ANY, assignable=True))
    _fill(b, scope, variables=1, statements=rng.randint(1, 3))
    if not callee.synchronises and b.chance(0.3):
        with b.statement(routine.body):
            deeper, when = b.op("b32", "sub.s32", depth, 1), b.op("pred", "setp.gt.s32", depth, 0)
            control.emit_call(b, callee.name, deeper, value, memory.generic_row(b, scope), when)
            b.observe(value)
    with b.statement(routine.ending):
        b.line("RETURN:")
        b.emit("st.param.b32", "[result]", b.checksum)
        b.emit("ret")
    plan.callees.append(callee)
    return routine


def _kernel(rng: random.Random, plan: Plan) -> Routine:
    routine = Routine("form", _KERNEL)
    b = Builder(rng, plan, routine, is_kernel=True, synchronises=True)
    statements = rng.randint(5, 13) - 2 * len(plan.callees)
    _fill(b, Scope([], True, FULL_MASK), rng.randint(2, 4), max(statements, 4))
    with b.statement(routine.ending):
        memory.store_checksum(b)
        b.emit("ret")
    return routine


def generate(seed: int) -> tuple[Program, Launch]:
    rng = random.Random(seed)
    # Each kernel favours some kinds of statement, so that they often meet their own kind.
    weights = {writer: writer.weight * rng.choice((0.1, 1, 1, 3)) for writer in _WRITERS}
    plan = Plan(_launch(rng), weights, warp_wide=rng.random() < 0.7, exits=rng.random() < 0.4)
    functions = [_function(rng, plan) for _ in range(rng.choice((0, 0, 0, 0, 1, 2)))]
    return Program(plan.variables, [*functions, _kernel(rng, plan)]), plan.launch
