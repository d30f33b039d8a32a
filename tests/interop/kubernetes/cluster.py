"""A real kube-apiserver and its etcd, on loopback. It has no nodes, so it judges manifests and runs nothing."""

import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

# Only a server that has hung takes this long to start.
PATIENCE = 600


class Rejected(Exception):
    """The server answered with an error or a warning."""


class Cluster(NamedTuple):
    url: str
    token: str
    certificate: Path

    def request(self, method: str, path: str, body: Any = None) -> Any:
        kind = "application/apply-patch+yaml" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind}
        data = None if body is None else json.dumps(body).encode()
        trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.certificate))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), trust)
        try:
            with opener.open(urllib.request.Request(self.url + path, data, headers, method=method)) as reply:
                if "Warning" in reply.headers:
                    raise Rejected(reply.headers["Warning"])
                text = reply.read().decode()
                return json.loads(text) if text.startswith("{") else text
        except urllib.error.HTTPError as error:
            raise Rejected(error.read().decode()) from None

    def apply(self, manifest: dict[str, Any], namespace: str, keep: bool = False) -> Any:
        """The object as the server would store it. `namespace` is for a manifest that names none."""
        version, metadata = manifest["apiVersion"], manifest["metadata"]
        group = f"/apis/{version}" if "/" in version else f"/api/{version}"
        resource = next(it for it in self.request("GET", group)["resources"] if it["kind"] == manifest["kind"])
        place = f"/namespaces/{metadata.get('namespace', namespace)}" if resource["namespaced"] else ""
        query = "fieldManager=test&force=true&fieldValidation=Strict" + ("" if keep else "&dryRun=All")
        return self.request("PATCH", f"{group}{place}/{resource['name']}/{metadata['name']}?{query}", manifest)


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def started() -> Iterator[Cluster]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = stack.enter_context((folder / "log").open("w"))
        client, peer, port = free_ports(3)
        cluster = Cluster(f"https://127.0.0.1:{port}", secrets.token_hex(), folder / "apiserver.crt")
        (folder / "tokens").write_text(f"{cluster.token},test,test,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", folder / "key", "2048"], check=True, stderr=log)
        store = f"http://127.0.0.1:{client}"
        commands = [
            ["etcd", f"--listen-client-urls={store}", f"--advertise-client-urls={store}",
             f"--listen-peer-urls=http://127.0.0.1:{peer}"],
            ["kube-apiserver", f"--etcd-servers={store}", "--bind-address=127.0.0.1", f"--secure-port={port}",
             "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--cert-dir=.",
             "--token-auth-file=tokens", "--authorization-mode=RBAC", "--allow-privileged",
             "--service-cluster-ip-range=10.0.0.0/16", "--service-account-issuer=https://127.0.0.1",
             "--service-account-key-file=key", "--service-account-signing-key-file=key"],
        ]  # fmt: skip
        servers = []
        for command in commands:
            servers.append(stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)))
            stack.callback(servers[-1].kill)
        deadline = time.monotonic() + PATIENCE
        while not is_ready(cluster):
            if time.monotonic() > deadline or any(server.poll() is not None for server in servers):
                raise RuntimeError("the cluster did not start:\n" + (folder / "log").read_text()[-4000:])
            time.sleep(0.5)
        yield cluster


def is_ready(cluster: Cluster) -> bool:
    try:
        return bool(cluster.request("GET", "/readyz") == "ok")
    except (OSError, Rejected):
        return False
