"""Plug-ins, the C++ interface, timelines and `ocelot profile`, with whole programs."""

import itertools
import json
import unittest
from typing import Any

from support import BUILD, DETOUR, DEVICES, HERE, LINKED, OCELOT, PROGRAMS, VARIED, Case, launcher

Event = dict[str, Any]
EXAMPLE = BUILD / "examples/plugin.so"
HOOK_LOG = PROGRAMS / "hook_log.so"
# To LeakSanitizer, a child of `fork` has lost all that its parent's other threads held.
NO_LEAK_CHECK = "detect_leaks=0"


class Plugins(Case):
    def hooks(self, *launches: str, status: int = 0) -> list[str]:
        command = ("--trace", "t", "--", *launcher(*launches))
        return self.ocelot("run --plugin", HOOK_LOG, *command, status=status).stdout.splitlines()

    def test_the_example_live_and_offline(self) -> None:
        self.assertLess(len((HERE / "../../examples/plugin.cpp").read_text().splitlines()), 40)
        (self.folder / "p.so").symlink_to(EXAMPLE)
        expected = "detour: 2 splits at @%p bra LOOP;\n"
        self.assertEqual(self.launch("--plugin p.so --trace t", DETOUR).stdout, expected)
        self.assertEqual(self.ocelot("trace report t --plugin p.so").stdout, expected)

    def test_hooks_come_in_the_same_order_offline(self) -> None:
        live = self.hooks(*VARIED, "faulty:3:1", status=3)
        self.assertEqual(live, self.ocelot("trace report t --plugin", HOOK_LOG).stdout.splitlines())
        fault = ["event 4 1 0 1 1 1", "finish 2", "destroyed"]
        self.assertEqual(live[-4:], ["postEvent 3 1 0 1 1 0", *fault])
        for line, following in itertools.pairwise(live[: -len(fault)]):
            if line.startswith("event"):
                self.assertEqual(following, "postE" + line[1:])

    def test_kernels_that_wait_for_each_other_are_shown_one_after_the_other(self) -> None:
        hooks = self.hooks("handshake:1:1:0:1", "handshake:1:1:1:2")
        outline = [line.split()[0] for line in hooks if "vent" not in line]
        self.assertEqual(outline, ["initialize", "endBlock", "finish"] * 2 + ["destroyed"])

    def test_an_exception_fails_the_launch(self) -> None:
        result = self.ocelot("run --plugin", HOOK_LOG, *launcher("never_launched:1:1"), status=3)
        self.assertIn("the plug-in objects", result.stderr)

    def test_what_is_no_plugin_is_refused(self) -> None:
        for path, message in {
            "absent.so": "absent.so: No such file",
            str(HERE / "paper.ptx"): "no shared library",
            str(BUILD / "lib/libocelot.so"): "must use OCELOT_PLUGIN",
        }.items():
            self.assertIn(message, self.ocelot("run --plugin", path, "true", status=2).stderr)


class Linked(Case):
    def attached(self, status: int = 0, **variables: str) -> str:
        return self.execute(PROGRAMS / "attached", status=status, **variables, **LINKED).stdout

    def test_generators_see_the_launches_that_they_were_added_for(self) -> None:
        expected = [
            "once: kernels::store<2> 0 2",
            "always: kernels::store<1> 0 1 kernels::store<2> 0 2 kernels::store<3> 2 3",
            "kept: _ZN7kernels5storeILi2EEEvPi",
        ]
        for device in DEVICES:
            self.assertEqual(self.attached(OCELOT_DEVICE=device).splitlines(), expected)

    def test_variables_do_what_flags_do(self) -> None:
        self.attached(OCELOT_TRACE="t", OCELOT_TRACE_KERNEL="store", OCELOT_TRACE_LAUNCH="2-")
        rows = [row for row in self.export("t") if row["space"] == "global"]
        kernels = [f"kernels::store<{value}>" for value in (3, 4, 5)]
        self.assertEqual([row["kernel"] for row in rows], kernels)
        # The program's own generator sees the first, so the emulator reports that in its other way.
        self.assertEqual(len({(row["pc"], row["addresses"]) for row in rows}), 1)


