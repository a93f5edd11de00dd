"""The language server beside stock mlir-lsp-server and the command line, and its memory over many edits."""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "lsp"))
from editor import EXAMPLES, LLVM_BIN, Buffer, Editor, Json, example

QUICK_EDITS = 20
# The example, which is named after its transform, and where its site starts.
SITES = {
    "pooling": "%sums =",
    "winograd": "%features =",
    "expand-index": "%row, %column =",
    "zero-trip-check": "%rest, %steps =",
}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def large_text(ops: int) -> str:
    body = "".join(f"  %v{n + 1} = arith.{('addf', 'mulf')[n % 2]} %v{n}, %v{n // 2} : vector<8xf32>\n" for n in range(98))
    function = "(%v0: vector<8xf32>) -> vector<8xf32> {\n" + body + "  return %v98 : vector<8xf32>\n}\n"
    return "// \n" + "".join(f"func.func @f{n}{function}" for n in range(ops // 100))


def type_a_letter(buffer: Buffer, whole_file: bool = False) -> None:
    """Into the first line's comment, and in the form that the server asks for."""
    buffer.text = buffer.text[:3] + "x" + buffer.text[3:]
    place = {"line": 0, "character": 3}
    incremental = not whole_file and buffer.editor.capabilities["textDocumentSync"]["change"] == 2
    buffer.change([{"range": {"start": place, "end": place}, "text": "x"} if incremental else {"text": buffer.text}])


def edit_to_diagnostics(buffer: Buffer) -> float:
    """From when the editor has written the whole change, so that encoding it counts for neither."""
    type_a_letter(buffer)
    start = time.perf_counter()
    assert buffer.diagnostics() == []
    return time.perf_counter() - start


def hover_after_edits(buffer: Buffer, whole_file: bool) -> float:
    start = time.perf_counter()
    for _ in range(QUICK_EDITS):
        type_a_letter(buffer, whole_file)
    assert buffer.editor.ask("textDocument/hover", buffer.at("%v1 ="))
    return time.perf_counter() - start


def editing_rows(server: Path, ops: int, runs: int) -> list[str]:
    with Editor([server]) as ours, Editor([LLVM_BIN / "mlir-lsp-server", "--log=error"]) as stock:
        buffers = [editor.open(large_text(ops)) for editor in (ours, stock)]
        for buffer in buffers:
            assert buffer.diagnostics() == []

        edit, stock_edit = medians([[edit_to_diagnostics(each) for each in buffers] for _ in range(runs)])
        ways = [(buffers[0], False), (buffers[0], True), (buffers[1], True)]
        hover, whole_hover, stock_hover = medians([[hover_after_edits(*way) for way in ways] for _ in range(1 + runs // 4)])
    peer = "`mlir-lsp-server`"
    edit_ratio = f"{edit / stock_edit:.2f}× as long"
    hover_ratio = f"{stock_hover / hover:.1f}× sooner"
    return [
        row(f"one edit to diagnostics, {ops:,} ops", peer, edit, stock_edit, edit_ratio),
        row(f"{QUICK_EDITS} quick edits, then hover", peer, hover, stock_hover, hover_ratio),
        row("the same, where each edit sends the whole file", peer, whole_hover, stock_hover, f"{stock_hover / whole_hover:.1f}× sooner"),
    ]


def medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds)]


def row(work: str, peer: str, ours: float, theirs: float, ratio: str) -> str:
    return f"| {work} | {ours * 1000:,.0f} ms | {peer} | {theirs * 1000:,.0f} ms | {ratio} |"


def edit_to_graph(buffer: Buffer, transform: str) -> float:
    """The text is new each time, so nothing comes from a cache. The cost stage ends after the clock stops."""
    editor = buffer.editor
    editor.inbox.clear()
    start = time.perf_counter()
    type_a_letter(buffer)
    request = editor.start("mlirLoupe/preview", {**buffer.target(transform, SITES[transform]), "partialResultToken": "p"})
    stage = editor.take_params("$/progress", lambda each: each["token"] == "p")["value"]
    elapsed = time.perf_counter() - start
    assert '"nodes":[{' in stage["data"] and "result" in editor.response(request)
    return elapsed


def draw_afresh(loupe: Path, name: str) -> None:
    """Without a server, the same graphs take a start of the program and of its worker."""
    command: list[str | Path] = [loupe, "run", EXAMPLES / f"{name}.mlir", "-t", name, "--no-cost", "--no-check", "--svg", "-"]
    assert b"</svg>" in subprocess.run(command, capture_output=True, check=True).stdout


def preview_rows(server: Path, runs: int) -> list[str]:
    rows = []
    with Editor([server]) as editor:
        for name in SITES:
            buffer = editor.open(example(name), (EXAMPLES / f"{name}.mlir").as_uri())
            edit_to_graph(buffer, name)
            loupe = server.with_name("mlir-loupe")
            ours, theirs = medians([[edit_to_graph(buffer, name), seconds(lambda: draw_afresh(loupe, name))] for _ in range(runs)])
            rows.append(row(f"edit to preview's graph, {name}", "`mlir-loupe run --svg`", ours, theirs, f"{theirs / ours:.1f}× sooner"))
    return rows


def resident_mebibytes(pids: list[int]) -> float:
    sizes = (re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0] for pid in pids)
    return sum(map(int, sizes)) / 1024


def memory_rows(server: Path, cycles: int) -> list[str]:
    """Each cycle gives the pooling new sizes, as a context keeps every type that it has seen."""
    rows = []
    with Editor([server]) as editor:
        buffer = editor.open(example("pooling"))
        for cycle in range(1, cycles + 1):
            buffer.text = example("pooling").replace("tensor<1x4x", f"tensor<{cycle + 1}x4x")
            buffer.change([{"text": buffer.text}])
            assert buffer.diagnostics() == []
            assert buffer.actions(SITES["pooling"])
            page: Json = editor.ask("mlirLoupe/preview", buffer.target("pooling", SITES["pooling"]))
            assert page["version"] == buffer.version
            editor.inbox.clear()
            if cycle in (cycles // 10, cycles // 2, cycles):
                groups = [[editor.process.pid], editor.children("stock"), editor.children("worker")]
                rows.append(f"| {cycle:,} | " + " | ".join(f"{resident_mebibytes(pids):.1f} MiB" for pids in groups) + " |")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--ops", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--cycles", type=int, default=1000)
    options = parser.parse_args()
    server = options.bin / "mlir-loupe-lsp"

    print("| Work | Loupe | Peer | Peer's time | Ratio |\n|---|--:|---|--:|--:|")
    print(*editing_rows(server, options.ops, options.runs), *preview_rows(server, options.runs), sep="\n", flush=True)
    print("\n| Edit-and-preview cycles | Server | MLIR's server | Workers |\n|--:|--:|--:|--:|")
    print(*memory_rows(server, options.cycles), sep="\n")


if __name__ == "__main__":
    main()
