"""Reads a JSON report, and fails unless each argument is a true Python expression.

Each function's name stands for its before side, `function` for the first function and `layer` for its last layer.
"""

import json
import sys

functions = json.load(sys.stdin)["functions"]
names = {it["name"]: it["before"] for it in functions} | {"function": functions[0], "layer": functions[0]["before"]["layers"][-1]}
for claim in sys.argv[1:]:
    if not eval(claim, names):
        sys.exit(f"This does not hold: {claim}")
