"""Compiles the kernels when a wheel is built, or when a checkout is installed as editable."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILT = "julei/compute/native/built"


class CompileKernels(BuildHookInterface):
    def initialize(self, version, build_data):
        source = Path(self.root, "src")
        if version == "editable":
            self.compile(source, source / BUILT)
            return
        self.scratch = TemporaryDirectory()  # It must last until the wheel is written.
        self.compile(source, self.scratch.name)
        for path in Path(self.scratch.name).iterdir():
            build_data["force_include"][str(path)] = f"{BUILT}/{path.name}"
            build_data.update(pure_python=False, infer_tag=True)

    def compile(self, source, folder):
        """In a process of its own, so that even a crash leaves the package installable."""
        self.app.display_info("Compiling Julei's loops. This takes about a minute on two cores.")
        paths = filter(None, [str(source), os.environ.get("PYTHONPATH")])
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
        for debugging in "NUMBA_BOUNDSCHECK", "NUMBA_DISABLE_JIT":
            environment.pop(debugging, None)
        command = [sys.executable, "-m", "julei.compute.native.build", folder]
        if subprocess.run(command, env=environment).returncode:
            self.app.display_warning("Some loops were not compiled. Each will be when first used.")
