"""Fails unless QEMU's log has as many instructions in a function as the report estimated."""

import json
import sys

log, name, report = sys.argv[1:]
executed = sum(line.startswith("Trace") and line.split()[-1] == name for line in open(log))
estimated = json.load(open(report))["functions"][0]["after"]["cost"]["instructions"]
print(executed, estimated)
assert abs(executed - estimated) <= 0.02 * estimated
