"""Runs the commands of a Markdown page in one shell, and looks for its quoted lines in their output.

Commands are the lines of `sh` blocks, and the lines after `$ ` in `console` blocks. In a quoted line, numbers and
spacing may differ from the output, and `…` stands for any text.
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def normalized(line: str) -> str:
    return " ".join(re.sub(r"\d[\d,.]*", "0", line).split())


commands: list[str] = []
quoted: list[str] = []
for language, block in re.findall(r"^```(sh|console)\n(.*?)^```", Path(sys.argv[1]).read_text("utf-8"), re.M | re.S):
    for line in block.splitlines():
        if language == "sh" or line.startswith("$ "):
            commands.append(line.removeprefix("$ "))
        else:
            quoted.append(line)
if not commands:
    sys.exit("The page has no commands")

shell = subprocess.run(
    ["bash", "-exo", "pipefail", "-c", "\n".join(commands)],
    env={**os.environ, "TMPDIR": os.getcwd()},
    stdout=subprocess.PIPE,
    encoding="utf-8",
    check=False,
)
if shell.returncode:
    sys.exit(f"{shell.stdout}\nA command ended with status {shell.returncode}")

printed = [normalized(line) for line in shell.stdout.splitlines()]
for line in quoted:
    pattern = ".*".join(map(re.escape, normalized(line).split("…")))
    if not any(re.fullmatch(pattern, each) for each in printed):
        sys.exit(f"{shell.stdout}\nNo command printed: {line}")
