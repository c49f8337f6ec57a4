"""Gives our output to the programs that read it, which `scripts/test --readers` installs."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import pandas
from selenium import webdriver
from support import BUILD, HOSTILE, VARIED, Case, contents

COUNTERS = BUILD / "tests/hardware/counters/kernels"


class DataFrames(Case):
    def test_every_table_is_read_as_it_is(self) -> None:
        self.launch("--trace t", *VARIED)
        self.ocelot(
            "trace report t --generators all,instructions,accesses,code --generator-output out"
        )
        for table in (path.stem for path in contents(self.folder / "out")):
            with self.subTest(table):
                csv, jsonl = (self.folder / f"{table}.{kind}" for kind in ("csv", "jsonl"))
                for file in (csv, jsonl):
                    self.ocelot(f"trace export t --table {table} -o", file)
                rows = [json.loads(line) for line in jsonl.read_text().splitlines()]
                frames = [pandas.read_csv(csv), pandas.read_json(jsonl, lines=True)]
                frames += [duckdb.sql(f"FROM '{file}'").df() for file in (csv, jsonl)]
                for frame in frames:
                    self.assertEqual((len(frame), list(frame)), (len(rows), list(rows[0])))
                    for column, first in rows[0].items():
                        if isinstance(first, int | float):
                            total = sum(row[column] or 0 for row in rows)
                            self.assertAlmostEqual(frame[column].sum(), total, msg=column)

    def test_a_query_finds_the_sectors_that_the_generator_does(self) -> None:
        self.launch("--trace t", "accesses:1:32")
        self.ocelot("trace export t --table accesses -o accesses.csv")
        query = f"SELECT count(DISTINCT (event, address // 32)) FROM '{self.folder}/accesses.csv'"
        self.assertEqual(duckdb.sql(query).fetchall(), [(46,)])

    def test_hostile_text(self) -> None:
        name = self.record_hostile_trace()
        self.ocelot("trace export t --table code -o code.csv")
        file = self.folder / "code.csv"
        for frame in (pandas.read_csv(file), duckdb.sql(f"FROM '{file}'").df()):
            self.assertEqual((set(frame.kernel), set(frame.file)), ({name}, {"'=cmd <b>,'x'.cu"}))


class OtherTools(Case):
    def test_graphviz_shows_hostile_text_as_it_is(self) -> None:
        name = self.record_hostile_trace()
        self.ocelot("trace export t -o flow.dot")
        texts = list(
            ElementTree.fromstring(self.execute("dot", "-Tsvg", "flow.dot").stdout).itertext()
        )
        self.assertIn(name, texts)
        self.assertTrue(any(HOSTILE in text for text in texts))

    def test_lcov_reads_the_coverage_of_two_processes(self) -> None:
        self.ocelot("run --coverage c.info -- sh -c", '"$0" && "$0"', COUNTERS)
        result = self.execute("genhtml", "--branch-coverage", "-o", "html", "c.info")
        self.assertRegex(result.stdout, r"functions\.+: 100.0% \(7 of 7")
        self.assertEqual(result.stderr, "")


class Browser(Case):
    def open(self, file: Path) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Containers have no room for its sandbox, and the page needs no network.
        for flag in (
            "headless",
            "no-sandbox",
            "disable-dev-shm-usage",
            "disable-background-networking",
            "host-resolver-rules=MAP * ~NOTFOUND",
        ):
            options.add_argument(f"--{flag}")
        self.browser = webdriver.Chrome(
            options, webdriver.ChromeService(shutil.which("chromedriver"))
        )
        self.addCleanup(self.browser.quit)
        size = {"width": 1440, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.get(file.as_uri())

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return list(self.browser.execute_script(script, selector))

    def click(self, selector: str, text: str) -> None:
        index = next(i for i, each in enumerate(self.texts(selector)) if text in each)
        self.browser.find_elements("css selector", selector)[index].click()

    def assert_no_errors(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_the_report_leads_to_the_fault(self) -> None:
        self.ocelot("profile --html r.html", COUNTERS)
        self.open(self.folder / "r.html")
        self.assertEqual(len(self.texts("#kernels button")), 7)

        self.click("#kernels button", "transpose_tiled")
        self.assertEqual(self.texts("#tiles [aria-pressed=true] b"), ["3,968"])
        self.assertIn("= tile[threadIdx.x][threadIdx.y];", self.texts("#source .selected")[0])
        self.assertIn("32 wavefronts where 1 would do", self.texts("#accesses figcaption")[0])
        self.assertEqual(len(self.texts("#accesses figure:first-child .conflict")), 31)

        self.click("#kernels button", "divergent")
        self.click("#tiles button", "Warp instructions")
        self.click("#source tr", "out[i] = in[i];")
        self.assertTrue(any("st.global" in text for text in self.texts("#ptx .selected")))
        self.assertTrue(any("32 at 25%" in text for text in self.texts("#flow .selected")))
        self.assertEqual(len(self.texts("#flow .divergent")), 2)
        self.assertIn("divergent", self.texts("#intensity")[0])
        self.assert_no_errors()

    def test_hostile_text_stays_text(self) -> None:
        name = self.record_hostile_trace()
        self.ocelot("trace report t --html r.html")
        self.open(self.folder / "r.html")
        self.assertEqual(self.texts("#name"), [name])
        self.assertIn(HOSTILE, self.texts("#source .line")[0])
        self.assertEqual(self.texts("img, #source b"), [])
        self.assert_no_errors()

    def test_kernels_without_source_and_with_calls_or_faults(self) -> None:
        self.launch("--trace t", *VARIED, "faulty:2:32", status=3)
        self.ocelot("trace report t --html r.html")
        self.open(self.folder / "r.html")
        for name in self.texts("#kernels b"):
            self.click("#kernels button", name)
            self.assertEqual(self.texts("#name"), [name])
            self.assertNotEqual(self.texts("#flow .node"), [])
        self.assert_no_errors()


if __name__ == "__main__":
    unittest.main()
