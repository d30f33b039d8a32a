"""Feeds hostile strings to one place of a library's scripts: each must be refused, or stay text.

    def check(text: str, output: Output, harmless: Output) -> None:
        assert parse(output[MAIN]) == swap(parse(harmless[MAIN]), HARMLESS, text)

    accepted = feed("compose", "service web nginx:1.27 command=TEXT", check)
"""

import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

PLACE = "TEXT"
HARMLESS = "harmless"
MAIN = ""

# The text of each file by its path; standard output is under MAIN.
Output = dict[str, str]

FRAGMENTS = [
    *['"', "'", "`", "\\", '\\"', '"""', "''", "\n", "\r", "\r\n", "\t", "\0", "\x1b", "\x85", "\u2028", "\ufeff", " "],
    *["${{", "}}", "${{ secrets.TOKEN }}", "$(", "$(id)", "${HOME}", "$HOME", "$", "$$", "{x}", "%s"],
    *["javascript:", "javascript:alert(1)", "</script>", "</style>", "<img src=x onerror=a()>", "<!--", "&amp;"],
    *[": ", ":", " #", "#", "- ", "\n---\n", "\nkey: value", "*a", "&a", "!!str", "|", "[", "{", ",", "<<", "="],
    *["yes", "null", "~", "1e3", "010", "12:30", "2001-01-01", "'; drop table t; --", "*/", "//", "../", "é😀"],
]


def strings(mixes: int = 20, seed: int = 1, around: str = HARMLESS) -> list[str]:
    """Each fragment alone, then seeded mixes of them. Half of the mixes follow `around`, to get past a fixed start."""
    rng = random.Random(seed)
    mixed = [around * (n % 2) + "".join(rng.choices(FRAGMENTS, k=rng.randint(1, 4))) for n in range(mixes)]
    return ["", *FRAGMENTS, *mixed]


def literal(text: str) -> str:
    """The string of a script that decodes to `text`."""

    def spell(character: str) -> str:
        if character in '"\\':
            return "\\" + character
        return character if character.isprintable() else f"\\u{ord(character):04x}"

    return '"' + "".join(map(spell, text)) + '"'


class Refused(Exception):
    """Capy answered a script with a diagnostic."""


def run(library: str, script: str) -> Output:
    """What a library under libraries/ makes of a script. Anything but output or a refusal fails the test."""
    capy = Path(os.environ["CAPY_BIN"]) / "capy"
    path = Path(__file__).resolve().parents[2] / "libraries" / library / "lib.capy"
    with tempfile.TemporaryDirectory() as folder:
        ran = subprocess.run([capy, "run", path, "-", "--out-dir", folder], input=script.encode(), capture_output=True)
        files = [file for file in sorted(Path(folder).rglob("*")) if file.is_file() and ".capy" not in file.parts]
        if ran.returncode == 1 and ran.stderr and not ran.stdout and not files:
            raise Refused(ran.stderr.decode())
        if ran.returncode != 0:
            raise AssertionError(f"status {ran.returncode} for {script!r}: {ran.stderr.decode()}")
        return {MAIN: ran.stdout.decode()} | {str(f.relative_to(folder)): f.read_bytes().decode() for f in files}


def feed(
    library: str,
    template: str,
    check: Callable[[str, Output, Output], None],
    harmless: str = HARMLESS,
    texts: Iterable[str] | None = None,
) -> int:
    """Puts each text at every PLACE of the template, and returns how many were accepted.

    For each of those, `check` gets the text, its output, and the output for `harmless`, which must be accepted.
    A run takes a process, so a template should hold all the places that accept the same texts.
    """
    if PLACE not in template:
        raise ValueError(f"no {PLACE} in {template!r}")
    baseline = run(library, template.replace(PLACE, literal(harmless)))
    accepted = 0
    for text in strings(around=harmless) if texts is None else texts:
        script = template.replace(PLACE, literal(text))
        try:
            check(text, run(library, script), baseline)
        except Refused:
            continue
        except Exception as error:
            error.add_note(f"with {text!r} in this {library} script:\n{script}")
            raise
        accepted += 1
    return accepted
