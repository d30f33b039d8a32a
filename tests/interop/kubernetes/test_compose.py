"""The compose library, judged by Docker Compose. It only reads the file, so no engine is needed."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from hostile import strings
from support import LibraryTest, documents, mapped

SERVICE = "service a a:1; "


def project(text: str, **variables: str) -> dict:
    """The project as Compose sees it, with every variable set that has no fallback. Compose must not even warn."""
    documents(text)
    variables = dict.fromkeys(re.findall(r"\$\{(\w+)(?::\?)?\}", text), "secret") | variables
    command = ["docker-compose", "--project-name", "test", "--profile", "*", "--file", "-", "config", "--format=json"]
    with tempfile.TemporaryDirectory(prefix="project") as folder:
        Path(folder, ".env.local").touch()
        environment = variables | {"PATH": os.environ["PATH"], "HOME": folder}
        ran = subprocess.run(command, input=text, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0 and not ran.stderr, ran.stdout + ran.stderr
    # `config` doubles each $ that is left.
    return mapped(json.loads(ran.stdout), lambda text: text.replace("$$", "$"))


class Library(LibraryTest):
    library = "compose"

    def test_compose_accepts_the_examples(self):
        for name, script in self.examples().items():
            with self.subTest(name):
                self.assertTrue(project(self.text(script))["services"])

    def test_compose_notices_damage(self):
        with self.assertRaisesRegex(AssertionError, "restarts"):
            project(self.text("service a a:1").replace("restart:", "restarts:"))

    def test_examples_import(self):
        self.assert_examples_import()

    def test_expands_only_whole_variables(self):
        script = """service a a:${TAG}
          env A=${PW} B=x${UNSET:-y}$5 C=$${PW} D=$PW E="${" F=${PW}${PW}
          command serve --password=${PW}
          entrypoint sh -c "echo ${PW}"
          check "test ${PW}"
        """
        made = project(self.text(script), PW="pw", TAG="2")["services"]["a"]
        self.assertEqual(
            made["environment"], {"A": "pw", "B": "xy$5", "C": "${PW}", "D": "$PW", "E": "${", "F": "pwpw"}
        )
        self.assertEqual((made["image"], made["command"][1]), ("a:2", "--password=pw"))
        self.assertEqual((made["entrypoint"][2], made["healthcheck"]["test"][1]), ("echo ${PW}", "test ${PW}"))

    def test_a_leading_zero_is_not_octal(self):
        made = project(self.text("service a a:1\n  resources 010 1g"))["services"]["a"]
        self.assertEqual(float(made["deploy"]["resources"]["limits"]["cpus"]), 10)

    def test_ports_are_on_localhost(self):
        script = "service a a:1 80 81:82\n  port ${PORT:-83}:84 0.0.0.0:85:86\n  port 87 public"
        ports = project(self.text(script))["services"]["a"]["ports"]
        self.assertEqual([it.get("host_ip") for it in ports], ["127.0.0.1"] * 3 + ["0.0.0.0", None])

    def test_readonly_nginx_can_write_what_it_must(self):
        [made] = self.made("service a nginx:1.27; readonly")
        self.assertEqual(made["services"]["a"]["tmpfs"], ["/tmp", "/var/cache/nginx", "/var/run"])

    def test_plain_adds_nothing(self):
        expected = {"services": {"a": {"image": "a", "ports": ["80:80"], "depends_on": ["b"]}}}
        self.assertEqual(self.made("plain;external service b;service a a 80; needs b"), [expected])

    def test_a_team_sets_its_own_opinions(self):
        [made] = self.made_by_team("context\n service {init: true, logging: {driver: journald}}\nend", "service a a:1")
        self.assertEqual(
            (made["services"]["a"]["init"], made["services"]["a"]["logging"]), (True, {"driver": "journald"})
        )

    def test_refusals_say_why(self):
        self.assert_refused({
            "project p": "no service",
            "service a nginx": "version tag",
            "service a a:1;plain": "first line",
            "service db postgres:17": "inherit POSTGRES_PASSWORD",
            SERVICE + "needs a": "not declared above",
            SERVICE + "env A=1 A=2": "set twice",
            SERVICE + "port 80800": "1 to 65535",
            SERVICE + "health /": "needs a port",
            SERVICE + 'health / port=1; check "x"': "one health check",
            SERVICE + "build target=t": "runs an image",
            SERVICE + "mount ./../x /x": "is not a valid",
            SERVICE + "readonly; volume tmp /tmp": "/tmp already",
            SERVICE + "volume v /x": "longer name",
            SERVICE + "volume data": "where the volume goes",
            SERVICE + "set hostnam a": "hostnam",
            SERVICE + "profiles p;service b b:1; needs a": "could start without",
            "store default redis 7": "another name",
            "store d redis 7 port=1;" + SERVICE + "port 1": "published twice",
            "store d redis 7;" + SERVICE + "volume d-data /x": "belongs to a store",
            "store d redis 7;" + SERVICE + "needs d; env REDIS_URL=x": "`REDIS_URL` is set twice",
            "store d mysql 9;store e postgres 17;" + SERVICE + "needs d e": "`DATABASE_URL` is set twice",
        })  # fmt: skip

    def test_risks_are_found_by_any_route(self):
        self.assert_risks({
            SERVICE + "set privileged true": "privileged",
            SERVICE + 'set privileged "${X:-true}"': "privileged",
            SERVICE + "set cap_add[+] cap_sys_admin": "privileged",
            SERVICE + 'set security_opt ["seccomp:unconfined"]': "privileged",
            SERVICE + "set post_start [{command: id, privileged: true}]": "privileged",
            SERVICE + "volumes /var/run/docker.sock:/var/run/docker.sock": "host-path",
            SERVICE + "volumes ./a/../../b:/b": "host-path",
            SERVICE + "volumes ${X:-/}:/host": "host-path",
            SERVICE + "volumes ~/.ssh:/keys": "host-path",
            SERVICE + "set volumes [{type: bind, source: /etc, target: /x}]": "host-path",
            SERVICE + "volume data /x;set volumes.data.driver_opts {type: none, o: bind, device: /etc}": "host-path",
            SERVICE + "secret key=/etc/shadow": "host-path",
            SERVICE + "env_file ../other/.env": "host-path",
            SERVICE + "set env_file /etc/environment": "host-path",
            SERVICE + "set env_file [{path: /etc/environment}]": "host-path",
            "service a ../other": "host-path",
            SERVICE + "set network_mode host": "host-namespace",
            SERVICE + 'set pid "${X:-host}"': "host-namespace",
            SERVICE + "mount ./.git /repository": "git",
            SERVICE + "volumes ./.git/hooks:/hooks": "git",
            "service a a:1;set include [other.yaml]": "include",
        })  # fmt: skip

    def test_text_stays_text(self):
        def read(output):
            return list(project(output)["services"].values())

        lines = "service NAME web:1\n  command first TEXT last\n  env A=TEXT B=1\n  labels note=TEXT\n"
        self.assert_stays_text(lines, read, [text for text in strings() if not re.search(r"\$\{[A-Za-z_]", text)])
        self.assert_stays_text("service NAME web:1\n  check TEXT\n", read, [text for text in strings() if text.strip()])
