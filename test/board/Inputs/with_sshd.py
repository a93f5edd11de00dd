"""with_sshd.py COMMAND...: runs the command while an sshd of its own listens on 127.0.0.1.

The command's `ssh` is the real one, with a configuration that knows two hosts: `board` lets it in, and `locked` has
the wrong key. BOARD_FOLDER holds `tmp`, the board's temporary folder, and `bin`, the start of the board's PATH.
"""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def program(name: str) -> str:
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") or sys.exit(f"{name} is missing; run scripts/setup")


def start(folder: Path) -> tuple["subprocess.Popen[bytes]", int]:
    """Another process may take the free port first, so this tries several."""
    for _ in range(5):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = subprocess.Popen([program("sshd"), "-D", "-f", folder / "sshd_config", "-p", str(port), "-E", folder / "log"])
        while server.poll() is None:
            if (folder / "pid").exists():
                return server, port
            time.sleep(0.02)
    sys.exit("sshd did not start: " + (folder / "log").read_text())


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    for part in ("tmp", "bin", "client", "home"):
        (folder / part).mkdir()
    for key in ("host", "user", "stranger"):
        subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "sshd_config").write_text(f"""ListenAddress 127.0.0.1
HostKey {folder}/host
PidFile {folder}/pid
AuthorizedKeysFile {folder}/user.pub
AuthenticationMethods publickey
StrictModes no
UsePAM no
PermitUserRC no
SetEnv HOME={folder}/home TMPDIR={folder}/tmp PATH={folder}/bin:/usr/bin:/bin
""")
    # As root, sshd confines itself to this folder, which only its service would make.
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    sshd, listening = start(folder)
    try:
        (folder / "known_hosts").write_text("test " + (folder / "host.pub").read_text())
        (folder / "ssh_config").write_text(f"""Host board
  IdentityFile {folder}/user
Host locked
  IdentityFile {folder}/stranger
Host *
  HostName 127.0.0.1
  Port {listening}
  User {getpass.getuser()}
  HostKeyAlias test
  UserKnownHostsFile {folder}/known_hosts
  GlobalKnownHostsFile /dev/null
  IdentitiesOnly yes
  IdentityAgent none
  BatchMode yes
""")
        wrapper = folder / "client" / "ssh"
        wrapper.write_text(f'#!/bin/sh\necho >> {folder}/started\nexec {shlex.quote(program("ssh"))} -F {folder}/ssh_config "$@"\n')
        wrapper.chmod(0o755)
        path = f"{wrapper.parent}:{os.environ['PATH']}"
        status = subprocess.call(sys.argv[1:], env={**os.environ, "PATH": path, "BOARD_FOLDER": name})
    finally:
        sshd.terminate()
        sshd.wait()
sys.exit(status)
