"""Runs seeded random kernels on two devices and compares their outputs bit for bit.

With --passes, the second device gets the kernels after those passes.
"""

import argparse
import contextlib
import lzma
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from oracle.runner import positive

from .case import Case, digest, read_cases
from .device import Device, Failure
from .generate import generate
from .passes import Optimiser, PassError, random_order, unrounded
from .shrink import shrink

_ROOT = Path(__file__).resolve().parents[3]
_AGREE = "agree"


@dataclass(frozen=True)
class Verdict:
    kind: str
    detail: str = ""
    expected: str | None = None


@contextlib.contextmanager
def _device(name: str, options: argparse.Namespace) -> Iterator[Device]:
    launcher = [] if name == "gpu" else [str(options.ocelot), "run", "--device", name, "--"]
    device = Device(name, launcher, options.timeout, Optimiser(options.ocelot, options.ptxas))
    try:
        yield device
    finally:
        device.stop()


def _case(seed: int) -> Case:
    program, launch = generate(seed)
    return Case(seed, launch, program.text())


def _pass_chooser(options: argparse.Namespace) -> Callable[[int], str]:
    """Gives the list of passes for a seed."""
    if options.passes != "random":
        return lambda _: str(options.passes)
    names = Optimiser(options.ocelot).names()
    return lambda seed: random_order(seed, names)


def _with_passes(case: Case, passes: str) -> Case:
    return replace(case, ptx=unrounded(case.ptx), passes=passes) if passes else case


def _compare(case: Case, reference: Device, subject: Device) -> Verdict:
    right = reference.run(replace(case, passes=""))
    if isinstance(right, Failure):
        return Verdict(f"{reference.name}: {right.reason}", right.messages)
    output = subject.run(case)
    if isinstance(output, Failure):
        return Verdict(f"{subject.name}: {output.reason}", output.messages, digest(right))
    if output == right:
        return Verdict(_AGREE)
    wanted, got = (memoryview(data).cast("I") for data in (right, output))
    wrong = [index for index in range(len(got)) if got[index] != wanted[index]]
    samples = (f"word {i}: {got[i]:#010x}, not {wanted[i]:#010x}" for i in wrong[:4])
    summary = f"{len(wrong)} words on {subject.name} differ from those on {reference.name}"
    return Verdict("results differ", "\n".join([summary, *samples]), digest(right))


def _save_failure(
    seed: int, passes: str, first: Verdict, devices: list[Device], folder: Path | None
) -> str:
    """Writes the shrunk case to `folder`, or with no folder returns its text."""
    program, launch = generate(seed)
    verdict, kept = first, passes.split(",")

    def case_under(names: list[str]) -> Case:
        return _with_passes(Case(seed, launch, program.text()), ",".join(names))

    def fails_under(names: list[str]) -> bool:
        nonlocal verdict
        now = _compare(case_under(names), *devices)
        verdict = now if now.kind == first.kind else verdict
        return now.kind == first.kind

    # Without a working reference, an invalid kernel would pass for the same failure.
    if first.expected:
        for index in reversed(range(len(kept))):
            fewer = kept[:index] + kept[index + 1 :]
            kept = fewer if fewer and fails_under(fewer) else kept
        shrink(program, lambda: fails_under(kept))
    comments = "".join(f"// {line}\n" for line in [verdict.kind, *verdict.detail.splitlines()])
    text = comments + replace(case_under(kept), expected=verdict.expected).text()
    if folder is None:
        return text
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"seed-{seed}.ptx"
    path.write_text(text)
    return str(path)


def _read_log(path: Path | None, seeds: range) -> dict[int, str]:
    lines = path.read_text().splitlines() if path and path.exists() else []
    entries = (line.partition(" ") for line in lines)
    return {int(seed): kind for seed, _, kind in entries if int(seed) in seeds}


