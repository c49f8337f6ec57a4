"""Runs cases in a child process, so that a fault, a crash or a hang fails one case only."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, Pipe

from oracle.driver import Driver, DriverError

from .case import Case
from .passes import Optimiser, PassError


@dataclass(frozen=True)
class Failure:
    reason: str
    messages: str = ""
    """The end of what the process wrote to standard error."""


class Device:
    """A child under `launcher`, started on demand and replaced after a failure."""

    def __init__(
        self, name: str, launcher: Sequence[str], timeout: float, optimiser: Optimiser
    ) -> None:
        self._optimiser = optimiser
        self.name = name
        self._launcher = launcher
        self._timeout = timeout
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._messages = tempfile.TemporaryFile("w+")

    def run(self, case: Case) -> bytes | Failure:
        if case.passes:
            try:
                case = replace(case, ptx=self._optimiser.apply(case.ptx, case.passes))
                self._optimiser.validate(case.ptx)
            except PassError as error:
                reason, _, messages = str(error).partition("\n")
                return Failure(reason, messages)
        process, pipe = self._child or self._start()
        self._messages.seek(0)
        self._messages.truncate()
        reply: bytes | Failure = Failure(f"no answer within {self._timeout:g} s")
        try:
            pipe.send(case)
            if pipe.poll(self._timeout):
                reply = pipe.recv()
        except (EOFError, ConnectionError):
            reply = Failure(f"the process ended with status {process.wait()}")
        if isinstance(reply, Failure):
            self.stop()
            self._messages.seek(0)
            return Failure(reply.reason, self._messages.read()[-2000:])
        return reply

    def stop(self) -> None:
        if self._child:
            process, pipe = self._child
            self._child = None
            pipe.close()
            process.kill()
            process.wait()

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        ours, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [*self._launcher, sys.executable, "-c", f"import {__name__} as m; m.serve()"],
                stdin=theirs.fileno(),
                stderr=self._messages,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self._child = process, ours
        return self._child


def serve() -> None:
    """The child's side. Its standard input is the connection."""
    with Connection(0) as pipe, contextlib.suppress(EOFError, KeyboardInterrupt):
        try:
            driver = Driver()
            while True:
                case: Case = pipe.recv()
                launch = case.launch
                shapes = launch.grid, launch.block, launch.scalars
                pipe.send(driver.run(case.ptx, case.inputs(), launch.output_bytes, *shapes))
        except DriverError as error:
            pipe.send(Failure(str(error)))
            pipe.recv()  # The parent ends this process once it has read the reply.
