"""holds.py JSON EXPRESSION...: fails unless each is true of the file's keys. `f` is its first function."""

import json
import sys
from pathlib import Path

data = json.loads(Path(sys.argv[1]).read_text("utf-8"))
for expression in sys.argv[2:]:
    if not eval(expression, {**data, "f": data["functions"][0]}):
        sys.exit(f"Not true of {sys.argv[1]}: {expression}")
