"""race.py FILE: rewrites @f and @g of a copy in place, both at once, many times."""
import fcntl
import shutil
import subprocess
import sys
import time
from pathlib import Path

copy = Path("raced.mlir")
for _ in range(5):
    shutil.copyfile(sys.argv[1], copy)
    # While this lock is held, both read the old text and then wait to write.
    with copy.open() as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        runs = [subprocess.Popen(["mlir-loupe", "run", copy, "--no-cost", "--no-check", "--in-place", "--function", name],
                                 stdout=subprocess.DEVNULL) for name in "fg"]
        time.sleep(0.4)
        assert copy.read_text().count("delinearize") == 2
    succeeded = [run.wait() for run in runs].count(0)
    assert succeeded >= 1 and copy.read_text().count("delinearize") == 2 - succeeded
