"""RUN lines, TOSA's lowering, and the user's own compiler."""

import json
import subprocess
import unittest
from pathlib import Path

from editor import BIN, Editor

INPUTS = Path(__file__).parents[1] / "review" / "Inputs"


def lenses(buffer):
    return buffer.editor.ask("textDocument/codeLens", buffer.at())


def action_of(buffer, needle, title):
    return next(action for action in buffer.actions(needle) if action["title"] == title)


def run(name, *flags):
    return subprocess.check_output([BIN / "mlir-loupe", "run", INPUTS / name, "--no-cost", "--no-check", "-o", "-", *flags], text=True)


class Review(unittest.TestCase):
    def test_each_run_line_has_a_lens(self):
        with Editor() as editor:
            buffer = editor.open((INPUTS / "commands.mlir").read_text(), (INPUTS / "commands.mlir").as_uri())
            commands = [lens["command"] for lens in lenses(buffer)]
            self.assertEqual(len(commands), 11)
            self.assertEqual(commands[1]["title"], "RUN 2: canonicalize, symbol-dce, cse")
            self.assertEqual(commands[3], {"title": "RUN 4 can't be shown: it runs no opt program", "command": ""})
            for number in (2, 11):
                (target,) = commands[number - 1]["arguments"]
                self.assertEqual(editor.ask("mlirLoupe/rewrittenText", target), run("commands.mlir", "--run-line", str(number)))
            steps = json.loads(editor.ask("mlirLoupe/preview", commands[0]["arguments"][0])["data"])["steps"]
            self.assertEqual([step["spec"] for step in steps], ["cse"])
            self.assertIn("writes files", editor.error_of("mlirLoupe/preview", commands[7]["arguments"][0])["message"])

    def test_tosa_is_lowered_and_then_has_sites(self):
        with Editor() as editor:
            buffer = editor.open((INPUTS / "tosa.mlir").read_text())
            self.assertEqual([lens["command"]["title"] for lens in lenses(buffer)], ["Lower TOSA to linalg"] * 2)
            action = action_of(buffer, "tosa.max_pool2d", "Lower TOSA to linalg")
            buffer.apply(editor.ask("codeAction/resolve", action)["edit"])
            self.assertEqual(buffer.text, run("tosa.mlir", "--passes", "tosa-to-linalg-named"))
            self.assertIn("data", action_of(buffer, "linalg.pooling_nhwc_max", "Vectorize pooling"))

    def test_the_tool_reads_the_text(self):
        with Editor([BIN / "mlir-loupe-lsp", "--tool=fir-opt-22"]) as editor:
            buffer = editor.open((INPUTS / "mixed.fir").read_text())
            self.assertEqual(buffer.diagnostics(), [])
            target = buffer.target("expand-index", "affine.delinearize_index")
            self.assertEqual(editor.ask("mlirLoupe/rewrittenText", target), run("mixed.fir", "--tool", "fir-opt-22"))
            passes = {"command": "mlir-loupe.apply", "arguments": [{"uri": buffer.uri, "passes": "canonicalize"}]}
            self.assertIn("printed anew by fir-opt-22", editor.error_of("workspace/executeCommand", passes)["message"])
            buffer.replace("fir.store %place#1", "fir.store %in")
            (error,) = buffer.diagnostics()
            self.assertEqual(error["range"]["start"]["line"], 7)
            self.assertRegex(error["message"], "^fir-opt-22: ")

    def test_a_missing_tool_is_named(self):
        with Editor([BIN / "mlir-loupe-lsp", "--tool=no-such-opt"]) as editor:
            (error,) = editor.open("func.func private @f()").diagnostics()
            self.assertEqual(error["message"], "cannot find the tool no-such-opt on PATH")


if __name__ == "__main__":
    unittest.main()
