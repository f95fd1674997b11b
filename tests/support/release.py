"""The programs of the last release, to compare with or to run beside today's."""

import os
import subprocess
from pathlib import Path

from support.programs import ROOT

COMMIT, VARIABLE = "8c11ce0", "BOUNCE_RELEASE_TREE"


def built_release():
    """The folder of its programs in the tree that the variable names, or None."""
    tree = os.environ.get(VARIABLE)
    programs = tree and Path(tree) / "build/bin"
    return programs if programs and (programs / "bounce").exists() else None


def release_programs(output):
    """The same; or else it builds them from this repository's history, inside `output`."""
    if programs := built_release():
        return programs
    tree = Path(output).resolve() / f"release-{COMMIT}"
    if not (tree / "Makefile").exists():
        tree.mkdir(parents=True, exist_ok=True)
        sources = subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT])
        subprocess.run(["tar", "-xC", tree], input=sources, check=True)
    # An outer make's variables, such as BUILD, are not meant for this tree.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = ["make", "-C", tree, f"-j{os.cpu_count()}", "programs"]
    subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)
    return tree / "build/bin"
