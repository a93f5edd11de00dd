"""Malformed messages, the life cycle, cancelling, and the deaths of processes."""

import json
import os
import signal
import subprocess
import unittest

from editor import BIN, Editor, example, is_running, pause, wait_until

TEXT = "func.func @f(%a: i32) -> i32 {\n  return %a : i32\n}\n"


class Messages(unittest.TestCase):
    def test_malformed_message_gets_an_error_and_the_server_goes_on(self):
        bodies = [
            (b"[]", None, -32600),
            (b"42", None, -32600),
            (b'{"id": 70, "method": "shutdown"}', 70, -32600),
            (b'{"jsonrpc": "2.0", "id": 71}', 71, -32600),
            (b'{"jsonrpc": "2.0", "id": [], "method": "shutdown"}', None, -32600),
            (b'{"jsonrpc": "2.0", "id": "x", "method": "unknown"}', "x", -32601),
            (b'{"jsonrpc": "2.0", "id"', None, -32700),
            (b"", None, -32700),
            (b"\xff\xfe", None, -32700),
            (b"[" * 500_000, None, -32700),
        ]
        with Editor() as editor:
            buffer = editor.open(TEXT)
            for body, id, code in bodies:
                editor.send_body(body)
                self.assertEqual(editor.response(id)["error"]["code"], code, body[:60])
            for header in (b"Content-Length: many\r\n\r\n", b"Content-Length: -5\r\n\r\n", b"hello\r\n\r\n"):
                editor.write(header)
                self.assertEqual(editor.response(None)["error"]["code"], -32700)
            self.assertIn("i32", editor.ask("textDocument/hover", buffer.at("%a :"))["contents"]["value"])

    def test_every_method_refuses_wrong_parameters(self):
        methods = """textDocument/hover textDocument/definition textDocument/references textDocument/completion
            textDocument/codeAction textDocument/codeLens codeLens/resolve workspace/executeCommand
            mlir/convertToBytecode mlir/convertFromBytecode mlirLoupe/preview mlirLoupe/rewrittenText""".split()
        with Editor() as editor:
            buffer = editor.open(TEXT)
            for method in methods:
                for params in (None, [], 7, {}, {"textDocument": {"uri": "file:///closed.mlir"}}):
                    self.assertEqual(editor.error_of(method, params)["code"], -32602, (method, params))
            for method in methods[:5]:
                self.assertEqual(editor.error_of(method, {"textDocument": {"uri": buffer.uri}})["code"], -32602)
            far = {"textDocument": {"uri": buffer.uri}, "position": {"line": 2**40, "character": -1}}
            self.assertIsNone(editor.ask("textDocument/hover", far))

    def test_message_past_the_limit_is_refused(self):
        with Editor() as editor:
            editor.write(b"Content-Length: %d\r\n\r\n" % (513 << 20))
            self.assertIn("limit of 512 MiB", editor.take_params("window/showMessage")["message"])
            for _ in range(513):
                editor.write(bytes(1 << 20))
            self.assertEqual(editor.response(None)["error"]["code"], -32600)
            self.assertEqual(editor.open(TEXT).diagnostics(), [])

    def test_text_is_unknown_after_a_malformed_change(self):
        with Editor() as editor:
            buffer = editor.open(TEXT)
            buffer.change([{"range": {"start": 3}, "text": "x"}])
            self.assertIn("could not be followed", editor.take_params("window/showMessage")["message"])
            self.assertIn("not open", editor.error_of("textDocument/hover", buffer.at("%a"))["message"])
            buffer.change([{"text": TEXT}])
            self.assertEqual(buffer.diagnostics(), [])

    def test_text_is_unknown_after_a_lost_change(self):
        with Editor() as editor:
            buffer = editor.open(TEXT)
            editor.send_body(b"garbled")
            buffer.replace("@f", "@g")
            self.assertEqual(buffer.diagnostics(), [])
            editor.send_body(b"a garbled change")
            buffer.version += 1
            buffer.replace("@g", "@h")
            self.assertIn("not open", editor.error_of("textDocument/hover", buffer.at("%a"))["message"])

    def test_stray_latin1_byte_keeps_the_text(self):
        with Editor() as editor:
            item = {"uri": "file:///a.mlir", "version": 1, "text": "// caf?\n" + TEXT}
            message = {"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": item}}
            editor.send_body(json.dumps(message).encode().replace(b"?", b"\xe9"))
            self.assertEqual(editor.take_params("textDocument/publishDiagnostics")["diagnostics"], [])

    def test_life_cycle(self):
        with Editor(initialize=False) as editor:
            self.assertEqual(editor.error_of("mlirLoupe/cores")["code"], -32002)
            editor.ask("initialize", {"capabilities": {}})
            hover = editor.start("textDocument/hover", editor.open(TEXT).at("%a"))
            self.assertIsNone(editor.ask("shutdown"))
            self.assertTrue(any(each.get("id") == hover for each in editor.inbox))
            self.assertEqual(editor.error_of("mlirLoupe/cores")["code"], -32600)
            editor.notify("exit", None)
            self.assertEqual(editor.process.wait(), 0)
        with Editor() as editor:
            editor.notify("exit", None)
            self.assertEqual(editor.process.wait(), 1)

    def test_lit_test_flag(self):
        item = {"uri": "test:///a.mlir", "languageId": "mlir", "version": 1, "text": "oops"}
        messages = [
            {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
            {"method": "textDocument/didOpen", "params": {"textDocument": item}},
            {"id": 1, "method": "shutdown"},
            {"method": "exit"},
        ]
        script = "// comment\n" + "\n// -----\n".join(json.dumps({"jsonrpc": "2.0", **each}) for each in messages)
        run = subprocess.run([BIN / "mlir-loupe-lsp", "-lit-test"], input=script, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0)
        self.assertRegex(run.stdout, r'(?s)\n  "id": 0,.*custom op \'oops\' is unknown.*"test:///a.mlir".*"id": 1,')
        self.assertIn("<-- initialize", run.stderr)


class Processes(unittest.TestCase):
    def paused(self, editor):
        buffer = editor.open(TEXT)
        buffer.diagnostics()
        (child,) = editor.children("stock")
        pause(child)
        return buffer, child

    def test_superseded_versions_are_skipped(self):
        with Editor() as editor:
            buffer, child = self.paused(editor)
            for _ in range(20):
                buffer.replace("func.func", "\nfunc.func")
            hover = editor.start("textDocument/hover", buffer.at("%a :"))
            editor.error_of("all/of/that/was/read")
            os.kill(child, signal.SIGCONT)
            self.assertEqual(editor.response(hover)["result"]["range"]["start"]["line"], 21)
            self.assertEqual([each["params"]["version"] for each in editor.inbox], [21])

    def test_request_is_answered_for_its_own_version(self):
        with Editor() as editor:
            buffer, child = self.paused(editor)
            buffer.replace("func.func", "\nfunc.func")
            hover = editor.start("textDocument/hover", buffer.at("%a :"))
            buffer.change([{"text": TEXT.replace("i32", "f16")}])
            editor.error_of("all/of/that/was/read")
            os.kill(child, signal.SIGCONT)
            self.assertIn("i32", editor.response(hover)["result"]["contents"]["value"])

    def test_cancelled_request_is_answered_at_once_and_once(self):
        with Editor() as editor:
            buffer, child = self.paused(editor)
            hover = editor.start("textDocument/hover", buffer.at("%a"))
            editor.notify("$/cancelRequest", {"id": hover})
            self.assertEqual(editor.response(hover)["error"]["code"], -32800)
            os.kill(child, signal.SIGCONT)
            self.assertTrue(editor.ask("textDocument/hover", buffer.at("%a")))
            self.assertEqual(editor.inbox, [])

    def test_work_can_be_cancelled_through_its_progress(self):
        with Editor() as editor:
            target = editor.open(example("pooling")).target("pooling", "linalg.pooling")
            editor.ask("mlirLoupe/preview", target)
            (worker,) = editor.children("worker")
            pause(worker)
            preview = editor.start("mlirLoupe/preview", {**target, "workDoneToken": "t"})
            editor.take_params("$/progress", lambda each: each["token"] == "t")
            editor.notify("window/workDoneProgress/cancel", {"token": "t"})
            self.assertEqual(editor.response(preview)["error"]["code"], -32800)
            editor.take_params("$/progress", lambda each: each == {"token": "t", "value": {"kind": "end"}})
            if is_running(worker):  # The job was dropped before it began.
                os.kill(worker, signal.SIGCONT)
            self.assertIn("<html", editor.ask("mlirLoupe/preview", target)["html"])

    def test_next_request_is_answered_after_the_children_are_killed(self):
        with Editor() as editor:
            first = editor.open(example("pooling"))
            second = editor.open(TEXT, "untitled:Untitled-1")
            second.diagnostics()
            action = first.actions("linalg.pooling")[0]
            self.assertEqual(len(editor.children()), 2)
            for child in editor.children():
                os.kill(child, signal.SIGKILL)
            self.assertIn("edit", editor.ask("codeAction/resolve", action))
            self.assertIn("tensor<3xf32>", editor.ask("textDocument/hover", first.at("%window"))["contents"]["value"])
            self.assertIn("i32", editor.ask("textDocument/hover", second.at("%a"))["contents"]["value"])

    def test_no_process_outlives_the_server(self):
        for end in (lambda server: server.kill(), lambda server: server.stdin.close()):
            with Editor() as editor:
                buffer = editor.open(example("pooling"))
                buffer.diagnostics()
                buffer.actions("linalg.pooling")
                children = editor.children()
                self.assertEqual(len(children), 2)
                # Stopped, it can't notice its closed input, as when it is busy.
                pause(*editor.children("stock"))
                end(editor.process)
                wait_until(lambda: not any(map(is_running, children)))


if __name__ == "__main__":
    unittest.main()
