"""Runs seeded pipelines of MLIR's own passes over whole files. None may be called `different`."""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

EXAMPLES = Path(__file__).parents[2] / "resources" / "examples"
ON_TENSORS = [
    "canonicalize",
    "cse",
    "sccp",
    "symbol-dce",
    "inline",
    "loop-invariant-code-motion",
    "linalg-generalize-named-ops",
    "linalg-specialize-generic-ops",
    "linalg-fuse-elementwise-ops",
    "linalg-fold-unit-extent-dims",
    "linalg-inline-scalar-operands",
    "fold-tensor-subset-ops",
    "resolve-shaped-type-result-dims",
    "eliminate-empty-tensors",
]
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"
ON_BUFFERS = ["convert-linalg-to-affine-loops", "convert-linalg-to-parallel-loops", "fold-memref-alias-ops", "buffer-deallocation-pipeline"]


def draw_pipeline(random: Random) -> str:
    passes = random.sample(ON_TENSORS, random.randint(1, 3))
    if random.random() < 0.15:
        passes += [BUFFERIZE, random.choice(ON_BUFFERS)]
    return ",".join(passes)


def outcome(loupe: Path, files: list[Path], seed: str) -> str:
    """Draws until a pipeline runs and changes something."""
    random = Random(seed)
    while True:
        path, pipeline = random.choice(files), draw_pipeline(random)
        command: list[str | Path] = [loupe, "run", path, "--passes", pipeline, "--no-cost", "--json", "-"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if checks := [function["check"] for function in json.loads(run.stdout)["functions"]] if run.stdout else []:
            break
    for verdict in ("different", "unchecked"):
        for check in checks:
            if check["verdict"] == verdict:
                print(f"{verdict}: {path.name} --passes '{pipeline}': {check['detail'][:300]}", flush=True)
                return verdict
    has_caveat = any(caveat["mayHideDifference"] for check in checks for caveat in check["caveats"])
    return "same with a caveat" if has_caveat else "same"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds mlir-loupe")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=12, help="how many runs that change something")
    parser.add_argument("files", type=Path, nargs="*", default=sorted(EXAMPLES.glob("*.mlir")))
    arguments = parser.parse_args()
    seeds = [f"{arguments.seed} {number}" for number in range(arguments.count)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tally = Counter(pool.map(lambda seed: outcome(arguments.bin / "mlir-loupe", arguments.files, seed), seeds))
    print(", ".join(f"{count} {name}" for name, count in tally.most_common()))
    return 1 if tally["different"] else 0


if __name__ == "__main__":
    sys.exit(main())
