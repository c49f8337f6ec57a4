"""`ocelot ptx run`: its descriptions, its .npy files and its failures."""

import json
import struct
import unittest

from ptx_support import DEVICES, HEADER, HERE, ToolTest

SAXPY = "y: [12.5, 15.0, 17.5, 20.0, 22.5, 25.0]\n"
ONE_THREAD = "version: 1\nkernel: keep\ngrid: 1\nblock: 1\n"
EMULATOR = ("--device", "emulator")


class RunTest(ToolTest):
    def launch(self, text: str, *words: str, status: int = 0) -> str:
        self.write("launch.yaml", text)
        return self.ptx("run", *EMULATOR, *words, "kernels.ptx", "launch.yaml", status=status)

    def buffer(self, keys: str, status: int = 0) -> str:
        """What is printed of a buffer that no kernel touches, without white space."""
        text = self.launch(
            f"{ONE_THREAD}arguments:\n- {{name: b, print: true, {keys}}}\n", status=status
        )
        return "".join(text.removeprefix("b:").split())

    def saxpy(self, old: str, new: str, *words: str, status: int = 0) -> str:
        self.assertIn(old, self.read("saxpy.yaml"))
        return self.launch(self.read("saxpy.yaml").replace(old, new), *words, status=status)


class Launches(RunTest):
    def test_on_each_device(self) -> None:
        reverse = (
            "version: 1\nkernel: reverse\ngrid: 1\nblock: 3\nshared: 100000\ncooperative: true\n"
            "arguments:\n- {type: u32, values: [1, 2, 0xffffffff], print: true}\n"
        )
        for device in DEVICES:
            run = ("run", "--device", device)
            self.assertEqual(self.ptx(*run, "kernels.ptx", "saxpy.yaml"), SAXPY)
            self.assertEqual(
                self.ptx(*run, "kernels.ptx", "-", stdin=reverse), "argument1: [4294967295, 2, 1]\n"
            )
            self.assertEqual(
                self.ptx(*run, HERE / "launch_v1.yaml"),
                "out: [\n  [-97, 6],\n  [109, 212]]\nweights: [1, 2, 3, 4]\ncalls: 44\n",
            )
            self.assertEqual(self.errors, "")

    def test_settings_of_run_apply(self) -> None:
        for words in (["--check", "all"], ["--passes=default", "--threads", "1"], ["--overwrite"]):
            self.assertEqual(self.saxpy("", "", *words), SAXPY)
        self.saxpy("- 6", "- 7", "--check", "memory", status=66)
        self.assertIn("saxpy", self.errors)
        self.saxpy("", "", "--threads", "many", status=2)
        self.saxpy("", "", "--no-such-setting", status=2)

    def test_operands(self) -> None:
        code = self.read("kernels.ptx")
        self.assertEqual(self.ptx("run", "saxpy.yaml", "-", *EMULATOR, "-o", "out", stdin=code), "")
        self.assertEqual(self.read("out"), SAXPY)
        shouting = self.write("SAXPY.YML", self.read("saxpy.yaml"))
        self.assertEqual(self.ptx("run", shouting, "kernels.ptx", *EMULATOR), SAXPY)
        self.saxpy("print: true", "save: y.npy", "-o", "y.npy", status=2)
        self.assertIn("named for two outputs", self.errors)
        self.refuses("no launch description", "run", "kernels.ptx", status=2)
        self.refuses("no code is named", "run", "saxpy.yaml", status=2)

    def test_pointers_into_buffers(self) -> None:
        text = (
            self.read("saxpy.yaml")
            .replace("- 6", "- 3")
            .replace("{start: 1}", "{start: 1}, print: yes")
        )
        text = text[: text.index("  - {name: y")] + "  - {into: x, offset: 3}\n"
        self.assertEqual(self.launch(text), "x: [1.0, 2.0, 3.0, 6.5, 10.0, 13.5]\n")

    def test_a_variable_is_set_to_a_number_or_a_pointer(self) -> None:
        self.write(
            "kernels.ptx",
            HEADER
            + ".global .u64 to; .global .u32 what; .entry keep() { .reg .b64 %a; .reg .b32 %r;"
            "ld.global.u64 %a, [to]; ld.global.u32 %r, [what]; st.u32 [%a], %r; ret; }",
        )
        variables = "variables: {what: -5, to: {fields: [{type: s32, shape: 1, print: true}]}}"
        self.assertEqual(self.launch(ONE_THREAD + variables), "to.1: [-5]\n")

    def test_a_fault_writes_nothing(self) -> None:
        self.write("y.npy", "precious")
        text = self.read("saxpy.yaml").replace("print: true", "print: true, save: y.npy")
        text = text.replace("{name: x, type: f32, shape: 6, range: {start: 1}}", "0")
        self.assertEqual(self.launch(text, status=1), "")
        self.assertIn("CUDA error 700", self.errors)
        self.assertEqual(self.read("y.npy"), "precious")

    def test_mistakes_are_named_with_their_line(self) -> None:
        for old, new, message in [
            ("version: 1", "version: 2", ":1: version: this Ocelot reads version 1"),
            ("version: 1\n", "", "'version' is missing"),
            ("kernel: saxpy", "kernel: axpy", ":2: kernel: no kernel is called 'axpy'"),
            ("kernel: saxpy\n", "", "choose one kernel"),
            ("grid: 2", "gird: 2", ":3: gird: unknown key"),
            ("grid: 2", "grid: 2, 2", ":3: grid: expected a whole number"),
            ("grid: 2", "grid: [1,024]", ":3: grid: '024' has a leading zero"),
            ("grid: 2", "grid: [1, 1, 1, 1]", ":3: grid: expected a number, [x, y]"),
            ("grid: 2", "grid: 2\ngrid: 3", ":4: grid: is given twice"),
            ("block: 4", "block: 2048", "exceeds the limit"),
            ("block: 4", "block: 4\nshared: 1e6", "dynamic shared memory exceed"),
            ("  - 6\n", "", ":5: arguments: saxpy takes 4 arguments (u32, f32, u64, u64), not 3"),
            ("- 6", "- 6.5", ":6: arguments: expected a whole number"),
            ("- 6", "- 4294967296", ":6: arguments: expected a whole number"),
            ("- 6", "- {type: s64, value: 6}", ":6: arguments: this is a value of 8 bytes"),
            ("- 6", "- {type: f32, value: 6}", ":6: arguments: expected an integer for .u32 n"),
            ("- 6", "- {type: s32, shape: 1}", ":6: arguments: this is a pointer"),
            ("- 2.5", "- 2,5", ":7: arguments: expected a number"),
            ("- 2.5", "- 1e39", ":7: arguments: 1e+39 does not fit f32"),
            ("- 2.5", "- {type: s32, value: 2}", ":7: arguments: expected a floating-point"),
            ("{start: 1}", "{begin: 1}", ":8: begin: unknown key"),
            ("{start: 1}", "[0, 6]", ":8: range: expected {start: ..., step: ...}"),
            ("shape: 6, range: {start: 1}", "value: [1, 2]", ":8: value: expected one number"),
            ("name: y", "name: x", ":9: arguments: another buffer is called 'x'"),
            ("fill: 10", "fill: 1, random: {}", ":9: random: cannot be given together with fill"),
            ("shape: 6, fill", "fill", ":9: arguments: the key 'shape' is missing"),
            ("shape: 6, fill", "shape: [1e9, 1e9, 1e9], fill", "more than half of this machine's"),
            ("print: true", "print: maybe", ":9: print: expected true or false"),
            ("print: true", "save: true", ":9: save: expected the name of an .npy file"),
            ("print: true", "save: no/y.npy", "cannot write no/y.npy"),
            ("block: 4", "block: 4\nvariables: {call: 1}", ":5: call: the module has no such"),
            ("block: 4", "block: 4\nvariables: {weights: 1}", ":5: weights: its type is not known"),
            ("block: 4", "block: 4\nvariables: {calls: {shape: 2}}", "8 bytes do not fit .u32"),
        ]:
            with self.subTest(new):
                self.assertEqual(self.saxpy(old, new, status=1), "")
                self.assertIn(message, self.errors)

    def test_as_windows_saves_it(self) -> None:
        self.assertEqual(
            self.launch("\ufeff" + self.read("saxpy.yaml").replace("\n", "\r\n")), SAXPY
        )


