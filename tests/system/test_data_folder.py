"""The data folder as a whole: its upgrade, backups, project files, kills, and a large library."""

import fcntl
import io
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import tarfile
import threading

import numpy as np
import pytest

from support.bounce import Server
from support.client import Client
from support.images import encode_hdr
from support.programs import BIN, ROOT, children_of, run, wait_for
from support.release import VARIABLE, built_release
from support.workspaces import TINY, box_obj, color_in, cube, listed, workspace, write_files

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
LAMP = {"type": "point", "position": [1000, 2000, 3000]}
CAMERA = {"position": [1000, 2000, 3000], "target": [0, 0, 0], "up": [0, 1, 0], "yfov_deg": 50}
EDITS = {"lamps": {"Desk": LAMP}, "environment": {"kind": "map", "map": "sky.hdr"}}
HALL = box_obj((4000, 3000, 6000), "# File units = millimeters")  # format 1 read it as metres
SKY = encode_hdr(np.ones((2, 4, 3)))


def write_format_1(data):
    """By hand, so that it stays as it is when the gateway's ways change."""
    design = {"edits": EDITS, "views": {"Door": CAMERA}, "setups": {"Dusk": EDITS}}
    files = {
        "bounce.json": {"format": 1, "id": "0123456789abcdef"},
        "state.json": {"scene": "hall.obj", "settings": TINY, "epoch": 1},
        "scenes/hall.obj/original": HALL,
        "scenes/hall.obj/design.json": design,
        "scenes/hall.obj/camera.json": CAMERA,
        "environments/sky.hdr/original": SKY,
    }
    write_files(data, files)


def write_by_the_release(data):
    if not built_release():
        pytest.skip(f"{VARIABLE} does not name a built tree of the last release")
    with Server("--workers", 0, data=data, programs=built_release()) as server:
        server.api("PATCH", "settings", TINY)
        server.api("PUT", "environments/sky.hdr", SKY)
        server.api("PUT", "scenes/hall.obj", HALL)
        server.api("PUT", "scene", {"name": "hall.obj"})
        assert server.api("GET", "scene")["size_m"] == [4000, 3000, 6000]
        server.api("PUT", "edits", EDITS)
        server.api("PUT", "camera", CAMERA)
        server.api("PUT", "views/Door")
        server.api("PUT", "setups/Dusk")


def assert_is_the_hall(server):
    """The hall is a thousandth as large now, and everything is where it was in it."""
    assert server.api("GET", "scene")["size_m"] == pytest.approx([4, 3, 6])
    assert server.api("GET", "edits") == EDITS | {"lamps": {"Desk": LAMP | {"position": [1, 2, 3]}}}
    for camera in server.api("GET", "camera"), listed(server, "views")["Door"]["camera"]:
        assert (camera["position"], camera["yfov_deg"]) == ([1, 2, 3], 50)
    assert listed(server, "setups")["Dusk"]["current"]
    assert server.api("GET", "settings").items() >= TINY.items()
    assert list(listed(server, "scenes")) == ["demo", "hall.obj"]
    assert server.api("GET", "scenes/hall.obj") == HALL
    assert server.api("GET", "environments/sky.hdr") == SKY


@pytest.mark.parametrize("write", [write_format_1, write_by_the_release])
def test_format_1_is_upgraded_with_everything_in_its_place(serve, tmp_path, write):
    write(tmp_path / "data")
    for _ in range(2):
        with serve("--workers", 0) as server:
            assert_is_the_hall(server)
            assert server.wait_converged()["problem"] is None
    assert not {"scenes", "environments", "state.json"} & set(os.listdir(server.data))


def test_a_scene_that_the_release_was_started_on_keeps_its_edits(serve, tmp_path):
    if not built_release():
        pytest.skip(f"{VARIABLE} does not name a built tree of the last release")
    (model := tmp_path / "m.obj").write_bytes(box_obj((1, 1, 1), "mtllib m.mtl\nusemtl A"))
    (tmp_path / "m.mtl").write_text("newmtl A\nKd 1 0 0\n")
    with serve(model, "--workers", 0, programs=built_release()) as server:
        server.api("PUT", "edits", {"lamps": {"Desk": LAMP}})
    server = serve(model, "--workers", 0)
    assert list(listed(server, "scenes")) == ["demo", "m.obj"]
    assert server.api("GET", "edits")["lamps"] == {"Desk": LAMP}


