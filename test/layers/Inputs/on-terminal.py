"""Runs a command on a terminal, and prints what that is sent."""

import pty
import sys

sys.exit(pty.spawn(sys.argv[1:]) != 0)
