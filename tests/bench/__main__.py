"""Measures Bounce beside its peers. Run it on an otherwise idle machine."""

import argparse
import importlib
from pathlib import Path

BENCHMARKS = (
    "efficiency",
    "clean_picture",
    "gather",
    "motion",
    "lights",
    "lighting",
    "loading",
    "growth",
    "library",
    "scale",
    "workspaces",
    "delivery",
    "blender",
)


def parse_options():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    names = ", ".join(BENCHMARKS) + "; or references, to make only those"
    parser.add_argument("only", nargs="*", help=f"some of: {names}")
    parser.add_argument("--scenes", type=Path, required=True, help="the folder that has interiors/")
    parser.add_argument("--references", type=Path, help="Cycles' renders (SCENES/../references)")
    parser.add_argument("--blender", default="blender", help="the command of Blender 4")
    parser.add_argument("--output", type=Path, required=True, help="for figures and kept renders")
    parser.add_argument("--quick", action="store_true", help="one interior and smaller loads")
    options = parser.parse_args()
    if unknown := set(options.only) - {*BENCHMARKS, "references"}:
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    if not (options.scenes / "interiors").is_dir():
        parser.error(f"{options.scenes} has no interiors/: name the scenes' folder with SCENES=")
    options.references = options.references or options.scenes.parent / "references"
    options.output.mkdir(parents=True, exist_ok=True)
    return options


def main():
    options = parse_options()
    for name in options.only or BENCHMARKS:
        print(f"\n## {name}\n\n| Measure | Value | Target |\n| --- | --- | --- |", flush=True)
        for row in importlib.import_module(f"bench.{name}").run(options):
            verdict = "" if row["met"] is None else ": met" if row["met"] else ": MISSED"
            print(f"| {row['measure']} | {row['value']} | {row['target']}{verdict} |", flush=True)


main()
