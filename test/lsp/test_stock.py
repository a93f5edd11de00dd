"""All that MLIR's own server does, and each of its faults mended."""

import base64
import tempfile
import unittest
from pathlib import Path

from editor import BIN, LLVM_BIN, Editor, example

TEXT = """func.func private @g(i32) -> i32
func.func @f(%a: i32) -> i32 {
  %b = arith.addi %a, %a : i32
  %c = func.call @g(%b) : (i32) -> i32
  return %c : i32
}
"""
BROKEN = TEXT.replace("return %c : i32", "return %c : i64")
IRDL = """irdl.dialect @mine {
  irdl.operation @twice {
    %0 = irdl.is i32
    irdl.operands(value: %0)
    irdl.results(result: %0)
  }
}
"""


class Stock(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.editor = cls.enterClassContext(Editor())
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def open(self, text, uri=None):
        self.editor.inbox.clear()
        return self.editor.open(text, uri or f"file:///project/{next(self.editor.ids)}.mlir")

    def hover(self, buffer, needle):
        return self.editor.ask("textDocument/hover", buffer.at(needle, 1))

    def test_same_answers_as_the_stock_server(self):
        def answers(editor):
            buffer = editor.open(TEXT + "// -----\n" + TEXT.replace("%b", "%other"))
            result = [buffer.diagnostics(), editor.ask("textDocument/documentSymbol", buffer.at())]
            for needle in ("%a,", "addi", "@g(%b", "%other)", "%c : i32"):
                for method in ("hover", "definition", "references"):
                    params = {**buffer.at(needle, 1), "context": {"includeDeclaration": True}}
                    result.append(editor.ask("textDocument/" + method, params))
            for needle in ("addi", "%a, %a"):
                items = editor.ask("textDocument/completion", buffer.at(needle))["items"]
                result.append(sorted(items, key=lambda item: item["label"]))
            broken = editor.open(BROKEN, "file:///broken.mlir")
            return result + [broken.diagnostics()]

        with Editor([LLVM_BIN / "mlir-lsp-server", "--log=error"]) as stock:
            expected = answers(stock)
            for name in stock.capabilities.keys() - {"textDocumentSync", "codeActionProvider"}:
                self.assertEqual(self.editor.capabilities[name], stock.capabilities[name])
        self.assertGreater(sum(map(bool, expected)), 15)
        self.assertEqual(answers(self.editor), expected)

    def test_expected_error_quick_fix(self):
        for line_end in ("\n", "\r\n"):
            buffer = self.open(BROKEN.replace("\n", line_end))
            (diagnostic,) = buffer.diagnostics()
            (fix,) = buffer.actions("return", diagnostics=[diagnostic])
            self.assertEqual(buffer.actions("return", diagnostics=[diagnostic], only=["refactor"]), [])
            buffer.apply(fix["edit"])
            self.assertIn(f"  // expected-error @below {{{{{diagnostic['message']}}}}}{line_end}", buffer.text)
            self.assertEqual(buffer.text.count("\n"), buffer.text.count(line_end))

    def test_bytecode_both_ways(self):
        buffer = self.open(example("pooling"), "untitled:Untitled-3")
        file = self.folder / "a.mlirbc"
        file.write_bytes(base64.b64decode(self.editor.ask("mlir/convertToBytecode", {"uri": buffer.uri})["output"]))
        text = self.editor.ask("mlir/convertFromBytecode", {"uri": f"mlir.bytecode-mlir:{file}"})["output"]
        self.assertIn("linalg.pooling_ncw_sum", text)
        self.assertTrue(self.editor.error_of("mlir/convertFromBytecode", {"uri": f"file://{file}.missing"}))

    def test_text_that_was_altered_for_the_parser_gives_no_bytecode(self):
        for text in (example("expand-index"), 'module attributes {a.b = "// -----"} {}'):
            error = self.editor.error_of("mlir/convertToBytecode", {"uri": self.open(text).uri})
            self.assertIn("cannot convert to bytecode", error["message"])

    def test_incremental_edits(self):
        buffer = self.open(TEXT.replace("\n", "\r\n"))
        buffer.replace("%a, %a", "%a, // 😀\r\n %missing")
        self.assertEqual(buffer.covered(buffer.diagnostics()[0]["range"]), "%missing")
        buffer.replace("😀\r\n %missing", "é\r%a")
        self.assertEqual(buffer.diagnostics(), [])
        self.assertEqual(buffer.covered(self.hover(buffer, "%c : i32")["range"]), "%c")

    def test_closing_clears_diagnostics(self):
        buffer = self.open(BROKEN)
        self.assertTrue(buffer.diagnostics())
        self.editor.notify("textDocument/didClose", buffer.at())
        self.editor.take_params("textDocument/publishDiagnostics", lambda each: not each["diagnostics"])

    def test_columns_count_utf16_after_a_byte_order_mark(self):
        buffer = self.open('\ufefffunc.func @"é€😀"(%a: i32) -> i32 { return %a : i32 }')
        self.assertEqual(buffer.diagnostics(), [])
        self.assertEqual(buffer.covered(self.hover(buffer, "%a :")["range"]), "%a")
        (definition,) = self.editor.ask("textDocument/definition", buffer.at("%a :"))
        self.assertEqual(definition["range"]["start"], buffer.position("%a:"))
        buffer.replace("%a :", "%zz :")
        self.assertEqual(buffer.covered(buffer.diagnostics()[0]["range"]), "%zz")

    def test_any_uri(self):
        uris = ["untitled:Untitled-1", "git:/p/a.mlir?%7B%7D", "file:///p/a.mlir", "file:///p/%61.mlir", "file:///%C3%A9+.mlir"]
        for uri in uris:
            buffer = self.open(BROKEN, uri)
            (diagnostic,) = buffer.diagnostics()
            (note,) = diagnostic["relatedInformation"]
            self.assertEqual((note["location"]["uri"], buffer.covered(note["location"]["range"])), (uri, "%c"))

    def test_only_real_markers_split(self):
        inside = TEXT.replace("  return", "  // ---------- note\n  return")
        for between in ("// -----\n", "// -----// IR Dump After X //----- //\n", "// ---------- second\n"):
            buffer = self.open(inside + between + inside.replace("%b", "%later"))
            self.assertEqual(buffer.diagnostics(), [])
            self.assertEqual(buffer.covered(self.hover(buffer, "%later)")["range"]), "%later")

    def test_deep_nesting_is_an_error_not_a_crash(self):
        buffer = self.open("module {\n" * 5000 + "}\n" * 5000)
        (diagnostic,) = buffer.diagnostics()
        self.assertIn("nest deeper than the limit", diagnostic["message"])
        self.assertIsNone(self.hover(buffer, "module"))
        buffer.change([{"text": "module {\n" * 900 + "}\n" * 900}])
        self.assertEqual(buffer.diagnostics(), [])

    def test_crash_of_the_parser_is_a_diagnostic(self):
        other = self.open(TEXT)
        buffer = self.open("#m = affine_map<(d0) -> (" + "-" * 400_000 + "d0)>")
        self.assertIn("crashed", buffer.diagnostics()[0]["message"])
        self.assertTrue(self.hover(other, "%a,"))

    def test_vector_index_ops(self):
        buffer = self.open(example("expand-index"))
        self.assertEqual(buffer.diagnostics(), [])
        self.assertIn("affine.delinearize_index", self.hover(buffer, "delinearize_index %")["contents"]["value"])
        dialects = self.editor.ask("textDocument/completion", buffer.at("return"))["items"]
        self.assertEqual([item["label"] for item in dialects if item["label"].startswith("aff")], ["affine"])
        buffer.replace("(4, 8) : vector<16xindex>, vector<16xindex>", "(4, 8) : vector<16xindex>, vector<8xindex>")
        (diagnostic,) = buffer.diagnostics()
        self.assertEqual(diagnostic["range"]["start"]["line"], buffer.position("%row, %column")["line"])
        self.assertNotIn("affvec", str(diagnostic))

    def test_beside_another_server(self):
        with Editor(options={"stockFeatures": False}) as editor:
            self.assertNotIn("hoverProvider", editor.capabilities)
            editor.open(BROKEN, "file:///broken.mlir")
            self.assertTrue(editor.open(example("pooling")).actions("linalg.pooling"))
            editor.ask("shutdown")
            self.assertEqual(editor.inbox, [])

    def test_irdl_dialect_reaches_the_parser_and_the_worker(self):
        (self.folder / "mine.irdl").write_text(IRDL)
        text = example("zero-trip-check").replace("  return", '  %m = "mine.twice"(%one) : (i32) -> i32\n  return')
        with Editor([BIN / "mlir-loupe-lsp", "--irdl-file", self.folder / "mine.irdl"]) as editor:
            buffer = editor.open(text)
            self.assertEqual(buffer.diagnostics(), [])
            self.assertTrue(buffer.actions("scf.while"))
            buffer.replace("(i32) -> i32\n  return", "(i32) -> i64\n  return")
            self.assertIn("i64", buffer.diagnostics()[0]["message"])
            self.assertEqual(buffer.actions("scf.while"), [])

    def test_plugin_reaches_the_parser_and_the_worker(self):
        text = example("expand-index").replace("  return", "  %i = arith.constant 1 : index\n  %m = toy.same %i\n  return")
        buffer = self.open(text)
        buffer.diagnostics()
        self.assertIn("--load-dialect-plugin", buffer.diagnostics()[0]["message"])
        plugin = BIN.parent / "lib" / "libloupe-toy.so"
        with Editor([BIN / "mlir-loupe-lsp", "--load-dialect-plugin", plugin, "--load-pass-plugin", plugin]) as editor:
            buffer = editor.open(text)
            self.assertEqual(buffer.diagnostics(), [])
            buffer.apply(editor.ask("codeAction/resolve", buffer.actions("%row, %column")[0])["edit"])
            self.assertNotIn("delinearize", buffer.text)

    def test_missing_plugin_is_named(self):
        for flag in ("--load-dialect-plugin", "--load-pass-plugin", "--irdl-file"):
            with Editor([BIN / "mlir-loupe-lsp", f"{flag}={self.folder}/absent"]) as editor:
                self.assertIn(f"{self.folder}/absent", editor.open(TEXT).diagnostics()[0]["message"])


if __name__ == "__main__":
    unittest.main()
