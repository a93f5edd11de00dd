"""Profiles a model by its layers and in one piece, and says how well the two agree."""

import collections
import json
import re
import subprocess
import sys
from pathlib import Path


def profile(text):
    run = subprocess.run(["mlir-loupe", "profile", "-", "--json", "-"], input=text, text=True, capture_output=True, check=True)
    return json.loads(run.stdout)["functions"][0]["before"]


def in_one_piece(text):
    """The body inside one op is one layer."""
    head, body, values, types, tail = re.fullmatch(r"(.*?func\.func.*?\{\n)(.*)\breturn ([^\n]*?) : ([^\n]*)\n(.*)", text, re.S).groups()
    return f"{head}%whole = scf.execute_region -> {types} {{\n{body}scf.yield {values} : {types}\n}}\nreturn %whole : {types}\n{tail}"


text = Path(sys.argv[1]).read_text()
side = profile(text)
cycles = side["cost"]["cycles"]
assert sum(layer["cycles"] for layer in side["layers"]) == cycles
assert sum(cause["cycles"] for cause in side["cost"]["causes"]) == cycles
for layer in side["layers"]:
    assert sum(cause["cycles"] for cause in layer["causes"]) == layer["cycles"], layer
    assert 0 < layer["limitCycles"] == max(layer["work"]["computeCycles"], layer["work"]["memoryCycles"]) <= layer["cycles"], layer

by_layer = collections.Counter()
for line in side["cost"]["assembly"]:
    assert line["executions"] == 0 or line["line"] > 0, line
    by_layer[line["layer"]] += line["cycles"]
assert [by_layer[index] for index in range(len(side["layers"]))] == [layer["cycles"] for layer in side["layers"]]

whole = profile(in_one_piece(text))
assert len(whole["layers"]) == 1
ratio = whole["cost"]["cycles"] / cycles
print(f"{len(side['layers'])} layers; one piece over their sum: {ratio:.4f}")
assert 0.9 < ratio < 1.1
