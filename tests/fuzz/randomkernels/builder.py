"""What every kind of statement is written with: an emitter, and what holds where it stands."""

from __future__ import annotations

import enum
import functools
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVarTuple

from .case import Launch
from .tree import REGISTER_PREFIXES, Routine, Statement

FULL_MASK = "-1"


class Shape(enum.IntEnum):
    """How a value may differ between threads. An expression is made of its own shape and lower."""

    UNIFORM = 0
    """The same in all threads that are here together. Only these may steer around a barrier."""
    FLAT = 1
    """Computed from uniform values alone, but perhaps under divergence. It only looks uniform."""
    AFFINE = 2
    """Computed from thread indices, mostly in ways that keep a stride."""
    ANY = 3


@dataclass(frozen=True)
class Value:
    register: str
    type: str
    shape: Shape
    assignable: bool = False


@dataclass
class Scope:
    values: list[Value]
    whole_block: bool
    """All the block's live threads come here, equally often."""
    mask: str | None
    """The lanes that come here together, if that is known."""
    targets: tuple[str, ...] = ()
    """Labels of the enclosing loops that may be jumped to; only uniformly if `mask` is known."""
    depth: int = 0

    def copy(self) -> Scope:
        return replace(self, values=list(self.values))

    def nested(self) -> Scope:
        """The scope behind a uniform condition."""
        return replace(self.copy(), depth=self.depth + 1)

    def diverged(self, mask: str | None = None) -> Scope:
        """The scope behind any other condition."""
        targets = () if self.mask else self.targets
        return replace(self.nested(), whole_block=False, mask=mask, targets=targets)


@dataclass(frozen=True)
class Callee:
    name: str
    synchronises: bool
    """It may hold barriers and collectives, so the whole block must call it together."""


@dataclass(frozen=True)
class Plan:
    """What is decided once for a module."""

    launch: Launch
    weights: dict[Writer, float]
    """How often each kind of statement is chosen."""
    warp_wide: bool
    """Collectives and volatile accesses may appear."""
    exits: bool
    """Threads may exit early."""
    variables: dict[str, str] = field(default_factory=dict)
    callees: list[Callee] = field(default_factory=list)


class Builder:
    """Writes one kernel or function."""

    def __init__(
        self, rng: random.Random, plan: Plan, routine: Routine, is_kernel: bool, synchronises: bool
    ) -> None:
        self.rng = rng
        self.plan = plan
        self.launch = plan.launch
        self.routine = routine
        self.is_kernel = is_kernel
        self.synchronises = synchronises
        self.budget = 0
        """How many more statements to write."""
        self.supported: dict[object, str] = {}
        self.current = Statement()
        self._counts: Counter[str] = Counter()
        self.checksum = self.register("b32")
        """Everything that is observed goes into this register."""

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def one_of(self, words: str) -> str:
        """One of the space-separated words, where `-` stands for nothing."""
        word = self.rng.choice(words.split())
        return "" if word == "-" else word

    def register(self, type_name: str) -> str:
        return self.label(REGISTER_PREFIXES[type_name])

    def label(self, prefix: str = "L") -> str:
        self._counts[prefix] += 1
        return f"{prefix}{self._counts[prefix]}"

    def line(self, text: str) -> None:
        self.current.parts.append(text)

    def emit(self, opcode: str, *operands: object, guard: str = "") -> None:
        text = f"{opcode} {', '.join(map(str, operands))}".strip()
        self.line(f"@{guard} {text};" if guard else f"{text};")

    def op(self, type_name: str, opcode: str, *sources: object) -> str:
        """Emits an instruction whose result is a new register."""
        result = self.register(type_name)
        self.emit(opcode, result, *sources)
        return result

    def export(self, scope: Scope, value: Value) -> None:
        """Lets the later statements of `scope` use a register that this one defines."""
        self.define(value.register)
        scope.values.append(value)

    def define(self, register: str) -> None:
        self.current.defines.append(register)
        self.routine.exported.add(register)

    def has(self, function: object, *arguments: object) -> bool:
        """Whether a `support` function has been called with these arguments."""
        return (function, arguments) in self.supported

    def observe(self, register: str) -> None:
        self.emit("mad.lo.u32", self.checksum, self.checksum, 0x01000193, register)

    @contextmanager
    def statement(self, body: list[Statement]) -> Iterator[None]:
        outer, self.current = self.current, Statement()
        yield
        if self.current.parts:
            body.append(self.current)
        self.current = outer

    def fill(self, body: list[Statement], scope: Scope, count: int) -> None:
        writers, weights = zip(*self.plan.weights.items())
        goal = len(body) + count
        while len(body) < goal and (self.budget > 0 or not body):
            writer = self.rng.choices(writers, weights)[0]
            if writer.fits(self, scope):
                self.budget -= 1
                with self.statement(body):
                    writer.write(self, scope)

    def nest(self, scope: Scope) -> None:
        """Adds a body of random statements to the current one."""
        body: list[Statement] = []
        self.current.parts.append(body)
        self.fill(body, scope, self.rng.randint(1, 3))


@dataclass(frozen=True)
class Writer:
    """A kind of statement."""

    weight: float
    write: Callable[[Builder, Scope], None]
    fits: Callable[[Builder, Scope], bool] = lambda b, scope: True


_Arguments = TypeVarTuple("_Arguments")


def support(make: Callable[[Builder, *_Arguments], str]) -> Callable[[Builder, *_Arguments], str]:
    """Makes a function emit its register once, at the start of the routine."""

    @functools.wraps(make)
    def once(b: Builder, /, *arguments: *_Arguments) -> str:
        key = (once, arguments)
        if key not in b.supported:
            with b.statement(b.routine.support):
                b.supported[key] = make(b, *arguments)
                b.current.defines.append(b.supported[key])
        return b.supported[key]

    return once


def visible(scope: Scope, type_name: str, shape: Shape) -> Sequence[str]:
    """The registers that an expression of `shape` may read; those of that very shape thrice."""
    values = [v for v in scope.values if v.type == type_name and v.shape <= shape]
    return [v.register for v in values for _ in range(3 if v.shape == shape else 1)]
