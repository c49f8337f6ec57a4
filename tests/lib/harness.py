"""What the scripts share that test the `ocelot` command as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

# Only a test that fails waits for this long.
TIMEOUT_SECONDS = 600

Result = subprocess.CompletedProcess[str]


def environment(**variables: str) -> dict[str, str]:
    """The caller's, without its settings. The cache that CTest names for all tests stays."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == "OCELOT_JIT_CACHE" or not name.startswith(("OCELOT_", "CUDA_"))
    }
    return inherited | variables


def for_linked_program(build: Path) -> dict[str, str]:
    """The variables that a program needs to load Ocelot without `ocelot run`."""
    sanitizer = os.environ.get("SANITIZER_RUNTIME", "")
    return {"LD_LIBRARY_PATH": str(build / "lib"), "LD_PRELOAD": sanitizer}


def capture(command: tuple[str | Path, ...], variables: dict[str, str], folder: Path) -> Result:
    return subprocess.run(
        command,
        env=environment(**variables),
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )


class ScratchCase(unittest.TestCase):
    """Each test has an empty folder, whose name holds a space, and runs its commands there."""

    maxDiff = None
    # Variables for every command.
    settings: ClassVar[dict[str, str]] = {}

    def setUp(self) -> None:
        name = self.enterContext(tempfile.TemporaryDirectory(prefix="ocelot test "))
        self.folder = Path(name).resolve()

    def write(self, name: str, contents: str | bytes) -> str:
        """Returns the name."""
        data = contents.encode() if isinstance(contents, str) else contents
        (self.folder / name).write_bytes(data)
        return name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def attempt(self, *command: str | Path, **variables: str) -> Result:
        """Runs a command that may end with any status."""
        return capture(command, self.settings | variables, self.folder)

    def execute(self, *command: str | Path, status: int = 0, **variables: str) -> Result:
        result = self.attempt(*command, **variables)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result
