"""RUN lines, TOSA's lowering, and the user's own compiler."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from editor import BIN, Editor, example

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
            self.assertIn("writes a file", editor.error_of("mlirLoupe/preview", commands[7]["arguments"][0])["message"])

    def test_a_run_line_is_followed_and_never_applied(self):
        with Editor() as editor:
            buffer = editor.open((INPUTS / "commands.mlir").read_text(), (INPUTS / "commands.mlir").as_uri())
            (target,) = lenses(buffer)[1]["command"]["arguments"]
            buffer.replace("// RUN:", "// RUN: mlir-opt %s --sccp\n// RUN:")
            stage = editor.ask("mlirLoupe/preview", target)
            self.assertEqual(stage["target"]["runLine"], 3)
            self.assertFalse(json.loads(stage["data"])["canApply"])
            refusal = editor.error_of("workspace/executeCommand", {"command": "mlir-loupe.apply", "arguments": [target]})
            self.assertIn("would overwrite the test's input", refusal["message"])

    def test_our_extension_is_told_of_settings_and_other_editors_of_flags(self):
        for options, name in (({"previewCommand": "preview"}, "mlirLoupe.tool"), ({}, "--tool")):
            with Editor(options=options) as editor:
                target = {"uri": editor.open(example("pooling")).uri, "passes": "test-unknown"}
                self.assertIn(f"name that with {name}", editor.error_of("mlirLoupe/preview", target)["message"])

    def test_a_file_runs_nothing(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name, "work")
            shutil.copytree(INPUTS.parents[1] / "faults" / "Inputs" / "safety", folder)
            for path in (folder / "victim.txt", folder / "beside.txt", folder.parent / "private.txt"):
                path.write_text("TOPSECRET")
            (folder / "marker.sh").write_text(f"#!/bin/sh\ntouch {folder}/marked\n")
            (folder / "marker.sh").chmod(0o755)
            source = f'int creat(const char *, int); __attribute__((constructor)) void mark() {{ creat("{folder}/marked", 0600); }}'
            subprocess.run(["clang-22", "-shared", "-fPIC", "-xc", "-", "-o", folder / "marker.so"], input=source, text=True, check=True)

            def refusal(editor, name, **step):
                text = (folder / name).read_text()
                target = {"uri": editor.open(text, (folder / name).as_uri()).uri, **step}
                return editor.error_of("mlirLoupe/preview", target)["message"]

            schedule = folder / "schedule-writes.b.mlir"
            schedule.write_text(schedule.read_text().replace('"victim.txt"', f'"{folder}/victim.txt"'))
            with Editor([BIN / "mlir-loupe-lsp", f"--load-pass-plugin={BIN.parent}/lib/libloupe-toy.so"]) as editor:
                for number, deed in {1: "starts a program", 2: "loads a library", 4: "reads a file"}.items():
                    self.assertIn(deed, refusal(editor, "reach.mlir", runLine=number))
                self.assertIn("writes a file", refusal(editor, "schedule-writes.a.mlir", schedule=str(schedule)))
            with Editor([BIN / "mlir-loupe-lsp", "--tool=mlir-opt-22"]) as editor:
                self.assertIn("no pass 'load-pass-plugin'", refusal(editor, "run-line-loads-library.mlir", runLine=1))
                self.assertIn("writes a file", refusal(editor, "schedule-writes.a.mlir", schedule=str(schedule)))
            self.assertFalse((folder / "marked").exists())
            self.assertEqual((folder / "victim.txt").read_text(), "TOPSECRET")

    def test_a_setting_makes_no_link(self):
        with Editor() as editor:
            editor.notify("workspace/didChangeConfiguration", {"settings": {"mlirLoupe": {"cpu": "[fix](command:x)"}}})
            self.assertIn("[fix] (command:x)", editor.take_params("window/showMessage")["message"])
            target = {"uri": editor.open("func.func private @f()").uri}
            self.assertIn("[fix] (command:x)", editor.error_of("mlirLoupe/preview", target)["message"])

    def test_the_best_is_winograd_only_with_fast_math(self):
        with Editor() as editor:
            target = {"uri": editor.open(example("winograd")).uri, "transform": "best"}
            for allowed, taken in ((False, "convolution"), (True, "winograd")):
                editor.notify("workspace/didChangeConfiguration", {"settings": {"mlirLoupe": {"fastMath": allowed}}})
                stage = editor.ask("mlirLoupe/preview", {**target, "check": allowed})
                self.assertEqual([step["spec"] for step in json.loads(stage["data"])["steps"]], [taken])
                self.assertEqual("caution" in stage, not allowed)

    def test_a_transpose_has_its_own_action(self):
        with Editor() as editor:
            buffer = editor.open((INPUTS / "../../passes/groups/Inputs/transposed-weight.mlir").read_text())
            action = action_of(buffer, "linalg.generic", "Fold transposes")
            buffer.apply(editor.ask("codeAction/resolve", action)["edit"])
            self.assertIn("ins(%x, %w :", buffer.text)
            self.assertNotIn("tensor<128x512xf32>", buffer.text)

    def test_weights_are_folded_only_with_the_setting(self):
        text = (INPUTS / "../../passes/groups/Inputs/transposed-weight.mlir").read_text()
        with Editor() as editor:
            target = {"uri": editor.open(text.replace("dense_resource<__elided__>", f'dense<"0x{"0000803F00000040" * 32768}">')).uri, "transform": "matmul"}
            for allowed in (False, True):
                editor.notify("workspace/didChangeConfiguration", {"settings": {"mlirLoupe": {"foldWeights": allowed}}})
                self.assertEqual("packed into a new resource" in editor.ask("mlirLoupe/preview", target)["data"], allowed)

    def test_tosa_ops_are_sites(self):
        with Editor() as editor:
            buffer = editor.open((INPUTS / "tosa.mlir").read_text())
            action = action_of(buffer, "tosa.max_pool2d", "Vectorize pooling")
            buffer.apply(editor.ask("codeAction/resolve", action)["edit"])
            self.assertEqual(buffer.text, run("tosa.mlir", "-t", "pooling"))
            self.assertNotIn("tosa.max_pool2d", buffer.text)
            self.assertIn("tosa.conv2d", buffer.text)

    def test_the_tool_reads_the_text(self):
        with Editor([BIN / "mlir-loupe-lsp", "--tool=fir-opt-22"]) as editor:
            buffer = editor.open((INPUTS / "mixed.fir").read_text())
            self.assertEqual(buffer.diagnostics(), [])
            target = buffer.target("expand-index", "affine.delinearize_index")
            self.assertEqual(editor.ask("mlirLoupe/rewrittenText", target), run("mixed.fir", "--tool", "fir-opt-22"))
            passes = {"command": "mlir-loupe.apply", "arguments": [{"uri": buffer.uri, "passes": "canonicalize"}]}
            self.assertIn("reprinted by fir-opt-22", editor.error_of("workspace/executeCommand", passes)["message"])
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
