"""retime.py FILE CHIP BEFORE AFTER SPREAD: prints a benchmark's JSON with these seconds, so that tests can rely on them.

Each side's time is shared among its layers in the ratio 1:2:3 and so on. An empty CHIP leaves the emulator.
"""

import json
import sys
from pathlib import Path

file, chip, before, after, spread = sys.argv[1:]
timings = json.loads(Path(file).read_text("utf-8"))
if chip:
    timings["chip"].update(name=chip, emulated=False)
for function in timings["functions"]:
    for side in function["sides"]:
        side.update(seconds=float(after if side["name"] == "after" else before), spread=float(spread))
        parts = len(side["layers"]) * (len(side["layers"]) + 1) / 2
        for number, layer in enumerate(side["layers"], 1):
            layer.update(seconds=side["seconds"] * number / parts, spread=side["spread"] * number / parts)
print(json.dumps(timings))
