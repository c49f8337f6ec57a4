"""Each generator's table for the kernels of paper.ptx, against values worked out from them."""

import json
import unittest

from support import DETOUR, VARIED, Case, contents, rows_of

Value = str | int | float
ALL_LANES = 0xFFFFFFFF


class OnPaper(Case):
    def assert_table(self, flags: str, launch: str, *expected: tuple[Value, ...]) -> None:
        """`flags` begins with the generator. The rows lack the columns of the launch."""
        self.launch(f"--generator-output out --generators {flags}", launch)
        rows = rows_of(self.read(f"out/{flags.split()[0]}.csv"))
        self.assertEqual(
            [list(row.values())[4:] for row in rows], [list(map(str, row)) for row in expected]
        )

    # In `detour`, with 2 blocks of 48 threads, the four warps run 10, 8, 13 and 11 instructions:
    # 4 before the detour, 2 in it for each first warp, 3 for each turn of the loop, and `ret`.
    # A thread runs 8 in block 0 and 11 in block 1, and 16 threads run 2 more: 944 in all.

    def test_instruction_mix(self) -> None:
        self.assert_table(
            "instruction-mix",
            DETOUR,
            ("comparison", "setp", 2, 4 + 6, 96 + 144, 0.75),
            ("control", "bra", 2, 4 + 6, 96 + 144, 0.75),
            ("control", "ret", 1, 4, 96, 0.75),
            ("float32", "add", 1, 2, 16, 0.25),
            ("float32", "mul", 1, 2, 16, 0.25),
            ("integer", "sub", 1, 6, 144, 0.75),
            ("move", "mov", 2, 8, 192, 0.75),
        )

    def test_basic_blocks(self) -> None:
        self.assert_table(
            "basic-blocks",
            DETOUR,
            ("detour", 0, "", 0, 4, 4, 96),
            ("detour", 1, "", 4, 2, 2, 16),
            ("detour", 2, "LOOP", 6, 3, 6, 144),
            ("detour", 3, "", 9, 1, 4, 96),
        )

    def test_branch_divergence(self) -> None:
        self.assert_table("branch-divergence", DETOUR, (10, 2, 0.2))

    def test_an_indexed_branch_diverges_only_between_labels(self) -> None:
        self.assert_table("branch-divergence", "tables:1:32", (2, 1, 0.5))

    def test_activity_factor(self) -> None:
        self.assert_table("activity-factor", DETOUR, (42, 944, 944 / (32 * 42)))

    def test_parallelism(self) -> None:
        self.assert_table("parallelism", DETOUR, (944 / 42, 42 / (13 + 11)))

    def test_load_balance(self) -> None:
        self.assert_table(
            "load-balance",
            DETOUR,
            ("block", 2, 18, 21.0, 24, 24 / 21),
            ("warp", 4, 8, 10.5, 13, 13 / 10.5),
            ("thread", 96, 8, 944 / 96, 13, 13 * 96 / 944),
        )

    def test_memory(self) -> None:
        self.assert_table(
            "memory",
            "accesses:1:32",
            ("global", "all", 5, 768, 46, (260 + 256 + 4) / (46 * 32), 248 + 256 + 4),
            ("global", "atomic", 1, 128, 1, 4 / 32, 4),
            ("global", "load", 3, 384, 37, (128 + 128 + 4) / (37 * 32), 128 + 128 - 8),
            ("global", "store", 1, 256, 8, 1.0, 256),
        )

    def test_bank_conflicts(self) -> None:
        loads = ("load", 2 * 4, 2 * (3 + 32), 2 * 31)
        self.assert_table("bank-conflicts", "exchange:1:64", loads, ("store", 2, 2, 0))

    def test_data_flow(self) -> None:
        self.assert_table("data-flow", "exchange:2:64", (2 * 256, 2 * 128, 2 * 64, 0.5))

    def test_data_flow_between_the_blocks_of_a_cluster(self) -> None:
        self.assert_table("data-flow", "neighbours:4:32", (256, 128, 128, 0.5))

    def test_each_block_has_its_own_l1_and_all_share_l2(self) -> None:
        self.assert_table(
            "cache",
            "accesses:2:32",
            ("L1", "load", 74, 6, 68, 6 / 74),
            ("L2", "load", 68, 34, 34, 0.5),
            ("L2", "store", 16, 8, 8, 0.5),
            ("L2", "atomic", 2, 1, 1, 0.5),
        )

    def test_the_least_recently_used_line_goes(self) -> None:
        # C takes the place of B, B that of A, and A that of C.
        l1, l2 = ("L1", "load", 6, 1, 5, 1 / 6), ("L2", "load", 5, 2, 3, 0.4)
        self.assert_table("cache --l1-size 256 --l1-ways 2", "lines:1:1", l1, l2)

    def test_lines_of_one_set_displace_each_other(self) -> None:
        # B has a set to itself.
        l1, l2 = ("L1", "load", 6, 2, 4, 2 / 6), ("L2", "load", 4, 1, 3, 0.25)
        self.assert_table("cache --l1-size 256 --l1-ways 1", "lines:1:1", l1, l2)

    def test_dimensions_and_time(self) -> None:
        self.launch("--generator-output out --generators dimensions", "neighbours:4:32")
        [row] = rows_of(self.read("out/dimensions.csv"))
        shape = [row[name] for name in ("grid_x", "grid_y", "block_x", "cluster_x", "outcome")]
        self.assertEqual(shape, ["4", "1", "32", "2", "completed"])
        self.assertGreater(float(row["host_seconds"]), 0)

    def test_instructions_are_those_of_the_ptx_as_written(self) -> None:
        self.launch("--trace t", "reordered:1:32")
        columns = ("pc", "active_mask", "executing_mask")
        events = [tuple(int(row[name]) for name in columns) for row in self.export("t")]
        together = [(pc, ALL_LANES, ALL_LANES) for pc in (0, 1, 3, 7, 8, 4)]
        apart = [(2, ALL_LANES, 0xFF), (5, 0xFF, 0xFF), (6, 0xFF, 0xFF)]
        self.assertEqual(events, together[:2] + apart + together[2:])

    def test_accesses_have_their_lanes_and_addresses(self) -> None:
        self.launch("--trace t", "accesses:1:3")
        rows = self.export("t --table accesses")
        base = int(rows[0]["address"])
        found = [(int(row["pc"]), row["access"], int(row["address"]) - base) for row in rows]
        layout = {3: (0, 4), 5: (0, 64), 6: (0, 0), 9: (4096, 8), 10: (8192, 0)}
        kinds = {9: "store", 10: "atomic"}
        expected = [
            (pc, kinds.get(pc, "load"), first + lane * step)
            for pc, (first, step) in layout.items()
            for lane in range(3)
        ]
        self.assertEqual(found, expected)

    def test_arithmetic_intensity(self) -> None:
        self.launch("--trace t", "accesses:1:32", DETOUR)
        self.ocelot("trace report t --json p.json")
        names = ("flops", "global_bytes", "arithmetic_intensity")
        found = [[each[n] for n in names] for each in json.loads(self.read("p.json"))["launches"]]
        self.assertEqual(found, [[64, 46 * 32, 64 / (46 * 32)], [32, 0, None]])

    def test_coverage(self) -> None:
        self.launch("--coverage c.info", DETOUR, "detour:1:4")
        expected = """TN: SF:paper.cu FN:2,detour FN:9,never_launched
            FNDA:100,detour FNDA:0,never_launched FNF:2 FNH:1
            BRDA:2,0,0,80 BRDA:2,0,1,20 BRDA:5,0,0,48 BRDA:5,0,1,100 BRF:4 BRH:4
            DA:2,100 DA:3,20 DA:4,20 DA:5,148 DA:6,100 DA:9,0 LF:6 LH:5 end_of_record"""
        self.assertEqual(self.read("c.info").split(), expected.split())


