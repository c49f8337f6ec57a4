"""Puts PTX through `ocelot ptx opt`, and has the result checked."""

import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

_OLDEST_TARGET = 75
"""The oldest that ptxas 13 compiles for. It takes PTX for older ones."""
_ARGUMENTS = {"linear-scan": range(16, 33), "function-inlining": range(10, 60)}


class PassError(Exception):
    """A pass has failed, or its result is wrong."""


def _run(command: list[str | Path], text: str = "") -> str:
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    if result.returncode != 0:
        raise PassError(f"{Path(command[0]).name} fails\n{result.stderr[-2000:]}")
    return result.stdout


@dataclass(frozen=True)
class Optimiser:
    ocelot: Path
    ptxas: str | None = None

    def names(self) -> list[str]:
        listing = _run([self.ocelot, "ptx", "opt", "--list"])
        return re.findall(r"^([a-z][a-z-]+)", listing, re.MULTILINE)

    def apply(self, ptx: str, passes: str) -> str:
        return _run([self.ocelot, "ptx", "opt", "--passes", passes, "-"], ptx)

    def modules_of(self, executable: Path, passes: str) -> list[str]:
        """The optimised text of each module, if there are any."""
        with tempfile.TemporaryDirectory() as folder:
            try:
                _run([self.ocelot, "ptx", "opt", "--passes", passes, executable, "-o", folder])
            except PassError as error:
                if "no PTX" not in str(error):
                    raise
            return [path.read_text() for path in sorted(Path(folder).iterdir())]

    def validate(self, ptx: str) -> None:
        """Raises `PassError` unless Ocelot and ptxas accept the text."""
        _run([self.ocelot, "ptx", "check", "-"], ptx)
        target = re.search(r"^\.target sm_(\d+)(\w*)", ptx, re.MULTILINE)
        if self.ptxas and target:
            architecture = f"-arch=sm_{max(int(target[1]), _OLDEST_TARGET)}{target[2]}"
            with tempfile.NamedTemporaryFile() as output:
                _run([self.ptxas, architecture, "-O0", "-c", "-o", output.name, "-"], ptx)


def random_order(seed: int, names: list[str]) -> str:
    """One to eight passes, which may repeat."""
    chance = random.Random(f"passes {seed}")
    return ",".join(
        f"{name}={chance.choice(_ARGUMENTS[name])}"
        if name in _ARGUMENTS and chance.random() < 0.7
        else name
        for name in chance.choices(names, k=chance.randint(1, 8))
    )


def unrounded(ptx: str) -> str:
    """Leaves it to the device whether to fuse products and sums, which no pass may then change."""
    return re.sub(r"\b(mul|add|sub)\.rn\.", r"\1.", ptx)
