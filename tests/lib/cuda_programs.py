"""Compiles CUDA programs into a cache, and runs each in a folder of its own."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

REPORT_LINES = 20


class CaseFailure(Exception):
    """A case did not pass, or could not be judged; the message is the report."""


def lines_of(data: bytes) -> list[str]:
    return data.decode(errors="replace").splitlines()


def excerpt(lines: Sequence[str]) -> str:
    shown = [line[:200] for line in lines[:REPORT_LINES]]
    if len(lines) > REPORT_LINES:
        shown.append(f"... {len(lines) - REPORT_LINES} more lines")
    return "".join(f"\n    {line}" for line in shown)


def compile_once(command: Sequence[str], source: Path, cache: Path, digest: str) -> Path:
    """Runs the compiler beside the source, unless the cache has a program with that digest."""
    program = cache / f"{source.stem}-{digest[:20]}"
    if not program.exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            output = Path(scratch) / "prog"
            result = subprocess.run(
                [*command, "-o", output],
                cwd=source.parent,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            if result.returncode != 0:
                raise CaseFailure("does not compile" + excerpt(lines_of(result.stdout)))
            output.replace(program)
    return program


def run_alone(launcher: Sequence[str], program: Path, timeout: float) -> tuple[int, bytes, bytes]:
    """Runs `LAUNCHER... ./prog` in an empty folder. Returns its status, stdout and stderr."""
    with tempfile.TemporaryDirectory(prefix="ocelot-case-") as folder:
        shutil.copy(program, Path(folder) / "prog")
        try:
            process = subprocess.Popen(
                [*launcher, "./prog"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise CaseFailure(f"cannot start: {error}") from error
        with process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise CaseFailure(f"timed out after {timeout:g} s") from None
    return process.returncode, stdout, stderr


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_case_options(parser: argparse.ArgumentParser, cache_name: str) -> None:
    def folder(text: str) -> Path:
        return Path(text).resolve()

    cache = Path(tempfile.gettempdir(), f"{cache_name}-{os.getuid()}").resolve()
    add = parser.add_argument
    add("--match", type=regex, default="", metavar="REGEX", help="only cases whose name matches")
    add("--jobs", type=positive, default=os.cpu_count() or 1, metavar="N", help="cases at a time")
    add("--timeout", type=float, default=60.0, metavar="S", help="limit for one run (default 60)")
    add("--cache", type=folder, default=cache, metavar="DIR", help="keeps the compiled programs")
