"""Prints the check's verdict for each function of a file that is written like a patch.

A line that starts with `-` is only in the original, and one that starts with `+` only in the changed file.
Further arguments go to `mlir-loupe diff`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def side(lines: list[str], own: str, other: str) -> str:
    # The other side's lines stay as blanks, so that line numbers are those of the test.
    return "\n".join("" if line.startswith(other) else line.removeprefix(own) for line in lines)


def main(patch: str, *options: str) -> None:
    lines = Path(patch).read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.mlir"), Path(folder, "after.mlir")
        before.write_text(side(lines, "-", "+"))
        after.write_text(side(lines, "+", "-"))
        command = ["mlir-loupe", "diff", str(before), str(after), "--no-cost", "--json", "-", *options]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    for function in json.loads(run.stdout)["functions"]:
        check = function["check"]
        print(f"{function['name']}: {check['verdict']}: {check['detail']}")
        if check["verdict"] == "different":
            print(f"input: {check['input']}")
    print(f"status {run.returncode}")


if __name__ == "__main__":
    main(*sys.argv[1:])
