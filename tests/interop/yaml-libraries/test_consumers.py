"""Every example, and scripts for the options that no example needs, must satisfy the real consumer."""

import unittest
from pathlib import Path

from consumers import CONSUMERS
from hostile import run

HERE = Path(__file__).resolve().parent
LIBRARIES = HERE.parents[2] / "libraries"

# For each library, one change that its consumer must notice.
DAMAGE = {
    "github-actions": ("runs-on:", "run-on:"),
    "openapi": ("in: path", "in: nowhere"),
}


class Consumers(unittest.TestCase):
    def test_examples(self):
        for library, consume in CONSUMERS.items():
            scripts = sorted((LIBRARIES / library / "examples").glob(f"*.{library}"))
            scripts = [script for script in scripts if script.with_suffix(".expected").exists()]
            self.assertGreaterEqual(len(scripts), 3)
            for script in scripts:
                with self.subTest(script.name):
                    consume(run(library, script.read_text()))

    def test_rare_options(self):
        for library, consume in CONSUMERS.items():
            with self.subTest(library):
                consume(run(library, (HERE / "scripts" / f"rare.{library}").read_text()))

    def test_consumers_notice_damage(self):
        for library, (good, bad) in DAMAGE.items():
            output = run(library, (HERE / "scripts" / f"rare.{library}").read_text())
            with self.subTest(library), self.assertRaisesRegex(Exception, bad.split()[-1].rstrip(":")):
                CONSUMERS[library]({path: text.replace(good, bad) for path, text in output.items()})
