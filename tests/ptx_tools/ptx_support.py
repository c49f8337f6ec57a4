"""What the tests of `ocelot ptx` share. Each test runs in a scratch folder with the fixtures."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_FOLDER"]).resolve()
NVCC = Path(os.environ["NVCC"])
DEVICES = os.environ["DEVICES"].split(",")
HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a b")))
        for fixture in [*HERE.glob("*.ptx"), *HERE.glob("*.yaml")]:
            shutil.copy(fixture, self.folder)
        self.errors = ""

    def write(self, name: str, contents: str | bytes) -> str:
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )
        return name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def ptx(self, *words: str | Path, status: int = 0, stdin: str | bytes = b"") -> str:
        """Returns the standard output, and keeps the standard error in `errors`."""
        result = subprocess.run(
            [BUILD / "bin/ocelot", "ptx", *words],
            cwd=self.folder,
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
