"""Scripts that need a network of their own."""

import os
import subprocess
import sys

from support.programs import ROOT


def can_make_namespaces():
    return subprocess.run(["unshare", "-rn", "true"]).returncode == 0


def run_in_namespace(script, *arguments, timeout=180):
    """`script` lies in tests/system."""
    path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    variables = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "PATH": path}
    command = ["unshare", "-rn", sys.executable, "-B", ROOT / "tests/system" / script, *arguments]
    subprocess.run(list(map(str, command)), env=variables, check=True, timeout=timeout)