@pytest.mark.parametrize("sun", [None, {"latitude_deg": 40.7, "longitude_deg": -74}])
def test_a_design_of_the_release_keeps_its_daylight(serve, tmp_path, sun):
    """With no light it had the studio, and a place's clock knew no summer time."""
    if not built_release():
        pytest.skip(f"{VARIABLE} does not name a built tree of the last release")
    with serve("--workers", 0, programs=built_release()) as server:
        server.api("PATCH", "settings", TINY | {"target_spp": 16, "gather": "off"})
        server.api("PUT", "scenes/box.obj", box_obj((1, 1, 1)))
        server.api("PUT", "scene", {"name": "box.obj"})
        if sun:
            place = sun | {"date": "2025-06-21", "time": "17:00"}
            server.api("PUT", "edits", {"environment": {"kind": "sky", "place": place}})
        server.wait_converged()
        before = server.picture().mean()
    server = serve("--workers", 0)
    server.wait_converged()
    assert server.picture().mean() == pytest.approx(before, rel=0.05)


def test_an_upgrade_keeps_what_it_cannot_read(serve, tmp_path):
    write_format_1(tmp_path / "data")
    (tmp_path / "data/scenes/hall.obj/design.json").write_text('{"edits": {"lam')
    server = serve("--workers", 0)
    (kept,) = server.data.glob("projects/*/design.json.format-1")
    assert kept.read_text() == '{"edits": {"lam' and server.api("GET", "scenes/hall.obj") == HALL


@pytest.fixture(scope="module")
def dying_at(tmp_path_factory):
    """Gives the environment in which the gateway is killed at that step."""
    library = tmp_path_factory.mktemp("preload") / "die_at_step.so"
    source = ROOT / "tests/support/die_at_step.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
    return lambda step: os.environ | {"LD_PRELOAD": str(library), "BOUNCE_TEST_STEP": str(step)}


class Gateway(Client):
    """A gateway alone, which nothing starts again."""

    def __init__(self, data, environment=None):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port, fd = listener.getsockname()[1], listener.fileno()
            command = [BIN / "bounce-gateway", f"--data={data}", f"--listen-fd={fd}"]
            # Its own port is taken, so no direct process listens on those that start there.
            command += [f"--direct=127.0.0.1:{port - 3}"]
            self.process = subprocess.Popen(
                command, pass_fds=[fd], env=environment, stderr=subprocess.DEVNULL
            )
        super().__init__(f"http://127.0.0.1:{port}")

    def survives(self, work):
        """Whether it does the work, and then stops, without being killed."""
        try:
            work(self)
        except OSError:
            self.process.wait(60)
        finally:
            self.process.terminate()
        assert self.process.wait(60) in (0, -signal.SIGKILL)
        return self.process.returncode == 0


@pytest.mark.unsanitized
def test_the_upgrade_survives_a_kill_at_any_step(tmp_path, dying_at):
    (write_by_the_release if built_release() else write_format_1)(tmp_path / "old")
    for step in itertools.count(1):
        data = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        if Gateway(data, dying_at(step)).survives(assert_is_the_hall):
            break
        if json.loads((data / "bounce.json").read_text())["format"] == 1:
            assert (data / "scenes/hall.obj/original").read_bytes() == HALL
        assert Gateway(data).survives(assert_is_the_hall), step
    assert step > 10


@pytest.mark.unsanitized
def test_an_import_survives_a_kill_at_any_step(tmp_path, dying_at):
    old, new = box_obj((1, 1, 1)), box_obj((2, 2, 2))

    def prepare(server):
        server.api("PUT", "scenes/box.obj", old)
        server.api("PUT", "scene", {"name": "box.obj"})
        server.api("PUT", "edits", {"lamps": {"Desk": LAMP}})

    def assert_old_or_new(server):
        size, file = server.api("GET", "scene")["size_m"][0], server.api("GET", "scenes/box.obj")
        assert (size, file) in [(1, old), (2, new)]
        assert listed(server, "scenes")["box.obj"]["revisions"] == size
        assert server.api("GET", "edits") == {"lamps": {"Desk": LAMP}}

    assert Gateway(tmp_path / "old").survives(prepare)
    for step in itertools.count(1):
        data = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        done = Gateway(data, dying_at(step)).survives(lambda s: s.api("PUT", "scenes/box.obj", new))
        assert Gateway(data).survives(assert_old_or_new), step
        if done:
            break
    assert step > 3


def furnished(serve, tmp_path):
    server = serve(cube(tmp_path / "room.glb", RED), "--workers", 0)
    server.api("PATCH", "settings", TINY)
    server.upload(cube(tmp_path / "room.glb", GREEN))
    server.api("PUT", "environments/sky.hdr", SKY)
    server.api("PUT", "edits", EDITS)
    server.api("PUT", "options/Blue", {"materials": {"Paint": {"color": BLUE}}})
    server.api("PUT", "views/Door")
    server.api("PUT", "setups/Dusk")
    return server


