"""Barriers and warp collectives, written only where it is known which threads take part."""

from . import indices
from .builder import FULL_MASK, Builder, Scope, Shape, Value, Writer
from .expressions import any_shape, below, guard, integer


def _keep(b: Builder, scope: Scope, register: str, shape: Shape = Shape.ANY) -> None:
    b.observe(register)
    b.export(scope, Value(register, "b32", shape))


def _barrier(b: Builder, scope: Scope) -> None:
    when = guard(b, scope, Shape.UNIFORM) if b.chance(0.2) else ""
    b.emit(b.one_of("bar.sync bar.sync barrier.sync"), b.one_of("0 0 1"), guard=when)


def _barrier_reduction(b: Builder, scope: Scope) -> None:
    condition = guard(b, scope, any_shape(b))
    if b.chance(0.5):
        _keep(b, scope, b.op("b32", "bar.red.popc.u32", 0, condition), Shape.UNIFORM)
    else:
        result = b.op("pred", f"bar.red.{b.one_of('and or')}.pred", 0, condition)
        _keep(b, scope, b.op("b32", "selp.b32", 3, 4, result), Shape.UNIFORM)


def ballot(b: Builder, condition: str, mask: str | None) -> str:
    return b.op("b32", "vote.sync.ballot.b32", condition, mask)


def _vote(b: Builder, scope: Scope) -> None:
    condition, mode = guard(b, scope, any_shape(b)), b.one_of("ballot ballot all any uni")
    if mode == "ballot":
        _keep(b, scope, ballot(b, condition, scope.mask))
    else:
        result = b.op("pred", f"vote.sync.{mode}.pred", condition, scope.mask)
        _keep(b, scope, b.op("b32", "selp.b32", 5, 6, result))


def _shuffle(b: Builder, scope: Scope) -> None:
    mode, value = b.one_of("idx bfly up down"), integer(b, scope, any_shape(b))
    lane = below(b, scope, any_shape(b), 32) if b.chance(0.4) else b.one_of("0 1 2 5 16 31")
    width = b.rng.choice((32, 32, 16, 8))
    bounds = hex((32 - width) << 8 | (0 if mode == "up" else 31))
    result, in_range = b.register("b32"), b.register("pred")
    b.emit(f"shfl.sync.{mode}.b32", f"{result}|{in_range}", value, lane, bounds, scope.mask)
    if scope.mask != FULL_MASK or b.plan.exits or b.launch.block_threads % 32:
        # What comes from an absent lane is undefined, so it is dropped.
        present = ballot(b, b.op("pred", "mov.pred", 1), scope.mask)
        source = _source_lane(b, mode, lane, width, in_range)
        bit = b.op("b32", "bfe.u32", present, source, 1)
        result = b.op("b32", "selp.b32", result, 7, b.op("pred", "setp.ne.u32", bit, 0))
    _keep(b, scope, result)


def _source_lane(b: Builder, mode: str, lane: str, width: int, in_range: str) -> str:
    own = indices.special(b, "laneid")
    if mode == "idx":
        source = b.op("b32", "bfi.b32", lane, own, 0, width.bit_length() - 1)
    else:
        source = b.op(
            "b32", {"bfly": "xor.b32", "up": "sub.s32", "down": "add.s32"}[mode], own, lane
        )
    return b.op("b32", "selp.b32", source, own, in_range)


def _reduce_or_match(b: Builder, scope: Scope) -> None:
    if b.chance(0.3):
        opcode, value = "match.any.sync.b32", below(b, scope, any_shape(b), 4)
    else:
        opcode = f"redux.sync.{b.one_of('add.u32 min.s32 max.u32 and.b32 or.b32 xor.b32')}"
        value = integer(b, scope, any_shape(b))
    _keep(b, scope, b.op("b32", opcode, value, scope.mask))


def _warp_barrier(b: Builder, scope: Scope) -> None:
    b.emit("bar.warp.sync", scope.mask)


def has_mask(b: Builder, scope: Scope) -> bool:
    return b.plan.warp_wide and scope.mask is not None


WRITERS = (
    Writer(1.5, _barrier, lambda b, scope: scope.whole_block),
    Writer(0.7, _barrier_reduction, lambda b, scope: scope.whole_block),
    Writer(3, _vote, has_mask),
    Writer(4, _shuffle, has_mask),
    Writer(2, _reduce_or_match, has_mask),
    Writer(0.5, _warp_barrier, has_mask),
)
