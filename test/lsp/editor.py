"""A small editor that drives a real language server, for the tests and the benchmark."""

import itertools
import json
import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Json = Any

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "resources" / "examples"
BIN = Path(os.environ.get("LOUPE_BIN", ROOT / "build" / "bin"))
LLVM_BIN = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
PATIENCE = 180

CAPABILITIES: Json = {
    "textDocument": {
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "resolveSupport": {"properties": ["edit"]},
            "disabledSupport": True,
        },
    },
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True},
        "codeLens": {"refreshSupport": True},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}


def example(name: str) -> str:
    return (EXAMPLES / f"{name}.mlir").read_text()


def position_at(text: str, index: int) -> Json:
    lines = re.split(r"\r\n|\r|\n", text[:index])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def index_at(text: str, position: Json) -> int:
    start: int = ([0] + [end.end() for end in re.finditer(r"\r\n|\r|\n", text)])[position["line"]]
    units = text[start : start + position["character"]].encode("utf-16-le")[: 2 * position["character"]]
    return start + len(units.decode("utf-16-le"))


def with_edits(text: str, edits: Json) -> str:
    for edit in reversed(edits):
        start, end = (index_at(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


def is_running(pid: int) -> bool:
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)


def pause(pid: int) -> None:
    """On a busy machine, a thread may go on working for a while after the signal is sent."""

    def is_stopped() -> bool:
        try:
            return all("State:\tT" in status.read_text() for status in Path(f"/proc/{pid}/task").glob("*/status"))
        except OSError:  # A thread has just ended.
            return False

    os.kill(pid, signal.SIGSTOP)
    wait_until(is_stopped)


class Editor:
    def __init__(
        self,
        command: Sequence[str | Path] = (BIN / "mlir-loupe-lsp",),
        capabilities: Json = CAPABILITIES,
        options: Json = None,
        env: dict[str, str] | None = None,
        initialize: bool = True,
    ) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={**os.environ, **(env or {})}
        )
        self.inbox: list[Json] = []
        self.ended = False
        self.arrival = threading.Condition()
        self.writing = threading.Lock()
        self.ids = itertools.count(1)
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()
        if initialize:
            params = {"capabilities": capabilities, "initializationOptions": options}
            self.capabilities = self.ask("initialize", params)["capabilities"]
            self.notify("initialized", {})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.reader.join()
        self.process.__exit__(None, None, None)

    def _read(self) -> None:
        output = self.process.stdout
        assert output
        while header := output.readline():
            output.readline()
            message = json.loads(output.read(int(header.split(b":")[1])))
            if "method" in message and "id" in message:
                self.send({"id": message["id"], "result": {"applied": True, "success": True}})
            with self.arrival:
                self.inbox.append(message)
                self.arrival.notify_all()
        with self.arrival:
            self.ended = True
            self.arrival.notify_all()

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        with self.writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def send_body(self, body: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def send(self, message: Json) -> None:
        self.send_body(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode())

    def notify(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def start(self, method: str, params: Json) -> int:
        id = next(self.ids)
        self.send({"id": id, "method": method, "params": params})
        return id

    def take(self, wanted: Callable[[Json], object]) -> Json:
        """Removes and returns the first message that is wanted, once it has come."""
        with self.arrival:
            self.arrival.wait_for(lambda: self.ended or any(map(wanted, self.inbox)), PATIENCE)
            for index, message in enumerate(self.inbox):
                if wanted(message):
                    return self.inbox.pop(index)
            raise AssertionError(f"the message did not come; there are only {str(self.inbox)[:2000]}")

    def take_params(self, method: str, wanted: Callable[[Json], object] = lambda _: True) -> Json:
        return self.take(lambda each: each.get("method") == method and wanted(each.get("params"))).get("params")

    def response(self, id: int | None) -> Json:
        return self.take(lambda each: "method" not in each and each["id"] == id)

    def ask(self, method: str, params: Json = None) -> Json:
        response = self.response(self.start(method, params))
        assert "result" in response, response
        return response["result"]

    def error_of(self, method: str, params: Json = None) -> Json:
        response = self.response(self.start(method, params))
        assert "error" in response, response
        return response["error"]

    def children(self, program: str = "") -> list[int]:
        found = []
        for status in Path("/proc").glob("[0-9]*/status"):
            try:
                if f"PPid:\t{self.process.pid}\n" in status.read_text():
                    found += [int(status.parent.name)] * (status.parent / "exe").readlink().name.endswith(program)
            except OSError:
                continue
        return found

    def open(self, text: str, uri: str = "file:///project/a%20b/model.mlir") -> "Buffer":
        return Buffer(self, uri, text)


class Buffer:
    def __init__(self, editor: Editor, uri: str, text: str) -> None:
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        item = {"uri": uri, "languageId": "mlir", "version": 1, "text": text}
        editor.notify("textDocument/didOpen", {"textDocument": item})

    def position(self, needle: str, shift: int = 0) -> Json:
        return position_at(self.text, self.text.index(needle) + shift)

    def at(self, needle: str = "", shift: int = 0) -> Json:
        return {"textDocument": {"uri": self.uri}, "position": self.position(needle, shift)}

    def covered(self, range: Json) -> str:
        return self.text[index_at(self.text, range["start"]) : index_at(self.text, range["end"])]

    def change(self, changes: Json) -> None:
        self.version += 1
        identity = {"uri": self.uri, "version": self.version}
        self.editor.notify("textDocument/didChange", {"textDocument": identity, "contentChanges": changes})

    def edit(self, edits: Json) -> None:
        self.text = with_edits(self.text, edits)
        self.change([{"range": edit["range"], "text": edit["newText"]} for edit in reversed(edits)])

    def replace(self, old: str, new: str) -> None:
        self.edit([{"range": {"start": self.position(old), "end": self.position(old, len(old))}, "newText": new}])

    def apply(self, workspace_edit: Json) -> None:
        (change,) = workspace_edit["documentChanges"]
        assert change["textDocument"] == {"uri": self.uri, "version": self.version}, change
        self.edit(change["edits"])

    def diagnostics(self) -> Json:
        """The next that are published for the present version."""
        current = lambda params: (params["uri"], params["version"]) == (self.uri, self.version)
        return self.editor.take_params("textDocument/publishDiagnostics", current)["diagnostics"]

    def actions(self, needle: str, **context: Json) -> Json:
        cursor = self.position(needle)
        params = {**self.at(), "range": {"start": cursor, "end": cursor}, "context": {"diagnostics": [], **context}}
        return self.editor.ask("textDocument/codeAction", params)

    def target(self, transform: str, needle: str) -> Json:
        return {"uri": self.uri, "version": self.version, "transform": transform, "position": self.position(needle)}
