"""A kernel with its launch, and the self-contained text that it is saved as."""

import hashlib
import json
import lzma
import math
from dataclasses import dataclass
from pathlib import Path

INPUT_WORDS = 1024
_HEADER = "// case: "


@dataclass(frozen=True)
class Launch:
    grid: tuple[int, ...]
    block: tuple[int, ...]
    scalars: tuple[int, ...]
    output_bytes: int

    @property
    def block_threads(self) -> int:
        return math.prod(self.block)

    @property
    def threads(self) -> int:
        return math.prod(self.grid) * self.block_threads


@dataclass(frozen=True)
class Case:
    seed: int
    launch: Launch
    ptx: str
    expected: str | None = None
    """The digest of the right output, if it is known."""
    passes: str = ""
    """What the PTX goes through before it runs."""

    def inputs(self) -> bytes:
        return hashlib.shake_128(str(self.seed).encode()).digest(4 * INPUT_WORDS)

    def text(self) -> str:
        header = {"seed": self.seed, **vars(self.launch), "expected": self.expected}
        if self.passes:
            header["passes"] = self.passes
        return f"{_HEADER}{json.dumps(header)}\n{self.ptx}"


def digest(output: bytes) -> str:
    return hashlib.sha256(output).hexdigest()[:16]


def read_cases(path: Path) -> list[Case]:
    """The cases in a file, which may be compressed. Text before the first is commentary."""
    data = path.read_bytes()
    text = (lzma.decompress(data) if path.suffix == ".xz" else data).decode()
    cases = []
    for piece in text.split(_HEADER)[1:]:
        line, _, ptx = piece.partition("\n")
        header = json.loads(line)
        grid, block, scalars = (tuple(header[key]) for key in ("grid", "block", "scalars"))
        launch = Launch(grid, block, scalars, header["output_bytes"])
        cases.append(
            Case(header["seed"], launch, ptx, header["expected"], header.get("passes", ""))
        )
    if not cases:
        raise ValueError(f"{path} holds no case")
    return cases
