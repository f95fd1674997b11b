"""Many pictures in one direct process: its memory, its bands and checkpoints, and its workers'
scenes. The test stands in for the gateway."""

import contextlib
import fcntl
import os
import random
import signal

import numpy as np
import pytest

from support import farm, gltf, stand_in
from support.direct import ASLEEP, CONVERGED, FAILED, LOADING, WAITING, Direct
from support.programs import memory_mb, wait_for
from support.stress import room_of

STRICT = "--roles", "strict"
STILL, ENDLESS = {"queued": True}, 1 << 20
SMOOTH = {"gather": {"mode": "SMOOTH"}}


@pytest.fixture
def start(tmp_path):
    """Returns a direct process with the options, and the small room in its store."""
    with contextlib.ExitStack() as stack:
        folders = (tmp_path / str(index) for index in range(9))

        def started(*options):
            direct = stack.enter_context(Direct(next(folders), *options))
            return direct, direct.compile(gltf.small_room())

        yield started


def assert_same(picture, expected):
    """Sums that are added in another order differ in their last bits."""
    np.testing.assert_allclose(picture, expected, rtol=2e-4, atol=1e-6)


def footprint_mb(start, size, count=1, **fields):
    """What so many pictures of that size take together."""
    direct, room = start()
    direct.show("sized", room, size, 1, **fields)
    direct.wait(lambda: direct.workspace("sized").memory_bytes, "its memory")
    own_mb = direct.workspace("sized").memory_bytes / 1e6
    return (count - 1) * own_mb + direct.status.memory_used_bytes / 1e6


def disturb(direct, rng, scenes):
    name = rng.choice("abcdef")
    action = rng.choice(["show", "show", "still", "watch", "leave", "drop", "wake"])
    if action in ("show", "still"):
        size = rng.choice([(16, 16), (64, 40), (96, 64)])
        share = STILL if action == "still" else None
        direct.show(name, rng.choice(scenes), size, rng.choice([1, 3, ENDLESS]), share=share)
    elif action == "drop":
        direct.drop(name)
    elif action == "wake":
        direct.ask(wake=name)
    else:
        direct.watch(name, action == "watch")


@pytest.mark.threads
@pytest.mark.parametrize("seed", [1, 2])
def test_a_final_picture_is_the_same_whatever_goes_on_beside_it(start, seed):
    direct, room = start("--memory-mb", int(footprint_mb(start, (96, 64), 4)))
    direct.show("kept", room, samples=24, display=SMOOTH)
    alone = direct.picture("kept")
    direct.add_worker(), direct.add_worker()
    rng, scenes = random.Random(seed), [room, direct.compile(room_of(0.5))]
    direct.watch("kept")
    direct.show("kept", room, samples=24, display=SMOOTH)
    states = set()
    for step in range(120):
        if step == 100:
            direct.show("kept", room, samples=24, display=SMOOTH)
        disturb(direct, rng, scenes)
        before = direct.status
        status = direct.wait(lambda: direct.status is not before and direct.status, "a status")
        assert status.memory_used_bytes <= status.memory_budget_bytes
        assert not any(w.state == ASLEEP and w.audience.viewers for w in status.workspaces)
        states |= {workspace.state for workspace in status.workspaces}
    assert_same(direct.picture("kept"), alone)
    assert WAITING in states and FAILED not in states


def test_the_longest_unwatched_sleeps_and_then_a_newcomer_is_told_why_it_waits(start):
    size = 240, 120
    direct, room = start("--memory-mb", int(footprint_mb(start, size, 2.8)))
    for name in "older", "newer":
        direct.show(name, room, size, 1)
        picture = direct.picture(name)
    direct.show("third", room, size, 1)
    direct.watch("third")
    direct.wait_state("third")
    assert direct.workspace("older").state == ASLEEP and not direct.workspace("older").memory_bytes
    assert direct.workspace("newer").state == CONVERGED

    direct.watch("newer")
    direct.watch("older")
    assert "waiting for memory" in direct.wait_state("older", WAITING).problem
    direct.watch("third", 0)
    assert_same(direct.picture("older"), picture)
    direct.wait_state("third", ASLEEP)

    direct.show("huge", room, (1600, 1200))
    assert "--memory-mb" in direct.wait_state("huge", FAILED).problem
    assert [direct.workspace(name).state for name in ("older", "newer")] == [CONVERGED] * 2


