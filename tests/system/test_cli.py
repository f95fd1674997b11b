"""The `bounce` command: its usage, its failures, and the processes that it keeps."""

import json
import os
import pty
import signal
import socket
import subprocess

import pytest

from support.bounce import render
from support.client import Client
from support.images import decode_bitmap
from support.programs import BIN, children_of, is_alive, run, wait_for

PROGRAMS = "bounce", "bounce-direct", "bounce-indirect", "bounce-gateway", "bounce-import"
SERVICES = "bounce-gateway", "bounce-direct", "bounce-indirect"
TINY = "--size", "48x32", "--spp", 2
QUICK = {"width": 64, "height": 48, "target_spp": 4}


def assert_one_message(result, status, *words):
    assert result.returncode == status, result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for word in words:
        assert word in result.stderr


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_program_explains_itself(program):
    assert run(program, "--help").stdout.startswith(f"Usage: {program}")
    assert run(program, "--version").stdout.split()[0] == program
    assert_one_message(run(program, "--no-such-flag"), 2, "--no-such-flag")


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("", "give a command"),
        ("paint", "'paint' is not a command"),
        ("render demo", "-o"),
        ("render -o a.png", "name the scene"),
        ("render demo -o a.gif", ".png, .jpg, .exr or .pfm"),
        ("render demo -o a.png --size 640", "WIDTHxHEIGHT"),
        ("render demo -o a.png --size 9000x10", "limit of 8192"),
        ("render demo -o a.png --spp 1.5", "whole number"),
        ("render demo -o a.png --spp", "needs a value"),
        ("render demo -o a.png --time nan", "--time"),
        ("render demo -o a.png --spp 4 --time 1", "only one of"),
        ("render demo -o a.png --gather blur", "smooth|exact|oidn|off"),
        ("render demo -o a.png --roles strict --workers 0", "needs at least one worker"),
        ("serve demo --port 70000", "--port"),
        ("info a b", "unexpected argument 'b'"),
    ],
)
def test_wrong_usage_names_its_cause(arguments, cause, tmp_path):
    assert_one_message(run("bounce", *arguments.split(), cwd=tmp_path), 2, cause)


@pytest.mark.parametrize("fault", ["missing", "truncated", "text"])
def test_a_bad_scene_gets_one_message_and_leaves_the_output(tmp_path, room, fault):
    scene, output = tmp_path / "bad scene.glb", tmp_path / "out.png"
    if fault != "missing":
        scene.write_bytes(room.read_bytes()[:-500] if fault == "truncated" else b"Dear client,")
    output.write_bytes(b"earlier")
    serve = "serve", scene, "--port", 0, "--data", tmp_path / "data"
    for command in ("render", scene, "-o", output), ("info", scene), serve:
        assert_one_message(run("bounce", *command), 1, "bad scene.glb")
    assert output.read_bytes() == b"earlier"


def test_a_render_that_cannot_be_done_says_why(tmp_path, room):
    (tmp_path / "edits.json").write_text('{"lamps": ')
    for arguments, cause in [
        (("-o", "no/out.png"), "no/out.png: No such file"),
        (("-o", "out.png", "--camera", "Roof"), "Door"),
        (("-o", "out.png", "--edits", "edits.json"), "edits.json"),
        (("-o", "out.png", "--env", "dusk.hdr"), "dusk.hdr: No such file"),
    ]:
        assert_one_message(run("bounce", "render", room, *arguments, cwd=tmp_path), 1, cause)
    assert not (tmp_path / "out.png").exists()


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("bounce", "serve", "demo", "--port", port, "--data", tmp_path)
    assert_one_message(result, 1, f"port {port}", "in use")


@pytest.mark.parametrize("name", ["a.png", "b c.JPEG"])
def test_the_demo_is_neither_black_nor_blown_out(tmp_path, name):
    result = run("bounce", "render", "demo", "-o", tmp_path / name, *TINY)
    assert (result.returncode, result.stderr) == (0, "")
    picture = decode_bitmap((tmp_path / name).read_bytes())
    assert picture.shape == (32, 48, 3)
    assert 70 < picture.mean() < 190