class Contents(RunTest):
    def test_generated(self) -> None:
        for keys, printed in [
            ("type: u8, shape: 2", "[0,0]"),
            ("type: s8, shape: 0", "[]"),
            ("type: int, shape: 3, range: {start: 1, step: -2}", "[1,-1,-3]"),
            ("type: float64, shape: 2, range: {step: 0.1}", "[0.0,0.1]"),
            ("type: u64, values: [18446744073709551615, 1e3]", "[18446744073709551615,1000]"),
            ("type: s64, values: [-9223372036854775808]", "[-9223372036854775808]"),
            ("type: f16, values: [0.1, 65504, -inf, .nan]", "[0.099975586,65504.0,-.inf,.nan]"),
            ("type: bf16, values: [[1], [3.14159]]", "[[1.0],[3.140625]]"),
            ("type: f32, shape: [1, 2], values: [-0.0, 1e-45]", "[[-0.0,1.0e-45]]"),
            ("type: bool, values: [true, 0]", "[true,false]"),
        ]:
            with self.subTest(keys):
                self.assertEqual(self.buffer(keys), printed)

    def test_out_of_range(self) -> None:
        for keys, message in [
            ("type: u8, shape: 257, range: {}", "256 does not fit u8"),
            ("type: u8, values: [-1]", "from 0 to 255"),
            ("type: s32, values: [1.000]", "not '1.000'"),
            ("type: f16, shape: 1, fill: 70000", "does not fit f16"),
            ("type: f32, values: [[1, 2], [3]]", "expected a list of 2"),
            ("type: f32, shape: 3, values: [1, 2]", "does not match the 2 elements"),
            ("type: f32, shape: 1, random: {min: 2}", "min is above max"),
            ("type: f128, shape: 1", "expected one of u8"),
            ("type: bf16, shape: 1, save: b.npy", "NumPy has no bf16"),
        ]:
            with self.subTest(keys):
                self.buffer(keys, status=1)
                self.assertIn(message, self.errors)

    def test_random_numbers_are_seeded_and_in_range(self) -> None:
        dice = json.loads(self.buffer("type: s8, shape: 600, random: {min: -2, max: 3}"))
        self.assertEqual(set(dice), {-2, -1, 0, 1, 2, 3})
        reals = json.loads(self.buffer("type: f64, shape: 1000, random: {min: 5, max: 7}"))
        self.assertTrue(5 <= min(reals) < 5.1 and 6.9 < max(reals) <= 7)
        # The C++ standard gives the 10,000th number of mt19937_64 for this seed.
        words = json.loads(self.buffer("type: u64, shape: 10000, random: {seed: 5489}"))
        self.assertEqual(words[-1], 9981545732273789042)