@pytest.mark.unsanitized
def test_a_watched_picture_makes_way_for_a_still_and_its_camera_still_answers(start):
    size = 800, 400
    direct, room = start("--memory-mb", int(1.15 * footprint_mb(start, size)))
    direct.show("live", room, size, 1)
    direct.watch("live")
    picture = direct.picture("live")
    direct.show("still", room, (400, 300), ENDLESS, share=STILL)
    assert "waiting for memory" in direct.wait_state("live", WAITING).problem
    direct.show("live", room, size, 1)
    direct.wait(lambda: direct.frames["live"][-1] == direct.specs["live"]["epoch"], "a draft")
    direct.wait(lambda: direct.workspace("still").paths, "the still to get samples")
    direct.drop("still")
    assert_same(direct.picture("live"), picture)


def test_serve_passes_its_memory_limit_to_the_direct_process(serve, room):
    server = serve(room, "--memory-mb", 100, "--workers", 0)
    server.api("PATCH", "settings", {"width": 1920, "height": 1080})
    status = server.wait_for_status(lambda status: "1920x1080" in str(status["problem"]), "why")
    assert status["state"] == "failed"


@pytest.mark.unsanitized
def test_an_exr_whose_layers_do_not_fit_the_memory_comes_through_a_file(serve, room, start):
    limit_mb = int(1.3 * footprint_mb(start, (320, 480)))
    server = serve(room, "--memory-mb", limit_mb, "--workers", 0)
    settings = {"width": 320, "height": 480, "target_spp": 1, "bounces": 1, "gather": "off"}
    server.api("PATCH", "settings", settings)
    exr = server.api("GET", "image.exr?layers=true")
    assert exr.startswith(b"v/1\1") and b"albedo.R" in exr and len(exr) > 320 * 480 * 12
    assert not os.listdir(server.data / "scratch")


def test_one_workspaces_failure_harms_no_other(start):
    direct, room = start(*STRICT)
    direct.add_worker()
    absent_map = {"environment": {"kind": "MAP", "map": {"hash": bytes(32), "size": 9}}}
    direct.show("no scene", room | {"scene": {"hash": bytes(32), "size": 9}})
    direct.show("no map", room, lighting=absent_map)
    refusal = direct.show("no pixels", room, (0, 0))
    assert "0x0" in refusal.error and not refusal.fatal
    direct.show("sound", room)
    assert direct.picture("sound").any()
    for name in "no scene", "no map", "no pixels":
        assert direct.wait_state(name, FAILED).problem
    direct.show("no pixels", room)
    assert_same(direct.picture("no pixels"), direct.picture("sound"))


class FailsUnderTheSky(stand_in.StandIn):
    def problem_of(self, order):
        return "no sky here" if order.spec.lighting.environment.sun_elevation_deg == 1 else None


def test_a_worker_gets_no_job_of_a_lighting_that_it_cannot_prepare(start):
    direct, room = start()
    worker = FailsUnderTheSky(direct.port, farm.SECRET)
    sky = {"environment": {"kind": "SKY", "sun_elevation_deg": 1}}
    with stand_in.running(worker):
        direct.show("failing", room, samples=ENDLESS, seed=1, lighting=sky)
        direct.show("sound", room, samples=ENDLESS, seed=2)
        direct.wait(lambda: [w for w in direct.status.workers if w.problem], "the problem")
        wait_for(lambda: worker.answered > 20, "its results")
        assert set(worker.traced_s) == {2} and direct.workspace("failing").paths > 0


def test_a_camera_move_sends_workers_no_scene_again(start):
    direct, room = start(*STRICT)
    worker = stand_in.StandIn(direct.port, farm.SECRET)
    with stand_in.running(worker):
        for step in range(10):
            room["camera"].position.x = step / 10
            direct.show("ab"[step % 2], room)
            direct.wait_state("ab"[step % 2])
        assert worker.orders == 1


