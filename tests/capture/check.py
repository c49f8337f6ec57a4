"""`--capture`, `ocelot replay` and `--verify`. The variable BUILD_FOLDER says what is tested."""

import os
import resource
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "lib"))

from forge import body_at, sealed
from harness import Result, ScratchCase, environment

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_FOLDER"])
OCELOT = BUILD / "bin/ocelot"
LAUNCHES = BUILD / "tests/capture/launches"
DEVICES = os.environ.get("DEVICES", "emulator").split()
# Each device with the other, or the emulator with itself where there is no other.
PAIRS = list(zip(DEVICES, reversed(DEVICES)))
EVERYTHING, LAUNCHES_IN_EVERYTHING = "sound loop heap", 19
SOUND_LAUNCHES = 13
GPU_ADDRESS = 0x7F3A1C200000
DIFFERENCE, INCOMPLETE, FINDINGS = 67, 68, 66
SETTINGS = {"OCELOT_DEVICE": "emulator", "OCELOT_PATIENCE": "600", "OCELOT_VERIFY_PATIENCE": "600"}
ENVIRONMENT = environment(**SETTINGS)


class Case(ScratchCase):
    settings = SETTINGS

    def launch(self, flags: str, scenarios: str, status: int = 0) -> Result:
        return self.execute(
            OCELOT, "run", *flags.split(), "--", LAUNCHES, *scenarios.split(), status=status
        )

    def replay(self, words: str, *more: str | Path, status: int = 0) -> Result:
        return self.execute(OCELOT, "replay", *words.split(), *more, status=status)

    def names(self, folder: str = "c") -> list[str]:
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def forge(self, contents: bytes) -> str:
        return self.write("forged", contents)

    def assert_equal_replays(self, result: Result, count: int) -> None:
        self.assertEqual(result.stdout.count("equals the captured result\n"), count, result.stdout)


