"""Whatever ends the front end while a check runs for ever, nothing that it started is left."""
import os
import signal
import subprocess
import time
from pathlib import Path

Path("endless.mlir").write_text("""func.func @f(%x: index) {
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  cf.br ^loop
^loop:
  cf.br ^loop
}""")


def living(session):
    listing = subprocess.run(["ps", "-o", "stat=", "-s", str(session)], capture_output=True, text=True).stdout
    return sum(not state.startswith("Z") for state in listing.split())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


for ending in (signal.SIGINT, signal.SIGKILL):
    front = subprocess.Popen(["mlir-loupe", "run", "endless.mlir", "--no-cost"], start_new_session=True,
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    # The front end, the worker, the check, and the confined code.
    wait_until(lambda: living(front.pid) >= 4)
    os.kill(front.pid, ending)
    assert front.wait() == -ending
    wait_until(lambda: living(front.pid) == 0)
