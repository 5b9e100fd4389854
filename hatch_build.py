"""Compiles the core for wheels and editable installs. Without a compiler it is left as it is.

After an edit of a compiled module, ``python hatch_build.py`` builds that one again.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import Cython
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCES = Path(__file__).parent / "src"
FOLDER = SOURCES / "crawlsift/analysis/compiled"
CORE = runpy.run_path(str(FOLDER / "__init__.py"))
SUFFIX = EXTENSION_SUFFIXES[0]
# What all modules need of Cython is built once, which more than halves the time.
RUNTIME = f"crawlsift.analysis.compiled.cython_{Cython.__version__.replace('.', '_')}"
# Beside each module, this tells the compiler what its ``c`` stands for.
DECLARATIONS = "cimport crawlsift.analysis.compiled.native as c\n"
SETUP = """
import sys
from Cython.Build import cythonize
from setuptools import Extension, setup

flags = [] if sys.platform == "win32" else ["-O2", "-g0"]
extensions = [Extension(name, files, extra_compile_args=flags) for name, files in {sources}.items()]
modules = cythonize(
    extensions, compiler_directives={directives}, shared_utility_qualified_name={runtime!r}
)
setup(packages=[], ext_modules=modules)
"""


class CompileCore(BuildHookInterface):
    def initialize(self, version, build_data):
        failure = compile_core()
        if failure and os.environ.get("CRAWLSIFT_MUST_COMPILE"):
            raise RuntimeError(failure)
        if failure:
            self.app.display_warning(f"The core stays uncompiled:\n{failure}")
        elif version != "editable":
            build_data.update(pure_python=False, infer_tag=True)
            for build in FOLDER.glob(f"*{SUFFIX}"):
                build_data["force_include"][str(build)] = build.relative_to(SOURCES).as_posix()


def compile_core():
    """Remove what is outdated and build what is missing. Return what went wrong, if anything."""
    builds = {RUNTIME: FOLDER / (RUNTIME.rpartition(".")[2] + SUFFIX)}
    builds |= {module: CORE["build_of"](module) for module in CORE["MODULES"]}
    remove_unusable(builds)
    missing = [(module, build) for module, build in builds.items() if not build.exists()]
    cores = os.cpu_count() or 1
    shares = [dict(missing[core::cores]) for core in range(min(cores, len(missing)))]
    with ThreadPoolExecutor(cores) as threads:
        failures = list(filter(None, threads.map(compile_modules, shares)))
    remove_unusable(builds)
    return failures[0] if failures else None


def remove_unusable(builds):
    """No build loads without the runtime that it was made for."""
    usable = builds.values() if builds[RUNTIME].exists() else ()
    for file in set(FOLDER.glob(f"*{SUFFIX}")).difference(usable):
        file.unlink()


def compile_modules(builds):
    """In a folder apart, so that no C file is left among the sources."""
    with tempfile.TemporaryDirectory() as folder:
        sources = {module: stage(module, Path(folder)) for module in builds}
        setup = SETUP.format(sources=sources, runtime=RUNTIME, directives=CORE["DIRECTIVES"])
        command = [sys.executable, "-P", "-c", setup, "-q", "build_ext", "--build-lib=built"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if result.returncode:
            return result.stdout + result.stderr
        for module, build in builds.items():
            shutil.move(Path(folder, "built", module.replace(".", "/") + SUFFIX), build)
    return None


def stage(module, folder):
    """Copy what the module is built from, and return its source files."""
    if module == RUNTIME:
        return []
    source = CORE["source_of"](module).relative_to(SOURCES)
    for path in (source, FOLDER.relative_to(SOURCES) / "native.pxd"):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SOURCES / path, folder / path)
        for package in path.parents[:-1]:
            (folder / package / "__init__.py").touch()
    (folder / source).with_suffix(".pxd").write_text(DECLARATIONS)
    return [str(source)]


if __name__ == "__main__":
    sys.exit(compile_core())
