"""A target finds its own op in a later text, or says that it can't."""

import hashlib
import random
import unittest
from pathlib import Path

from editor import BIN, Editor, example

INPUTS = Path(__file__).parent / "Inputs"
POOLINGS = (INPUTS / "poolings.mlir").read_text()


def target_on(buffer, line):
    lenses = buffer.editor.ask("textDocument/codeLens", buffer.at())
    return {**next(lens["data"] for lens in lenses if lens["range"]["start"]["line"] == line), "follow": True}


def found_in(buffer, target, text):
    """The line of the op, or the reason."""
    buffer.text = text
    buffer.change([{"text": text}])
    answer = buffer.editor.response(buffer.editor.start("mlirLoupe/preview", target))
    return answer["result"]["target"]["position"]["line"] if "result" in answer else answer["error"]["message"]


class Marks(unittest.TestCase):
    def setUp(self):
        self.editor = self.enterContext(Editor())

    def test_random_edits_never_lead_to_a_neighbour(self):
        """Two functions hold the same four ops. Each line keeps a tag, which the server does not see."""
        draw = random.Random(1)
        text = POOLINGS + POOLINGS.replace("@f", "@g")
        buffer = self.editor.open(text)
        sites = [number for number, line in enumerate(text.splitlines()) if "linalg" in line]
        targets = {number: target_on(buffer, number) for number in sites}
        found = 0
        for _ in range(60):
            lines = list(enumerate(text.splitlines()))
            for _ in range(draw.randint(1, 3)):
                own = draw.choice([at for at, (_, line) in enumerate(lines) if line.startswith(("  linalg", "  //"))])
                tag, line = lines.pop(own)
                kind = draw.choice(["cut", "move", "move", "indent"])
                if kind == "move":
                    start = max(at for at, (_, other) in enumerate(lines[:own]) if other.startswith("func"))
                    end = next(at for at, (_, other) in enumerate(lines) if at > start and "return" in other)
                    lines.insert(draw.randint(start + 1, end), (tag, line))
                elif kind == "indent":
                    lines.insert(own, (tag, line.replace(" ins", "   ins") + " // typed"))
            chosen = draw.choice(sites)
            tags = [tag for tag, _ in lines]
            answer = found_in(buffer, targets[chosen], "\n".join(line for _, line in lines))
            self.assertEqual(answer, tags.index(chosen) if chosen in tags else "its op is gone, or can't be told apart from the others")
            found += chosen in tags
        self.assertTrue(40 < found < 60, found)

    def test_an_op_is_found_when_it_is_edited_or_its_function_renamed(self):
        buffer = self.editor.open(POOLINGS)
        target = target_on(buffer, 2)
        lines = POOLINGS.splitlines(keepends=True)
        self.assertEqual(found_in(buffer, target, "\n" + POOLINGS.replace("@f", "@other")), 3)
        self.assertEqual(found_in(buffer, target, POOLINGS.replace("_sum ins", "_sum {note} ins", 1)), 2)
        self.assertIn("is gone", found_in(buffer, target, "".join([*lines[:2], lines[3], *lines[3:]])))
        self.assertIn("told apart from", found_in(buffer, target, "".join([*lines[:3], *lines[2:]])))
        self.assertRegex(found_in(buffer, target, POOLINGS.replace("return", "retur")), "^line 9: ")

        buffer = self.editor.open(nest := (INPUTS / "nested-while.mlir").read_text(), "untitled:nest")
        outer, inner = target_on(buffer, 3), target_on(buffer, 8)
        edited = "\n" + nest.replace("slt, %j", "sle, %j")
        self.assertEqual([found_in(buffer, each, edited) for each in (outer, inner)], [4, 9])

    def test_a_target_holds_its_core_and_its_result(self):
        buffer = self.editor.open(example("pooling-2d"))
        (lens,) = self.editor.ask("textDocument/codeLens", buffer.at())
        shown = self.editor.ask("mlirLoupe/rewrittenText", lens["data"])
        target = self.editor.ask("mlirLoupe/preview", lens["data"])["target"]
        self.assertEqual(target["result"], hashlib.sha256(shown.encode()).hexdigest())
        self.editor.notify("workspace/didChangeConfiguration", {"settings": {"mlirLoupe": {"cpu": "sifive-p670"}}})
        self.assertEqual(self.editor.ask("mlirLoupe/rewrittenText", lens["data"]), shown)
        other = {"command": "mlir-loupe.apply", "arguments": [{**target, "cpu": "sifive-p670"}]}
        self.assertIn("the text that was shown", self.editor.error_of("workspace/executeCommand", other)["message"])

    def test_the_trigger_decides_how_long_the_list_is(self):
        buffer = self.editor.open(example("pooling"))
        self.assertEqual(buffer.actions("func.func", only=["refactor"], triggerKind=2), [])
        self.assertTrue(buffer.actions("func.func", triggerKind=1))

    def test_an_unranked_operand_gets_one_diagnostic(self):
        buffer = self.editor.open(example("pooling").replace("tensor<1x4x18xf32>", "tensor<*xf32>"))
        self.assertEqual([each["severity"] for each in buffer.diagnostics()], [1])

    def test_a_wrong_plugin_is_the_cause(self):
        with Editor([BIN / "mlir-loupe-lsp", "--load-dialect-plugin=/no/such.so"]) as editor:
            self.assertIn("/no/such.so", editor.take_params("window/showMessage")["message"])
            target = editor.open(example("pooling")).target("pooling", "%sums =")
            self.assertIn("/no/such.so", editor.error_of("mlirLoupe/preview", target)["message"])


if __name__ == "__main__":
    unittest.main()
