"""Fails unless QEMU's log has as many instructions in a function as the report priced."""

import json
import sys

log, name, report = sys.argv[1:]
executed = sum(line.startswith("Trace") and line.split()[-1] == name for line in open(log))
priced = json.load(open(report))["functions"][0]["after"]["cost"]["instructions"]
print(executed, priced)
assert abs(executed - priced) <= 0.02 * priced
