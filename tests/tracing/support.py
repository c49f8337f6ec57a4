"""What the tests of this folder share. The variable BUILD_FOLDER says what they test."""

import csv
import io
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "lib"))

from harness import Result, ScratchCase, environment, for_linked_program

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_FOLDER"])
OCELOT = BUILD / "bin/ocelot"
PROGRAMS = BUILD / "tests/tracing"
DEVICES = os.environ.get("DEVICES", "emulator").split()
PAPER = HERE / "paper.ptx"
DETOUR = "detour:2:48"
# Between them they have every kind of event.
VARIED = (DETOUR, "reordered:1:32", "tables:1:32", "accesses:2:32", "exchange:3:64")
# It ends strings, elements and fields in each format that we write.
HOSTILE = '=1+1, "</script><img src=x onerror=alert(1)> \\N &amp; }'
SETTINGS = {"OCELOT_DEVICE": "emulator", "OCELOT_JIT_CACHE": "none"}
LINKED = for_linked_program(BUILD)
ENVIRONMENT = environment(**SETTINGS)

Row = dict[str, str]


def launcher(*launches: str, ptx: Path = PAPER) -> list[str]:
    return [sys.executable, "-S", str(HERE / "launch.py"), str(ptx), *launches]


def rows_of(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text)))


def contents(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


class Case(ScratchCase):
    settings = SETTINGS

    def ocelot(self, words: str, *more: str | Path, status: int = 0, **variables: str) -> Result:
        return self.execute(OCELOT, *words.split(), *more, status=status, **variables)

    def launch(self, flags: str, *launches: str, status: int = 0) -> Result:
        return self.ocelot(f"run {flags} --", *launcher(*launches), status=status)

    def export(self, flags: str) -> list[Row]:
        return rows_of(self.ocelot(f"trace export {flags}").stdout)

    def record_hostile_trace(self) -> str:
        """Traces `detour` to t, with hostile source lines and names. Returns its name."""
        name = "_Z" + "13__proto__$cmd" + "IJ1aS0_EEvv"
        source = self.folder / "=cmd <b>,'x'.cu"
        source.write_bytes(HOSTILE.encode().join([b""] + [b"\x1b[31m\xff\r\n"] * 9))
        ptx = self.folder / "hostile.ptx"
        ptx.write_text(PAPER.read_text().replace("paper.cu", source.name).replace("detour", name))
        self.ocelot("run --trace t --", *launcher(f"{name}:2:48", ptx=ptx))
        return "__proto__$cmd<a, a>"