class Capturing(Case):
    def test_every_kind_of_launch_replays_on_the_other_device(self) -> None:
        plain = self.launch("", EVERYTHING).stdout
        for first, second in PAIRS:
            with self.subTest(first):
                run = self.launch(f"--device {first} --capture {first}", EVERYTHING)
                self.assertEqual(run.stdout, plain)
                self.assertNotIn("warning", run.stderr)
                replay = self.replay(f"--device {second} {first}")
                self.assert_equal_replays(replay, LAUNCHES_IN_EVERYTHING)
                self.assertIn("the sum is 24\n", replay.stdout)
        self.assert_equal_replays(self.replay("--check all emulator"), LAUNCHES_IN_EVERYTHING)

    def test_kernels_and_launches_are_chosen(self) -> None:
        self.launch("--capture c --capture-kernel walk,a*d --capture-launch 1-2", "pointers graph")
        self.assertEqual(self.names(), ["0-000001-walk.capture", "0-000002-add.capture"])
        self.assertIn("--capture DIR", self.launch("--capture-launch 1", "graph", 2).stderr)

    def test_the_classic_keys(self) -> None:
        keys = 'path: "c/", prefix: "k_", suffix: ".checkpoint", kernelFilter: "_Z3addPii"'
        for switch in ("", "enabled: False,"):
            (self.folder / "configure.ocelot").write_text(f"{{checkpoint: {{{switch} {keys}}}}}")
            self.assertEqual(self.launch("", "graph").stderr, "")
        (self.folder / "configure.ocelot").write_text(f"{{checkpoint: {{enabled: True, {keys}}}}}")
        self.launch("", "variables graph")
        self.assert_equal_replays(self.replay("c"), 2)
        self.assertEqual(self.names(), [f"k_0-00000{n}-add.checkpoint" for n in (1, 2)])

    def test_a_second_run_adds_to_the_first(self) -> None:
        self.launch("--capture c", "variables")
        first = (self.folder / "c/0-000000-weigh.capture").read_bytes()
        self.launch("--capture c", "variables")
        self.assertEqual(self.names(), ["0-000000-weigh.capture", "1-000000-weigh.capture"])
        self.assertEqual((self.folder / "c/0-000000-weigh.capture").read_bytes(), first)

    def test_checks_find_nothing_of_the_capture_itself(self) -> None:
        self.launch("--capture c --check memory,race,init", "sound")

    def test_a_bad_folder_is_refused(self) -> None:
        (self.folder / "file").touch()
        self.assertIn("file", self.launch("--capture file/c", "graph", 2).stderr)

    def test_a_full_disk_costs_neither_earlier_captures_nor_the_program(self) -> None:
        self.launch("--capture sizes --capture-launch 0", "variables")
        room = (self.folder / "sizes/0-000000-weigh.capture").stat().st_size

        def limit_files() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        run = subprocess.run(
            [OCELOT, "run", "--capture", "c", "--", LAUNCHES, "variables", "host-memory"],
            env=ENVIRONMENT,
            cwd=self.folder,
            capture_output=True,
            text=True,
            preexec_fn=limit_files,
        )
        self.assertEqual(run.returncode, INCOMPLETE, run.stderr)
        self.assertIn("cannot capture launch 1 of gather", run.stderr)
        self.assertIn("host-memory: right", run.stdout)
        self.assertEqual(self.names(), ["0-000000-weigh.capture"])
        self.assert_equal_replays(self.replay("c"), 1)

    def test_a_launch_that_faults_is_replayed_with_its_fault(self) -> None:
        for first, second in PAIRS:
            self.launch(f"--device {first} --capture {first}", "fault")
            replay = self.replay(f"--device {second} {first}", status=1)
            self.assert_equal_replays(replay, 1)
            self.assertIn("(700)\n  it failed on", replay.stdout)

    def test_a_program_that_hangs_and_is_killed_leaves_its_captures(self) -> None:
        hung = self.folder / "c/0-000001-awaitFlag.capture"
        command: list[str | Path] = [OCELOT, "run", "--capture", "c", "--", LAUNCHES, "hang"]
        with subprocess.Popen(command, env=ENVIRONMENT, cwd=self.folder) as program:
            while not hung.exists() and program.poll() is None:
                time.sleep(0.02)
            program.kill()
        self.assert_equal_replays(self.replay("c/0-000000-add.capture"), 1)
        # As if it had been killed while it wrote the result.
        hung.write_bytes(hung.read_bytes() + b"\4\0\0\0\1")
        self.assertIn("the launch was not seen to end", self.replay("--list", hung).stdout)
        commands = ("break awaitFlag", "run", "print param0[0] + 41", "quit 5")
        options = [word for command in commands for word in ("-ex", command)]
        session = self.replay("--debug --batch", *options, hung, status=5)
        self.assertRegex(session.stdout + session.stderr, r"= 41\n")

    def test_work_that_waits_for_the_program_is_let_go(self) -> None:
        run = self.launch("--capture c --patience 1", "wait-for-launcher blocked-stream")
        self.assertIn("launch 0 of awaitFlag(int volatile*) is captured without its", run.stderr)
        for number in (1, 3):
            self.assertIn(f"launch {number} of add(int*, int) is not captured: earlier", run.stderr)
        self.assertEqual(self.names(), ["0-000000-awaitFlag.capture", "0-000002-add.capture"])

    def test_what_is_left_out_is_named(self) -> None:
        run = self.launch("--capture c --host-pointers true", "variables")
        self.assertIn("lacks plain host memory", run.stderr)
        self.assertIn("plain host memory", self.replay("--list c").stdout)


