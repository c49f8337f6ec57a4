"""Loads, stores and atomics in every space. A thread writes only words that it owns, reads another
thread's only between barriers, and never sees the result of an atomic that others contend for.

The output buffer holds, in order: four words for each thread, the atomics' cells, and then
`COLUMNS` arrays of one word for each thread.
"""

from . import indices
from .builder import Builder, Scope, Shape, Value, Writer, support
from .case import INPUT_WORDS
from .expressions import any_shape, below, guard, integer, predicate

ROW_BYTES = 16
CHECKSUM, EXCHANGE, SCRATCH, COLUMNS = range(4)
TABLE_WORDS = 16
_CELL_OPERATIONS = ("add.u32", "min.s32", "max.u32", "and.b32", "or.b32", "xor.b32")
_CELLS_PER_OPERATION = 4
_CELLS = len(_CELL_OPERATIONS) * _CELLS_PER_OPERATION
_BYTES_OF_TYPE = {"u8": 1, "s8": 1, "u16": 2, "s16": 2, "u32": 4, "v2.u32": 8, "v4.u32": 16}


def output_bytes(threads: int) -> int:
    return threads * (ROW_BYTES + 4 * COLUMNS) + 4 * _CELLS


@support
def _parameter(b: Builder, name: str) -> str:
    return b.op("b64", "cvta.to.global.u64", b.op("b64", "ld.param.u64", f"[{name}]"))


def _element(b: Builder, base: str, index: str, size: int = 4) -> str:
    """The address of an element. One in shared memory has 32 bits, as nvcc makes them."""
    if base.startswith("%r"):
        return b.op("b32", "mad.lo.s32", index, size, base)
    sign = b.one_of("s u")
    if b.chance(0.3):
        return b.op("b64", f"mad.wide.{sign}32", index, size, base)
    return b.op("b64", "add.s64", base, b.op("b64", f"mul.wide.{sign}32", index, size))


def _shared_array(b: Builder, name: str, size: int) -> str:
    b.plan.variables[name] = f".shared .align 16 .b8 {name}[{size}];"
    return b.op("b32", "mov.u32", name)


@support
def _column(b: Builder, column: int) -> str:
    start = b.launch.threads * (ROW_BYTES + 4 * column) + 4 * _CELLS
    return b.op("b64", "add.s64", _parameter(b, "outputs"), start)


@support
def _own_word(b: Builder, column: int) -> str:
    return _element(b, _column(b, column), indices.thread_in_grid(b))


@support
def _own_row(b: Builder, space: str) -> str:
    """The address of `ROW_BYTES` initialised bytes that no other thread touches."""
    if space == "global":
        return _element(b, _parameter(b, "outputs"), indices.thread_in_grid(b), ROW_BYTES)
    thread = indices.thread_in_block(b)
    if space == "shared":
        rows = _shared_array(b, "rows", ROW_BYTES * b.launch.block_threads)
        row = _element(b, rows, thread, ROW_BYTES)
    else:
        b.line(f".local .align 16 .b8 depot[{ROW_BYTES}];")
        row = b.op("b64", "mov.u64", "depot")
    b.emit(f"st.{space}.v4.u32", f"[{row}]", f"{{{thread}, 0x1234, {thread}, -7}}")
    return row


@support
def _generic_row(b: Builder, space: str) -> str:
    if space == "argument":
        return b.op("b64", "ld.param.u64", "[row]")
    row = _own_row(b, space)
    row = b.op("b64", "cvt.u64.u32", row) if space == "shared" else row
    return b.op("b64", f"cvta.{space}.u64", row)


def generic_row(b: Builder, scope: Scope) -> str:
    """A generic pointer to one of the thread's rows; its space may differ from lane to lane."""
    spaces = "global shared local" if b.is_kernel else "argument argument local"
    first, second = b.one_of(spaces), b.one_of(spaces)
    if first == second or b.chance(0.4):
        return _generic_row(b, first)
    choice = predicate(b, scope, any_shape(b))
    return b.op("b64", "selp.b64", _generic_row(b, first), _generic_row(b, second), choice)


