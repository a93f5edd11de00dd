"""What a release offered still works. Each folder here holds what that release's own programs wrote.

In commands.json, `status` is a command's exit status, `writes` the files that it makes, and `report` the JSON that it gave.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "lsp"))
from editor import BIN, ROOT, Editor

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/commands.json"))
# Programs decide on these. Other values, such as cycles and sentences, may improve, but keep their types.
EXACT = {"version", "cpu", "file", "otherFile", "name", "function", "transform", "op", "line", "applies", "spec",
         "verdict", "base", "severity", "kind", "removedTransposes"}
# Lists whose entries each stay. In the others, such as a listing, only the form of an entry does.
KEPT_LISTS = {"sites", "functions", "steps", "rewrites", "comparisons", "variants", "costs", "diagnostics"}
# The JSON of c90aa68 also held these fields of the worker's, which its manual did not document.
UNDOCUMENTED = {"textHash", "headHash", "sharesName", "isModel", "profiled", "followsSteps", "isReplay", "leads", "rival",
                "stages", "sentences", "isUnrunnable", "result", "site", "titled", "inside", "apart", "insides"}


def broken_promises(old, new, path="report", exact=True):
    key = path.rsplit(".", 1)[-1]
    numbers = all(type(value) in (int, float) for value in (old, new))
    if type(old) is not type(new) and not numbers:
        if exact or None not in (old, new):
            yield f"{path} was {old!r:.80}, and is {new!r:.80}"
    elif isinstance(old, dict) and (key != "ops" or path.endswith("before.ops")):
        # As CHANGELOG.md says, a pass of the check's own lowering is no longer called `same`.
        if any(caveat["kind"] == "shared-lowering" for caveat in new.get("caveats", [])):
            exact = False
        for name, value in old.items():
            if name in new:
                yield from broken_promises(value, new[name], f"{path}.{name}", exact)
            elif name not in UNDOCUMENTED:
                yield f"{path}.{name} is gone"
    elif isinstance(old, list) and key in KEPT_LISTS:
        if len(new) < len(old):
            yield f"{path} had {len(old)} entries, and has {len(new)}"
        for index, pair in enumerate(zip(old, new)):
            yield from broken_promises(*pair, f"{path}.{index}", exact)
    elif isinstance(old, list) and old:
        yield from broken_promises(old[0], new[0], f"{path}.0", False) if new else [f"{path} is empty"] * exact
    elif exact and key in EXACT and old != new:
        yield f"{path} was {old!r}, and is {new!r}"


class Release(unittest.TestCase):
    def test_the_comparison_sees_a_break(self):
        old = {"functions": [{"name": "f", "after": {"cost": {"cycles": 5}}}]}
        self.assertEqual([*broken_promises(old, {"functions": [{"name": "f", "after": {"cost": {"cycles": 4}}, "new": 1}]})], [])
        for functions in ([], [{"name": "g", "after": {"cost": {"cycles": 5}}}], [{"name": "f", "after": {"cost": {}}}],
                          [{"name": "f", "after": {"cost": None}}], [{"name": "f", "after": {"cost": {"cycles": "5"}}}]):
            self.assertEqual(len([*broken_promises(old, {"functions": functions})]), 1, functions)

    def test_commands_keep_their_statuses_files_and_json(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            for case in json.loads((release / "commands.json").read_text()):
                with self.subTest(case["command"]), tempfile.TemporaryDirectory() as folder:
                    shutil.copytree(release / "Inputs", folder, dirs_exist_ok=True)
                    program, *arguments = case["command"].split()
                    run = subprocess.run([BIN / program, *arguments], cwd=folder, capture_output=True, text=True, check=False)
                    self.assertEqual(run.returncode, case["status"], run.stderr)
                    for name in case.get("writes", []):
                        self.assertGreater(Path(folder, name).stat().st_size, 0)
                    if "report" in case:
                        stored = json.loads((release / case["report"]).read_text())
                        self.assertEqual([*broken_promises(stored, json.loads(run.stdout))], [])

    def test_the_language_server_keeps_its_requests(self):
        for release in RELEASES:
            with tempfile.TemporaryDirectory() as cache, Editor(env={"XDG_CACHE_HOME": cache}) as editor:
                editor.open((release / "Inputs" / "pooling.mlir").read_text(), "file:///pooling.mlir")
                for case in json.loads((release / "editor.json").read_text())["requests"]:
                    with self.subTest(case["method"]):
                        self.assertEqual([*broken_promises(case["result"], editor.ask(case["method"], case["params"]))], [])

    def test_the_extension_keeps_its_commands_and_settings(self):
        offered = json.loads((ROOT / "lsp" / "vscode" / "package.json").read_text())["contributes"]
        for release in RELEASES:
            stored = json.loads((release / "editor.json").read_text())
            self.assertLessEqual({*stored["commands"]}, {command["command"] for command in offered["commands"]})
            for name, setting in stored["settings"].items():
                now = offered["configuration"]["properties"][name]
                self.assertEqual((now["type"], now["default"]), (setting["type"], setting["default"]))
                self.assertLessEqual({*setting.get("enum", [])}, {*now.get("enum", [])})


if __name__ == "__main__":
    unittest.main()