def _run(options: argparse.Namespace) -> int:
    kinds = _read_log(options.log, options.seeds)
    pending = [seed for seed in options.seeds if seed not in kinds]
    queue, interrupted, start = iter(pending), Event(), time.monotonic()
    passes_for = _pass_chooser(options)

    def work() -> None:
        with (
            _device(options.reference, options) as first,
            _device(options.device, options) as second,
        ):
            for seed in queue:
                passes = passes_for(seed)
                verdict = _compare(_with_passes(_case(seed), passes), first, second)
                if interrupted.is_set():
                    return
                if verdict.kind != _AGREE:
                    report = verdict.detail
                    if options.shrink:
                        report = _save_failure(
                            seed, passes, verdict, [first, second], options.failures
                        )
                    title = f"seed {seed} {passes}".strip()
                    print(f"FAIL {title}: {verdict.kind}\n{report}", flush=True)
                kinds[seed] = verdict.kind
                if options.log:
                    with options.log.open("a") as log:
                        log.write(f"{seed} {verdict.kind}\n")

    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            for job in [pool.submit(work) for _ in range(options.jobs)]:
                job.result()
        finally:
            interrupted.set()

    counts = Counter(kinds.values())
    passed = counts.pop(_AGREE, 0)
    for kind, count in counts.most_common():
        print(f"{count:6} {kind}")
    print(f"{len(pending)} kernels ran now, in {time.monotonic() - start:.0f} s")
    print(f"{passed} passed, {counts.total()} failed")
    return int(bool(counts))


def _record(options: argparse.Namespace) -> int:
    with _device(options.device, options) as device:
        for seed in options.seeds:
            case = _case(seed)
            output = device.run(case)
            if isinstance(output, Failure):
                sys.exit(f"seed {seed}: {output.reason}\n{output.messages}")
            print(replace(case, expected=digest(output)).text(), end="", flush=True)
    return 0


def _replay(options: argparse.Namespace) -> int:
    cases = [(path, case) for path in options.files for case in read_cases(path)[: options.first]]
    failed, passes_for = 0, _pass_chooser(options)
    with _device(options.device, options) as device:
        for path, case in cases:
            output = device.run(replace(case, passes=passes_for(case.seed) or case.passes))
            if isinstance(output, Failure):
                problem = f"{output.reason}\n{output.messages}"
            elif digest(output) != case.expected:
                problem = f"the output's digest is {digest(output)}, not {case.expected}"
            else:
                continue
            failed += 1
            print(f"FAIL {path.name}, seed {case.seed}: {problem}", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return int(failed > 0)


def _show(options: argparse.Namespace) -> int:
    for seed in options.seeds:
        print(_case(seed).text(), end="")
    return 0


def seed_range(text: str) -> range:
    first, colon, end = text.partition(":")
    seeds = range(int(first), int(end) if colon else int(first) + 1)
    if not seeds:
        raise argparse.ArgumentTypeError(f"{text} is empty")
    return seeds


def _parser() -> argparse.ArgumentParser:
    seeds = argparse.ArgumentParser(add_help=False)
    seeds.add_argument("seeds", type=seed_range, help="SEED, or FIRST:END without END")
    device = argparse.ArgumentParser(add_help=False)
    names = ("cpu", "emulator", "gpu")
    device.add_argument("--device", choices=names, default="cpu", help="gpu is the real driver")
    device.add_argument("--ocelot", type=Path, default=_ROOT / "build/bin/ocelot", metavar="PATH")
    device.add_argument("--timeout", type=float, default=60, metavar="S", help="per kernel (60)")
    device.add_argument("--ptxas", metavar="PATH", help="must accept what passes make of a kernel")
    passes = argparse.ArgumentParser(add_help=False)
    passes.add_argument("--passes", default="", metavar="LIST", help="or random: an order by seed")

    parser = argparse.ArgumentParser(description=__doc__)
    verb = parser.add_subparsers(required=True, dest="verb").add_parser
    run = verb(
        "run", parents=[seeds, device, passes], help="compare two devices and shrink the failures"
    )
    run.add_argument("--reference", choices=names, default="emulator")
    run.add_argument("--jobs", type=positive, default=1, metavar="N")
    run.add_argument("--failures", type=Path, metavar="DIR", help="save them here; else print them")
    run.add_argument("--no-shrink", dest="shrink", action="store_false", help="only list failures")
    run.add_argument("--log", type=Path, metavar="FILE", help="add verdicts; skip seeds found here")
    verb("record", parents=[seeds, device], help="print cases with a device's results")
    replay = verb("replay", parents=[device, passes], help="check a device against saved cases")
    replay.add_argument("files", type=Path, nargs="+")
    replay.add_argument("--first", type=positive, metavar="N", help="only N cases of each file")
    verb("show", parents=[seeds], help="print cases; run nothing")
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    verbs = {"run": _run, "record": _record, "replay": _replay, "show": _show}
    try:
        return verbs[options.verb](options)
    except (OSError, ValueError, KeyError, lzma.LZMAError, PassError) as error:
        parser.exit(2, f"fuzz: {error}\n")
    except KeyboardInterrupt:
        return 130
