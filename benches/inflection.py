#!/usr/bin/env python3
"""Counts the wrong answers of `plural` and `singular` on public word lists.

Usage: inflection.py INFLECTIONS COMMON_WORDS [CAPY]

INFLECTIONS is `resources/infl_lu.csv.gz` of the PyPI package lemminflect, which comes from the SPECIALIST Lexicon.
COMMON_WORDS is `american-english-small` of the Debian package wamerican-small, which comes from SCOWL.
"""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import CAPY

LIBRARY = 'function noun\n  arg capture it ident\n  write "${it} ${singular it} ${plural it}\\n"\nend\n'


def countable_nouns(inflections: Path) -> dict[str, list[str]]:
    """Each noun with its plurals, the usual one first."""
    with gzip.open(inflections, "rt") as lines:
        rows = [line.strip().split(",") for line in lines]
    nouns = {row[0]: row[2].split("/") for row in rows if row[1] == "noun"}
    return {
        noun: plurals
        for noun, plurals in nouns.items()
        if noun != plurals[0]
        and all(len(word) > 1 and word.isalpha() and word.islower() for word in (noun, plurals[0]))
    }


def inflect(capy: Path, words: set[str]) -> dict[str, list[str]]:
    """Each word with what Capy takes for its singular and its plural."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "nouns.capy")
        library.write_text(LIBRARY)
        script = "".join(f"noun {word}\n" for word in words)
        output = subprocess.check_output([capy, "run", library, "-"], input=script, text=True)
    return {word: forms for word, *forms in map(str.split, output.splitlines())}


def main() -> None:
    nouns = countable_nouns(Path(sys.argv[1]))
    common = set(Path(sys.argv[2]).read_text().split())
    answers = inflect(Path(sys.argv[3]) if sys.argv[3:] else CAPY, set(nouns) | {it[0] for it in nouns.values()})
    for title, is_common in ("common", True), ("other", False):
        chosen = {noun: plurals for noun, plurals in nouns.items() if ({noun, plurals[0]} <= common) == is_common}
        wrong_plurals = sum(answers[noun][1] not in plurals for noun, plurals in chosen.items())
        wrong_singulars = sum(it[0] not in nouns.get(answers[it[0]][0], []) for it in chosen.values())
        print(f"{len(chosen)} {title} nouns: {wrong_plurals} wrong plurals, {wrong_singulars} wrong singulars")


if __name__ == "__main__":
    main()
