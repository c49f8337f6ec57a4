"""`--block-counts` and the pass `count-blocks`, against counts worked out from paper.ptx."""

import unittest

from support import DETOUR, DEVICES, PAPER, Case, launcher, rows_of

# 2 blocks of 48 threads. 8 of each take the detour, and the second block runs the loop twice.
DETOUR_COUNTS = [96, 16, 144, 96]


class BlockCounts(Case):
    def counts(self) -> list[int]:
        return [int(row["count"]) for row in rows_of(self.read("counts.csv"))]

    def test_each_device_counts_threads(self) -> None:
        for device in DEVICES:
            with self.subTest(device):
                self.launch(f"--device {device} --block-counts counts.csv", DETOUR)
                self.assertEqual(
                    self.read("counts.csv"),
                    "function,block,label,file,line,ptx_line,instructions,count\n"
                    "detour,0,,paper.cu,2,11,4,96\n"
                    "detour,1,,paper.cu,3,16,2,16\n"
                    "detour,2,LOOP,paper.cu,5,21,3,144\n"
                    "detour,3,,paper.cu,6,25,1,96\n",
                )

    def test_launches_add_up_and_callees_have_rows(self) -> None:
        self.launch("--block-counts counts.csv", DETOUR, "reordered:1:32", DETOUR)
        self.assertEqual(self.counts(), [2 * each for each in DETOUR_COUNTS] + [32, 32, 8] + [32])
        self.assertEqual(rows_of(self.read("counts.csv"))[-1]["function"], "twice")

    def test_the_pass_alone_prints_a_table(self) -> None:
        result = self.launch("--passes count-blocks", DETOUR)
        self.assertEqual(result.stdout, "")
        self.assertRegex(
            result.stderr, r"basic block of detour\n(.*\n)+ +2 +LOOP +paper.cu:5 .* 144\n"
        )

    def test_later_passes_keep_the_counts(self) -> None:
        passes = "count-blocks,default,structural-transform,linear-scan=4"
        self.launch(f"--passes {passes} --block-counts counts.csv", DETOUR)
        self.assertEqual(self.counts(), DETOUR_COUNTS)

    def test_counts_are_read_however_the_module_ends(self) -> None:
        for ending in ("pass", "cuda.cuDevicePrimaryCtxReset_v2(0)"):
            with self.subTest(ending):
                python, flag, script, *arguments = launcher(DETOUR)
                text = (PAPER.parent / script).read_text()
                changed = text.replace("cuda.cuModuleUnload(module)", ending)
                self.assertNotEqual(changed, text)
                self.ocelot(
                    "run --block-counts counts.csv --", python, flag, "-c", changed, *arguments
                )
                self.assertEqual(self.counts(), DETOUR_COUNTS)

    def test_each_process_adds_its_rows(self) -> None:
        twice = ("sh", "-c", '"$@" && "$@"', "sh", *launcher(DETOUR))
        self.ocelot("run --block-counts counts.csv --", *twice)
        self.assertEqual(self.counts(), DETOUR_COUNTS * 2)

    def test_a_file_that_cannot_be_written_stops_the_run(self) -> None:
        result = self.launch("--block-counts missing/counts.csv", DETOUR, status=2)
        self.assertIn("cannot write", result.stderr)


if __name__ == "__main__":
    unittest.main()