class NotesWhatIsLearned(stand_in.StandIn):
    def results_for(self, job, **timing):
        self.sizes.append(len(job.learned))
        return super().results_for(job, **timing)


def test_what_is_learned_of_a_view_reaches_each_worker_once_and_first(start):
    direct, room = start(*STRICT)
    workers = [NotesWhatIsLearned(direct.port, farm.SECRET, paths_per_s=1e5) for _ in range(2)]
    for worker in workers:
        worker.sizes = []
    with stand_in.running(*workers):
        direct.show("picture", room, samples=ENDLESS)
        wait_for(lambda: all(len(worker.sizes) > 3 for worker in workers), "some jobs")
    assert all(worker.sizes[0] and not any(worker.sizes[1:]) for worker in workers)


def test_workers_too_small_for_two_scenes_take_one_each(start):
    direct, _ = start(*STRICT)
    scenes = [direct.compile(heavy_room(shade)) for shade in (0.2, 0.7)]
    for _ in scenes:
        direct.add_worker("--memory-mb", 3)
    direct.wait(lambda: len(direct.status.workers) == 2, "the workers")
    for name, scene in zip("ab", scenes):
        direct.show(name, scene, samples=ENDLESS)
    direct.wait(lambda: all(direct.workspace(name).paths for name in "ab"), "both to get samples")
    direct.wait(lambda: all(direct.workspace(name).workers_ready == 1 for name in "ab"), "one each")
    direct.drop("a")
    direct.wait(lambda: direct.workspace("b").workers_ready == 2, "both for the other")


def heavy_room(shade):
    """It takes a renderer about 2 MB."""
    scene = room_of(shade)
    for index in range(200):
        scene.quad((0, shade, -index / 200), (0.001, 0, 0), (0, 0.01, 0), gltf.matte())
    return scene


def test_the_old_picture_stays_and_others_go_on_while_a_scene_loads(start):
    direct, room = start()
    slow = direct.compile(room_of(0.5))
    manifest = direct.store / slow["scene"]["hash"].hex()
    packed = stand_in.messages("scene").Manifest.FromString(manifest.read_bytes())
    mesh = direct.store / packed.meshes[-1].hash.hex()
    direct.show("changing", room)
    direct.watch("changing")
    direct.wait_state("changing")
    frames = len(direct.frames["changing"])

    with leased(mesh):
        direct.show("changing", slow)
        brighter = {"environment": {"kind": "NONE"}, "lamp_gain": 2}
        direct.show("other", room, lighting=brighter, share={})
        direct.wait_state("other")
        assert len(direct.frames["changing"]) == frames
        assert direct.workspace("changing").state == LOADING
    direct.wait_state("changing")
    assert direct.frames["changing"][-1] == direct.specs["changing"]["epoch"]


@contextlib.contextmanager
def leased(path):
    """Meanwhile, whoever opens the file waits."""
    previous = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with open(path) as file:
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield
    signal.signal(signal.SIGIO, previous)


TALL = 24, 1600


@pytest.mark.threads
def test_a_still_in_bands_is_the_still_in_one_piece(start):
    whole, room = start()
    banded, _ = start("--memory-mb", int(footprint_mb(start, TALL, share=STILL)))
    banded.add_worker()
    for direct in whole, banded:
        direct.show("still", room, TALL, 2, share=STILL, display=SMOOTH)
    for render_pass in "BEAUTY", "NORMAL":
        picture, expected = (direct.picture("still", render_pass) for direct in (banded, whole))
        np.testing.assert_allclose(picture, expected, rtol=2e-3, atol=1e-3)
    assert len(list(banded.scratch.glob("*/band-*"))) > 2 and not whole.scratch.exists()
    banded.image("still", format="PNG", file="still.png")
    assert (banded.scratch / "still.png").read_bytes().startswith(b"\x89PNG")
    banded.drop("still")
    wait_for(lambda: os.listdir(banded.scratch) == ["still.png"], "the bands to be deleted")


