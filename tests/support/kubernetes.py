"""kubectl and helm, held to one namespace of one context, and a release of the chart in it."""

import json
import os
import shlex
import socket
import subprocess

from support.client import Client
from support.programs import ROOT, wait_for

CHART = ROOT / "charts/bounce"
HELM = os.environ.get("HELM", "helm")
HELMS = os.environ.get("HELMS", HELM).split()


def output_of(*command, check=True, **options):
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=400, **options
    )
    assert result.returncode == 0 or not check, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout


def given_context(environment):
    """The kubeconfig and context that the user named. There is no default to fall back on."""
    kubeconfig = environment.get("KUBECONFIG", "")
    assert os.path.isfile(kubeconfig), "KUBECONFIG must name one file"
    listing = "kubectl", "config", "get-contexts", "--output=name", f"--kubeconfig={kubeconfig}"
    contexts = output_of(*listing).split()
    context = environment.get("KUBE_CONTEXT") or (len(contexts) == 1 and contexts[0])
    assert context in contexts, f"KUBE_CONTEXT must name one of {contexts}"
    return kubeconfig, context


def set_flags(values):
    return [f"--set-json={key}={json.dumps(value)}" for key, value in values.items()]


class Namespace:
    def __init__(self, kubeconfig, context, name):
        self.name = name
        where = [f"--kubeconfig={kubeconfig}", f"--namespace={name}"]
        self.kubectl_command = ["kubectl", f"--context={context}", *where]
        self.helm_flags = [f"--kube-context={context}", *where]

    def kubectl(self, *arguments, **options):
        return output_of(*self.kubectl_command, *arguments, **options)

    def helm(self, *arguments, program=HELM):
        return output_of(program, *self.helm_flags, *arguments)

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json"))

    def shell(self, pod, script, **options):
        return self.kubectl("exec", pod, "--", "bash", "-c", script, **options)

    def start_pod(self, name, like, labels=None, **container):
        """Runs a container with the node, image and security of the pod `like`."""
        kept = "securityContext", "nodeSelector", "imagePullSecrets", "tolerations"
        spec = {key: like["spec"][key] for key in kept if key in like["spec"]}
        model = like["spec"]["containers"][0]
        container |= {key: model[key] for key in ("name", "image", "securityContext")}
        spec |= {"containers": [container], "terminationGracePeriodSeconds": 0}
        spec["volumes"] = [{"name": "tmp", "emptyDir": {}}]
        container["volumeMounts"] = [{"name": "tmp", "mountPath": "/tmp"}]
        metadata = {"name": name, "labels": labels or {}}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
        self.kubectl("create", "--filename=-", input=json.dumps(pod))
        self.kubectl("wait", "--for=condition=Ready", "--timeout=120s", f"pod/{name}")


class NodePortClient(Client):
    """A node remembers for two minutes where it sent each source port, even if that was a pod that
    has gone or no pod at all. So a connection is tried until it opens, and not in a tight loop."""

    def _connect(self):
        def attempt():
            connection = Client._connect(self)
            try:
                connection.sock = socket.create_connection((connection.host, connection.port), 2)
            except OSError:
                return None
            connection.sock.settimeout(connection.timeout)
            return connection

        return wait_for(attempt, "the Service to take a connection", 120, pause_s=0.5)


class Release(NodePortClient):
    """An installed chart, reached through its Service on a node's port."""

    def __init__(self, namespace, name, values, helm=HELM, chart=CHART):
        self.namespace, self.name, self.helm_program, self.chart = namespace, name, helm, chart
        self.workers = f"deployment/{name}-indirect"
        self.values = {"service.type": "NodePort"} | values
        self.notes = self.upgrade()
        port = namespace.get("service", name)["spec"]["ports"][0]["nodePort"]
        super().__init__(f"http://{self._node_address()}:{port}", self.stored_token())
        self.wait_for_status(bool, "the Service")

    def _node_address(self):
        return os.environ.get("NODE_ADDRESS") or self.pods("direct")[0]["status"]["hostIP"]

    def upgrade(self, values=None):
        given = shlex.split(os.environ.get("HELM_ARGS", "")) if self.chart == CHART else []
        flags = *given, *set_flags(self.values | (values or {}))
        return self.helm("upgrade", self.chart, "--install", "--wait", *flags)

    def helm(self, verb, *arguments):
        return self.namespace.helm(verb, self.name, *arguments, program=self.helm_program)

    def revision(self):
        return json.loads(self.helm("status", "--output=json"))["version"]

    def settled_replicas(self):
        """The count, once the gateway has acted on indirect.replicas."""

        def is_applied():
            data = self.namespace.get("configmap", f"{self.name}-indirect")["data"]
            return data.get("applied") == data["configured"]

        wait_for(is_applied, "the gateway to apply indirect.replicas")
        return self.replicas()

    def stored_token(self):
        template = "--output=go-template={{.data.token | base64decode}}"
        return self.namespace.kubectl("get", "secret", f"{self.name}-auth", template)

    def selector(self, component):
        labels = f"app.kubernetes.io/instance={self.name},app.kubernetes.io/component={component}"
        return f"--selector={labels}"

    def pods(self, component):
        return self.namespace.get("pods", self.selector(component))["items"]

    def replicas(self):
        return self.namespace.get(self.workers)["spec"]["replicas"]

    def scale(self, count):
        self.namespace.kubectl("scale", self.workers, f"--replicas={count}")

    def wait_for_workers(self, count):
        self.wait_for_status(
            lambda status: status["workers"] == status["workers_requested"] == count,
            f"{count} workers",
        )
        wait_for(lambda: len(self.pods("indirect")) == count, f"{count} worker pods")

    def wait_until_parked(self, count):
        """And until they have left, or they could be taken for woken ones."""
        parked = {"workers_parked": True, "workers_requested": count, "workers": 0}
        self.wait_for_status(
            lambda status: parked.items() <= status.items(), f"{count} parked workers"
        )

    def settings(self, **changes):
        """Changes the settings, and returns the new epoch."""
        return self.api("PATCH", "settings", changes)["epoch"]
