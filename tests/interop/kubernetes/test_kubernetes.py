"""The kubernetes library, judged by a real API server where one can judge."""

import re

import kubernetes_validate
from cluster import Rejected, started
from hostile import Refused, strings
from support import LibraryTest, documents, mapped

APP = "app a a:1; "

HOSTILE = """
config NAME A=TEXT
app NAME web:1
  command TEXT
  args first TEXT last
  env A=TEXT B=1
  annotations note=TEXT
  file /etc/web.conf TEXT
"""

WIDGETS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {colour: {type: string}}}
"""


def pod(manifests: list) -> dict:
    return next(it["spec"]["template"]["spec"] for it in manifests if "template" in it.get("spec", {}))


class Server(LibraryTest):
    library = "kubernetes"

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(started())

    def namespace(self, name: str, labels: dict | None = None) -> None:
        manifest = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}}
        self.cluster.apply(manifest, name, keep=True)

    def test_accepts_the_examples(self):
        """Unless a script is `plain`, the server also holds its pods to the strictest standard."""
        for name, script in self.examples().items():
            labels = {} if "\nplain\n" in script else {"pod-security.kubernetes.io/warn": "restricted"}
            for manifest in documents(self.text(script)):
                with self.subTest(name, kind=manifest["kind"], name=manifest["metadata"]["name"]):
                    namespace = manifest["metadata"].get("namespace", "test")
                    self.namespace(namespace, labels)
                    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}
                    self.cluster.apply(account, namespace, keep=True)
                    self.cluster.apply(manifest, namespace)

    def test_notices_damage(self):
        self.namespace("test")
        text = self.text("app a a:1 8080")
        for good, bad in [
            ("containerPort:", "containerPorts:"),
            ("name: tmp\n          emptyDir", "name: x\n          emptyDir"),
        ]:
            with self.subTest(bad), self.assertRaises(Rejected):
                self.cluster.apply(documents(text.replace(good, bad))[0], "test")

    def test_takes_over_an_existing_app_by_its_selector(self):
        self.namespace("old")
        for manifest in self.made("plain;app web web:1 8080; selector tier=front; service"):
            self.cluster.apply(manifest, "old", keep=True)
        with self.assertRaisesRegex(Rejected, "immutable"):
            self.cluster.apply(self.made("app web web:2 8080")[0], "old")
        deployment, service = [
            self.cluster.apply(it, "old") for it in self.made("app web web:2 8080; selector tier=front")
        ]
        self.assertEqual(service["spec"]["selector"], {"tier": "front"})
        self.assertEqual(deployment["spec"]["template"]["metadata"]["labels"]["tier"], "front")


class Library(LibraryTest):
    library = "kubernetes"

    def test_examples_fit_the_oldest_and_newest_release(self):
        for name, script in self.examples().items():
            for manifest in documents(self.text(script)):
                for version in ["1.30", "1.37"]:
                    with self.subTest(name, version=version):
                        kubernetes_validate.validate(manifest, version, strict=True)

    def test_examples_import(self):
        self.assert_examples_import()

    def test_one_replica_by_default(self):
        deployment, service = self.made("app redis redis:7; port 6379")
        self.assertEqual((deployment["spec"]["replicas"], service["kind"]), (1, "Service"))

    def test_a_lone_pod_lets_go_of_its_claim_first(self):
        self.assertEqual(self.made("app a a:1 8080; mount /data claim=a")[0]["spec"]["strategy"], {"type": "Recreate"})

    def test_nginx_can_write_and_listen(self):
        made = pod(self.made("app site docker.io/library/nginx:1.27; port 80"))
        paths = [it["mountPath"] for it in made["containers"][0]["volumeMounts"]]
        self.assertEqual(paths, ["/tmp", "/var/cache/nginx", "/var/run"])
        self.assertEqual(made["securityContext"]["sysctls"][0]["name"], "net.ipv4.ip_unprivileged_port_start")

    def test_postgres_keeps_its_data_below_the_root_of_a_volume(self):
        home = "/var/lib/postgresql"
        for version, line, mounted, data in [
            ("17", f"; scratch {home}/data", f"{home}/data", f"{home}/data/pgdata"),
            ("17-alpine", f"; disk {home}/data 1Gi", f"{home}/data", f"{home}/data/pgdata"),
            ("17", f"; disk {home} 1Gi", home, f"{home}/pgdata"),
            ("18", f"; disk {home} 1Gi", home, None),
            ("17", f"; disk {home}/data 1Gi; env PGDATA={home}/data/own", f"{home}/data", f"{home}/data/own"),
        ]:
            with self.subTest(version=version, line=line):
                [container] = pod(self.made(f"app db postgres:{version}; secret db{line}"))["containers"]
                paths = [it["mountPath"] for it in container["volumeMounts"]]
                self.assertEqual(paths, ["/tmp", "/var/run/postgresql", mounted])
                self.assertEqual({it["name"]: it["value"] for it in container.get("env", [])}.get("PGDATA"), data)

    def test_a_database_may_keep_its_data_in_another_folder(self):
        postgres = "app db postgres:17; secret db; "
        stated = [
            postgres + "env PGDATA=/store/db",
            postgres + "args -D /store/db",
            postgres + "args -c data_directory=/store/db",
            "config c PGDATA=/store/db;" + postgres + "use c",
            "app db postgres:18; secret db; env PGDATA=/store/db/",
            "app db mongo:8; args --dbpath /store/db",
            "app db mongo:8; args --dbpath=/store/db",
            "app db mysql:9; secret db; args --datadir=/store/db",
            "app db mariadb:11; args -h /store/db",
        ]
        hidden = [
            postgres + "secret db PGDATA",
            postgres + "args -c config_file=/etc/pg.conf",
            "app db mongo:8; args --config /etc/mongod.conf",
            'app db mariadb:11; file /etc/mysql/conf.d/a.cnf "[mysqld]"',
        ]
        for script in stated + hidden:
            for storage in ["disk /store 1Gi", "mount /store/db claim=c"]:
                with self.subTest(script=script, storage=storage):
                    [container] = pod(self.made(f"{script}; {storage}"))["containers"]
                    values = [it["value"] for it in container.get("env", []) if "value" in it]
                    self.assertEqual([it for it in values if not it.startswith("/store/db")], [])
        self.assert_refused({f"{script}; disk /other 1Gi": "`disk /store/db 10Gi`" for script in stated})
        self.assert_refused(dict.fromkeys(hidden, "would lose its data"))
        self.assert_refused(
            {
                postgres + "disk /store 1Gi": "`secret NAME PGDATA`",
                postgres + "env PGDATA=/store; disk /var/lib/postgresql/data 1Gi": "`disk /store 10Gi`",
                "app db mariadb:11; disk /var/lib/mysql-files 1Gi": "`disk /var/lib/mysql 10Gi`",
            }
        )

    def test_a_changed_setting_rolls_out_the_pods_that_read_it(self):
        def checksum(script):
            [made] = [it for it in self.made(script) if it["kind"] == "Deployment"]
            return made["spec"]["template"]["metadata"].get("annotations", {}).get("checksum/config")

        for line in ["use c", "use c A", "mount /c config=c", "mount /c config=c projected", 'file /a "{0}"']:
            with self.subTest(line=line):
                script = "config c A={0};config other B={1};" + APP + line
                self.assertNotEqual(checksum(script.format(1, 1)), checksum(script.format(2, 1)))
                self.assertEqual(checksum(script.format(1, 1)), checksum(script.format(1, 2)))
        self.assertIsNone(checksum("plain;config c A=1;" + APP + "use c"))

    def test_accepts_what_is_valid(self):
        self.assertEqual(self.made('cron a a:1 "0,30 * * * *"')[0]["spec"]["schedule"], "0,30 * * * *")
        self.assertEqual(self.made(APP + "port 1; host shop.xn--p1ai")[2]["spec"]["rules"][0]["host"], "shop.xn--p1ai")

    def test_plain_adds_nothing(self):
        template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a", "image": "a:latest"}]}}
        spec = {"selector": {"matchLabels": {"app": "a"}}, "template": template}
        expected = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": spec}
        self.assertEqual(self.made("plain;app a a:latest"), [expected])

    def test_a_team_sets_its_own_opinions(self):
        own = 'context\n label "app"\n user 1000\n labels {team: shop}\n pod {priorityClassName: low}\nend'
        [made] = self.made_by_team(own, "app a a:1")
        self.assertEqual(made["metadata"]["labels"], {"app": "a", "team": "shop"})
        self.assertEqual((pod([made])["securityContext"]["runAsUser"], pod([made])["priorityClassName"]), (1000, "low"))
        self.assertEqual(self.made_by_team(own, "plain;app a a")[0]["metadata"]["labels"], {"team": "shop"})

    def test_a_team_adds_its_own_schema(self):
        script = "document {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {colour: red}}"
        team = ('schema "widgets.yaml"', script, {"widgets.yaml": WIDGETS})
        self.assertEqual(self.made_by_team(*team)[0]["spec"], {"colour": "red"})
        with self.assertRaisesRegex(Refused, "color"):
            self.made_by_team(team[0], script.replace("colour", "color"), team[2])

    def test_refusals_say_why(self):
        self.assert_refused({
            "app a a:latest": "version tag",
            "app a localhost:5000/a": "version tag",
            "app a a:1;namespace n": "first line",
            "app a a:1;plain": "first line",
            "app db postgres:17": "secret NAME POSTGRES_PASSWORD",
            "app db postgres:17; secret db": "would lose its data",
            APP + "sidecar db mongo:8": "would lose its data",
            "config c A=1 B=1 C=1 C=2": "`C` is set twice",
            APP + "env A=1; secret s A": "set twice",
            APP + "port 80800": "1 to 65535",
            APP + "port 1; port 1 other": "one port number twice",
            APP + "port 1 a-very-long-port-name": "at most 15",
            APP + "port 1; host a.io; host a.io /": "routed twice",
            APP + "port 1; host a.io; allow a": "ingress controller",
            APP + "port 1; host " + ".".join(["a" * 52] * 5) + ".io": "is not a valid",
            APP + "port 1; host " + "a" * 64 + ".io": "is not a valid",
            "plain;app a a 1; allow b;app b b; selector tier=b": "finds pods by the label",
            APP + "scale 3 3": "must be above",
            APP + "scale 3 cpu=50": "add `max=`",
            APP + "limits 512Mi": "memory=512Mi",
            APP + "liveness /": "needs a port",
            APP + "use missing": "no config named",
            APP + "mount /a config=x; mount /b secret=x": "two sources",
            APP + "mount /a config=x name=v; mount /b config=y name=v": "two sources",
            APP + 'file /a/f ""; file /b/f ""': "same base name",
            APP + "set container.imagePullPolicy always": "cannot be the string `always`",
            APP + "set spec.replica 2": "replica",
            APP + "set container.resources.limits.memory 1GB": "memory",
            'cron a a:1 "0 24 * * *"': "is no hour",
            'cron a a:1 "0 0 30 2 *"': "no such month",
            'cron a a:1 "*/58 * * * *"': "does not mean every",
            'cron a a:1 "*/90 * * * *"': "does not mean every",
            'cron a a:1 "0 0 * * *" zone=Europe/Pariss': "no time zone",
        })  # fmt: skip

    def test_risks_are_found_by_any_route(self):
        self.assert_risks({
            APP + "privileged": "privileged",
            APP + "init i i:1;  set securityContext.privileged true": "privileged",
            APP + "set container.securityContext.capabilities.add [SYS_ADMIN]": "privileged",
            APP + "set pod.securityContext.seccompProfile.type Unconfined": "privileged",
            APP + "mount /s host=/var/run/docker.sock": "host-path",
            APP + "mount /s from={hostPath: {path: /etc}}": "host-path",
            "document {apiVersion: v1, kind: List, items: [{kind: Pod, spec: {hostPID: true}}]}": "host-namespace",
            APP + "port 80 host=80": "host-namespace",
            "role r cluster; can get pods": "cluster",
            "binding b admin a; set roleRef.kind ClusterRole": "cluster",
            "namespace kube-system;account a": "cluster",
            'role r; can "*" pods': "escalation",
        })  # fmt: skip

    def test_text_stays_text(self):
        def expand(text):
            """As the kubelet does, with every variable set."""
            return re.sub(r"\$(\$|\([^)]*\))", lambda found: "$" if found[1] == "$" else "set", text)

        def read(output):
            parsed = documents(re.sub(r"(?m)^ +checksum/config: .*\n", "", output))
            for container in [pod([it])["containers"][0] for it in parsed if it["kind"] == "Deployment"]:
                container.update({key: mapped(container[key], expand) for key in ["command", "args", "env"]})
            return parsed

        self.assert_stays_text(HOSTILE, read, strings())