def test_a_time_limit_gives_every_band_the_same_samples(start):
    direct, room = start("--memory-mb", int(footprint_mb(start, TALL, share=STILL)))
    goal = {"quality": "FINAL", "samples": ENDLESS, "seconds": 0.5}
    direct.show("still", room, TALL, share=STILL, goal=goal)
    samples = direct.picture("still", "SAMPLES")
    assert samples.min() == samples.max() == direct.workspace("still").spp


def test_bands_that_cannot_be_written_fail_their_still_with_the_cause(start):
    direct, room = start("--memory-mb", int(footprint_mb(start, TALL, share=STILL)))
    direct.scratch.touch()
    direct.show("still", room, TALL, 1, share=STILL)
    assert str(direct.scratch) in direct.wait_state("still", FAILED).problem


class CountsSamples(stand_in.StandIn):
    """Its light is the sample's number, so that the picture shows which were pooled."""

    def results_for(self, job, **timing):
        total = sum(range(job.first_sample, job.first_sample + job.samples))
        sums = np.full(job.planes * job.width * job.height, total, "<f4").tobytes()
        return [self.work.Result(lease=job.lease, sums=sums, **timing)]


@pytest.mark.parametrize("size, in_bands", [((32, 24), False), ((8, 1600), True)])
def test_a_new_process_goes_on_from_a_checkpoint(start, size, in_bands):
    limit = ["--memory-mb", int(footprint_mb(start, size, share=STILL))] * in_bands
    direct, room = start(*STRICT, *limit)
    samples, share = 4 if in_bands else 64, STILL | {"checkpoint": "still-1"}
    paths = size[0] * size[1] * samples
    with stand_in.running(CountsSamples(direct.port, farm.SECRET, paths_per_s=paths / 6)):
        direct.show("still", room, size, samples, share=share)
        direct.wait(lambda: direct.workspace("still").progress > 0.1, "some progress")
        wait_for(lambda: [*direct.scratch.glob("still-1/band-*[0-9]")], "a checkpoint")
        before = {path: path.stat().st_ino for path in direct.scratch.glob("still-1/*[0-9]")}
        wait_for(
            lambda: before != {p: p.stat().st_ino for p in direct.scratch.glob("still-1/*[0-9]")},
            "a later one",
        )
        direct.kill()
    direct.start()
    with stand_in.running(CountsSamples(direct.port, farm.SECRET)):
        direct.show("another name", room, size, samples, share=share)
        assert direct.wait_state("another name").paths < paths
        assert (direct.picture("another name", "SAMPLES") == samples).all()
        assert_same(direct.picture("another name", "INDIRECT"), samples - 1)  # diffuse and glossy
    direct.drop("another name")
    wait_for(lambda: not os.listdir(direct.scratch), "the checkpoint to be deleted")


def test_a_damaged_checkpoint_or_another_pictures_is_not_used(start):
    direct, room = start()
    share = STILL | {"checkpoint": "shared"}
    direct.show("first", room, samples=ENDLESS, share=share)
    saved = wait_for(lambda: [*direct.scratch.glob("shared/band-0")], "a checkpoint")[0]
    direct.kill()
    direct.start()
    direct.show("other seed", room, samples=2, seed=1, share=share)
    assert direct.wait_state("other seed").spp == 2
    saved.write_bytes(saved.read_bytes()[:-30])
    direct.show("cut short", room, samples=2, share=share)
    assert direct.wait_state("cut short").spp == 2


@pytest.mark.unsanitized
def test_a_dropped_workspace_gives_its_memory_back(start):
    direct, room = start()
    direct.show("warm", room, (320, 200), 1)
    direct.wait_state("warm")
    before_mb = memory_mb(direct.process.pid)
    for name in "abcdef":
        direct.show(name, room, (320, 200), 1)
    for name in "abcdef":
        direct.wait_state(name)
    taken_mb = memory_mb(direct.process.pid) - before_mb
    for name in "abcdef":
        direct.drop(name)
    wait_for(lambda: memory_mb(direct.process.pid) < before_mb + taken_mb / 8, "the memory", 20)