class Replaying(Case):
    def test_damage_is_refused_by_name(self) -> None:
        self.launch("--capture c", "variables")
        whole = (self.folder / "c/0-000000-weigh.capture").read_bytes()
        places = [*range(40), *range(40, len(whole), 97), len(whole) - 1]
        spoilt = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
        spoilt += [whole[:at] for at in places] + [whole + b"\0"]
        for number, contents in enumerate(spoilt):
            (self.folder / f"c/{number}.capture").write_bytes(contents)
        replay = self.replay("c", status=2)
        self.assert_equal_replays(replay, 1)
        for number in range(len(spoilt)):
            self.assertIn(f"the capture c/{number}.capture is damaged: ", replay.stderr)

    def test_the_tools_of_a_run(self) -> None:
        self.launch("--capture c", "overrun")
        self.assert_equal_replays(self.replay("c"), 1)
        self.assertIn("launches.cu:", self.replay("--check memory c", status=FINDINGS).stderr)
        self.assertIn(".entry _Z3addPii", self.replay("--ptx c").stdout)
        self.assertIn("16 bytes of device memory", self.replay("--list c").stdout)
        self.replay("--profile --json profile.json c")
        self.assertIn("add", (self.folder / "profile.json").read_text())
        self.assert_equal_replays(self.replay("--passes default --block-counts counts.csv c"), 1)
        self.assertIn("add", (self.folder / "counts.csv").read_text())
        self.replay("--trace t c")
        self.assertIn("add", self.execute(OCELOT, "trace", "report", "t").stdout)


class ForeignAddresses(Case):
    """Captures whose memory lay where this build would not put it."""

    def test_the_addresses_and_handles_of_a_gpu(self) -> None:
        path = self.forge(sealed(body_at(GPU_ADDRESS)))
        for flags in [f"--device {device}" for device in DEVICES] + ["--check all"]:
            self.assert_equal_replays(self.replay(flags, path), 1)
        self.forge(sealed(body_at(GPU_ADDRESS, threads=5)))
        finding = self.replay("--check memory", path, status=1).stderr
        self.assertIn("at offset 16 of a managed allocation of 16 bytes", finding)

    def test_a_difference_is_shown_with_both_values(self) -> None:
        replay = self.replay("", self.forge(sealed(body_at(GPU_ADDRESS, third=7))), status=1)
        self.assertIn(
            "memory differs at offset 8 of the 16 bytes of managed memory at 0x7f3a1c200200\n"
            "  A GPU: 0x00000007 (7)\n  Ocelot emulator: 0x0000014e (334)\n",
            replay.stdout,
        )

    def test_stored_captures_of_each_version(self) -> None:
        stored = list(HERE.glob("version-*/*.capture"))
        self.assertTrue(stored)
        for device in DEVICES:
            self.assert_equal_replays(self.replay(f"--device {device}", *stored), len(stored))

    def test_nonsense_with_a_good_checksum_is_no_crash(self) -> None:
        body = body_at(GPU_ADDRESS)
        (self.folder / "c").mkdir()
        for at in range(body.index(b".version")):
            nonsense = body[:at] + bytes([body[at] ^ 0x0B]) + body[at + 1 :]
            (self.folder / f"c/{at}.capture").write_bytes(sealed(nonsense))
        replay = self.replay("c", status=2)
        for name in self.names():
            self.assertIn(f"c/{name}", replay.stdout + replay.stderr)

    def test_what_cannot_be_replayed_is_said(self) -> None:
        for contents, message in [
            (sealed(body_at(GPU_ADDRESS), version=2), "format version 2"),
            (sealed(body_at(GPU_ADDRESS, threads=2000)), "exceeds the limit"),
            (sealed(body_at((1 << 45) - (1 << 32))), "keeps for itself"),
        ]:
            self.assertIn(message, self.replay("", self.forge(contents), status=2).stderr)
        (self.folder / "empty").mkdir()
        self.assertIn("holds no capture", self.replay("empty", status=2).stderr)
        self.assertIn("cannot read absent", self.replay("absent", status=2).stderr)


class Collisions(Case):
    def test_addresses_that_the_replaying_process_has_taken(self) -> None:
        fixed = ["setarch", "--addr-no-randomize"]
        maps = subprocess.run([*fixed, "cat", "/proc/self/maps"], capture_output=True, text=True)
        if maps.returncode != 0:
            self.skipTest("random addresses cannot be turned off here")
        for name in ("ld-linux", "/cat"):
            line = next(line for line in maps.stdout.splitlines() if name in line)
            path = self.forge(sealed(body_at((int(line.split("-")[0], 16) >> 21) - 3 << 21)))
            for device in DEVICES:
                self.assert_equal_replays(
                    self.execute(*fixed, OCELOT, "replay", "--device", device, path), 1
                )


