"""What the tests of both libraries share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml
from hostile import Refused, literal
from ruamel.yaml import YAML

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]


def capy(words: list[str], script: str = "", files: dict[str, str] | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (files or {}).items():
            Path(folder, name).write_text(text)
        command = [Path(os.environ["CAPY_BIN"]) / "capy", *words, "--message-format", "short"]
        ran = subprocess.run(command, input=script, cwd=folder, capture_output=True, encoding="utf-8")
    if ran.returncode == 1:
        raise Refused(ran.stderr)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def documents(text: str) -> list:
    """The documents of a file, which must have no repeated key and read the same as YAML 1.1 and 1.2."""
    modern = list(YAML(typ="safe", pure=True).load_all(text))
    assert list(yaml.safe_load_all(text)) == modern, f"YAML 1.1 and 1.2 disagree about:\n{text}"
    return modern


def mapped(value, change):
    """Parsed data with `change` applied to each string that is not a key."""
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [mapped(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


class LibraryTest(unittest.TestCase):
    """In the short scripts of these tests, a semicolon stands for a line break."""

    library: str

    def text(self, script: str, *options: str) -> str:
        return capy(["run", self.library, "-", *options], script)

    def made(self, script: str, *options: str) -> list:
        return documents(self.text(script.replace(";", "\n"), *options))

    def made_by_team(self, additions: str, script: str, files: dict[str, str] | None = None) -> list:
        files = {"team.capy": f'import "{self.library}"\n{additions}\n'} | (files or {})
        return documents(capy(["run", "team.capy", "-"], script.replace(";", "\n"), files))

    def examples(self) -> dict[str, str]:
        """Those of the library, those that 0.1.0 had, and one with the options that no example needs."""
        folders = [ROOT / "libraries" / self.library, ROOT / "tests/released/libraries" / self.library]
        paths = [path for folder in folders for path in sorted(folder.glob(f"examples/*.{self.library}"))]
        paths = [path for path in paths if path.with_suffix(".expected").exists()]
        self.assertGreaterEqual(len(paths), 4)
        return {str(path): path.read_text() for path in [*paths, HERE / "scripts" / f"rare.{self.library}"]}

    def assert_refused(self, cases: dict[str, str]) -> None:
        for script, words in cases.items():
            with self.subTest(script):
                with self.assertRaises(Refused) as refusal:
                    self.made(script)
                self.assertIn(words, str(refusal.exception))

    def assert_risks(self, cases: dict[str, str]) -> None:
        self.assert_refused({script: f"risk `{risk}`" for script, risk in cases.items()})
        for script, risk in cases.items():
            with self.subTest(script):
                self.assertTrue(self.made(script, "--allow-risk", risk))

    def assert_examples_import(self) -> None:
        for name, script in self.examples().items():
            with self.subTest(name):
                text = self.text(script)
                imported = capy(["import", self.library, "in.yaml"], files={"in.yaml": text})
                self.assertCountEqual(documents(self.text(imported)), documents(text))

    def assert_stays_text(self, template: str, read, texts: list[str]) -> None:
        """Each text, at every TEXT of its own copy of the template, arrives as that text and changes nothing else."""

        def made(values):
            copies = [template.replace("NAME", f"n{n}").replace("TEXT", literal(it)) for n, it in enumerate(values)]
            return read(self.text("".join(copies)))

        stand_ins = {f"harmless{n}": text for n, text in enumerate(texts)}
        self.assertEqual(made(texts), mapped(made(stand_ins), lambda old: stand_ins.get(old, old)))
