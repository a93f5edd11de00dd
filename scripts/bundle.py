"""Puts the programs beside all the libraries that they need but glibc, with the licences of those."""

import argparse
import json
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORM = "linux-x64"
LICENCES = "share/doc/mlir-loupe/licenses"
SERVER_PROGRAMS = ["mlir-loupe-lsp", "mlir-loupe-lsp-stock", "mlir-loupe-worker"]
# The app draws without OpenGL, so it needs none of the plugins that would load the system's drivers.
QT_PLUGINS = [
    "platforms/libqxcb.so",
    "platforms/libqwayland-generic.so",
    "platforms/libqoffscreen.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "wayland-shell-integration/libxdg-shell.so",
    "wayland-decoration-client/libbradient.so",
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def packages_of(files: list[Path]) -> dict[Path, str]:
    """Returns the Debian package of each file. Debian 12 lists some of /usr/lib under /lib."""
    patterns = [f"*{file.resolve().as_posix().removeprefix('/usr')}" for file in files]
    owners = re.findall(r"^([^:\s]+)\S*: (/.*)$", output_of("dpkg-query", "--search", *patterns), re.MULTILINE)
    by_path = {Path(path).resolve(): package for package, path in owners}
    return {file: by_path[file.resolve()] for file in files}


def add_libraries(prefix: Path, users: list[Path], plugins: list[Path]) -> None:
    """Copies what `users` and `plugins` load into lib/, where each program's RPATH looks first."""
    loaded = {Path(path) for path in re.findall(r" => (/.*) \(0x", output_of("ldd", *users, *plugins))}
    packages = {file: name for file, name in packages_of([*loaded, *plugins]).items() if name != "libc6"}
    (prefix / "lib").mkdir(exist_ok=True)
    for library in loaded & packages.keys():
        shutil.copy(library, prefix / "lib")

    licences = prefix / LICENCES
    shutil.copytree("/usr/share/common-licenses", licences / "common-licenses")
    names = sorted(set(packages.values()))
    for name in names:
        shutil.copy(f"/usr/share/doc/{name}/copyright", licences / name)
    (licences / "README").write_text(
        "The libraries are unchanged from these Debian packages. Each has its licence in this folder, and its\n"
        "source at https://snapshot.debian.org/package/SOURCE/VERSION/.\n\n"
        + output_of("dpkg-query", "--show", "--showformat", "${Package}: ${source:Package} ${source:Version}\n", *names)
    )


def stage_archive(build: Path, prefix: Path) -> None:
    output_of("cmake", "--install", build, "--prefix", prefix, "--strip")
    # That extension has no server, and there is a download that has.
    (prefix / "share/mlir-loupe/mlir-loupe.vsix").unlink(missing_ok=True)
    qt = Path(output_of("qmake6", "-query", "QT_INSTALL_PLUGINS").strip())
    for plugin in QT_PLUGINS:
        copy = prefix / "lib/qt6" / plugin
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(qt / plugin, copy)
    add_libraries(prefix, sorted((prefix / "bin").iterdir()), [qt / plugin for plugin in QT_PLUGINS])
    (prefix / "bin/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/qt6\n")


def stage_extension(build: Path, archive: Path, folder: Path) -> None:
    shutil.copytree(build / "lsp/vscode/package", folder)
    (folder / "server/bin").mkdir(parents=True)
    for name in SERVER_PROGRAMS:
        shutil.copy(archive / "bin" / name, folder / "server/bin")
    add_libraries(folder / "server", sorted((folder / "server/bin").iterdir()), [])
    inputs = json.loads((build / "lsp/vscode/inputs.json").read_text())["inputs"]
    for module in {found[0] for path in inputs if (found := re.search(r"node_modules/.*node_modules/[^/]+|node_modules/[^/]+", path))}:
        (licence,) = (file for file in (ROOT / module).iterdir() if file.stem.lower() == "license")
        shutil.copy(licence, folder / "server" / LICENCES / f"npm-{Path(module).name}")
    manifest = json.loads((folder / "package.json").read_text())
    manifest["files"].append("server")
    (folder / "package.json").write_text(json.dumps(manifest, indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path, help="a folder for the downloads")
    parser.add_argument("--unpacked", action="store_true", help="leave them as two folders")
    arguments = parser.parse_args()
    build, output = arguments.build.resolve(), arguments.output.resolve()
    version = output_of(build / "bin/mlir-loupe", "--version").split()[1]
    archive, extension = output / f"mlir-loupe-{version}-{PLATFORM}", output / "extension"
    for folder in archive, extension:
        shutil.rmtree(folder, ignore_errors=True)
    stage_archive(build, archive)
    stage_extension(build, archive, extension)
    if arguments.unpacked:
        return
    with subprocess.Popen(["tar", "--owner=0", "--group=0", "-czf", f"{archive}.tar.gz", archive.name], cwd=output) as tar:
        vsce = [str(ROOT / "node_modules/.bin/vsce"), "package", "--no-dependencies", "--allow-missing-repository"]
        subprocess.run([*vsce, "--target", PLATFORM, "--out", f"{archive}.vsix"], cwd=extension, check=True, stdout=subprocess.DEVNULL)
    if tar.returncode:
        raise SystemExit("tar failed")
    for folder in archive, extension:
        shutil.rmtree(folder)
    print(f"{archive}.tar.gz\n{archive}.vsix")


if __name__ == "__main__":
    main()
