"""Prints tables as plain text or Markdown, and collects the figures that have a target."""

import sys
from collections.abc import Sequence
from typing import NamedTuple


class Target(NamedTuple):
    """A bound on a figure, which is from below unless `at_most` is set."""

    measure: str
    bound: float
    unit: str
    at_most: bool = False


class Table:
    """Prints each row as it comes. `widths` are those of the leading columns, which hold text."""

    def __init__(self, heads: Sequence[str], widths: Sequence[int], markdown: bool) -> None:
        self._markdown = markdown
        self._formats = [f"<{width}" for width in widths]
        self._formats += [f">{max(len(head), 7)}" for head in heads[len(widths) :]]
        self.add(*heads)
        if markdown:
            print("|" + "".join("---|" if "<" in form else "--:|" for form in self._formats))

    def add(self, *cells: str | float | None) -> None:
        texts = [cell if isinstance(cell, str) else figure(cell) for cell in cells]
        if self._markdown:
            print("| " + " | ".join(texts) + " |", flush=True)
        else:
            print("  ".join(map(format, texts, self._formats)).rstrip(), flush=True)


def figure(value: float | None) -> str:
    """About three digits, with no exponent."""
    if value is None:
        return "-"
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


class Report:
    def __init__(self, markdown: bool) -> None:
        self.markdown = markdown
        self.failures = 0
        self._figures: list[tuple[Target, float]] = []

    def table(self, title: str, heads: Sequence[str], widths: Sequence[int] = (16,)) -> Table:
        print(f"\n### {title}\n" if self.markdown else f"\n{title}\n")
        return Table(heads, widths, self.markdown)

    def note(self, text: str) -> None:
        print(f"\n{text}")

    def fail(self, what: str, why: Exception) -> None:
        self.failures += 1
        print(f"{what}: {why}", file=sys.stderr, flush=True)

    def judge(self, target: Target, value: float) -> None:
        self._figures.append((target, value))

    def print_targets(self) -> None:
        if not self._figures:
            return
        width = max(len(target.measure) for target, _ in self._figures)
        table = self.table("Targets", ["Measure", "Target", "Measured", "Met"], [width, 15])
        for target, value in self._figures:
            bound = f"{'at most' if target.at_most else 'at least'} {target.bound:g}{target.unit}"
            met = value <= target.bound if target.at_most else value >= target.bound
            table.add(target.measure, bound, figure(value) + target.unit, "yes" if met else "no")
