"""Traces on disk: that they are the same each time, and what becomes of bad ones."""

import json
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import (
    DETOUR,
    DEVICES,
    ENVIRONMENT,
    HERE,
    HOSTILE,
    OCELOT,
    VARIED,
    Case,
    contents,
    launcher,
    rows_of,
)

FIRST_LAUNCH = "process-0/launch-000000"
# 3 instructions, 8 in each turn and `ret`; about four chunks.
SCATTER, SCATTER_EVENTS = "scatter:1:32:5000", 4 + 8 * 5000


class Recording(Case):
    def kernels(self, flags: str = "t") -> list[str]:
        return [row["kernel"] for row in self.export(f"{flags} --table dimensions")]

    def test_two_runs_give_the_same_bytes_whichever_stream_runs_first(self) -> None:
        launches = [f"{SCATTER}:1", *(f"{each}:0:{i % 3}" for i, each in enumerate(VARIED * 4))]
        self.launch("--trace a", *launches)
        self.launch("--trace b --threads 1", *launches)
        self.assertEqual(contents(self.folder / "a"), contents(self.folder / "b"))
        self.assertEqual(self.kernels("a"), [launch.split(":")[0] for launch in launches])

    def test_the_trace_holds_its_ptx(self) -> None:
        self.launch("--trace t", DETOUR)
        self.ocelot("trace export t -o kept.ptx")
        self.ocelot("trace export t -o KEPT.PTX")
        self.assertEqual(self.read("KEPT.PTX"), self.read("kept.ptx"))
        self.ocelot("run --trace again --", *launcher(DETOUR, ptx=self.folder / "kept.ptx"))
        self.assertEqual(self.export("t"), self.export("again"))
        branch = self.export("t --table code")[3]
        self.assertEqual(
            [branch[n] for n in ("guard", "text", "ptx_line")], ["%p", "bra LOOP;", "14"]
        )

    def test_filters(self) -> None:
        self.launch(
            "--trace t --trace-kernel d*r,exchange,tables --trace-launch 0,3- --trace-block 1-",
            *VARIED,
        )
        seen = {(row["launch"], row["kernel"], row["block_x"]) for row in self.export("t")}
        self.assertEqual(
            seen, {("0", "detour", "1"), ("4", "exchange", "1"), ("4", "exchange", "2")}
        )

    def test_a_filter_that_selects_nothing_is_pointed_out(self) -> None:
        self.assertIn(
            "selected no launch", self.launch("--trace t --trace-kernel det", DETOUR).stderr
        )

    @unittest.skipUnless("cpu" in DEVICES, "the cpu device is not built")
    def test_other_kernels_run_on_the_jit(self) -> None:
        flags = "--device cpu --jit-dump jit --trace t --trace-kernel detour"
        self.launch(flags, DETOUR, "lines:1:1")
        compiled = " ".join(map(str, contents(self.folder / "jit")))
        self.assertIn("lines", compiled)
        self.assertNotIn("detour", compiled)
        self.assertEqual(self.kernels(), ["detour"])

    def test_a_fault_is_the_last_event(self) -> None:
        self.launch("--trace t", "faulty:3:32", status=3)
        last = self.export("t")[-1]
        self.assertEqual((last["block_x"], last["pc"]), ("1", "4"))
        self.assertEqual(json.loads(last["addresses"]), [0] * 32)
        summary = self.ocelot("trace summary t")
        self.assertRegex(summary.stdout, r"(?s) 11 .* faulted +faulty.*Complete: +yes")

    def test_a_bulk_copy_of_a_wild_size_leaves_a_readable_trace(self) -> None:
        ptx = self.folder / "bulk.ptx"
        ptx.write_text(""".version 8.5\n.target sm_90\n.address_size 64
            .visible .entry bulk(.param .u64 memory, .param .u32 count) {
              .reg .b32 %n; .reg .b64 %m; .shared .align 16 .b8 tile[16];
              ld.param.u64 %m, [memory];
              ld.param.u32 %n, [count];
              cp.async.bulk.global.shared::cta.bulk_group [%m], [tile], %n;
              ret;
            }""")
        self.ocelot("run --trace t --", *launcher(f"bulk:1:1:{2**32 - 16}", ptx=ptx), status=3)
        self.assertEqual([row["bytes"] for row in self.export("t --table accesses")], [str(2**24)])

    def test_processes_share_a_trace_wherever_they_work(self) -> None:
        script = 'mkdir d; "$@" detour:1:1 & (cd d && "$@" lines:1:1); wait'
        flags = "run --trace t --generator-output out --coverage c.info -- sh -c"
        self.ocelot(flags, script, "sh", *launcher())
        stored = {(row["process"], row["kernel"]) for row in self.export("t --table dimensions")}
        self.assertEqual({process for process, _ in stored}, {"0", "1"})
        self.assertEqual({kernel for _, kernel in stored}, {"detour", "lines"})
        live = rows_of(self.read("out/parallelism.csv"))
        self.assertEqual({(row["process"], row["kernel"]) for row in live}, stored)
        self.assertEqual(self.read("c.info").count("end_of_record"), 2)

    def test_a_trace_of_version_1_is_read(self) -> None:
        """It holds the launches of VARIED, whose values check_metrics.py explains."""
        shutil.copytree(HERE / "version-1", self.folder / "t")
        self.assertRegex(self.ocelot("trace summary t").stdout, r"(?s) 173\n.*Complete: +yes")
        for flags, column, values in (
            ("activity-factor --kernel detour", "thread_instructions", [944]),
            ("branch-divergence", "divergent_branches", [2, 1, 1, 0, 0]),
            ("counters", "global_load_sectors", [0, 0, 0, 2 * 37, 0]),
            ("counters", "shared_load_conflicts", [0, 0, 0, 0, 3 * 62]),
        ):
            self.assertEqual(
                [int(row[column]) for row in self.export(f"t --table {flags}")], values
            )


