import time

import numpy as np

from support.browser import chromium, wait_for_frame
from support.delivery import finished
from support.images import decode_pfm
from support.programs import wait_for


def test_deleting_workers_in_mid_frame_leaves_the_picture_as_it_would_be(release, namespace):
    release.scale(2)
    release.wait_for_workers(2)
    release.settings(seed=7, target_spp=1 << 20)
    release.wait_for_status(lambda status: status["spp"] >= 2, "the first samples")
    namespace.kubectl("delete", "pods", release.selector("indirect"), "--force")
    release.wait_for_status(lambda status: status["workers"] == 0, "the workers to go")

    # Only now is the end set, beyond anything dealt so far, so the deletion cannot come too late.
    target = 2 * max(release.status()["spp"], release.status()["direct_spp"]) + 32
    release.settings(target_spp=target)
    release.wait_converged()
    disturbed = release.picture("indirect")

    release.settings(seed=8)
    release.settings(seed=7)
    release.wait_converged()
    assert disturbed.mean() > 0
    np.testing.assert_allclose(disturbed, release.picture("indirect"), rtol=1e-3, atol=1e-6)


def test_a_deleted_direct_pod_comes_back_and_the_open_page_with_it(release, namespace, scene_file):
    camera = release.api("GET", "camera")
    epoch = release.api("PUT", "camera", {"yfov_deg": camera["yfov_deg"] + 5})["epoch"]
    camera = release.api("GET", "camera")
    with chromium() as driver:
        driver.get(f"{release.url}/?token={release.token}")
        wait_for_frame(driver, epoch)
        epoch = release.wait_converged()["epoch"]
        before = release.picture()

        def only_one_runs():
            pods = release.pods("direct")
            assert sum(pod["status"]["phase"] == "Running" for pod in pods) <= 1
            return [
                pod["metadata"]["uid"] != old and pod["status"]["phase"] == "Running"
                for pod in pods
            ] == [True]

        old = release.pods("direct")[0]["metadata"]["uid"]
        start = time.monotonic()
        namespace.kubectl("delete", "pod", release.selector("direct"), "--wait=false")
        wait_for(only_one_runs, "a new direct pod")
        wait_for_frame(driver, epoch + 1)
        assert time.monotonic() - start < 20

    assert release.wait_converged()["scene"] == scene_file.name
    assert release.api("GET", "camera") | {"epoch": 0} == camera | {"epoch": 0}
    np.testing.assert_allclose(release.picture(), before, rtol=1e-3, atol=1e-6)


def test_a_still_outlives_the_direct_pod(release, namespace):
    order = {"width": 160, "height": 90, "spp": 48, "gather": "off"}

    def picture_of(still):
        finished(release, still)
        return decode_pfm(release.api("GET", f"stills/{still['id']}/image.pfm"))

    undisturbed = picture_of(release.api("POST", "stills", order))
    release.scale(0)  # Under strict roles it cannot end without a worker.
    release.wait_for_workers(0)
    still = release.api("POST", "stills", order)
    namespace.kubectl("delete", "pod", release.selector("direct"))
    release.scale(1)
    np.testing.assert_allclose(picture_of(still), undisturbed, rtol=1e-3, atol=1e-6)
