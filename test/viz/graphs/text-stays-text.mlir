// Real parsers read both formats, and give the function's and the op's names back as they were.
// RUN: sed 's/arith.negf/math.exp/' %s > %t.mlir
// RUN: mlir-loupe diff %s %t.mlir --no-cost --no-check --svg %t.svg --dot %t.dot
// RUN: dot -Tsvg %t.dot > %t.dot.svg
// DEFINE: %{words} = python3 -c "import sys, xml.etree.ElementTree as xml; print(*xml.parse(sys.stdin.buffer).getroot().itertext(), sep='\n')"
// RUN: %{words} < %t.svg | FileCheck %s
// RUN: %{words} < %t.dot.svg | FileCheck %s

// CHECK: @</script>"a"\N|<img onerror='x'>&amp;{0}\0A\01�é: before → after
// CHECK: my.<b>|\l"&lt;日本
func.func @"</script>\"a\"\\N|<img onerror='x'>&amp;{0}\0A\01\FFé"(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = "my.<b>|\\l\"&lt;日本"(%0) {note = "]]></title>"} : (f32) -> f32
  return %1 : f32
}