class Overwriting(Case):
    def test_a_trace_is_replaced_only_when_asked(self) -> None:
        self.launch("--trace t", DETOUR, DETOUR)
        (self.folder / "t/notes").write_text("mine")
        before = contents(self.folder / "t")
        self.assertIn("add --overwrite", self.launch("--trace t", "lines:1:1", status=2).stderr)
        self.assertEqual(contents(self.folder / "t"), before)
        self.launch("--trace t --overwrite", "lines:1:1")
        self.assertEqual([row["kernel"] for row in self.export("t --table dimensions")], ["lines"])
        self.assertEqual(self.read("t/notes"), "mine")

    def test_other_folders_and_files_are_never_replaced(self) -> None:
        (self.folder / "t").mkdir()
        (self.folder / "t/notes").write_text("mine")
        for path, message in {"t": "holds no trace", "t/notes": "cannot make the folder"}.items():
            self.assertIn(message, self.launch(f"--overwrite --trace {path}", status=2).stderr)
        self.assertIn("add --overwrite", self.launch("--timeline t/notes", status=2).stderr)
        self.assertEqual(contents(self.folder / "t"), {Path("notes"): b"mine"})

    def test_a_mistyped_program_leaves_nothing_in_the_way(self) -> None:
        self.ocelot("run --trace t --timeline t.json -- ./missing", status=127)
        self.launch("--trace t --timeline t.json", DETOUR)


