"""The benchmark's own timing loop, built for the host, against an independent timing of the same object code.

The independent timing reads no clock in the program: it is the processor time of a whole process that only calls the
code, less that of one that makes half as many calls. It fails if the two differ by over 10%.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import argument_parser

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ROUNDS = 5


def process_seconds(*command: str) -> float:
    child = subprocess.Popen(command)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0
    return float(usage.ru_utime + usage.ru_stime)


def main() -> int:
    argument_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compiler = ["clang-22", "-O2", f"-I{ROOT}"]
        kernels, loop, plain = (f"{folder}/{name}" for name in ("kernels.o", "loop", "plain"))
        runtime = sorted(map(str, (ROOT / "analysis/benchmark/runtime").glob("*.c")))
        subprocess.run([*compiler, "-c", str(HERE / "timing_kernels.c"), "-o", kernels], check=True)
        subprocess.run([*compiler, str(HERE / "timing_programs.c"), kernels, *runtime, "-lm", "-o", loop], check=True)
        subprocess.run([*compiler, "-DPLAIN", str(HERE / "timing_programs.c"), kernels, "-lm", "-o", plain], check=True)

        ours: dict[str, list[float]] = {}
        theirs: dict[str, list[float]] = {}
        for _ in range(ROUNDS):
            times: dict[str, float] = {}
            for function in json.loads(subprocess.check_output([loop, "1"]))["functions"]:
                (side,) = function["sides"]
                times[function["name"]] = side["seconds"]
                times.update({layer["label"]: layer["seconds"] for layer in side["layers"]})
            for name, seconds in times.items():
                calls = max(1, round(0.15 / seconds))
                once, twice = (process_seconds(plain, name, str(calls * factor)) for factor in (1, 2))
                ours.setdefault(name, []).append(seconds)
                theirs.setdefault(name, []).append((twice - once) / calls)

    print("| Code | The loop, µs | Independent, µs | Difference |\n|---|--:|--:|--:|")
    worst = 0.0
    for name, samples in ours.items():
        measured, independent = statistics.median(samples), statistics.median(theirs[name])
        worst = max(worst, abs(measured / independent - 1))
        print(f"| {name} | {measured * 1e6:.4g} | {independent * 1e6:.4g} | {measured / independent - 1:+.1%} |")
    return int(worst > 0.1)


if __name__ == "__main__":
    sys.exit(main())
