"""Both ways: a grammar takes each example of its library, and Capy matches what is sampled from it."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from random import Random

from decoders import Guidance, Llama, refused_at, sample

HERE = Path(__file__).resolve().parent
CAPY = Path(os.environ["CAPY_BIN"], "capy")
LIBRARIES = [HERE / "constructs", *sorted(main.parent for main in HERE.parents[2].glob("libraries/*/lib.capy"))]
SAMPLES = {Guidance: int(os.environ.get("SAMPLES", "300")), Llama: 60}


def capy(*arguments):
    return subprocess.run([CAPY, *arguments], capture_output=True, text=True, check=False)


def grammar_of(library, kind):
    written = capy("grammar", library / "lib.capy", "--format", kind.format)
    assert written.returncode == 0, written.stderr
    return written.stdout


def examples_of(library):
    """The scripts that have an expected output."""
    stems = {path.stem for path in library.glob("examples/*.expected")}
    return [
        path for path in sorted(library.glob("examples/*")) if path.stem in stems and path.suffix not in NOT_SCRIPTS
    ]


NOT_SCRIPTS = {".expected", ".error", ".flags", ".args"}


def laid_out(script):
    """With one comment line and one empty line where it has several."""
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^( *#.*\n)(?:\n* *#.*\n)+", r"\1", script))


def faults(library, scripts):
    """Each error of matching or checking, with the script that has it."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {str(Path(folder, f"{index}.script")): script for index, script in enumerate(scripts)}
        for path, script in paths.items():
            Path(path).write_text(script)
        checked = capy("check", library / "lib.capy", *paths, "--message-format", "json")
    assert checked.returncode in (0, 1), checked.stderr
    errors = [error for error in map(json.loads, checked.stderr.splitlines()) if error.get("severity") == "error"]
    # A grammar knows nothing of what a function's body, a schema or a risk refuses.
    errors = [error for error in errors if error["code"] not in ("run", "schema", "risk")]
    return [(error, paths[error["labels"][0]["file"]]) for error in errors]


def is_stated(error, grammar):
    """Whether the comment at the top of the grammar leaves this error to the run."""
    stated = "\n".join(line for line in grammar.splitlines() if line.startswith(("// - ", "# - ")))
    message = error["message"]
    names = re.findall(r"`([^`]+)`", message)
    if error["code"] in ("reference", "duplicate") and "option" not in message:
        return "a reference names one" in stated
    if error["code"] == "placement" and "not allowed" not in message:
        return "which statements a block must have" in stated
    if error["code"] == "check":
        return any(f"of the type `{name}`" in stated for name in names)
    return "twice" in message and "each option at most once" in stated


class Grammars(unittest.TestCase):
    maxDiff = None

    def each(self):
        for library in LIBRARIES:
            for kind in Guidance, Llama:
                yield library, kind, grammar_of(library, kind)

    def test_every_example_is_accepted(self):
        for library, kind, grammar in self.each():
            decoder, examples = kind(grammar), examples_of(library)
            self.assertTrue(examples, library)
            for example in examples:
                with self.subTest(example=f"{library.name}/{example.name}", format=kind.format):
                    refused = refused_at(decoder, laid_out(example.read_text()))
                    self.assertIsNone(refused and refused[-120:])

    def test_every_sampled_script_matches(self):
        for library, kind, grammar in self.each():
            with self.subTest(library=library.name, format=kind.format):
                decoder, random = kind(grammar), Random(library.name)
                scripts = [sample(decoder, random) for _ in range(SAMPLES[kind])]
                self.assertGreater(len(set(scripts)), len(scripts) // 2)
                wrong = [
                    f"{error['message']}\n    {error['labels'][0]['source_line']}"
                    for error, _ in faults(library, scripts)
                    if not is_stated(error, grammar)
                ]
                self.assertFalse(wrong[:8], f"{len(wrong)} errors in {len(scripts)} scripts")

    def test_what_is_outside_the_vocabulary_is_refused(self):
        wrong = [
            "shell rm\n",
            "listen 80\n",
            "server a\n  listen 0\n",
            "server a\n  listen 65536\n",
            "server a\n  listen 80 tls tls\n",
            "server a\n  listen 80 mode=other\n",
            "server A\n  listen 80\n",
            "server a\n",
            "many a=1 b=2 c=3 a=4 must=1\n",
            "many a=1\n",
            "when a\n  note x\n",
        ]
        for kind in Guidance, Llama:
            decoder = kind(grammar_of(HERE / "constructs", kind))
            for script in wrong:
                with self.subTest(script=script, format=kind.format):
                    self.assertIsNotNone(refused_at(decoder, script))
                    self.assertTrue(faults(HERE / "constructs", [script]))
