"""Runs inside Blender, and executes what the tests send: one JSON string of Python a line, whose
last expression is the answer."""

import ast
import json
import os
import select
import sys
import traceback
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))
requests, answers = (os.fdopen(int(fd), mode) for fd, mode in zip(sys.argv[-2:], "rw"))
names = {}
exec("import bpy, os, time\nimport numpy as np\nimport rooms\nfrom tools import *", names)


def execute(code):
    tree = ast.parse(code)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), names)
    return last and eval(compile(ast.Expression(last.value), "<test>", "eval"), names)


def answer_one():
    line = requests.readline()
    if not line:
        return False
    try:
        answer = {"value": execute(json.loads(line))}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer, default=str), file=answers, flush=True)
    return True


def tick():
    if select.select([requests], [], [], 0)[0] and not answer_one():
        bpy.ops.wm.quit_blender()
        return None
    return 0.02


if bpy.app.background:
    while answer_one():
        pass
else:
    bpy.app.timers.register(tick, persistent=True)