class Verifying(Case):
    def test_the_devices_agree_and_the_output_is_the_programs_own(self) -> None:
        plain = self.launch("", EVERYTHING).stdout
        count = LAUNCHES_IN_EVERYTHING
        for first, second in PAIRS:
            run = self.launch(f"--device {first} --verify {second}", EVERYTHING)
            self.assertEqual(run.stdout, plain)
            self.assertEqual(
                run.stderr, f"ocelot: {count} of {count} launches verified on {second}\n"
            )

    def test_the_first_difference_is_reported(self) -> None:
        run = self.launch("--verify emulator --verify-launch 1-", "differences", DIFFERENCE)
        self.assertEqual(run.stdout, "differences: right\n")
        self.assertRegex(
            run.stderr,
            r"differ in launch 1 of driftFloats.*offset 20 of the 32 bytes.*\(argument 0\)\n"
            r".*0x3f800010 \(f32 1.0000019\)\n.*0x3f800008 \(f32 1.000001\)\n",
        )
        self.assertNotIn("miss", run.stderr)

    def test_a_tolerance_is_for_floating_point_alone(self) -> None:
        for flags, status in [
            ("driftFloats --tolerance 1e-5", 0),
            ("driftFloats --absolute-tolerance 1e-5", 0),
            ("driftFloats --tolerance 1e-7", DIFFERENCE),
            ("missFloat --tolerance 1e-5", DIFFERENCE),
            ("missInteger --tolerance 1e-5", DIFFERENCE),
            ("add --tolerance=-1", 2),
        ]:
            with self.subTest(flags):
                self.launch(f"--verify emulator --verify-kernel {flags}", "differences", status)

    def test_a_fault_on_both_is_agreement(self) -> None:
        self.assertIn("2 of 2 launches verified", self.launch("--verify emulator", "fault").stderr)

    def test_a_kernel_that_waits_for_the_host_is_named_and_passed_over(self) -> None:
        for flags, scenario, cause in [
            ("--patience 1", "wait-for-launcher", "it has not ended, and may be waiting"),
            ("--verify-patience 1", "wait-for-thread", "it has not ended on emul"),
        ]:
            run = self.launch(f"--verify emulator {flags}", scenario, INCOMPLETE)
            self.assertIn(f"awaitFlag(int volatile*) is not verified: {cause}", run.stderr)
            self.assertRegex(run.stderr, "ocelot: 1 of . launches verified")


class SeveralDevices(Case):
    def test_each_kind_in_the_list_is_a_cuda_device(self) -> None:
        kinds = [*DEVICES, "emulator"]
        run = self.launch(f"--device {','.join(kinds)} --capture c", "devices")
        expected = [f"Ocelot {kind}: {number}, 1" for number, kind in enumerate(kinds, 1)]
        self.assertEqual(run.stdout.splitlines()[:-1], expected)
        self.assert_equal_replays(self.replay("c"), len(kinds))


class OnAGpu(Case):
    def setUp(self) -> None:
        super().setUp()
        if self.attempt(OCELOT, "run", "--device", "nvidia", "--", LAUNCHES, "graph").returncode:
            self.skipTest("no GPU can be used")

    def test_its_captures_replay_on_every_device(self) -> None:
        self.launch("--device nvidia --capture c", "sound")
        for device in [*DEVICES, "nvidia"]:
            self.assert_equal_replays(self.replay(f"--device {device} c"), SOUND_LAUNCHES)

    def test_it_agrees_with_the_emulator_either_way(self) -> None:
        for flags in ("--device nvidia --verify emulator", "--verify nvidia"):
            verified = f"{SOUND_LAUNCHES} of {SOUND_LAUNCHES} launches verified"
            self.assertIn(verified, self.launch(flags, "sound").stderr)


if __name__ == "__main__":
    unittest.main()
