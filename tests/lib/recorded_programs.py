"""The programs of tests/hardware/programs. Its README.md has the conventions."""

import difflib
import hashlib
import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from cuda_programs import CaseFailure, compile_once, excerpt, lines_of, run_alone
from toolkit import Toolkit

DEFAULT_ARCH = "-arch=sm_80"
DEFAULT_STD = "-std=c++17"
ARCH_FLAG = re.compile(r"-arch\b|--gpu-architecture\b|-gencode\b|--generate-code\b")
STD_FLAG = re.compile(r"--?std\b")
CUDART_FLAG = re.compile(r"--?cudart\b")
FLAGS_LINE = re.compile(r"^// nvcc:(.*)$", re.MULTILINE)
LOCAL_INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
NVCC_SETTINGS = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN")
PART_SUFFIX = ".part.cu"


@dataclass(frozen=True)
class Case:
    name: str
    source: Path

    @property
    def expected(self) -> Path:
        return self.source.with_suffix(".expected")

    def units(self) -> list[Path]:
        part = self.source.with_name(self.source.stem + PART_SUFFIX)
        return [self.source, part] if part.is_file() else [self.source]

    def inputs(self) -> list[Path]:
        """The translation units and every file they include with quotes."""
        found = self.units()
        for path in found:  # grows while it is walked
            for name in LOCAL_INCLUDE.findall(path.read_bytes()):
                header = (path.parent / os.fsdecode(name)).resolve()
                if header.is_file() and header not in found:
                    found.append(header)
        return found

    def flags(self, static: bool) -> list[str]:
        line = FLAGS_LINE.search(self.source.read_text(errors="replace"))
        flags = shlex.split(line.group(1)) if line else []
        cudart = "-cudart=static" if static else "-cudart=shared"
        defaults = [(ARCH_FLAG, DEFAULT_ARCH), (STD_FLAG, DEFAULT_STD), (CUDART_FLAG, cudart)]
        return [flag for kind, flag in defaults if not any(map(kind.match, flags))] + flags


def difference(old: bytes, new: bytes, old_name: str, new_name: str) -> str:
    diff = difflib.unified_diff(lines_of(old), lines_of(new), old_name, new_name, n=0, lineterm="")
    return excerpt(list(diff) or ["(only line endings or undecodable bytes differ)"])


def build(case: Case, toolkit: Toolkit, cache: Path, static: bool) -> Path:
    flags = case.flags(static) + toolkit.stub_flags() + toolkit.runpath_flags()
    settings = [os.environ.get(name) for name in NVCC_SETTINGS]
    digest = hashlib.sha256(repr((toolkit.nvcc, toolkit.version, flags, settings)).encode())
    for path in case.inputs():
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    command = [toolkit.nvcc, *(unit.name for unit in case.units()), *flags]
    return compile_once(command, case.source, cache, digest.hexdigest())


def execute(program: Path, launcher: list[str], timeout: float) -> bytes:
    """Returns the standard output of a run that must succeed."""
    status, stdout, stderr = run_alone(launcher, program, timeout)
    if status != 0:
        reason = f"exit status {status}" if status > 0 else f"killed by signal {-status}"
        raise CaseFailure(reason + excerpt(lines_of(stdout)[-5:] + lines_of(stderr)[-10:]))
    return stdout


def find_cases(roots: list[Path], pattern: re.Pattern[str]) -> list[Case]:
    cases: list[Case] = []
    for root in roots:
        if not root.is_dir():
            sys.exit(f"replay: {root} is not a folder")
        for source in sorted(root.rglob("*.cu")):
            name = source.relative_to(root).with_suffix("").as_posix()
            if not source.name.endswith(PART_SUFFIX) and pattern.search(name):
                cases.append(Case(name, source.resolve()))
    return cases
