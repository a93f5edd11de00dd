"""The two downloads run where they are put, on the libraries that they bring."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "lsp"))
from editor import BIN, ROOT, Editor, example

GLIBC = re.compile(r"/(ld-linux[-\w]*|lib(c|m|dl|pthread|rt|resolv))\.so")


class Downloads(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(dir=BIN.parent)))
        subprocess.run([sys.executable, ROOT / "scripts/bundle.py", BIN.parent, folder / "made", "--unpacked"], check=True)
        cls.home = (folder / "made").rename(folder / "my tools")
        (cls.archive,) = cls.home.glob("mlir-loupe-*")
        cls.server = cls.home / "extension/server"

    def assert_brings(self, prefix, listing, *wanted):
        loaded = {Path(path).resolve() for path in re.findall(r"(/[^\n]*\.so[.\d]*)(?: \(0x|$)", listing, re.M) if not GLIBC.search(path)}
        self.assertEqual([path for path in loaded if not path.is_relative_to(prefix)], [])
        for name in wanted:
            self.assertTrue(any(path.name.startswith(name) for path in loaded), name)

    def test_the_command_line_draws_estimates_and_checks(self):
        command = [self.archive / "bin/mlir-loupe", "run", self.archive / "share/mlir-loupe/examples/pooling.mlir", "--no-cache", "--svg", self.home / "graph.svg"]
        self.assertRegex(subprocess.check_output(command, env={}, text=True), r"(?s)fewer cycles.*Same results")
        self.assertIn("vector.transpose", (self.home / "graph.svg").read_text())

    def test_no_program_would_load_a_library_of_the_systems(self):
        listing = subprocess.check_output(["ldd", *self.archive.glob("bin/mlir-*")], text=True)
        self.assert_brings(self.archive, listing, "libLLVM", "libMLIR", "libgvplugin_dot_layout", "libQt6Widgets")

    def test_the_app_finds_its_platform_plugin(self):
        env = {"QT_QPA_PLATFORM": "offscreen", "HOME": str(self.home), "LD_DEBUG": "libs"}
        log = subprocess.run([self.archive / "bin/mlir-loupe-gui", "--help"], env=env, check=True, capture_output=True, text=True).stderr
        self.assert_brings(self.archive, "\n".join(re.findall("calling init: (.*)", log)), "libqoffscreen")

    def test_the_extensions_server_gives_a_lens_and_a_preview(self):
        with Editor([self.server / "bin/mlir-loupe-lsp", "--no-cache"]) as editor:
            buffer = editor.open(example("pooling"))
            self.assertEqual(buffer.diagnostics(), [])
            (lens,) = editor.ask("textDocument/codeLens", buffer.at())
            self.assertIn("fewer cycles", editor.ask("codeLens/resolve", lens)["command"]["title"])
            self.assertIn("vector.transpose", editor.ask("mlirLoupe/preview", buffer.target("pooling", "%sums ="))["html"])
            maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in [editor.process.pid, *editor.children()])
        self.assert_brings(self.server, maps, "libLLVM", "libMLIR", "libcgraph")

    def test_no_program_looks_for_libraries_in_the_working_folder(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "libm.so.6").write_text("This is no library, so a program that tried it would not start.")
        for programs in BIN, self.archive / "bin":
            subprocess.run([programs / "mlir-loupe", "list", "-"], input=example("pooling"), text=True, cwd=folder, check=True, capture_output=True)

    def test_each_has_the_licences_of_what_it_brings(self):
        for prefix, packages in {self.archive: ["libllvm22", "libqt6core6", "libcgraph6"], self.server: ["libllvm22", "npm-vscode-languageclient"]}.items():
            self.assertLessEqual(set(packages), set(os.listdir(prefix / "share/doc/mlir-loupe/licenses")))


if __name__ == "__main__":
    unittest.main()
