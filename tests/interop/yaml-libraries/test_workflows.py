"""What workflows do on a runner, tried by running their commands, and what the two API libraries refuse as risks."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from consumers import documents
from hostile import MAIN, Refused, run

JOB = "workflow w pr; job j;  "
COMMIT = "0123456789abcdef0123456789abcdef01234567"


def workflow(script: str) -> dict:
    """A semicolon stands for a line break."""
    [data] = documents(run("github-actions", script.replace(";", "\n"))[".github/workflows/w.yml"])
    return data


def steps(script: str, job: str = "j") -> list[dict]:
    return workflow(script)["jobs"][job]["steps"]


def bash(step: dict, folder: Path, **variables: str) -> None:
    """Runs a step as a runner does."""
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    environment = os.environ | step.get("env", {}) | variables
    subprocess.run(command, cwd=folder / step.get("working-directory", "."), env=environment, check=True)


class Workflows(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def gathered(self, files: dict[str, str]) -> dict[str, str]:
        script = "workflow w tags=v*; job a os=linux macos;  upload bin out; job j needs=a;  download bin"
        self.write(files)
        bash(steps(script)[-1], self.folder, RUNS=str(self.folder / "runs"))
        into = self.folder / "bin"
        return {str(path.relative_to(into)): path.read_text() for path in into.rglob("*") if path.is_file()}

    def test_uploads_of_a_matrix_all_arrive(self):
        linux = {"my tool": "elf", "doc/a": "same", "only": "1"}
        files = {f"runs/bin.Linux-0/{name}": text for name, text in linux.items()}
        files |= {"runs/bin.macOS-1/my tool": "mach", "runs/bin.macOS-1/doc/a": "same"}
        wanted = {"Linux-0-my tool": "elf", "macOS-1-my tool": "mach", "doc/a": "same", "only": "1"}
        self.assertEqual(self.gathered(files), wanted)

    def test_a_lone_upload_arrives(self):
        self.assertEqual(self.gathered({"runs/tool": "elf"}), {"tool": "elf"})

    def test_node_installs_where_it_is_used_with_or_without_a_lockfile(self):
        self.write({"web/package.json": '{"scripts": {"postinstall": "echo $npm_command >> log"}}'})
        for lines in ['setup node 22;  run "npm test" dir=web', "setup node 22 dir=web"]:
            bash(steps(JOB + lines)[2], self.folder, npm_config_offline="true", npm_config_loglevel="silent")
        self.assertEqual((self.folder / "web/log").read_text().split(), ["install", "ci"])

    def test_only_a_job_that_may_push_keeps_the_token(self):
        for lines, is_kept in {"permit contents": True, "permit issues": False, "permit contents:read": False}.items():
            self.assertIs(steps(JOB + lines)[0]["with"]["persist-credentials"], is_kept)

    def test_expressions(self):
        pairs = 'a@github.sha b=${{ github.sha }} c="${{ github.sha }}"'
        [_, step] = steps(f"{JOB}use o/a@v1 {pairs};   env {pairs}")
        self.assertEqual([*step["with"].values(), *step["env"].values()], ["${{ github.sha }}"] * 6)
        for line in ["env A=$GITHUB_SHA", 'use o/a@v1 a="v-${GITHUB_SHA}"']:
            with self.assertRaisesRegex(Refused, r"github\.sha"):
                workflow(JOB + line)

    def test_schedules(self):
        for cron in ["0,30 * * * *", "0 0 29 2 *", "5/20 */12 * JAN mon-fri", "0 0 * 2-dec 1-fri"]:
            triggers = workflow(f'workflow w schedule="{cron}"; job j;  run a')["on"]
            self.assertEqual(triggers, {"schedule": [{"cron": cron}]})
        often = ["*/58 * * * *", "*/90 * * * *", "0,58 * * * *", "10,12 * * * *"]
        for cron in [*often, "0 0 30 2 *", "0 0 31 feb *", "0 0 * * fri-mon", "0 0 * *"]:
            with self.subTest(cron), self.assertRaises(Refused):
                workflow(f'workflow w schedule="{cron}"; job j;  run a')

    def test_plain_adds_nothing(self):
        job = {"runs-on": "ubuntu-latest", "steps": [{"uses": "actions/setup-node@v6", "with": {"node-version": "22"}}]}
        wanted = {"name": "w", "on": {"pull_request": None}, "jobs": {"j": job}}
        self.assertEqual(workflow(f"plain;{JOB}setup node 22"), wanted)

    def test_zizmor_finds_nothing_high_once_actions_are_pinned(self):
        def high_findings(script: str) -> list[str]:
            self.write({name: text for name, text in run("github-actions", script).items() if name != MAIN})
            command = ["zizmor", "--offline", "--no-exit-codes", "--format=json", "--min-severity=high", "."]
            ran = subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
            return [finding["ident"] for finding in json.loads(ran.stdout)]

        script = (Path(__file__).parent / "scripts/rare.github-actions").read_text().replace("actions/cache@v5", "o/a")
        script = f"pin o/a@v1\n{script}"
        self.assertIn("unpinned-uses", high_findings(script))
        files = [text for name, text in run("github-actions", script).items() if name != MAIN]
        jobs = [job for text in files for job in documents(text)[0]["jobs"].values()]
        actions = {step["uses"].split("@")[0] for job in jobs for step in job["steps"] if "uses" in step}
        pins = " ".join(f"{action}@{COMMIT}" for action in sorted(actions))
        self.assertEqual(high_findings(script.replace("o/a@v1", pins)), [])


class Risks(unittest.TestCase):
    def test_each_is_refused_by_any_route(self):
        title = "${{ github.event.issue.title }}"
        cases = {
            f'{JOB}run "echo {title}"': "injection",
            f"{JOB}run a;   set run \"${{{{ format('}}}}{{0}}', github['head_ref']) }}}}\"": "injection",
            f'{JOB}env T="{title}";  run "echo ${{{{ env.T }}}}"': "injection",
            f'{JOB}matrix t a "{title}";  run "echo ${{{{ matrix.t }}}}"': "injection",
            f'{JOB}matrix t a "{title}";  use github-script@v8 script@matrix.t': "injection",
            f'{JOB}matrix t a "{title}";  run a;  set defaults.run.shell "${{{{ matrix.t }}}}"': "injection",
            f'{JOB}matrix t "{title}";  run a;  set steps[+].parallel [{{run: "${{{{ matrix.t }}}}"}}]': "injection",
            f'{JOB}use github-script@v8 script="{title}"': "injection",
            "workflow w; on pull_request_target; job j;  run a": "privileged-trigger",
            f"{JOB}run a; set on [push workflow_run]": "privileged-trigger",
            f'{JOB}env ALL="${{{{ toJSON(secrets) }}}}"': "all-secrets",
            f"{JOB}call o/r/.github/workflows/a.yml@v1;  set secrets inherit": "all-secrets",
            f"{JOB}permit write-all": "write-all",
        }
        for script, risk in cases.items():
            with self.subTest(script), self.assertRaisesRegex(Refused, f"`{risk}`"):
                workflow(script)

    def test_an_input_that_is_code_is_judged_in_an_action_and_in_a_called_workflow(self):
        for target in ["use o/a@v1", "call o/r/.github/workflows/a.yml@v1"]:
            for name in ["shell", "run", "script", "inlineScript", "command"]:
                for lines in ['matrix t a "${{ github.head_ref }}";  %s@matrix.t', "%s@github.head_ref"]:
                    script = JOB + lines % f"{target} {name}"
                    with self.subTest(script), self.assertRaisesRegex(Refused, "`injection`"):
                        workflow(script)
                workflow(f"{JOB}matrix t a b;  {target} {name}@matrix.t title@github.head_ref")

    def test_what_the_repository_owns_may_stand_in_a_command(self):
        command = "make ${{ matrix.goal }} ${{ github.sha }} ${{ secrets.KEY || 'none' }}"
        self.assertEqual(steps(f'{JOB}matrix goal a b;  run "{command}"')[1]["run"], command)

    def test_only_the_matrix_of_its_own_job_counts(self):
        other = ' job k;  matrix t "${{ github.head_ref }}";  run a'
        command = "make ${{ matrix.goal }}"
        self.assertEqual(steps(f'{JOB}matrix goal a b;  run "{command}";{other}')[1]["run"], command)

    def test_references_stay_in_the_folder(self):
        script = 'api "A" 1\nexternal M "{}"\nGET /a gives=M'
        self.assertIn("types/m.yaml#/M", run("openapi", script.format("types/m.yaml#/M"))[MAIN])
        for target in ["https://example.com/m", "/etc/m", "a/../../m", "..\\\\m", "%2e%2e/m"]:
            with self.subTest(target), self.assertRaisesRegex(Refused, "`remote-ref`"):
                run("openapi", script.format(target))


class Bounds(unittest.TestCase):
    def test_a_bound_keeps_every_digit(self):
        script = 'api "A" 1\nresource A\n  n number max=18446744073709551615.0'
        self.assertIn("maximum: 18446744073709551615.0\n", run("openapi", script)[MAIN])
