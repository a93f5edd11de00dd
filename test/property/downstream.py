"""Sends a rewrite through the stock passes that users run next. What the input survives, the output must too."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

LLVM = Path(subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip())
# In custom form, MLIR prints `affine.store %x, %m[%r#0]`, which it can't read.
CANONICALIZE = ["--mlir-print-op-generic", "--canonicalize"]
BUFFERIZE = ["--mlir-print-op-generic", "--one-shot-bufferize=bufferize-function-boundaries"]
DEALLOCATE = [*BUFFERIZE, "--buffer-deallocation-pipeline"]
LOWER = ["--convert-bufferization-to-memref", "--convert-linalg-to-loops", "--test-lower-to-llvm"]


def output_of(program: str, flags: list[str], text: str | None) -> str | None:
    if text is None:
        return None
    run = subprocess.run([LLVM / program, *flags], input=text, capture_output=True, text=True, check=False)
    return run.stdout if run.returncode == 0 else None


def lowers(text: str | None) -> bool:
    return output_of("mlir-translate", ["--mlir-to-llvmir"], output_of("mlir-opt", LOWER, text)) is not None


def freed_for_running(text: str) -> str | None:
    """Whether a tensor argument's buffer is overwritten is no part of a function's meaning, so none may be."""
    head, body = text.split(") -> ", 1)
    read_only = re.sub(r"tensor<[^>]*>", r"\g<0> {bufferization.writable = false}", head)
    return output_of("mlir-opt", DEALLOCATE, f"{read_only}) -> {body}")


@dataclass(frozen=True)
class Downstream:
    loupe: Path

    def difference(self, before: str | None, after: str | None) -> str:
        """Empty unless executing the two tells them apart."""
        if before is None or after is None:
            return ""
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
            file.write(before)
            file.flush()
            command = [str(self.loupe), "diff", file.name, "-", "--no-cost", "--json", "-"]
            run = subprocess.run(command, input=after, capture_output=True, text=True, check=False)
        if run.returncode not in (0, 3):
            return f"status {run.returncode}: {run.stderr[:300]}"
        checks = [function["check"] for function in json.loads(run.stdout)["functions"]]
        return "".join(check["detail"] for check in checks if check["verdict"] == "different")

    def problem(self, before: str, after: str) -> str:
        """Empty if there is none. The input is tried only where the output fails, to see whose fault that is."""
        if "linalg.winograd" in after:
            # The user asked for ops that MLIR can't bufferize, and decomposes them next.
            command = [str(self.loupe), "run", "-", "-t", "winograd:allow-f16=true", "--no-cost", "--no-check", "-o", "-"]
            after = subprocess.check_output(command, input=after, text=True)

        def misleads_canonicalize() -> bool:
            original = output_of("mlir-opt", CANONICALIZE, before)
            return not original or bool(self.difference(before, original))

        canonical = output_of("mlir-opt", CANONICALIZE, after)
        if (wrong := self.difference(after, canonical) if canonical else "it fails") and not misleads_canonicalize():
            return f"after canonicalize: {wrong}"
        freed = output_of("mlir-opt", DEALLOCATE, after)
        freed_before = output_of("mlir-opt", DEALLOCATE, before)
        wrong = self.difference(after, freed_for_running(after)) if freed else "it fails"
        # The deallocation pipeline canonicalizes too.
        if freed_before and wrong and not misleads_canonicalize() and not self.difference(before, freed_for_running(before)):
            return f"after bufferization and deallocation: {wrong}"
        if not lowers(freed or output_of("mlir-opt", BUFFERIZE, after)) and lowers(freed_before or output_of("mlir-opt", BUFFERIZE, before)):
            return "the input lowers to LLVM, and the output does not"
        return ""