class CutShort(Case):
    def assert_readable_prefix(self, least_events: int) -> None:
        summary = self.ocelot("trace summary t")
        self.assertRegex(summary.stdout, r"(?s)truncated +scatter.*Complete: +no")
        self.assertIn("read up to its last whole chunk", summary.stderr)
        exported = self.ocelot("trace export t --table activity-factor")
        self.assertIn("the trace is incomplete", exported.stderr)
        events = int(rows_of(exported.stdout)[0]["warp_instructions"])
        self.assertGreaterEqual(events, least_events)
        self.assertIn(f"after {events} warp instructions", summary.stderr)

    def test_a_full_disk(self) -> None:
        result = subprocess.run(
            [OCELOT, "run", "--trace", "t", "--", *launcher(SCATTER, DETOUR)],
            env=ENVIRONMENT,
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        )
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "cannot write .*launch-000000: .*; tracing stops here")
        self.assert_readable_prefix(1000)

    def test_a_killed_run(self) -> None:
        command = [str(OCELOT), "run", "--trace", "t", "--", *launcher("scatter:1:32:4000000000")]
        file = self.folder / "t" / FIRST_LAUNCH
        with subprocess.Popen(command, env=ENVIRONMENT, cwd=self.folder) as program:
            while program.poll() is None and not (file.exists() and file.stat().st_size > 300_000):
                time.sleep(0.01)
            program.send_signal(signal.SIGKILL)
        self.assert_readable_prefix(1000)
        self.assertIn("process 0 has no end", self.ocelot("trace summary t").stderr)

    def test_what_is_left_is_the_beginning(self) -> None:
        self.launch("--trace t", SCATTER)
        whole = self.ocelot("trace export t").stdout
        self.assertEqual(whole.count("\n"), 1 + SCATTER_EVENTS)
        file = self.folder / "t" / FIRST_LAUNCH
        data = file.read_bytes()
        for size in (len(data) - 1, len(data) // 2, 100, 20, 3, 0):
            file.write_bytes(data[:size])
            result = self.ocelot("trace export t")
            self.assertTrue(whole.startswith(result.stdout), size)
            self.assertIn("the trace is incomplete", result.stderr)

    def test_a_missing_launch_is_noticed(self) -> None:
        self.launch("--trace t", DETOUR, DETOUR)
        (self.folder / "t" / FIRST_LAUNCH).unlink()
        self.assertIn("holds 1 of its 2 launches", self.ocelot("trace summary t").stderr)

    def test_an_export_to_a_full_disk_fails(self) -> None:
        self.launch("--trace t", DETOUR)
        result = self.ocelot("trace export t --format jsonl -o /dev/full", status=1)
        self.assertIn("No space left", result.stderr)


class Refusals(Case):
    def assert_refused(self, name: str, change: slice, data: bytes, message: str) -> None:
        [file] = (self.folder / "t").glob(name)
        original = file.read_bytes()
        changed = bytearray(original)
        changed[change] = data
        file.write_bytes(changed)
        for action in ("summary", "export", "report"):
            result = self.ocelot(f"trace {action} t", status=2)
            self.assertRegex(result.stderr, f"^ocelot: error: .*{file.name} {message}")
            self.assertEqual(result.stdout, "")
        file.write_bytes(original)

    def test_damage(self) -> None:
        self.launch("--trace t", SCATTER)
        for name in (FIRST_LAUNCH, "process-0/module-*", "process-0/end"):
            for place in (slice(0, 4), slice(28, 32), slice(-4, None)):
                self.assert_refused(name, place, b"oops", "is damaged")
        self.assert_refused(FIRST_LAUNCH, slice(150_000, 150_004), b"oops", "is damaged")
        self.assert_refused("process-0/module-*", slice(100, None), b"", "is damaged")
        self.assert_refused("ocelot-trace", slice(0, None), b"", "is damaged")

    def test_a_later_version(self) -> None:
        self.launch("--trace t", DETOUR)
        message = "cannot be read: it has format version 2, .* use a newer Ocelot"
        self.assert_refused("ocelot-trace", slice(-2, None), b"2\n", message)
        self.assert_refused(FIRST_LAUNCH, slice(8, 9), b"\2", message)

    def test_mistakes_on_the_command_line(self) -> None:
        self.launch("--trace t", DETOUR)
        for words, message in {
            "trace": "expected summary, export or report",
            "trace summary": "no trace is named",
            "trace summary absent": "does not exist",
            "trace summary t/process-0": "is not a trace",
            "trace export t --format xml": "expected csv, jsonl, dot or ptx",
            "trace export t --table nothing": "no generator 'nothing'",
            "trace export t --launch one": "--launch is 'one'",
            "trace summary t --html x": "unrecognised option '--html'",
            "profile --json p.json": "no program is named",
            "profile --html no/such/file -- echo ran": "cannot write no/such/file",
        }.items():
            with self.subTest(words):
                result = self.ocelot(words, status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")


class HostileText(Case):
    def test_it_stays_text(self) -> None:
        name = self.record_hostile_trace()

        row = self.export("t --table code")[0]
        self.assertEqual((row["kernel"], row["file"]), (name, "'=cmd <b>,'x'.cu"))
        line = self.ocelot("trace export t --table code --format jsonl").stdout.splitlines()[0]
        self.assertEqual(json.loads(line)["file"], "=cmd <b>,'x'.cu")

        dot = self.ocelot("trace export t --format dot").stdout
        quoted = HOSTILE.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        self.assertIn(f"{quoted} [31m\N{REPLACEMENT CHARACTER}\\l", dot)

        self.assertNotIn("\x1b", self.ocelot("trace report t --html r.html").stdout)
        data = self.read("r.html").partition('type="application/json">')[2].partition("<")[0]
        [kernel] = json.loads(data)
        self.assertEqual(kernel["name"], name)
        self.assertTrue(kernel["files"][0]["lines"][1][1].startswith(HOSTILE))


if __name__ == "__main__":
    unittest.main()