def assert_is_furnished(server, name, edits=EDITS):
    main, blue = workspace(server, "a", name), workspace(server, "b", name, option="Blue")
    assert (color_in(main), color_in(blue), main.status()["problem"]) == (GREEN, BLUE, None)
    assert main.api("GET", "edits") == edits and list(listed(main, "views")) == ["Door"]
    assert (
        listed(main, "setups")["Dusk"]["current"] and listed(main, "scenes")[name]["revisions"] == 2
    )


def test_a_backup_is_whole_while_files_come_and_go(serve, tmp_path):
    server, stopping = furnished(serve, tmp_path), threading.Event()

    def churn():
        for size in itertools.takewhile(lambda _: not stopping.is_set(), itertools.count(1)):
            server.api("PUT", "scenes/busy.obj", box_obj((size, 1, 1)))
            if size % 3 == 0:
                server.api("DELETE", "scenes/busy.obj")

    (thread := threading.Thread(target=churn)).start()
    try:
        results = [
            run("bounce", "backup", tmp_path / f"{i}.tar", "--data", server.data) for i in range(12)
        ]
    finally:
        stopping.set()
        thread.join()
    for i, result in enumerate(results):
        assert result.returncode == 0, result.stderr
        with tarfile.open(tmp_path / f"{i}.tar") as backup:
            names = backup.getnames()
            items = [json.load(backup.extractfile(n)) for n in names if n.endswith("item.json")]
        needed = {r["original"] for item in items for r in item["revisions"] if "original" in r}
        assert len(needed) >= 3 and {f"originals/{each}" for each in needed} <= set(names)
        assert not any(name.startswith("cache") for name in names)

    refusal = run("bounce", "restore", tmp_path / "0.tar", "--data", server.data)
    assert refusal.returncode == 1 and "not empty" in refusal.stderr
    with open(tmp_path / "0.tar", "rb") as file:
        assert run("bounce", "restore", "-", "--data", tmp_path / "new", stdin=file).returncode == 0
    restored = serve("--workers", 0, data=tmp_path / "new")
    assert_is_furnished(restored, "room.glb")
    assert restored.api("POST", "edits/undo")["edits"] == {}


def test_a_backup_keeps_its_moment_whoever_dies_meanwhile(serve, tmp_path):
    server = furnished(serve, tmp_path)
    server.api("PUT", "workers", {"requested": 1})
    server.api("PUT", "scenes/long.obj", box_obj((1, 1, 1)) + b"# more than a pipe holds\n" * 99999)
    command = [BIN / "bounce", "backup", "-", "--data", server.data]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as backup:
        start = backup.stdout.read(1)
        for scene in "room.glb", "long.obj":
            server.api("DELETE", f"scenes/{scene}?force=true")
        for program in "bounce-indirect", "bounce-direct", "bounce-gateway":
            os.kill(wait_for(lambda: server.pids(program), program)[0], signal.SIGKILL)
        wait_for(lambda: len(os.listdir(server.data / "originals")) == 1, "their files to go")
        (tmp_path / "backup.tar").write_bytes(start + backup.stdout.read())
    assert backup.returncode == 0
    new = tmp_path / "new"
    assert run("bounce", "restore", tmp_path / "backup.tar", "--data", new).returncode == 0
    assert_is_furnished(serve("--workers", 0, data=new), "room.glb")


@pytest.mark.parametrize("victim", ["bounce-import", "bounce-direct", "bounce-indirect"])
def test_an_import_ends_well_or_changes_nothing_whoever_else_dies(serve, tmp_path, victim):
    server, new = serve(cube(tmp_path / "red.glb", RED)), box_obj((2, 2, 2))
    server.api("PATCH", "settings", TINY)
    server.api("PUT", "scenes/box.obj", box_obj((1, 1, 1)))
    server.api("PUT", "scene", {"name": "box.obj"})
    order = {"kind": "scene", "name": "box.obj", "bytes": len(new)}
    route = f"uploads/{server.api('POST', 'uploads', order)['id']}"
    # The importer waits for this lock before it writes to the cache.
    cache = os.open(server.data / "cache", os.O_RDONLY)
    fcntl.flock(cache, fcntl.LOCK_EX)
    server.api("PUT", f"{route}?offset=0", new)
    (gateway,) = server.pids("bounce-gateway")
    importers = wait_for(lambda: children_of(gateway, "bounce-import"), "the import")
    assert server.status()["importing"]
    os.kill((server.pids(victim) or importers)[0], signal.SIGKILL)
    os.close(cache)
    state = wait_for(
        lambda: (s := server.api("GET", route)["state"]) != "importing" and s, "its end"
    )
    assert state == ("failed" if victim == "bounce-import" else "done")
    assert server.api("GET", "scene")["size_m"][0] == (2 if state == "done" else 1)
    assert not server.wait_converged()["importing"]


