"""Runs clang-tidy on every source file, or on those in the given folders.

Most of a run goes into indexing MLIR's headers. So the files of a folder that share their flags are checked
as one, and their private names must differ.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def groups(folders: list[str]) -> list[list[str]]:
    tracked = subprocess.check_output(["git", "ls-files", *folders], text=True).splitlines()
    flags = {
        Path(entry["file"]).resolve(): entry["command"].partition(" -o ")[0]
        for entry in json.loads(Path("build/compile_commands.json").read_text())
    }
    alike: dict[tuple[Path, str], list[str]] = defaultdict(list)
    for file in (Path(name).resolve() for name in tracked if name.endswith(".cpp")):
        own = flags.get(file, "")
        # LLVM and MLIR both have a Value, a Type and so on.
        joins = "pch-Mlir" in own and "using namespace llvm" not in file.read_text()
        alike[file.parent, own if joins else str(file)].append(str(file))
    return sorted(alike.values(), key=len, reverse=True)


def is_clean(files: list[str]) -> bool:
    others = [f"--extra-arg=-include{file}" for file in files[1:]]
    return subprocess.call(["clang-tidy-22", "--quiet", "-p", "build", *others, files[0]]) == 0


with ThreadPoolExecutor(os.cpu_count()) as pool:
    sys.exit(0 if all(list(pool.map(is_clean, groups(sys.argv[1:])))) else 1)
