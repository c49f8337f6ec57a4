"""What the tests of `ocelot ptx` share. Each test runs in a scratch folder with the fixtures."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "lib"))

from harness import ScratchCase, environment

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_FOLDER"]).resolve()
NVCC = Path(os.environ["NVCC"])
DEVICES = os.environ["DEVICES"].split(",")
HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"


class ToolTest(ScratchCase):
    def setUp(self) -> None:
        super().setUp()
        for fixture in [*HERE.glob("*.ptx"), *HERE.glob("*.yaml")]:
            shutil.copy(fixture, self.folder)
        self.errors = ""

    def ptx(self, *words: str | Path, status: int = 0, stdin: str | bytes = b"") -> str:
        """Returns the standard output, and keeps the standard error in `errors`."""
        result = subprocess.run(
            [BUILD / "bin/ocelot", "ptx", *words],
            cwd=self.folder,
            env=environment(),
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            check=False,
        )
        self.errors = result.stderr.decode(errors="replace")
        self.assertEqual(result.returncode, status, self.errors)
        return result.stdout.decode()

    def refuses(self, message: str, *words: str | Path, status: int = 1) -> None:
        self.assertEqual(self.ptx(*words, status=status), "")
        self.assertIn(message, self.errors)
        self.assertIn("ocelot: error: ", self.errors)