def test_beauty_is_direct_plus_indirect(room):
    beauty, direct, indirect = (
        render(room, *TINY, "--gather", "exact", "--pass", name)
        for name in ("beauty", "direct", "indirect")
    )
    assert indirect.min() > 0
    assert beauty == pytest.approx(direct + indirect, rel=1e-4)


def test_stats_count_every_path(tmp_path, room):
    render(room, *TINY, "--workers", 1, "--stats", tmp_path / "stats.json")
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["direct_paths"] == stats["indirect_paths"] == 48 * 32 * 2
    assert [process["name"] for process in stats["processes"]] == ["direct", "worker-1"]
    assert 0 < stats["render_s"] < stats["wall_s"]
    assert stats["render_cpu_s"] > 0


def test_info_counts_what_a_scene_holds(room):
    report = json.loads(run("bounce", "info", room, "--json").stdout)
    assert (report["triangles"], report["lamps"], report["cameras"]) == (28, 1, ["Door"])
    assert "4 x 2.5 x 4 m" in run("bounce", "info", room).stdout


@pytest.mark.parametrize("ending", ["interrupt", "direct dies"])
def test_a_render_shows_progress_and_leaves_nothing_when_cut_short(tmp_path, room, ending):
    output, scratch = tmp_path / "out.png", tmp_path / "scratch"
    output.write_bytes(b"earlier")
    scratch.mkdir()
    screen, terminal = pty.openpty()
    command = [BIN / "bounce", "render", room, "-o", output, "--size", "64x48", "--time", "100"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TMPDIR": scratch}) as cli:
        os.close(terminal)
        wait_for(lambda: b"samples" in os.read(screen, 4096), "a progress bar")
        services = children_of(cli.pid)
        if ending == "interrupt":
            cli.send_signal(signal.SIGINT)
        else:
            os.kill(children_of(cli.pid, "bounce-direct")[0], signal.SIGKILL)
        assert cli.wait(30) == 1
    os.close(screen)
    assert output.read_bytes() == b"earlier"
    assert not any(map(is_alive, services))
    assert not list(scratch.iterdir())


def test_serve_restarts_each_service_that_dies(serve, room):
    server = serve(room, "--workers", 1, "--roles", "strict")
    server.api("PATCH", "settings", QUICK)
    for seed, service in enumerate(SERVICES, 1):
        (victim,) = wait_for(lambda: server.pids(service), service)
        os.kill(victim, signal.SIGKILL)
        wait_for(lambda: set(server.pids(service)) - {victim}, f"another {service}")
        server.api("PATCH", "settings", QUICK | {"seed": seed})
        assert server.wait_converged()["scene"] == "room.glb"
        assert "signal 9" in server.log()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_serve_leaves_no_process_behind(serve, room, ending):
    server = serve(room, "--workers", 2)
    server.api("PATCH", "settings", QUICK)
    server.wait_for_status(lambda status: status["workers"] == 2, "both workers")
    services = children_of(server.process.pid)
    assert len(services) == 4
    server.process.send_signal(ending)
    assert server.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)
    wait_for(lambda: not any(map(is_alive, services)), "the services to end")


def test_two_copies_run_at_once_with_no_flags_but_the_port(tmp_path, room):
    command = [BIN / "bounce", "serve", room, "--port", "0", "--workers", "0"]
    options = {"stdout": subprocess.PIPE, "env": os.environ | {"XDG_DATA_HOME": tmp_path}}
    copies = [subprocess.Popen(command, text=True, **options) for _ in range(2)]
    try:
        for copy in copies:
            client = Client(copy.stdout.readline().split()[3])
            client.api("PATCH", "settings", QUICK)
            client.wait_converged()
    finally:
        for copy in copies:
            copy.terminate()
            copy.communicate()
    assert sorted(folder.name for folder in tmp_path.glob("bounce*")) == ["bounce", "bounce-2"]


def test_serving_beyond_loopback_makes_a_token(tmp_path, room):
    command = [BIN / "bounce", "serve", room, "--port", "0", "--bind", "0.0.0.0"]
    with subprocess.Popen([*command, "--data", tmp_path / "d"], stdout=subprocess.PIPE) as cli:
        try:
            url, token = cli.stdout.readline().decode().split()[3].split("?token=")
            assert Client(url).request("GET", "/api/v1/status").status == 401
            assert Client(url, token).status()["scene"] == "room.glb"
        finally:
            cli.terminate()
