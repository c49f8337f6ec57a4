"""`ocelot ptx check`, `print`, `opt`, `link` and `extract`, on every kind of file."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from ptx_support import BUILD, HEADER, HERE, NVCC, ToolTest

COMMANDS = ("check", "print", "opt", "analyze", "cfg", "link", "extract", "run")
CALLER = HEADER + (
    ".extern .func helper();\n.extern .func (.param .b64 p) malloc(.param .b64 n);\n"
    ".extern .global .u32 total;\n"
    ".visible .entry main() { .param .b64 n; .param .b64 p; call helper; call (p), malloc, (n);\n"
    "red.global.add.u32 [total], 1; ret; }\n"
)
CALLEE = HEADER + ".visible .global .u32 total;\n.visible .func helper() { ret; }\n"


def entries(text: str) -> list[str]:
    return re.findall(r"\.entry (\w+)", text)


def targets(text: str) -> list[str]:
    return re.findall(r"^\.target (\w+)", text, re.MULTILINE)


class CommandLine(ToolTest):
    def test_each_command_has_help_with_an_example(self) -> None:
        overview = self.ptx("--help")
        for command in COMMANDS:
            self.assertIn(f"\n  {command} ", overview)
            self.assertIn(f"Example:\n  ocelot ptx {command} ", self.ptx(command, "--help"))

    def test_mistakes_in_it_give_status_2(self) -> None:
        for message, *words in [
            ("no command is named",),
            ("'shrink' is no command", "shrink"),
            ("no file is named", "print"),
            ("'--fast'", "print", "--fast", "kernels.ptx"),
            ("'--passes'", "check", "--passes", "default", "kernels.ptx"),
            ("no-such-pass", "opt", "--passes", "no-such-pass", "kernels.ptx"),
            ("such as sm_80", "print", "--target", "ampere", "kernels.ptx"),
            ("one --target", "link", "--target", "all", "kernels.ptx"),
        ]:
            with self.subTest(words):
                self.refuses(message, *words, status=2)

    def test_every_command_refuses_bad_files_and_keeps_its_output(self) -> None:
        self.write("out", "precious")
        bad = {
            "missing.ptx": "No such file",
            ".": "Is a directory",
            self.write("empty.ptx", ""): "empty.ptx",
            self.write("words.txt", "Dear reader,\n"): "words.txt",
            self.write("cut.fatbin", bytes.fromhex("50ed55ba 0100 1000 ff")): "truncated",
            self.write("cut.o", b"\x7fELF\x02\x01"): "truncated",
            self.write("thin.a", "!<thin>\n"): "thin archive",
            "/bin/sh": "holds no PTX",
        }
        for command in COMMANDS:
            for name, message in bad.items():
                with self.subTest(command=command, name=name):
                    more = ["saxpy.yaml"] if command == "run" else []
                    self.refuses(message, command, name, *more, "-o", "out")
        self.assertEqual(self.read("out"), "precious")
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_output_never_replaces_an_input(self) -> None:
        before = self.read("kernels.ptx")
        (self.folder / "alias.ptx").symlink_to("kernels.ptx")
        for name in ("kernels.ptx", "./alias.ptx"):
            self.refuses("is an input", "opt", "kernels.ptx", "-o", name, status=2)
        self.assertEqual(self.read("kernels.ptx"), before)

    def test_output_goes_through_links_and_to_devices(self) -> None:
        printed = self.ptx("print", "kernels.ptx")
        real = self.folder / self.write("real.ptx", "old")
        real.chmod(0o640)
        (self.folder / "link.ptx").symlink_to("real.ptx")
        self.assertEqual(self.ptx("print", "kernels.ptx", "-o", "link.ptx"), "")
        self.assertEqual((real.read_text(), real.stat().st_mode & 0o777), (printed, 0o640))
        self.assertEqual(self.ptx("print", "kernels.ptx", "-o", "-"), printed)
        self.refuses("No space left", "print", "kernels.ptx", "-o", "/dev/full")
        self.refuses("cannot write no/such.ptx", "print", "kernels.ptx", "-o", "no/such.ptx")


class Text(ToolTest):
    def assemble(self, text: str) -> None:
        command = [str(NVCC.parent / "ptxas"), "-arch=sm_80", self.write("assembled.ptx", text)]
        subprocess.run(command, cwd=self.folder, check=True)

    def test_check_goes_on_after_a_bad_file(self) -> None:
        bad = self.write("bad.ptx", HEADER + ".entry k() {\n  add.s32 %r, %r, 1;\n  ret; }\n")
        output = self.ptx("check", bad, "kernels.ptx", status=1)
        self.assertIn("bad.ptx:5:", self.errors)
        self.assertRegex(output, r"^kernels.ptx: ok: PTX 8.0 for sm_80, 4 kernels, 1 function, ")

    def test_check_warns_of_what_cannot_be_executed(self) -> None:
        text = HEADER.replace("sm_80", "sm_90a") + ".entry k() {\nwgmma.fence.sync.aligned; ret; }"
        self.assertIn("<stdin>: ok", self.ptx("check", "-", stdin=text))
        self.assertIn("<stdin>:5: Ocelot cannot execute wgmma.fence", self.errors)

    def test_printing_is_a_fixed_point(self) -> None:
        printed = self.ptx("print", "kernels.ptx")
        self.assertEqual(len(entries(printed)), 4)
        self.assertEqual(self.ptx("print", "-", stdin=printed), printed)
        self.assertEqual(self.ptx("print", "-", stdin=self.read("kernels.ptx") + "\0"), printed)
        self.assemble(printed)

    def test_debugging_information_stays_with_unchanged_code(self) -> None:
        file = self.write("debug.ptx", CALLEE + ".section .debug_info {\n.b8 7\n}\n")
        self.assertIn(".debug_info", self.ptx("print", file))
        self.assertNotIn(".debug_info", self.ptx("opt", file))

    def test_a_kernel_comes_with_what_it_uses(self) -> None:
        for name in ("weigh", "demo::weigh<4>", "_ZN4demo5weighILi4EEEvNS_3JobE", "*::wei*"):
            printed = self.ptx("print", "-k", name, "kernels.ptx")
            self.assertEqual(entries(printed), ["_ZN4demo5weighILi4EEEvNS_3JobE"])
        self.assertIn("weights[16]", printed)
        self.assertNotIn("scratch", printed)
        self.assemble(printed)
        both = self.ptx("print", "-k", "keep", "-k", "saxpy", "kernels.ptx")
        self.assertEqual(entries(both), ["saxpy", "keep"])
        self.refuses("saxpy, reverse, demo::weigh<4>, keep", "print", "-k", "axpy", "kernels.ptx")

    def test_opt_applies_the_passes_that_are_named(self) -> None:
        self.assertIn("12345", self.ptx("opt", "--passes", "simplify-cfg", "kernels.ptx"))
        self.assertNotIn("12345", self.ptx("opt", "-p", "dead-code-elimination", "kernels.ptx"))
        optimised = self.ptx("opt", "kernels.ptx")
        self.assertEqual(optimised, self.ptx("opt", "--passes", "default", "kernels.ptx"))
        self.assemble(optimised)

    def test_opt_takes_every_pass_that_it_lists(self) -> None:
        names = re.findall(r"^[\w-]+", self.ptx("opt", "--list"), re.MULTILINE)
        self.assertIn("default", names)
        for name in names:
            with self.subTest(name):
                self.assertEqual(len(entries(self.ptx("opt", "-p", name, "kernels.ptx"))), 4)

    def test_link_resolves_symbols_or_lists_them(self) -> None:
        caller, callee = self.write("caller.ptx", CALLER), self.write("callee.ptx", CALLEE)
        self.assertEqual(self.ptx("link", "--undefined", caller, status=1), "helper\ntotal\n")
        self.assertEqual(self.ptx("link", "--undefined", caller, callee), "")
        self.assertIn(".extern .global", self.ptx("link", caller))
        self.assertIn("still undefined: helper, total", self.errors)
        self.assemble(self.ptx("link", caller, callee))
        self.refuses("'total' is defined twice", "link", callee, caller, callee)


class Binaries(ToolTest):
    """main.cu has PTX for sm_75, sm_80 and sm_100; helper.cu only for sm_80."""

    built: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        virtual = {n: f"-gencode=arch=compute_{n},code=compute_{n}" for n in (75, 80, 100)}
        kernels = HERE / "kernels.ptx"
        commands: list[list[str | Path]] = [
            [NVCC, "-dc", *virtual.values(), HERE / "main.cu"],
            [NVCC, "-dc", virtual[80], HERE / "helper.cu", "-o", "helper_with_a_long_name.o"],
            ["ar", "rcs", "both.a", "main.o", "helper_with_a_long_name.o"],
            [NVCC, "-arch=sm_80", "-cudart=shared", "main.o", "helper_with_a_long_name.o"],
            [NVCC, "-fatbin", "-arch=sm_80", kernels],
            [NVCC, "-cubin", "-arch=sm_80", kernels],
            [NVCC, "-cubin", "-arch=sm_80", "-lineinfo", "-rdc=true", HERE / "helper.cu"],
            [NVCC, "-fatbin", "-gencode=arch=compute_80,code=sm_80", kernels, "-o", "sass.fatbin"],
        ]
        for command in commands:
            subprocess.run(command, cwd=cls.built, check=True)

    def test_extract_gives_the_stored_text(self) -> None:
        fat_binary = self.built / "kernels.fatbin"
        text = self.ptx("extract", fat_binary)
        self.assertEqual(self.ptx("print", "-", stdin=text), self.ptx("print", "kernels.ptx"))
        self.assertEqual(self.ptx("extract", "-", stdin=fat_binary.read_bytes()), text)
        self.assertIn("twice", self.ptx("extract", self.built / "helper.cubin"))

    def test_machine_code_alone_is_refused_with_the_fix(self) -> None:
        for name in ("kernels.cubin", "sass.fatbin"):
            self.refuses("no PTX; rebuild it with a virtual", "extract", self.built / name)

    def test_targets_are_chosen(self) -> None:
        main = self.built / "main.o"
        self.assertEqual(targets(self.ptx("extract", main)), ["sm_80"])
        for word in ("sm_100", "compute_100", "100"):
            self.assertEqual(targets(self.ptx("extract", "--target", word, main)), ["sm_100"])
        everything = self.ptx("extract", "--target", "all", main)
        self.assertCountEqual(targets(everything), ["sm_75", "sm_80", "sm_100"])
        self.assertEqual(targets(self.ptx("print", "-", stdin=everything)), ["sm_80"])
        self.assertEqual(self.ptx("check", main).count(": ok: "), 3)
        self.refuses("no PTX for sm_90, only for", "extract", "-t", "sm_90", main)
        self.ptx("extract", "-t", "sm_75", self.built / "a.out")
        self.assertIn("module 2 has no PTX for sm_75", self.errors)

    def test_modules_are_chosen(self) -> None:
        archive = self.built / "both.a"
        listing = self.ptx("extract", "--list", "-t", "80", archive)
        self.assertIn("module 1: sm_80, main.o, separable\n  doubling<int>  _Z8doubling", listing)
        self.assertIn("module 2: sm_80, helper_with_a_long_name.o, separable\n", listing)
        helper = self.ptx("extract", self.built / "helper_with_a_long_name.o")
        for choice in (["-m", "2"], ["-m", "helper*"], ["-k", "twice"]):
            self.assertEqual(self.ptx("extract", *choice, archive), helper)
        self.refuses("no module '3'", "extract", "-m", "3", archive)

    def test_several_modules_go_to_one_text_or_to_a_folder(self) -> None:
        program = self.built / "a.out"
        printed = self.ptx("print", program)
        self.assertEqual(targets(printed), ["sm_80", "sm_80"])
        self.assertEqual(self.ptx("print", "-", stdin=printed), printed)
        self.ptx("print", program, "-o", "both.ptx")
        self.assertIn("both.ptx holds 2 modules", self.errors)
        self.ptx("print", program, "-o", "new/folder/")
        files = sorted((self.folder / "new/folder").iterdir())
        self.assertEqual([file.name for file in files], ["a.1.sm_80.ptx", "a.2.sm_80.ptx"])
        self.assertEqual(self.ptx("link", *files), self.ptx("link", "both.ptx"))

    def test_separable_modules_are_linked_and_run(self) -> None:
        main, program = self.built / "main.o", self.built / "a.out"
        self.assertEqual(self.ptx("link", "--undefined", main, status=1), "_Z5twicei\n")
        self.assertEqual(self.ptx("link", "--undefined", program), "")
        launch = self.write(
            "twice.yaml",
            "{version: 1, grid: 1, block: 3, arguments: "
            "[{name: data, type: s32, values: [1, -2, 3], print: true}]}",
        )
        run = ("run", "--device", "emulator", launch, "-k")
        self.assertEqual(self.ptx(*run, "doubling<int>", program), "data: [2, -4, 6]\n")
        self.refuses("choose one kernel", *run, "doubling", program)
        self.refuses("_Z5twicei is not defined", *run, "doubling<int>", main)

    def test_whole_programs_and_the_device_runtime(self) -> None:
        for program in ("examples/matrix_product", "tests/dynamic_parallelism/device_runtime"):
            listing = self.ptx("extract", "--list", BUILD / program)
            self.assertEqual(re.findall(r"^module \d+", listing, re.MULTILINE), ["module 1"])
            self.assertEqual(self.ptx("link", "--undefined", BUILD / program), "")
            self.assertEqual(self.errors, "")


if __name__ == "__main__":
    unittest.main()
