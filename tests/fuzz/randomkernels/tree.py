"""A kernel as a tree of statements, any of which can be deleted without making a race."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

REGISTER_PREFIXES = {"pred": "%p", "b16": "%h", "b32": "%r", "b64": "%d", "f32": "%f", "f64": "%x"}
_TYPE_OF_PREFIX = {prefix: name for name, prefix in REGISTER_PREFIXES.items()}
_REGISTER = re.compile(r"%[a-z]\d+")


@dataclass(eq=False)
class Statement:
    parts: list[str | list[Statement]] = field(default_factory=list)
    """Lines of PTX and nested bodies."""
    defines: list[str] = field(default_factory=list)
    """The registers that other statements rely on this one to initialise."""
    unwraps: bool = True
    """Whether a nested body is still valid when it takes this statement's place."""

    def bodies(self) -> list[list[Statement]]:
        return [part for part in self.parts if isinstance(part, list)]


def walk(body: list[Statement]) -> Iterator[tuple[list[Statement], Statement]]:
    """Each statement, outermost first, with the body that holds it."""
    for statement in body:
        yield body, statement
        for nested in statement.bodies():
            yield from walk(nested)


def _lines(body: list[Statement], depth: int = 1) -> Iterator[str]:
    for statement in body:
        for part in statement.parts:
            if isinstance(part, list):
                yield from _lines(part, depth + 1)
            else:
                yield "  " * (depth - part.endswith(":")) + part


def _registers(body: list[Statement]) -> set[str]:
    return set(_REGISTER.findall("\n".join(_lines(body))))


def _zero(register: str) -> str:
    name = _TYPE_OF_PREFIX[register[:2]]
    return f"mov.{name} {register}, {'0.0' if name[0] == 'f' else 0};"


@dataclass
class Routine:
    name: str
    signature: str
    support: list[Statement] = field(default_factory=list)
    """Indices and addresses. They come first, and only if something uses them."""
    body: list[Statement] = field(default_factory=list)
    ending: list[Statement] = field(default_factory=list)
    exported: set[str] = field(default_factory=set)
    """Registers that start as zero once the statement that defines them has been deleted."""

    def text(self) -> str:
        statements = self.body + self.ending
        used = _registers(statements)
        for statement in reversed(self.support):
            if used.intersection(statement.defines):
                statements.insert(0, statement)
                used |= _registers([statement])
        defined = {name for _, statement in walk(statements) for name in statement.defines}
        orphans = sorted((used & self.exported) - defined)
        counts = {name[:2]: int(name[2:]) + 1 for name in sorted(used, key=lambda n: int(n[2:]))}
        declarations = [f".reg .{_TYPE_OF_PREFIX[p]} {p}<{counts[p]}>;" for p in sorted(counts)]
        statements.insert(0, Statement([*declarations, *map(_zero, orphans)]))
        return "\n".join([self.signature, "{", *_lines(statements), "}", ""])


@dataclass
class Program:
    variables: dict[str, str]
    """The declarations at module scope, by name."""
    routines: list[Routine]
    """Each calls only itself and those before it. The last is the kernel."""

    def text(self) -> str:
        text = self.routines[-1].text()
        for routine in reversed(self.routines[:-1]):
            if routine.name in text:
                text = f"{routine.text()}\n{text}"
        variables = [line for name, line in self.variables.items() if name in text]
        return "\n".join(
            [".version 8.0", ".target sm_90", ".address_size 64", *variables, "", text]
        )