def _in_row(b: Builder, scope: Scope, size: int, spaces: str) -> tuple[str, str]:
    """A space's suffix, and the address of `size` bytes in the thread's row there."""
    space = b.one_of(spaces)
    row = _own_row(b, space) if space else generic_row(b, scope)
    count = ROW_BYTES // size
    if count > 1 and b.chance(0.5):
        address = _element(b, row, below(b, scope, any_shape(b), count), size)
    else:
        address = f"{row}+{size * b.rng.randrange(count)}"
    return space and f".{space}", f"[{address}]"


def _maybe_guard(b: Builder, scope: Scope) -> str:
    return guard(b, scope, any_shape(b)) if b.chance(0.3) else ""


def _load(b: Builder, scope: Scope, opcode: str, address: str, when: str, shape: Shape) -> None:
    count = 4 if ".v4" in opcode else 2 if ".v2" in opcode else 1
    results = [b.op("b32", "mov.b32", 9) if when else b.register("b32") for _ in range(count)]
    b.emit(opcode, results[0] if count == 1 else f"{{{', '.join(results)}}}", address, guard=when)
    b.observe(results[0])
    b.export(scope, Value(results[-1], "b32", shape))


def _row_access(b: Builder, scope: Scope) -> None:
    type_name = "u32" if b.chance(0.4) else b.rng.choice(list(_BYTES_OF_TYPE))
    size = _BYTES_OF_TYPE[type_name]
    space, address = _in_row(b, scope, size, "global shared local -" if b.is_kernel else "local -")
    volatile = b.plan.warp_wide and space in (".global", ".shared") and b.chance(0.3)
    suffix = f"{'.volatile' if volatile else ''}{space}.{type_name}"
    if b.chance(0.45):
        _load(b, scope, f"ld{suffix}", address, _maybe_guard(b, scope), Shape.ANY)
        return
    values = [integer(b, scope, any_shape(b)) for _ in range(min(2, max(1, size // 4)))]
    source = values[0] if size <= 4 else f"{{{', '.join(values * (size // 8))}}}"
    b.emit(f"st{suffix}", address, source, guard=_maybe_guard(b, scope))


def _read_table(b: Builder, scope: Scope) -> None:
    """Reads the inputs, a constant array or a global one at any index."""
    shape, space = any_shape(b), b.one_of("inputs inputs const global")
    if space == "inputs" and b.is_kernel:
        base, words, space = _parameter(b, "inputs"), INPUT_WORDS, b.one_of("global global.nc")
    else:
        space, words = space.replace("inputs", "const"), TABLE_WORDS
        name, values = (
            f"{space}_table",
            [str(0x9E3779B1 * i**3 >> 7 & 0xFFFFFF) for i in range(words)],
        )
        b.plan.variables[name] = f".{space} .u32 {name}[{words}] = {{{', '.join(values)}}};"
        base = b.op("b64", "mov.u64", name)
    address = _element(b, base, below(b, scope, shape, words))
    _load(b, scope, f"ld.{space}.u32", f"[{address}]", "", Shape.ANY if shape > 1 else shape)


def _checked_element(b: Builder, base: str, index: indices.Tracked, limit: int) -> tuple[str, str]:
    """A word's address, which is wild where the index is out of range, and the range's test."""
    valid = b.op("pred", f"setp.lt.u{index.bits}", index.register, limit)
    if index.bits == 32:
        return _element(b, base, index.register), valid
    return b.op("b64", "add.s64", base, b.op("b64", "shl.b64", index.register, 2)), valid


def _read_near_edge(b: Builder, scope: Scope) -> None:
    """Reads the inputs at an index that wraps or leaves the range within a warp."""
    index = indices.resized(b, indices.tracked(b), b.rng.choice((32, 64, 64)))
    index = indices.moved_to(b, index, b.rng.choice((0, 3, 400, 400, INPUT_WORDS - 2)))
    address, valid = _checked_element(b, _parameter(b, "inputs"), index, INPUT_WORDS)
    if b.chance(0.5):
        _load(b, scope, "ld.global.u32", f"[{address}]", valid, Shape.ANY)
        return
    skip = b.label()
    b.emit("bra", skip, guard=f"!{valid}")
    b.observe(b.op("b32", "ld.global.u32", f"[{address}]"))
    b.line(f"{skip}:")


def _own_word_near_edge(b: Builder, scope: Scope) -> None:
    """Reaches the thread's own word by way of a sum that wraps in 32 bits and is then widened."""
    thread = b.rng.randrange(b.launch.threads)
    sign, edge = b.one_of("s u"), b.rng.choice((1 << 31, 1 << 32))
    near = indices.moved_to(b, indices.Tracked(indices.thread_in_grid(b), 32, thread), edge)
    widened = b.op("b64", f"cvt.{sign}64.{sign}32", near.register)
    # Undo the sum for the threads on one side of the wrap. The others are out of range.
    bias = (near.signed() if sign == "s" else near.value) + b.rng.choice((0, 0, 1 << 32))
    index = indices.moved_to(b, indices.Tracked(widened, 64, bias), thread)
    address, valid = _checked_element(b, _column(b, SCRATCH), index, b.launch.threads)
    b.emit("st.global.u32", f"[{address}]", integer(b, scope, any_shape(b)), guard=valid)


def _column_access(b: Builder, scope: Scope) -> None:
    """A contiguous access, which under divergence must leave the other lanes' words alone."""
    space = b.one_of("global shared")
    address = _own_word(b, SCRATCH) if space == "global" else _own_shared_word(b)
    if b.chance(0.4):
        _load(b, scope, f"ld.{space}.u32", f"[{address}]", _maybe_guard(b, scope), Shape.ANY)
    else:
        value = integer(b, scope, any_shape(b))
        b.emit(f"st.{space}.u32", f"[{address}]", value, guard=_maybe_guard(b, scope))


@support
def _own_shared_word(b: Builder) -> str:
    threads, thread = b.launch.block_threads, indices.thread_in_block(b)
    index = b.op("b32", "sub.s32", threads - 1, thread) if b.chance(0.3) else thread
    word = _element(b, _shared_array(b, "words", 4 * threads), index)
    b.emit("st.shared.u32", f"[{word}]", thread)
    return word


@support
def _board(b: Builder, space: str) -> str:
    """An array with a word for each of the block's threads, through which they exchange values."""
    if space == "global":
        return _element(b, _column(b, EXCHANGE), indices.block_start(b))
    board = _shared_array(b, "board", 4 * b.launch.block_threads)
    b.emit("st.shared.u32", f"[{_element(b, board, indices.thread_in_block(b))}]", 11)
    b.emit("bar.sync", 0)
    return board


def _exchange(b: Builder, scope: Scope) -> None:
    space, threads = b.one_of("shared shared global"), b.launch.block_threads
    board, thread = _board(b, space), indices.thread_in_block(b)
    value = integer(b, scope, any_shape(b))
    own = _element(b, board, thread)
    b.emit(f"st.{space}.u32", f"[{own}]", value, guard=_maybe_guard(b, scope))
    b.emit("bar.sync", 0)
    if b.chance(0.5):
        address, valid = _element(b, board, below(b, scope, any_shape(b), threads)), ""
    else:
        other = b.op("b32", b.one_of("add.s32 sub.s32 xor.b32"), thread, b.one_of("1 2 16 33"))
        address, valid = _checked_element(b, board, indices.Tracked(other, 32, 0), threads)
    _load(b, scope, f"ld.{space}.u32", f"[{address}]", valid, Shape.ANY)
    b.emit("bar.sync", 0)


@support
def _cells(b: Builder, space: str) -> str:
    if space == "global":
        return b.op("b64", "add.s64", _parameter(b, "outputs"), b.launch.threads * ROW_BYTES)
    cells, skip = _shared_array(b, "cells", 4 * _CELLS), b.label()
    b.emit("bra", skip, guard=b.op("pred", "setp.ne.u32", indices.thread_in_block(b), 0))
    for offset in range(0, 4 * _CELLS, 16):
        b.emit("st.shared.v4.u32", f"[{cells}+{offset}]", "{0, -1, 0x7fff, 0xf0f0f0f0}")
    b.line(f"{skip}:")
    b.emit("bar.sync", 0)
    return cells


def _contended_atomic(b: Builder, scope: Scope) -> None:
    """Each cell sees one commutative operation only, so its last value is the same in any order."""
    space, kind = b.one_of("global shared"), b.rng.randrange(len(_CELL_OPERATIONS))
    cell = _element(b, _cells(b, space), below(b, scope, any_shape(b), _CELLS_PER_OPERATION))
    operands = f"[{cell}+{4 * _CELLS_PER_OPERATION * kind}]", integer(b, scope, any_shape(b))
    suffix, when = f"{space}.{_CELL_OPERATIONS[kind]}", _maybe_guard(b, scope)
    if b.chance(0.5):
        b.emit(f"red.{suffix}", *operands, guard=when)
    else:
        b.emit(f"atom.{suffix}", b.register("b32"), *operands, guard=when)


def _private_atomic(b: Builder, scope: Scope) -> None:
    space, address = _in_row(b, scope, 4, "global shared")
    operation = b.one_of("add.u32 exch.b32 cas.b32 inc.u32 dec.u32 max.s32")
    operands = [integer(b, scope, any_shape(b)) for _ in range(2 if "cas" in operation else 1)]
    old = b.op("b32", f"atom{space}.{operation}", address, *operands)
    b.observe(old)
    b.export(scope, Value(old, "b32", Shape.ANY))


def observe_private_memory(b: Builder) -> None:
    """Adds to the checksum what the thread can see of the memory that is not in the output."""
    for space in ("shared", "local"):
        if b.has(_own_row, space):
            with b.statement(b.routine.body):
                words = [b.register("b32") for _ in range(4)]
                b.emit(f"ld.{space}.v4.u32", f"{{{', '.join(words)}}}", f"[{_own_row(b, space)}]")
                for word in words:
                    b.observe(word)
    if b.has(_own_shared_word):
        with b.statement(b.routine.body):
            b.observe(b.op("b32", "ld.shared.u32", f"[{_own_shared_word(b)}]"))
    if b.has(_cells, "shared"):
        with b.statement(b.routine.body):
            b.emit("bar.sync", 0)
            index = b.op("b32", "rem.u32", indices.thread_in_grid(b), _CELLS)
            b.observe(b.op("b32", "ld.shared.u32", f"[{_element(b, _cells(b, 'shared'), index)}]"))


def store_checksum(b: Builder, when: str = "") -> None:
    b.emit("st.global.u32", f"[{_own_word(b, CHECKSUM)}]", b.checksum, guard=when)


def _in_kernel(b: Builder, scope: Scope) -> bool:
    return b.is_kernel


WRITERS = (
    Writer(3, _row_access),
    Writer(1.5, _read_table),
    Writer(2.5, _read_near_edge, _in_kernel),
    Writer(1, _own_word_near_edge, _in_kernel),
    Writer(2, _column_access, _in_kernel),
    Writer(2.5, _exchange, lambda b, scope: b.is_kernel and scope.whole_block),
    Writer(1, _contended_atomic, _in_kernel),
    Writer(0.5, _private_atomic, _in_kernel),
)
