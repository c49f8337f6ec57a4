"""`ocelot ptx analyze` and `cfg`. The analyses themselves are tested in tests/unit/analysis."""

import json
import re
import unittest
from typing import Any

from ptx_support import HEADER, HERE, ToolTest

# Lanes choose a side by %tid.y, and then all loop.
DIAMOND = (
    HEADER
    + """.entry k(.param .u64 out) { .reg .pred %p; .reg .b32 %y, %r; .reg .b64 %out;
  mov.u32 %y, %tid.y; ld.param.u64 %out, [out]; setp.eq.u32 %p, %y, 0; @!%p bra right;
  mov.u32 %r, 1; bra join;
right: mov.u32 %r, 2;
join: @%p add.u32 %r, %r, 1;
  st.global.u32 [%out], %r; ret;
dead: mov.u32 %r, 3; bra join;
}"""
)


class Analyses(ToolTest):
    def result(self, analysis: str, *words: str) -> Any:
        output = json.loads(self.ptx("analyze", "--json", "-a", analysis, *words))
        return next(each for each in output["functions"] if each["kernel"])["analyses"][analysis]

    def column(self, analysis: str, key: str, *words: str) -> list[Any]:
        words = words or (self.write("diamond.ptx", DIAMOND),)
        return [row[key] for row in self.result(analysis, *words)["rows"]]

    def test_version_1_of_the_json_is_kept(self) -> None:
        output = json.loads(self.ptx("analyze", "--json", "-k", "weigh", "kernels.ptx"))
        self.assertEqual(output, json.loads((HERE / "analyses_v1.json").read_text()))

    def test_text(self) -> None:
        self.assertEqual(
            self.ptx("analyze", "-a", "dominators,loops", "-k", "saxpy", "kernels.ptx"),
            "kernel saxpy in kernels.ptx\n"
            "  dominators\n"
            "    block  line  immediate dominator\n"
            "    B0     16    -\n"
            "    B1     23    B0\n"
            "    done   33    B0\n"
            "  loops\n"
            "    none\n",
        )

    def test_control_flow(self) -> None:
        self.assertEqual(
            self.column("dominators", "immediate_dominator"), [None, *["B0"] * 3, None]
        )
        self.assertEqual(
            self.column("post-dominators", "immediate_post_dominator"),
            ["join", "join", "join", "(exit)", "join"],
        )
        self.assertEqual(
            self.column("control-dependence", "depends_on"), [[], ["B0->B1"], ["B0->right"], [], []]
        )
        (loop,) = self.result("loops", "-k", "weigh", "kernels.ptx")["rows"]
        self.assertEqual(
            (loop["header"], loop["latches"], loop["exits"]), ("again", ["again"], ["B2"])
        )
        self.assertEqual(
            self.column("call-graph", "callee", "-k", "weigh", "kernels.ptx"), ["weight"]
        )

    def test_values(self) -> None:
        self.assertCountEqual(self.column("liveness", "live_in")[3], ["%p", "%r", "%out"])
        self.assertEqual(self.column("register-pressure", "registers"), [3, 3, 3, 3])
        self.assertEqual(self.column("def-use", "used_at"), [[5], [9], [5, 8], [8, 9], [8, 9], [9]])
        self.assertEqual(
            self.column("ssa", "instruction")[-4:-1],
            [
                "phi %r#3, [%r#1, B1], [%r#2, right];",
                "@%p#1 add.u32 %r#4, %r#3, 1; // else %r#3",
                "st.global.u32 [%out#1], %r#4;",
            ],
        )
        conflicts = self.column("alias", "may_conflict_with", "-k", "reverse", "kernels.ptx")
        self.assertEqual(conflicts, [[], [52], [51], [47], [45]])

    def test_warps_depend_on_the_block(self) -> None:
        file = self.write("diamond.ptx", DIAMOND)
        self.assertEqual(self.result("divergence", file)["divergent_branches"], 0)
        self.assertEqual(self.result("divergence", "--block", "8,8", file)["divergent_branches"], 1)
        waiting = self.column("thread-frontiers", "lanes_may_wait_at", "--block", "8,8", file)
        self.assertEqual(waiting, [[], ["right"], ["join"], []])
        strides = self.column("affine-addresses", "stride", "-k", "reverse", "kernels.ptx")
        self.assertEqual(strides, [4, 4, -4, 4])
        self.refuses("--block is '8,0'", "analyze", "--block", "8,0", file, status=2)

    def test_passes_come_first(self) -> None:
        inlined = ("-p", "function-inlining", "-k", "weigh", "kernels.ptx")
        self.assertEqual(self.column("call-graph", "callee", *inlined), [])

    def test_names(self) -> None:
        def shown(name: str) -> list[str]:
            text = self.ptx("analyze", "-a", name, "-k", "keep", "kernels.ptx")
            return re.findall(r"^  (\S+)$", text, re.MULTILINE)

        listed = re.findall(r"^\S+", self.ptx("analyze", "--list"), re.MULTILINE)
        self.assertEqual((shown("all"), len(listed)), (listed, 13))
        self.assertEqual(
            shown("PostDominatorTreeAnalysis,Affine"), ["post-dominators", "affine-addresses"]
        )
        self.assertEqual(shown("DataflowGraphAnalysis,ssa"), ["liveness", "ssa"])
        for name, message in [
            ("HammockGraphAnalysis", "lacks the classic analysis"),
            ("loops,", "no analysis ''"),
            ("lops", "no analysis 'lops'"),
        ]:
            self.refuses(message, "analyze", "-a", name, "kernels.ptx", status=2)

    def test_cfg(self) -> None:
        def edges(*words: str) -> list[tuple[str, str, str]]:
            return re.findall(r"f0b(\d) -> f0b(\d) \[(.*)\];", self.ptx("cfg", *words))

        self.assertEqual(
            edges("-k", "saxpy", "kernels.ptx"),
            [
                ("0", "2", 'label="%p", color=red'),
                ("0", "1", 'label="!%p", color=red'),
                ("1", "2", 'label=""'),
            ],
        )
        self.assertEqual(edges(self.write("diamond.ptx", DIAMOND))[0], ("0", "2", 'label="!%p"'))
        whole = self.ptx("cfg", "kernels.ptx")
        self.assertEqual((whole.count("subgraph"), whole.count("style=dashed")), (5, 1))
        self.assertIn('label="demo::weigh<4>"', whole)
        self.assertIn("bar.sync 0;", whole)
        self.assertNotIn("bar.sync", self.ptx("cfg", "--brief", "kernels.ptx"))


if __name__ == "__main__":
    unittest.main()
