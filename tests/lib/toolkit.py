"""Finds NVIDIA's compiler, and gives it paths."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


def find_tool(variable: str, name: str) -> str:
    path = shutil.which(os.environ.get(variable) or name)
    if path is None:
        sys.exit(f"{Path(sys.argv[0]).name}: {name} not found; put it on PATH or set {variable}")
    return os.path.abspath(path)


def for_linker(path: Path) -> str:
    """nvcc hands the value of -Xlinker to a shell as it is."""
    return re.sub(r"[^\w/.+@-]", r"\\\g<0>", str(path))


@dataclass(frozen=True)
class Toolkit:
    nvcc: str
    version: str
    # The folder of its libcudart.so.
    libraries: Path | None

    @staticmethod
    def find() -> "Toolkit":
        nvcc = find_tool("NVCC", "nvcc")
        version = subprocess.run([nvcc, "--version"], capture_output=True, text=True).stdout
        root = Path(nvcc).resolve().parent.parent
        folders = [*sorted(root.glob("targets/*/lib")), root / "lib64", root / "lib"]
        found = (folder for folder in folders if (folder / "libcudart.so").exists())
        return Toolkit(nvcc, version, next(found, None))

    def runpath_flags(self) -> list[str]:
        """RUNPATH, unlike RPATH, yields to a launcher's LD_LIBRARY_PATH."""
        if self.libraries is None:
            return []
        return [f"-Xlinker=--enable-new-dtags,-rpath,{for_linker(self.libraries)}"]

    def stub_flags(self) -> list[str]:
        return [f"-L{self.libraries}/stubs"] if self.libraries else []