class LiveAndOffline(Case):
    def assert_agree(self, filters: str, *launches: str, status: int = 0) -> None:
        flags = (
            "--generators all,instructions,accesses,code --generator-output {0} --coverage {0}.info"
        )
        live_filters = filters.replace("--", "--trace-")
        self.launch(f"{flags.format('live')} {live_filters}", *launches, status=status)
        self.launch("--trace t", *launches, status=status)
        self.ocelot(f"trace report t {flags.format('offline')} {filters}")
        tables = [contents(self.folder / name) for name in ("live", "offline")]
        for each in tables:  # A trace holds no times.
            name = next(path for path in each if path.stem == "dimensions")
            each[name] = b"\n".join(row.rpartition(b",")[0] for row in each[name].splitlines())
        self.assertEqual(len(tables[0]), 15)
        self.assertEqual(*tables)
        self.assertEqual(self.read("live.info"), self.read("offline.info"))

    def test_whole_runs(self) -> None:
        self.assert_agree("", *VARIED, "neighbours:4:32", "scatter:1:40:30")

    def test_filtered_runs(self) -> None:
        self.assert_agree("--kernel detour,ex* --launch 0-3,4- --block 1", *VARIED)

    def test_runs_with_a_fault(self) -> None:
        self.assert_agree("", DETOUR, "faulty:3:32", status=3)

    def test_printed_tables(self) -> None:
        live = self.launch("--trace t --generators memory,parallelism", *VARIED)
        offline = self.ocelot("trace report t --generators memory,parallelism")
        self.assertEqual(live.stdout, "")
        self.assertEqual(live.stderr.replace("ocelot: ", ""), offline.stdout)
        self.assertRegex(offline.stdout, r"0 +detour +22\.48 +1\.75\n")


class Choosing(Case):
    def test_the_classic_keys_choose_generators(self) -> None:
        (self.folder / "configure.ocelot").write_text("""{ trace: {
            generatorOutput: out, generators: [memory, data-flow],
            branch: True, instruction: False, parallelism: { enabled: false },
            cacheSimulator: { enabled: true, cacheSize: 256, associativity: 1, lineSize: 128, },
        } }""")
        self.assertEqual(self.launch("", "lines:1:1").stderr, "")
        names = {path.stem for path in contents(self.folder / "out")}
        self.assertEqual(names, {"memory", "data-flow", "branch-divergence", "cache"})
        self.assertEqual(rows_of(self.read("out/cache.csv"))[0]["hits"], "2")

    def test_mistakes_are_refused_before_the_program_runs(self) -> None:
        for flags, message in {
            "--generators memroy": "no generator 'memroy'; there are instruction-mix",
            "--trace t --trace-launch 5-2": "--trace-launch is '5-2': expected numbers",
            "--trace t --trace-block x": "--trace-block is 'x'",
            "--generators cache --l1-size 1000": "does not divide into sets",
            "--generators cache --line-size 48": "not a multiple of 32",
            "--coverage no/such/folder": "cannot write .*no/such/folder",
        }.items():
            with self.subTest(flags):
                result = self.ocelot(f"run {flags} -- echo ran", status=2)
                self.assertRegex(result.stderr, message)
                self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    unittest.main()
