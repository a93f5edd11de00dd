import os

import lit.formats

build = lit_config.params["build"]
tests = os.path.dirname(os.path.abspath(__file__))

config.name = "mlir-loupe"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "cases", "bench"]
config.test_source_root = tests
config.test_exec_root = os.path.join(build, "lit")
config.environment["PATH"] = os.pathsep.join([os.path.join(build, "bin"), lit_config.params["llvm"], os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = os.path.join(build, "test-cache")
config.substitutions += [
    ("%examples", os.path.join(os.path.dirname(tests), "resources", "examples")),
    ("%cases", os.path.join(tests, "cases")),
    ("%build", build),
]
