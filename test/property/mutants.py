"""Plants one change in an example, or in what a transform makes of it. The check must call the mutant `different`.

A transform's output is compared with the example as written, under that transform's contract. One example is a
network. A mutant is left out only where it is shown to be equivalent: it compiles to the same optimized code as the
text that it was made from, or `ARGUED_EQUIVALENT` has the reason.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

EXAMPLES = Path(__file__).parents[2] / "resources" / "examples"
LEAST_CAUGHT = 0.98
TRANSFORMS = [
    "pooling",
    "expand-index",
    "zero-trip-check",
    "cancel-transposes",
    "fold-transposes",
    "convolution",
    "matmul",
    "winograd",
    "vector-math",
]
OPERATORS = [
    ["arith.addf", "arith.subf", "arith.mulf", "arith.maximumf", "arith.minimumf"],
    ["arith.addi", "arith.subi", "arith.muli", "arith.shli", "arith.shrsi", "arith.shrui", "arith.andi", "arith.ori"],
    ["linalg.pooling_ncw_sum", "linalg.pooling_ncw_max"],
    ["linalg.pooling_nchw_sum", "linalg.pooling_nchw_max"],
]
PREDICATES = {
    "cmpi": ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"],
    "cmpf": ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "uno"],
}
# By the example and the mutant's line.
ARGUED_EQUIVALENT = {
    # The maximum is over a ReLU's results, each of which is at least +0 or a NaN.
    ("network.mlir", "%lowest = arith.constant 0.0 : f32"),
}
VALUE = r"%[\w.$-]+(?:#\d+)?"


@dataclass(frozen=True)
class Change:
    begin: int
    end: int
    text: str


def pick(random: Random, text: str, pattern: str, replace: Callable[[re.Match[str]], list[str]]) -> Change | None:
    """Replaces the last group of one match."""
    matches = list(re.finditer(pattern, text))
    if not matches:
        return None
    match = random.choice(matches)
    group = match.lastindex or 0
    others = [other for other in replace(match) if other != match[group]]
    return Change(*match.span(group), random.choice(others)) if others else None


def values_before(match: re.Match[str]) -> list[str]:
    """The nearest, as those are the likeliest to be in scope and of the right type."""
    return list(dict.fromkeys(reversed(re.findall(VALUE, match.string[: match.start()]))))[:12]


def near_number(literal: str) -> list[str]:
    if literal.startswith("0x"):
        return ["0.0", "1.0"]
    if re.fullmatch(r"-?\d+", literal):
        return [str(int(literal) + step) for step in (-1, 1)]
    return [f"{other:e}" for other in (float(literal) + 1, float(literal) * 2, -float(literal)) if other != float(literal)]


def operator(random: Random, text: str) -> Change | None:
    family = random.choice(OPERATORS)
    return pick(random, text, "|".join(map(re.escape, family)), lambda _: family)


def predicate(random: Random, text: str) -> Change | None:
    return pick(random, text, r"arith\.(cmp[if]) (\w+)", lambda match: PREDICATES[match[1]])


def constant(random: Random, text: str) -> Change | None:
    return pick(random, text, r"arith\.constant (?:dense<)?(-?\d[\w.+-]*)", lambda match: near_number(match[1]))


def index(random: Random, text: str) -> Change | None:
    """A subscript, an offset, or a term of an affine map."""
    if random.random() < 0.5:
        return pick(random, text, rf"(?<=[\[ ])({VALUE})(?=[^\[\n]*\])", values_before)
    return pick(random, text, r"(?:\[|, |[*+] |\()(\d+)(?=[],) ])", lambda match: near_number(match[1]))


def bound(random: Random, text: str) -> Change | None:
    constants = re.findall(rf"({VALUE}) = arith\.constant \d+ : index", text)
    return pick(random, text, rf"(?:scf\.for {VALUE} =| to| step) ({VALUE})", lambda _: constants)


def operand(random: Random, text: str) -> Change | None:
    return pick(random, text, rf"(?:\w |, |\()({VALUE})(?=,| :|\[|\))(?!(?:, {VALUE})* =)", values_before)


KINDS = [operator, predicate, constant, index, bound, operand]


@dataclass(frozen=True)
class Source:
    """The mutant of `text` is compared with `original`."""

    original: Path
    text: str
    transform: str = ""

    def checks(self, loupe: Path, text: str) -> list[dict[str, str]]:
        """Empty if the text is not valid, or does not differ from the original."""
        command: list[str | Path] = [loupe, "diff", self.original, "-", "--no-cost", "--json", "-"]
        if self.transform:
            command = [loupe.with_name("check-as-transform"), self.transform, self.original, "-"]
        output = subprocess.run(command, input=text, capture_output=True, text=True, check=False).stdout
        report = json.loads(output) if output else None
        return [function["check"] for function in report["functions"]] if report and not report["diagnostics"] else []


@dataclass(frozen=True)
class Tester:
    loupe: Path
    sources: list[Source]
    seed: int

    def code_of(self, text: str) -> str:
        """Empty if there is none."""
        command = [str(self.loupe), "profile", "-", "--emit-llvm", "-"]
        code = subprocess.run(command, input=text, capture_output=True, text=True, check=False).stdout
        return re.sub(r"^!.*\n|,? !dbg !\d+", "", code, flags=re.MULTILINE)

    def outcome(self, number: int) -> tuple[str, str]:
        """Draws until a mutant is valid MLIR that compiles."""
        random = Random(f"{self.seed} {number}")
        while True:
            source, kind = random.choice(self.sources), random.choice(KINDS)
            path, text = source.original, source.text
            if not (change := kind(random, text)):
                continue
            mutant = text[: change.begin] + change.text + text[change.end :]
            checks = source.checks(self.loupe, mutant)
            if any(check["verdict"] == "different" for check in checks):
                return kind.__name__, "different"
            if (details := "; ".join(check["detail"] for check in checks)) and "could not lower" not in details:
                break
        line = text.count("\n", 0, change.begin)
        was, now = (version.splitlines()[line].strip() for version in (text, mutant))
        if (path.name, now) in ARGUED_EQUIVALENT or ((code := self.code_of(text)) and code == self.code_of(mutant)):
            return kind.__name__, "equivalent"
        print(f"Mutant {number}, {path.name} {source.transform}, line {line + 1}: {details}\n- {was}\n+ {now}", flush=True)
        return kind.__name__, "missed"


def write_sources(loupe: Path, folder: Path) -> list[Source]:
    """Comments are left out, so that each change is one of the code."""
    sources = []
    for example in sorted(EXAMPLES.glob("*.mlir")):
        path, text = folder / example.name, re.sub(r"//.*", "", example.read_text())
        path.write_text(text)
        sources.append(Source(path, text))
        for transform in TRANSFORMS:
            command: list[str | Path] = [loupe, "run", path, "-t", transform, "--no-cost", "--no-check", "-o", "-"]
            if (rewritten := subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)) != text:
                sources.append(Source(path, rewritten, transform))
                # A mutant's `different` says nothing unless the output itself passes.
                assert {check["verdict"] for check in sources[-1].checks(loupe, rewritten)} == {"same"}
    return sources


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds mlir-loupe")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=60, help="how many mutants to draw")
    arguments = parser.parse_args()
    loupe = arguments.bin / "mlir-loupe"
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        tester = Tester(loupe, write_sources(loupe, Path(folder)), arguments.seed)
        tally = Counter(pool.map(tester.outcome, range(arguments.count)))

    outcomes = ["different", "equivalent", "missed"]
    print("| Change | Different | Equivalent | Missed |\n|---|---:|---:|---:|")
    for kind in KINDS:
        print(f"| {kind.__name__} | {' | '.join(str(tally[kind.__name__, outcome]) for outcome in outcomes)} |")
    caught, _, missed = (sum(tally[kind.__name__, outcome] for kind in KINDS) for outcome in outcomes)
    print(f"\n{caught / (caught + missed):.1%} of those not shown to be equivalent are different.")
    return 0 if caught >= LEAST_CAUGHT * (caught + missed) else 1


if __name__ == "__main__":
    sys.exit(main())
