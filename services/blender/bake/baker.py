"""Runs bakes one after another, off Blender's threads, and keeps their results on the disk."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Hashable
from pathlib import Path

import bpy
import numpy as np

from ..base.parts import Entry
from .jobs import Job, Result, load

CACHE_LIMIT_BYTES = 2 << 30
_IDLE_S = 30  # The child stays this long after its last job, since it takes seconds to start.


class BakeError(Exception):
    pass


def _prune(cache: Path) -> None:
    """Removes the results that were used longest ago, down to the limit."""
    total = 0
    with contextlib.suppress(OSError):  # Another Blender may be doing the same.
        for folder in sorted(cache.iterdir(), key=os.path.getmtime, reverse=True):
            total += sum(map(os.path.getsize, folder.iterdir()))
            if total > CACHE_LIMIT_BYTES:
                shutil.rmtree(folder)


class Baker:
    """Threads: one thread makes all the calls but `close`."""

    def __init__(self) -> None:
        self.finished = 0  # Rises when asking again would give more.
        self._cache = Path(bpy.utils.user_resource("DATAFILES", path="bounce_bakes"))
        self._changed = threading.Condition()
        self._queue: dict[str, Job] = {}
        self._failures: dict[str, str] = {}
        self._latest: dict[Hashable, tuple[str, Result]] = {}
        self._thread: threading.Thread | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False

    @property
    def queued(self) -> int:
        return len(self._queue)

    def begin_round(self) -> None:
        """Forgets the jobs that have not begun: those that are still wanted are asked for again."""
        with self._changed:
            self._queue.clear()

    def result(self, job: Job, purpose: Hashable, entry: Entry) -> Result | None:
        """Never blocks. Until the job is done, it marks the entry as waiting and gives the last
        result for the same purpose, if there is one. A failure becomes a note."""
        key, result = self._latest.get(purpose, ("", None))
        if key == job.key:
            return result
        if job.key in self._failures:
            entry.note(f"Its nodes could not be baked: {self._failures[job.key]}")
            return None
        try:
            result = load(self._cache / job.key)
            os.utime(self._cache / job.key)
            self._latest[purpose] = job.key, result
        except (OSError, ValueError):
            entry.waiting = True
            self._enqueue(job)
        return result

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
            if self._child:
                self._child.kill()

    def _enqueue(self, job: Job) -> None:
        with self._changed:
            self._queue[job.key] = job
            self._changed.notify()
            if not self._thread:
                self._thread = threading.Thread(target=self._work, name="Bounce baker", daemon=True)
                self._thread.start()

    def _next_job(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed, _IDLE_S)
            if self._queue and not self._closed:
                return next(iter(self._queue.values()))
            self._stop_child()
            self._thread = None
            return None

    def _work(self) -> None:
        while job := self._next_job():
            try:
                self._bake(job)
            except (OSError, BakeError) as error:
                self._failures[job.key] = str(error)
            with self._changed:
                self._queue.pop(job.key, None)
                self.finished += 1
        _prune(self._cache)

    def _bake(self, job: Job) -> None:
        self._cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._cache) as name:
            folder = Path(name)
            job.write(folder)
            self._run_child(folder)
            if (folder / "error.txt").exists():
                raise BakeError((folder / "error.txt").read_text("utf-8").strip())
            (folder / "done").mkdir()
            with np.load(folder / "result.npz") as arrays:
                job.store(dict(arrays), folder / "done")
            shutil.rmtree(self._cache / job.key, ignore_errors=True)  # If there, it is damaged.
            (folder / "done").rename(self._cache / job.key)

    def _run_child(self, folder: Path) -> None:
        script = str(Path(__file__).with_name("child.py"))
        command = [bpy.app.binary_path, "--background", "--factory-startup", "--python", script]
        with self._changed:
            child = self._child = self._child or subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert child.stdin and child.stdout
        with contextlib.suppress(BrokenPipeError):
            child.stdin.write(json.dumps(str(folder)).encode() + b"\n")
            child.stdin.flush()
        if not any(line.strip() == b"DONE" for line in child.stdout):
            self._stop_child()
            raise BakeError("the Blender that bakes ended early")

    def _stop_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()
            child.communicate()