class NumPyFiles(RunTest):
    """NumPy wrote the files in npy/."""

    def load(self, name: str, more: str = "", status: int = 0) -> str:
        return self.buffer(f"load: '{HERE / 'npy' / name}', {more}", status)

    def test_reading(self) -> None:
        for name, printed in [
            ("matrix_f32.npy", "[[0.0,0.5,1.0],[1.5,2.0,2.5]]"),
            ("fortran_big_endian_s16.npy", "[[[0,1],[2,3],[4,5]],[[6,7],[8,9],[10,11]]]"),
            ("version2_f16.npy", "[1.5,-2.0]"),
            ("version3_bool.npy", "[true,false]"),
            ("scalar_u64.npy", "18446744073709551615"),
            ("empty_u8.npy", "[]"),
        ]:
            with self.subTest(name):
                self.assertEqual(self.load(name), printed)
        self.assertEqual(self.load("matrix_f32.npy", "shape: 6"), "[0.0,0.5,1.0,1.5,2.0,2.5]")

    def test_writing_gives_the_bytes_that_numpy_does(self) -> None:
        for name in ("matrix_f32.npy", "scalar_u64.npy", "empty_u8.npy"):
            self.load(name, "save: out.npy")
            self.assertEqual(
                (self.folder / "out.npy").read_bytes(), (HERE / "npy" / name).read_bytes()
            )
        self.saxpy("print: true", "save: y.npy")
        data = (self.folder / "y.npy").read_bytes()[128:]
        self.assertEqual(struct.unpack("<6f", data), (12.5, 15, 17.5, 20, 22.5, 25))

    def test_the_rest_is_refused_by_name(self) -> None:
        good = (HERE / "npy/matrix_f32.npy").read_bytes()
        for contents, message in [
            ((HERE / "npy/structured.npy").read_bytes(), "structured array"),
            (good.replace(b"<f4", b"<c8"), "complex numbers"),
            (good.replace(b"'<f4'", b"'|O' "), "pickled Python objects"),
            (good.replace(b"<f4", b"<U1"), "strings"),
            (good.replace(b"NUMPY\x01", b"NUMPY\x04"), "version 4"),
            (good.replace(b"shape", b"sheep"), "has no 'shape'"),
            (good[:-1], "promises 24 bytes of data, but it has 23"),
            (good + good, "promises 24 bytes"),
            (good[:40], "truncated"),
            (b"PK\x03\x04", ".npz archive"),
            (b"1,2,3\n", "not an .npy file"),
        ]:
            with self.subTest(message):
                self.buffer("load: " + self.write("bad.npy", contents), status=1)
                self.assertIn(":6: load: bad.npy: ", self.errors)
                self.assertIn(message, self.errors)
        self.load("matrix_f32.npy", "type: f64", status=1)
        self.assertIn("holds f32", self.errors)
        self.buffer(f"load: {self.write('x.npy', good)}, save: ./x.npy", status=2)
        self.assertIn("x.npy is an input", self.errors)


if __name__ == "__main__":
    unittest.main()
