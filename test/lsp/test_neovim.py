"""A real Neovim, set up as docs/neovim.md says."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from editor import BIN, PATIENCE, ROOT, example


class Neovim(unittest.TestCase):
    def test_diagnostic_lens_and_code_action(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (setup,) = re.findall(r"```lua\n(.*?)```", (ROOT / "docs" / "neovim.md").read_text(), re.S)
            (folder / "init.lua").write_text(setup)
            (folder / "model.mlir").write_text(example("pooling"))
            script = Path(__file__).with_name("neovim.lua")
            run = subprocess.run(
                ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "model.mlir", "-S", script],
                cwd=folder,
                env={"HOME": name, "PATH": f"{BIN}:{os.environ['PATH']}"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=3 * PATIENCE,
            )
            self.assertEqual(run.returncode, 0, run.stderr)
            expected = subprocess.check_output(
                [BIN / "mlir-loupe", "run", "-", "--no-cost", "--no-check", "-o", "-"], input=example("pooling"), text=True
            )
            self.assertEqual((folder / "model.mlir").read_text(), expected)


if __name__ == "__main__":
    unittest.main()
