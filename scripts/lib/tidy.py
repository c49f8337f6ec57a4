#!/usr/bin/env python3
"""Runs clang-tidy on the given files, from the project's root.

Nearly all of clang-tidy's time goes to library headers, so sources with the same flags are checked
as one translation unit. A source that passed is not checked again until it, a project header that
it includes, its flags or the configuration changes.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CLANG = "clang++-19"
CLANG_TIDY = "clang-tidy-19"
CONFIGURATION = Path(".clang-tidy")
BATCH_SIZE = 24
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
ERROR = re.compile(r"^(.+?):\d+:\d+: (?:fatal )?error", re.MULTILINE)
# Warnings are the compiler's business, and optimisation levels would only split batches.
IGNORED_FLAG = re.compile(r"-W|-O|-fPI[CE]$|-fno-semantic-interposition$|-D\w+_EXPORTS$")


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]

    @functools.cached_property
    def inputs(self) -> list[Path]:
        """The source and the project's headers that it reaches."""
        found = [self.path]
        for path in found:  # grows while it is walked
            found += [header for header in included_by(path) if header not in found]
        return found

    def digest(self) -> str:
        # Without the root, so that the marks hold in another checkout.
        identity = repr((tool_version(), self.path, self.flags)).replace(str(Path.cwd()), "")
        digest = hashlib.sha256(identity.encode())
        for path in (CONFIGURATION, *self.inputs):
            digest.update(path.read_bytes())
        return digest.hexdigest()


@functools.cache
def tool_version() -> bytes:
    return subprocess.check_output([CLANG_TIDY, "--version"])


@functools.cache
def included_by(path: Path) -> list[Path]:
    names = INCLUDE.findall(path.read_text())
    candidates = (folder / name for name in names for folder in (path.parent, Path.cwd()))
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]


def read_sources(build: Path) -> list[Source]:
    sources: dict[Path, Source] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = tuple(w for w in words[1 : words.index("-o")] if not IGNORED_FLAG.match(w))
        path = Path(entry["file"]).resolve()
        if path.is_file() and path.suffix == ".cpp":
            sources.setdefault(path, Source(path, flags))
    return [sources[path] for path in sorted(sources)]


def select(sources: Sequence[Source], files: Sequence[Path]) -> list[Source]:
    """The sources among `files`, and for each other file one source that includes it."""
    chosen = [source for source in sources if source.path in files]
    for file in files:
        if not any(file in source.inputs for source in chosen):
            chosen += [source for source in sources if file in source.inputs][:1]
    return chosen


@contextmanager
def joined(batch: Sequence[Source]) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source.path}"\n' for source in batch)
        unit.flush()
        yield unit.name


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True)


def compatible_batches(batch: list[Source]) -> list[list[Source]]:
    """Splits `batch` where its files' private names collide."""
    if len(batch) == 1:
        return [batch]
    with joined(batch) as unit:
        result = run(CLANG, "-fsyntax-only", "-ferror-limit=0", "-w", *batch[0].flags, unit)
    if result.returncode == 0:
        return [batch]
    blamed = set(map(Path, ERROR.findall(result.stderr)))
    evicted = [source for source in batch[1:] if source.path in blamed] or batch[len(batch) // 2 :]
    kept = [source for source in batch if source not in evicted]
    return compatible_batches(kept) + compatible_batches(evicted)


def check(batch: list[Source], passed: Path) -> str:
    """Returns the findings, and leaves a mark in `passed` for each source that has none."""
    findings = ""
    for part in compatible_batches(batch):
        digests = [source.digest() for source in part]
        with joined(part) as unit:
            result = run(
                CLANG_TIDY, "--quiet", f"--config-file={CONFIGURATION}", unit, "--", *part[0].flags
            )
        blamed = {Path(name).resolve() for name in ERROR.findall(result.stdout)}
        if result.returncode != 0:
            findings += result.stdout or result.stderr
            if not blamed or "clang-diagnostic-error" in result.stdout:
                continue
        for source, digest in zip(part, digests):
            if blamed.isdisjoint(source.inputs):
                (passed / digest).touch()
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    passed = options.build / "tidy-passed"
    passed.mkdir(exist_ok=True)

    # Files that were added since the last build must be in the list of commands.
    subprocess.run(["ninja", "--quiet", "-C", options.build, "build.ninja"], capture_output=True)
    sources = select(read_sources(options.build), [file.resolve() for file in options.files])
    groups: dict[tuple[str, ...], list[Source]] = defaultdict(list)
    for source in sources:
        if not (passed / source.digest()).exists():
            groups[source.flags].append(source)
    batches = [g[i : i + BATCH_SIZE] for g in groups.values() for i in range(0, len(g), BATCH_SIZE)]
    batches.sort(key=len, reverse=True)

    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(lambda batch: check(batch, passed), batches):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    print(f"{len(sources)} sources, {sum(map(len, batches))} of them new or changed")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
