"""Builds a library from the places of one kind, and sends it awkward values by several routes."""

import json
import os
import random
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

CAPY = Path(os.environ["CAPY_BIN"], "capy")
TOOLS = Path(os.environ["TOOLS"])

ORDINARY = [
    *("", " ", "no", "null", "8080", "1.10", "01234", "-5", "O'Neil", 'say "hi"', "R&D", "$HOME", "C:\\users\\new\\"),
    *("a: b", "#general", "50%", "Bob's team", "one\ntwo", "a,b", "naïve 🎉", "`id`", "{x}", "<b>", " a ", "EOF", "*"),
]
FRAGMENTS = [
    *"\"'`\\$&<>{}[]()#%*/-_=:;,|!?~@ \t\n\r",
    *('"""', "'''", "${", "$(", "%{", "*/", "/*", "--", "-->", "]]>", "</script>", "<!--", "\\u000a", "\\(", "??/"),
    *("&amp;", "\nEOF\n", ')"', '"#', "\x1b", "\x7f", "\x85", "\u2028", "\u202e", "\ufeff", "é", "a", "n", "1", "1. "),
]
CONTROL = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\ufeff"

# The type of a capture, and what its hole holds.
ANY, TEXT, VALUE = ("any", "v"), ("string", "v"), ("string", "decoded v")
MACRO, WORD = ("any", "through v"), ("word", "v")
IN_QUOTES = (ANY, TEXT, MACRO)
AS_VALUE = (ANY, VALUE, WORD)
AS_STRING = (TEXT, ("any", "toJSON v"))


class Place(NamedTuple):
    """`template` has `§` for the hole, and `reads` for the value in what the reader must find."""

    template: str
    routes: tuple = IN_QUOTES
    reads: str = "§"
    # Only a value that this matches may be refused.
    hard: str | None = None
    # A value that this matches is changed on purpose, or by the format itself.
    skip: str | None = None


def comment(template):
    return Place(template, (ANY,), "ok")


def values(seed):
    rng = random.Random(seed + os.environ.get("SEED", ""))
    return ORDINARY + ["".join(rng.choices(FRAGMENTS, k=rng.randint(1, 5))) for _ in range(40)]


def literal(text):
    return "`" + text.replace("\\", "\\\\").replace("`", "\\`").replace("$", "\\$").replace("\r", "\\r") + "`"


def library(extension, functions, frame, indent):
    text = f"extension {extension}\nsealed\nmacro through v\n    write v\nend\n"
    for index, (place, (kind, hole)) in enumerate(functions):
        body = literal(place.template + "\n").replace("§", "${" + hole + "}").replace("№", "${line}")
        text += f"function f{index}\n    arg capture v {kind}\n    write {body}\nend\n"
    return text + f"file_template\n    write {literal(frame).replace('§', f'${{indent {indent} body}}')}\nend\n"


def generate(folder, extension, places, frame="§", indent=0):
    """The output, and for each of its statements the value, the place and what a reader must find."""
    functions = [(place, route) for place in places for route in place.routes]
    (folder / "lib.capy").write_text(library(extension, functions, frame, indent))

    def run(lines):
        script = "".join(f"f{index} {json.dumps(value)}\n" for index, value in lines).encode()
        return subprocess.run([CAPY, "run", folder / "lib.capy", "-"], input=script, capture_output=True, check=False)

    lines = []
    for index, (place, _) in enumerate(functions):
        sent = [value for value in values(f"{extension}{index}") if not (place.skip and re.search(place.skip, value))]
        hard = [value for value in sent if place.hard and re.search(place.hard, value)]
        lines += [(index, value) for value in sent if value not in hard]
        for value in random.Random(index).sample(hard, min(3, len(hard))):
            alone = run([(index, value)])
            assert alone.returncode == 0 or b"cannot be kept as text" in alone.stderr, alone.stderr.decode()
            lines += [(index, value)] if alone.returncode == 0 else []
    done = run(lines)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode(), [(value, *functions[index]) for index, value in lines]


def compare(found, sent):
    wrong = [
        f"{place.template!r} by {route}: sent {value!r}, found {text!r}"
        for text, (value, place, route) in zip(found, sent, strict=False)
        if text != place.reads.replace("§", value)
    ]
    assert not wrong, f"{len(wrong)} wrong:\n" + "\n".join(wrong[:8])
    assert len(found) == len(sent)


def succeed(*command, folder, text=None):
    done = subprocess.run(command, cwd=folder, input=text, capture_output=True, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[:1500]
    return done.stdout
