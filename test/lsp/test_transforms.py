"""Code actions, lenses, quick fixes and walkthroughs."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from editor import BIN, CAPABILITIES, ROOT, Editor, example, pause, with_edits

TRANSPOSES = """func.func @twice(%v: vector<4x8xf32>) -> vector<4x8xf32> {
  // There and back.
  %t = vector.transpose %v, [1, 0] : vector<4x8xf32> to vector<8x4xf32>
  %n = arith.negf %t : vector<8x4xf32>
  %u = vector.transpose %n, [1, 0] : vector<8x4xf32> to vector<4x8xf32>
  return %u : vector<4x8xf32>
}
"""
# The transform, the word in its titles, the text, and where its first site starts.
CASES = [
    ("pooling", "pooling", example("pooling"), "%sums ="),
    ("winograd", "Winograd", example("winograd"), "%features ="),
    ("expand-index", "index", example("expand-index"), "%row, %column ="),
    ("zero-trip-check", "zero-trip", example("zero-trip-check"), "%rest, %steps ="),
    ("cancel-transposes", "transposes", TRANSPOSES, "%t ="),
]
NON_ASCII = '%note = arith.constant {text = "é€😀"} 1 : i8 '
FORMS = {
    "LF": lambda text, site: text,
    "CRLF": lambda text, site: text.replace("\n", "\r\n"),
    "byte order mark": lambda text, site: "\ufeff" + text,
    "non-ASCII": lambda text, site: "// naïve 😀\n" + text.replace(site, NON_ASCII + site),
    "later part": lambda text, site: "func.func private @first()\n\n// -----\n\n" + text,
    "untitled": lambda text, site: text,
}
UNRANKED = """func.func @f(%x: tensor<*xf32>) -> tensor<8xf32> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<*xf32> into tensor<8xf32>
  return %flat : tensor<8xf32>
}
"""


def command_line(text, *arguments):
    run = [BIN / "mlir-loupe", "run", "-", "--no-check", *arguments]
    return subprocess.run(run, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout.decode()


def titled(actions, title):
    (action,) = [each for each in actions if each["title"] == title]
    return action


class Transforms(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.editor = cls.enterClassContext(Editor(env={"XDG_CACHE_HOME": str(cls.folder)}))

    def open(self, text, scheme="file:///project/"):
        self.editor.inbox.clear()
        return self.editor.open(text, f"{scheme}{next(self.editor.ids)}.mlir")

    def apply(self, buffer, action):
        self.assertNotIn("edit", action)
        buffer.apply(self.editor.ask("codeAction/resolve", action)["edit"])

    def test_each_transform_in_each_form_of_file(self):
        for transform, word, plain, site in CASES:
            for form, convert in FORMS.items():
                with self.subTest(transform=transform, form=form):
                    text = convert(plain, site)
                    buffer = self.open(text, "untitled:" if form == "untitled" else "file:///project/")
                    self.assertEqual(buffer.diagnostics(), [])
                    self.assertEqual(buffer.actions("func.func @"), [])
                    actions = buffer.actions(site)
                    others = [each["title"] for each in actions if word not in each["title"]]
                    self.assertEqual([it for it in others if "convolution" not in it and "the best" not in it], [])
                    action = next(each for each in actions if word in each["title"])
                    self.assertEqual(action["kind"], "refactor.rewrite")
                    line = str(buffer.position(site)["line"] + 1)
                    self.apply(buffer, action)
                    self.assertNotEqual(buffer.text, text)
                    self.assertEqual(buffer.diagnostics(), [])
                    expected = command_line(text, "-t", transform, "--line", line, "--no-check", "-o", "-")
                    self.assertEqual(buffer.text, expected)

    def test_variants_and_refusals(self):
        buffer = self.open(example("winograd"))
        actions = buffer.actions("outs(")
        self.assertEqual(actions[0]["title"], "Vectorize convolution")
        self.assertTrue(titled(actions, "Apply Winograd convolution (fmr=F_2_5)")["disabled"]["reason"])
        self.apply(buffer, titled(actions, "Apply Winograd convolution (fmr=F_2_3)"))
        self.assertEqual(buffer.text, command_line(example("winograd"), "-t", "winograd:fmr=F_2_3", "--no-check", "-o", "-"))

        integers = self.open(example("winograd").replace("f32", "i32"))
        self.assertIn("float", titled(integers.actions("outs("), "Apply Winograd convolution")["disabled"]["reason"])
        direct, lens = self.editor.ask("textDocument/codeLens", integers.at())
        self.assertEqual(direct["data"]["transform"], "convolution")
        self.assertRegex(lens["command"]["title"], "Winograd.*does not apply.*float")

    def test_the_best_for_a_site_and_for_the_file(self):
        text = example("winograd") + example("pooling-2d")
        buffer = self.open(text)
        line = str(buffer.position("linalg.conv")["line"] + 1)
        self.apply(buffer, titled(buffer.actions("linalg.conv"), "Apply the best"))
        self.assertEqual(buffer.text, command_line(text, "--line", line, "--no-check", "-o", "-"))
        self.assertEqual(("linalg.conv" in buffer.text, "linalg.pooling" in buffer.text), (False, True))
        buffer = self.open(text)
        self.apply(buffer, titled(buffer.actions("linalg.conv"), "Apply the best in the whole file (2 sites)"))
        self.assertEqual(buffer.text, command_line(text, "--no-check", "-o", "-"))
        self.assertNotIn("linalg.pooling", buffer.text)

    def test_one_site_or_the_whole_file(self):
        text = example("pooling") + example("pooling").replace("sliding_sum", "second").replace("%sums", "%more")
        buffer = self.open(text)
        self.apply(buffer, titled(buffer.actions("%more ="), "Vectorize pooling"))
        self.assertTrue(buffer.text.startswith(example("pooling")))
        self.assertEqual(buffer.text.count("linalg.pooling"), 1)

        buffer = self.open(text)
        title = "Vectorize pooling in the whole file (2 sites)"
        self.assertEqual(titled(buffer.actions("func.func", only=["refactor"]), title), titled(buffer.actions("%sums ="), title))
        self.apply(buffer, titled(buffer.actions("%sums ="), title))
        self.assertNotIn("linalg.pooling", buffer.text)

    def test_cursor_picks_among_sites_on_one_line(self):
        op = "affine.linearize_index [%a, %a] by (4, 8) : index"
        buffer = self.open(f"func.func @f(%a: index) -> (index, index) {{ %x = {op} %y = {op} return %x, %y : index, index }}")
        self.apply(buffer, buffer.actions("y = affine")[0])
        self.assertIn(f"%x = {op}", buffer.text)
        self.assertNotIn(f"%y = {op}", buffer.text)

    def test_edit_for_an_old_version_is_never_given(self):
        buffer = self.open(example("pooling"))
        action = buffer.actions("%sums =")[0]
        buffer.replace("// A sliding", "\n// A sliding")
        self.assertEqual(self.editor.error_of("codeAction/resolve", action)["code"], -32801)
        apply = {"command": "mlir-loupe.apply", "arguments": [action["data"]]}
        self.assertEqual(self.editor.error_of("workspace/executeCommand", apply)["code"], -32801)

        action = buffer.actions("%sums =")[0]
        workers = self.editor.children("worker")
        for worker in workers:
            pause(worker)
        overtaken = self.editor.start("codeAction/resolve", action)
        buffer.replace("// A sliding", "\n// A sliding")
        self.editor.error_of("all/of/that/was/read")
        for worker in workers:
            os.kill(worker, signal.SIGCONT)
        self.assertEqual(self.editor.response(overtaken)["error"]["code"], -32801)

    def test_editors_that_cannot_resolve(self):
        expected = command_line(example("pooling"), "--no-cost", "-o", "-")
        literals = {"textDocument": {"codeAction": {"codeActionLiteralSupport": {}}}}
        with Editor(capabilities={**literals, "workspace": CAPABILITIES["workspace"]}) as editor:
            buffer = editor.open(example("pooling"))
            editor.ask("workspace/executeCommand", buffer.actions("%sums =")[0]["command"])
            buffer.apply(editor.take_params("workspace/applyEdit")["edit"])
            self.assertEqual(buffer.text, expected)
        with Editor(capabilities=literals) as editor:
            buffer = editor.open(example("pooling"))
            edits = buffer.actions("%sums =")[0]["edit"]["changes"][buffer.uri]
            self.assertEqual(with_edits(buffer.text, edits), expected)
        with Editor(capabilities={}) as editor:
            self.assertEqual(editor.open(example("pooling")).actions("%sums =")[0]["command"], "mlir-loupe.apply")

    def test_lens_has_the_command_lines_figures_for_the_chosen_core(self):
        with Editor() as editor:
            buffer = editor.open(example("pooling"))
            for core in ("spacemit-x60", "sifive-x280"):
                editor.notify("workspace/didChangeConfiguration", {"settings": {"mlirLoupe": {"cpu": core}}})
                (lens,) = editor.ask("textDocument/codeLens", buffer.at())
                self.assertEqual((lens["range"]["start"], lens.get("command")), (buffer.position("%sums ="), None))
                (function,) = json.loads(command_line(buffer.text, "--cpu", core, "--json", "-"))["functions"]
                ratio = function["before"]["cost"]["cycles"] / function["after"]["cost"]["cycles"]
                figure = int(ratio + 0.5) if ratio >= 9.95 else f"{ratio:.1f}"
                title = editor.ask("codeLens/resolve", lens)["command"]["title"]
                self.assertRegex(title, f": {figure}× fewer cycles than as written on {core}(, but .* default bufferization)? · 3 transposes avoided$")
            editor.take_params("workspace/codeLens/refresh")
            editor.notify("workspace/didChangeConfiguration", {"settings": {"mlirLoupe": {"cpu": "pentium"}}})
            self.assertRegex(editor.take_params("window/showMessage")["message"], "(?s)pentium.*spacemit-x60")

    def test_unranked_tensor_quick_fix(self):
        buffer = self.open(UNRANKED)
        (stock,) = buffer.diagnostics()
        (clearer,) = buffer.diagnostics()
        self.assertIn("rank", clearer["message"])
        cast, comment = buffer.actions("collapse_shape", diagnostics=[clearer])
        self.assertIn(stock["message"], str(comment["edit"]["documentChanges"][0]["edits"][0]["newText"]))
        buffer.apply(cast["edit"])
        self.assertIn("tensor.cast %x", buffer.text)
        self.assertEqual(buffer.diagnostics(), [])

    def test_a_crash_of_the_parser_is_put_on_its_line(self):
        buffer = self.open((ROOT / "test/faults/Inputs/parser-reduce-bad-dimensions.mlir").read_text())
        buffer.diagnostics()
        (placed,) = buffer.diagnostics()
        self.assertEqual(placed["range"]["start"], buffer.position("%r = linalg.reduce"))
        self.assertIn("crashed", placed["message"])
        action = titled(buffer.actions("%r = linalg.pooling"), "Vectorize pooling")
        buffer.apply(self.editor.ask("codeAction/resolve", action)["edit"])
        self.assertNotIn("linalg.pooling", buffer.text)

    def test_walkthrough_command(self):
        buffer = self.open(example("pooling"))
        command = titled(buffer.actions("%sums ="), "Preview: Vectorize pooling")["command"]
        uri = self.editor.ask("workspace/executeCommand", command)["uri"]
        self.assertEqual(self.editor.take_params("window/showDocument"), {"uri": uri, "external": True})
        page = Path(uri.removeprefix("file://"))
        self.assertTrue(page.is_relative_to(self.folder))
        self.assertIn("3 transposes avoided", page.read_text())
        token = self.editor.take_params("window/workDoneProgress/create")["token"]
        kinds = [self.editor.take_params("$/progress", lambda each: each["token"] == token)["value"]["kind"] for _ in "12"]
        self.assertEqual(kinds, ["begin", "end"])

    def test_preview_comes_in_stages_and_runs_nothing_unasked(self):
        buffer = self.open(example("pooling"))
        target = buffer.target("pooling:strategy=direct", "outs(")
        last = self.editor.ask("mlirLoupe/preview", {**target, "partialResultToken": "p", "html": True})
        stages = [self.editor.take_params("$/progress", lambda each: each["token"] == "p")["value"] for _ in "12"]
        pending = [json.loads(stage["data"])["pending"] for stage in (*stages, last)]
        self.assertEqual(pending, [["graphs", "cost"], ["cost"], []])
        self.assertIn("<html", stages[0]["html"])
        self.assertNotIn("results are the same", last["data"])
        checked = self.editor.ask("mlirLoupe/preview", {**target, "check": True, "partialResultToken": "c"})
        self.assertIn("results are the same", checked["data"])
        first = self.editor.take_params("$/progress", lambda each: each["token"] == "c")["value"]
        self.assertEqual(json.loads(first["data"])["pending"], ["check"])

    def test_preview_says_why_there_is_none(self):
        buffer = self.open(example("winograd").replace("f32", "i32"))
        for transform, needle, words in [
            ("winograd", "%features =", "float"),
            ("pooling", "%features =", "no op for pooling"),
            ("winograd:fmr=big", "%features =", "F_2_3"),
        ]:
            self.assertIn(words, self.editor.error_of("mlirLoupe/preview", buffer.target(transform, needle))["message"])
        buffer.replace("outs(%bias", "outs(%typo")
        self.assertIn("line 7", self.editor.error_of("mlirLoupe/preview", buffer.target("winograd", "%features ="))["message"])


if __name__ == "__main__":
    unittest.main()
