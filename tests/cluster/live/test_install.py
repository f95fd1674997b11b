import re
import shlex

from support.browser import chromium, wait_for_frame
from support.kubernetes import NodePortClient, output_of
from support.programs import wait_for

PARSERS = "libxml2|libzip|libtiff|draco|meshopt|libarchive|"
PARSERS += "libpng|jpeg|webp|OpenEXR|libstb|jansson|bounce-import"


def test_helm_test_passes(release, namespace):
    assert "passed: makes_a_picture" in namespace.helm("test", release.name, "--logs")


def test_the_link_in_the_notes_shows_the_uploaded_scene(release, namespace, scene_file):
    commands = re.findall(r"^  (?:token=|echo ).*", release.notes, re.MULTILINE)
    kubectl = f'kubectl() {{ command {shlex.join(namespace.kubectl_command)} "$@"; }}'
    link = output_of("bash", "-ec", "\n".join([kubectl, *commands])).strip()
    status = release.wait_converged()
    assert status["scene"] == scene_file.name
    with chromium() as driver:
        driver.get(link.replace("http://localhost:8080", release.url))
        picture = wait_for_frame(driver, status["epoch"])
    assert 20 < picture.mean() < 235 and picture.std() > 10


def test_the_worker_image_is_small_and_has_no_file_parser(release, namespace):
    def parsers_in(pod):
        files = namespace.shell(pod, "find /usr/lib /usr/local")
        code = namespace.shell(pod, "grep -l KHR_materials /usr/local/bin/* || true")
        return set(re.findall(PARSERS, files)), code.split()

    worker = f"{release.workers}"
    assert parsers_in(worker) == (set(), [])
    libraries, programs = parsers_in(f"deployment/{release.name}-direct")
    assert libraries == set(PARSERS.split("|")) and programs
    size = namespace.shell(worker, "du --summarize --one-file-system --bytes /", check=False)
    assert 50e6 < int(size.split()[0]) < 250e6


def test_the_direct_image_serves_alone(release, namespace):
    namespace.start_pod("alone", like=release.pods("direct")[0])
    try:
        link = wait_for(
            lambda: re.search(r"\?token=(\S+)", namespace.kubectl("logs", "alone")), "a link"
        )
        namespace.kubectl("label", "pod", "alone", "app=alone")
        namespace.kubectl("create", "service", "nodeport", "alone", "--tcp=8080")
        port = namespace.get("service", "alone")["spec"]["ports"][0]["nodePort"]
        alone = NodePortClient(f"{release.url.rpartition(':')[0]}:{port}", link[1])
        assert alone.wait_for_status(lambda status: status["spp"], "samples")["scene"] == "demo"
        assert NodePortClient(alone.url).request("GET", "/api/v1/status").status == 401
    finally:
        namespace.kubectl("delete", "pod", "alone")
