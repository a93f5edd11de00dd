"""network.py FILE CALLS FLAG...: ships a network, and calls it from C under QEMU.

Its memory must stay within the report's peak and not grow, and its inputs must stay. Its results must be those of the
file as written, which stock tools compile for the host.
"""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

file, calls, *flags = sys.argv[1:]


def run(*command: str, text: str | None = None) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def count_of(shape: str) -> int:
    return math.prod(int(size) for size in shape.split("x")[:-1])


run("mlir-loupe", "run", file, "--no-check", "--symbol=net", "--emit-object=net.o", "--emit-header=net.h",
    "--json=net.json", *flags)
header = Path("net.h").read_text("utf-8")
cost = json.loads(Path("net.json").read_text("utf-8"))["functions"][0]["after"]["cost"]
(stated,) = (int(it.replace(",", "")) for it in re.findall(r"hold at most ([\d,]+) byte", header))
assert "--no-cost" in flags or cost["peakBytes"] == stated, (cost["peakBytes"], stated)

# For the host, each absent weight becomes a global of the name that the manual promises.
weights: dict[str, str] = {}


def as_global(match: re.Match[str]) -> str:
    value, key, shape = match.groups()
    name = f"net_weight_{len(weights)}" if key == "__elided__" else f"net_{key}"
    weights[name] = shape
    return (f"{value}.buffer = memref.get_global @{name} : memref<{shape}>\n"
            f"{value} = bufferization.to_tensor {value}.buffer restrict : memref<{shape}> to tensor<{shape}>")


source = re.sub(r"(%\w+) = arith.constant dense_resource<(\w+)> : tensor<(\w+)>", as_global, Path(file).read_text("utf-8"))
declared = "".join(f"memref.global constant @{name} : memref<{shape}>\n" for name, shape in weights.items())
source = re.sub(r"func.func @\w+", lambda _: declared + "func.func @net", source, count=1)
assert sorted(re.findall(r"^extern const float (\w+)\[", header, re.M)) == sorted(weights)
lowered = run("mlir-opt", "--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries "
              "function-boundary-type-conversion=identity-layout-map},convert-linalg-to-loops,expand-strided-metadata,"
              "lower-affine,convert-scf-to-cf,func.func(llvm-request-c-wrappers),convert-to-llvm,"
              "reconcile-unrealized-casts)", text=source)
Path("host.ll").write_text(run("mlir-translate", "--mlir-to-llvmir", text=lowered), "utf-8")

arrays = {**weights, **dict(re.findall(r"^// (arg\d+): memref<(\w+)>", header, re.M))}
arguments = [name for name in arrays if name not in weights]
fills = ""
for name, shape in arrays.items():
    # A list of numbers may be a variance. The other weights keep the values near 1.
    terms = count_of(shape) / max(int(shape.split("x")[0]), int(shape.split("x")[-2]))
    low, high = (0.3, 1) if shape.count("x") == 1 else (-2 / math.sqrt(terms), 2 / math.sqrt(terms))
    fills += f"fill({name}, {count_of(shape)}, {-1 if name == 'arg0' else low}, {1 if name == 'arg0' else high});\n"
Path("data.c").write_text("".join(f"float {name}[{count_of(shape)}];\n" for name, shape in arrays.items()) + f"""
static void fill(float *data, int count, float low, float high) {{
  static unsigned state;
  for (int index = 0; index < count; ++index)
    data[index] = low + (high - low) * (float)((state = state * 1664525 + 1013904223) >> 8) / (1 << 24);
}}
void fillAll(void) {{ {fills} }}
unsigned hashInputs(void) {{
  unsigned hash = 0;
  {" ".join(f"for (unsigned long i = 0; i < sizeof {it}; ++i) hash = 31 * hash + ((char *){it})[i];" for it in arguments)}
  return hash;
}}
""", "utf-8")
(result,) = re.findall(r"^// result0: memref<(\w+)>", header, re.M)
Path("calls.h").write_text(f"extern float {', '.join(f'{it}[]' for it in arguments)};\n"
                           f"#define ARGUMENTS {', '.join(arguments)}\n#define RESULTS {count_of(result)}\n", "utf-8")

inputs = Path(__file__).parent
common = ["clang", "-w", "-I.", f"-I{inputs}", str(inputs / "network.c"), "data.c", "-lm", "-Wl,--wrap=malloc,--wrap=free"]
llvm = Path(run("llvm-config", "--libdir").strip())
run(*common, "host.ll", f"-L{llvm}", f"-Wl,-rpath,{llvm}", "-lmlir_c_runner_utils", "-DON_HOST", "-o", "host")
run(*common, "net.o", "-O1", "--target=riscv64-linux-gnu", "-static", "-fuse-ld=lld", "-o", "board")
expected = [float(it) for it in run("./host", "1").split()]
peak, *actual = (float(it) for it in run("qemu-riscv64", "-cpu", "rv64,v=true,vext_spec=v1.0,vlen=256", "./board", calls).split())
error = max(abs(a - b) for a, b in zip(expected, actual, strict=True)) / max(abs(it) for it in expected)
print(f"{len(weights)} weights, peak {peak:.0f} of {stated} bytes, error {error:.2g}")
assert all(map(math.isfinite, expected + actual)) and len(set(expected)) > len(expected) / 2 and error < 1e-4
assert 0.9 * stated <= peak <= stated
