"""Inlay hints, the profile page, and the estimates that the workers keep."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from editor import BIN, CAPABILITIES, Editor, example

WITH_HINTS = {**CAPABILITIES, "textDocument": {**CAPABILITIES["textDocument"], "inlayHint": {}}}


def hints(buffer, first=0, last=10_000):
    range = {"start": {"line": first, "character": 0}, "end": {"line": last, "character": 0}}
    return buffer.editor.ask("textDocument/inlayHint", {**buffer.at(), "range": range})


def kept_bytes(cache):
    return sum(file.stat().st_size for file in Path(cache).glob("mlir-loupe/estimates/llvmcache-*"))


class Layers(unittest.TestCase):
    def test_hints_are_the_profile(self):
        text = example("network")
        run = subprocess.run([BIN / "mlir-loupe", "profile", "-", "--json", "-"], input=text, text=True, capture_output=True)
        layers = json.loads(run.stdout)["functions"][0]["before"]["layers"]
        with Editor(capabilities=WITH_HINTS) as editor:
            self.assertTrue(editor.capabilities["inlayHintProvider"])
            buffer = editor.open(text)
            for hint, layer in zip(hints(buffer), layers, strict=True):
                self.assertEqual(hint["position"], {"line": layer["line"] - 1, "character": 2})
                self.assertIn(f"{layer['cycles']:,} cycles", hint["tooltip"])
            (slowest,) = hints(buffer, 20, 21)
            self.assertRegex(slowest["label"], r"^[\d.]+ M cycles · \d\d% · [a-z ]+ │$")
            buffer.replace("return %scores", "return %nothing")
            self.assertEqual(hints(buffer), [])

    def test_hints_follow_the_clock_and_the_timings(self):
        text = example("network")
        with tempfile.TemporaryDirectory() as folder:
            program, timings = Path(folder, "program"), Path(folder, "timings.json")
            build = [BIN / "mlir-loupe", "profile", "-", "--mattr=-zicond", "--emit-benchmark", program]
            subprocess.run(build, input=text, text=True, stdout=subprocess.DEVNULL, check=True)
            qemu = ["qemu-riscv64", "-cpu", "rv64,v=true,vext_spec=v1.0,vlen=256", program, "0.01"]
            measured = json.loads(subprocess.check_output(qemu))

            def save(seconds):
                measured["functions"][0]["sides"][0]["layers"][4].update(seconds=seconds, spread=0)
                timings.write_text(json.dumps(measured))

            def change(**settings):
                editor.notify("workspace/didChangeConfiguration", {"settings": {"mlirLoupe": settings}})

            save(0.25)
            options = {"mattr": "-zicond", "timings": str(timings), "clock": 1}
            with Editor(capabilities=WITH_HINTS, options=options) as editor:
                buffer = editor.open(text)
                (conv,) = hints(buffer, 20, 21)
                self.assertRegex(conv["label"], r"^250 ms emulated · [\d.]+ M cycles")
                self.assertRegex(conv["tooltip"], r"(?s) (\d,\d\d)\d,\d+ cycles, \d,\d{3} ms .*measured on an emulator")
                save(0.125)
                change(clock=1000)
                (conv,) = hints(buffer, 20, 21)
                self.assertRegex(conv["label"], r"^125 ms emulated")
                self.assertRegex(conv["tooltip"], r"cycles, \d\.\d+ ms ")
                buffer.replace("arith.maximumf", "arith.minimumf")
                self.assertEqual([hint["position"]["line"] for hint in hints(buffer) if "emulated" not in hint["label"]], [11])
                change(clock=-1)
                editor.take_params("window/showMessage", lambda it: "mlirLoupe.clock is in MHz" in it["message"])
                timings.write_text("{")
                self.assertNotIn("emulated", hints(buffer, 20, 21)[0]["label"])
                editor.take_params("window/showMessage", lambda it: "it is not JSON" in it["message"])

    def test_a_slow_line_has_a_hint_and_its_hover_gives_the_cause(self):
        text = (Path(__file__).parent / "../faults/Inputs/cost/spilling-matmul.mlir").read_text()
        with Editor(capabilities=WITH_HINTS) as editor:
            buffer = editor.open(text)
            (hint,) = hints(buffer, 15, 16)
            self.assertRegex(hint["label"], r"^[█▏▎▍▌▋▊▉]+ \d+% · [a-z ]+ │$")
            hover = editor.ask("textDocument/hover", buffer.at("vector.contract", 2))["contents"]["value"]
            ours, stock = hover.split("\n---\n", 1)
            self.assertRegex(ours, r"(?s)^This line: .* ms .*16×64 block needs 128 vector registers.*Hot loop")
            self.assertIn("vector.contract", stock)

    def test_the_check_reports_its_progress_as_a_count(self):
        with Editor() as editor:
            target = {"uri": editor.open(example("network")).uri, "check": True}
            editor.ask("mlirLoupe/preview", {**target, "workDoneToken": "w"})
            report = editor.take_params("$/progress", lambda each: each["value"].get("kind") == "report")
            self.assertEqual(report["token"], "w")
            self.assertRegex(report["value"]["message"], r"^\d+ of \d+$")
            done, total = map(int, report["value"]["message"].split(" of "))
            self.assertEqual(report["value"]["percentage"], 100 * done // total)

    def test_an_edit_estimates_only_what_it_changed(self):
        with tempfile.TemporaryDirectory() as cache, Editor(capabilities=WITH_HINTS, env={"XDG_CACHE_HOME": cache}) as editor:
            buffer = editor.open(example("network"))
            first = hints(buffer)
            whole = kept_bytes(cache)
            buffer.replace("// A small", "// Two\n// lines on a small")
            moved = hints(buffer)
            self.assertEqual([hint["label"] for hint in moved], [hint["label"] for hint in first])
            self.assertEqual(moved[0]["position"]["line"], first[0]["position"]["line"] + 1)
            self.assertEqual(kept_bytes(cache), whole)
            buffer.replace("arith.maximumf", "arith.mulf")
            self.assertIn("(mul)", hints(buffer)[2]["tooltip"])
            self.assertTrue(0 < kept_bytes(cache) - whole < whole / 3)

    def test_a_lens_leads_with_its_layers_gain(self):
        with Editor() as editor:
            buffer = editor.open(example("network"))
            lens = {"range": None, "data": buffer.target("winograd", "%conv =")}
            title = editor.ask("codeLens/resolve", lens)["command"]["title"]
            self.assertRegex(title, r": \d+× fewer cycles in conv \(.*\) with 1 fused layer on spacemit-x60$")

    def test_the_actions_of_the_op_at_the_cursor_come_first(self):
        with Editor() as editor:
            buffer = editor.open(example("network"))
            for needle, title in (("%scores = linalg.matmul", "Vectorize matmul"), ("%stem = linalg.conv", "Vectorize convolution")):
                titles = [action["title"] for action in buffer.actions(needle)]
                self.assertEqual(titles[0], title)
                self.assertEqual(titles, sorted(titles, key=lambda it: "whole file" in it))

    def test_a_profile_has_a_page_and_nothing_to_apply(self):
        with Editor() as editor:
            target = {"uri": editor.open(example("network")).uri, "profile": True}
            page = json.loads(editor.ask("mlirLoupe/preview", target)["data"])
            self.assertIn("slowest layer is conv", page["sentence"])
            self.assertIn("rewrites nothing", editor.error_of("mlirLoupe/rewrittenText", target)["message"])


if __name__ == "__main__":
    unittest.main()