class Timelines(Case):
    def test_on_each_device(self) -> None:
        for device in DEVICES:
            with self.subTest(device):
                flags = f"run --device {device} --timeline {device}.json"
                self.assertEqual(
                    self.ocelot(flags, PROGRAMS / "busy", LSAN_OPTIONS=NO_LEAK_CHECK).stderr, ""
                )
                events = json.loads(self.read(f"{device}.json"))["traceEvents"]
                self.assert_slices_nest(events)
                main = next(event["pid"] for event in events if event["name"] == "parent")
                self.assert_main_process([event for event in events if event["pid"] == main])
                others = [e["name"] for e in events if e["pid"] != main and e["ph"] == "X"]
                self.assertCountEqual(others, ["cudaMalloc", "cudaLaunchKernel", "scale<float>"])

    def assert_slices_nest(self, events: list[Event]) -> None:
        slices = [event for event in events if event["ph"] == "X"]
        for a, b in itertools.permutations(slices, 2):
            if (a["pid"], a["tid"]) == (b["pid"], b["tid"]):
                self.assertFalse(a["ts"] < b["ts"] < a["ts"] + a["dur"] < b["ts"] + b["dur"] - 1e-3)

    def assert_main_process(self, events: list[Event]) -> None:
        def named(category: str) -> list[str]:
            chosen = (e for e in events if e["cat"] == category and e["ph"] != "e")
            return [event["name"] for event in sorted(chosen, key=lambda event: event["ts"])]

        calls = "Malloc " + "StreamCreate " * 2 + "Memcpy Memset " + "LaunchKernel " * 3 + "Memcpy"
        self.assertEqual(named("api"), ["cuda" + call for call in calls.split()])
        self.assertEqual(named("copy"), ["Memcpy HtoD", "Memset", "Memcpy DtoH"])
        self.assertEqual(named("kernel"), ["scale<int>"] * 2 + ["parent", "child", "child"])
        self.assertEqual(
            named("nvtx"), ['whole "run"', "café", "registered", "scaling", "launched"]
        )

        tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        scales = [event for event in events if event["name"] == "scale<int>"]
        self.assertEqual(len({tracks[event["tid"]] for event in scales}), 2)
        for kernel in scales:
            self.assertEqual(kernel["args"]["nvtx"], "scaling")
            beside = [
                (event["ts"], event["dur"])
                for event in events
                if event["name"] == "scaling"
                and tracks.get(event["tid"], "").startswith(tracks[kernel["tid"]] + ", NVTX")
            ]
            self.assertEqual(beside, [(kernel["ts"], kernel["dur"])])

    def test_calls_of_the_driver_and_a_fault(self) -> None:
        self.launch("--timeline t.json", "faulty:2:1", status=3)
        events = {event["name"]: event for event in json.loads(self.read("t.json"))["traceEvents"]}
        self.assertLessEqual({"cuMemAlloc", "cuLaunchKernel", "cuCtxSynchronize"}, events.keys())
        self.assertTrue(events["faulty"]["args"]["faulted"])


class Profiles(Case):
    def test_forks_and_child_grids(self) -> None:
        result = self.ocelot("profile --json p.json", PROGRAMS / "busy", LSAN_OPTIONS=NO_LEAK_CHECK)
        self.assertEqual(result.stderr, "")
        names = ("process", "launch", "child", "kernel", "global_store_sectors")
        found = [
            tuple(each[n] for n in names) for each in json.loads(self.read("p.json"))["launches"]
        ]
        first = [
            (0, 0, 0, "scale<float>", 4),
            (1, 0, 0, "scale<int>", 32),
            (1, 1, 0, "scale<int>", 32),
        ]
        self.assertEqual(found[:3], first)
        self.assertEqual(
            [each[1:4] for each in found[3:]], [(2, 0, "parent"), (2, 1, "child"), (2, 2, "child")]
        )
        self.assertRegex(result.stdout, r"busy.cu:\d+ .* words\[threadIdx.x\] \*= factor;")

    def test_the_worst_line_comes_first(self) -> None:
        lines = self.ocelot(
            "profile --trace-kernel accesses --", *launcher(*VARIED)
        ).stdout.splitlines()
        self.assertEqual(lines[1], "accesses")
        self.assertRegex(lines[5], r"whole kernel +24 +100% +- +92 +56 +- +-$")
        self.assertRegex(lines[6], r"PTX line 75 +2 +100% +- +64 +56 +- +- +ld.global.u32")

    def test_the_status_is_the_program_s_and_nothing_is_left_behind(self) -> None:
        command = (str(OCELOT), "profile", "--", *launcher("faulty:2:1"))
        result = self.execute(*command, status=3, TMPDIR=str(self.folder))
        self.assertIn("1 did not complete", result.stdout)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_signal_ends_the_program_and_not_the_profile(self) -> None:
        script = '"$@"; kill -TERM $PPID; exec sleep 60'
        result = self.ocelot("profile -- sh -c", script, "sh", *launcher(DETOUR), status=128 + 15)
        self.assertIn("detour", result.stdout)


if __name__ == "__main__":
    unittest.main()