def test_a_backup_or_restore_that_is_cut_short_is_never_taken_for_whole(serve, tmp_path, dying_at):
    server, file, new = furnished(serve, tmp_path), tmp_path / "backup.tar", tmp_path / "new"
    assert run("bounce", "backup", file, "--data", server.data).returncode == 0
    whole = file.read_bytes()
    with tarfile.open(file) as backup:
        label, original = backup.getmember("bounce.json"), backup.getmembers()[-2]
    flipped = bytearray(whole)
    flipped[original.offset_data] ^= 1
    for bad in whole[: label.offset], whole[: original.offset_data + 9], flipped, b"no tar" * 999:
        (tmp_path / "bad.tar").write_bytes(bad)
        result = run("bounce", "restore", tmp_path / "bad.tar", "--data", new)
        assert result.returncode == 1 and "nothing was restored" in result.stderr
        assert not list(new.rglob("*.json"))

    def killed_at(step):
        return dying_at(step) | {"ASAN_OPTIONS": "verify_asan_link_order=0"}

    assert run("bounce", "backup", file, "--data", server.data, env=killed_at(1)).returncode == 1
    assert file.read_bytes() == whole
    for step in itertools.count(2):
        if run("bounce", "restore", file, "--data", new, env=killed_at(step)).returncode == 0:
            break
        if (new / "projects").exists():
            assert "run it again" in run("bounce-gateway", "--data", new, "--port", 0).stderr
    assert step > 3
    assert_is_furnished(serve("--workers", 0, data=new), "room.glb")


def test_a_project_file_carries_a_scene_to_another_installation(serve, tmp_path):
    file = furnished(serve, tmp_path).api("GET", "scenes/room.glb/project")
    other = serve(cube(tmp_path / "b/room.glb", RED), "--workers", 0, data=tmp_path / "other")
    other.api("PATCH", "settings", TINY)
    own_sky = encode_hdr(np.full((2, 4, 3), 2))
    other.api("PUT", "environments/sky.hdr", own_sky)

    with tarfile.open(fileobj=(escaping := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("../project.json"))
    for bad in file[: len(file) // 3], file.replace(b"glTF", b"glTG"), escaping.getvalue(), b"{}":
        refusal = other.request("PUT", "/api/v1/projects/x.bounce-project", bad)
        assert refusal.status == 422 and "x.bounce-project" in refusal.json()["error"]
    assert list(listed(other, "scenes")) == ["demo", "room.glb"]

    assert other.api("PUT", "projects/x.bounce-project", file)["name"] == "room (2).glb"
    renamed = EDITS | {"environment": {"kind": "map", "map": "sky (2).hdr"}}
    assert_is_furnished(other, "room (2).glb", renamed)
    assert other.api("GET", "environments/sky.hdr") == own_sky and color_in(other) == RED

    order = {"kind": "project", "name": "x.bounce-project", "bytes": len(file)}
    route = f"uploads/{other.api('POST', 'uploads', order)['id']}"
    other.api("PUT", f"{route}?offset=0", file)
    assert (
        wait_for(lambda: other.api("GET", route)["result"], "the import")["name"] == "room (3).glb"
    )
    assert list(listed(other, "environments")) == ["sky.hdr", "sky (2).hdr"]


def test_a_library_of_1000_scenes_with_500_views_in_one(serve, tmp_path):
    with serve(cube(tmp_path / "room.glb", RED), "--workers", 0) as server:
        server.api("PATCH", "settings", TINY)
        server.api("PUT", "views/0")
        project = server.data / "projects" / server.status()["scene_id"]
    item, design = (json.loads((project / f"{n}.json").read_text()) for n in ("item", "design"))
    design["views"] = {str(i): design["views"]["0"] for i in range(500)}
    del item["path"]
    copies = {f"{i:016x}/item.json": item | {"name": f"Room {i}.glb"} for i in range(999)}
    write_files(project.parent, copies | {f"{project.name}/design.json": design})
    server = serve("--workers", 0)
    assert list(listed(server, "scenes"))[2:] == [f"Room {i}.glb" for i in range(999)]
    assert len(listed(server, "views")) == 500
    assert server.request("PUT", "/api/v1/views/500").status == 409
    server.api("PUT", "scene", {"name": "Room 998.glb"})
    assert color_in(server) == RED
