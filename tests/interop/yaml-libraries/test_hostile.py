"""Text in any free place is refused, or arrives as that text and changes nothing else."""

import unittest

import consumers
from hostile import HARMLESS, Output, feed, strings

WORKFLOW = """
workflow ci pr
  job test
    env A=TEXT B=1
    matrix C first TEXT
    use owner/action@v1 key=TEXT other=1
"""
WORKFLOW_RUN = "workflow ci pr\n  job test\n    run TEXT name=TEXT\n"
OPENAPI = """
api TEXT TEXT TEXT
schema Query TEXT
  q string TEXT default=TEXT
resource Item TEXT
  name string TEXT optional filter
  POST /touch TEXT query=Query
tag Things TEXT
PUT /things TEXT TEXT
  query q? TEXT example=TEXT title=TEXT
  200 TEXT
    sample one TEXT TEXT
POST .
  ...q 200
"""
OPENAPI_ENUM = 'api "A" 1\nenum Kind first TEXT\nGET /kind gives=Kind\n'


def mapped(value, change):
    """A parsed document with `change` applied to each string that is not a key."""
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [mapped(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def parse(output: Output) -> dict:
    return {path: consumers.documents(text) for path, text in output.items()}


class Hostile(unittest.TestCase):
    def stays_text(self, library, template, read=parse, refused=lambda text: False):
        baseline = []

        def check(text: str, output: Output, harmless: Output) -> None:
            baseline[:] = baseline or [read(harmless)]
            self.assertFalse(refused(text))
            self.assertEqual(read(output), mapped(baseline[0], lambda old: text if old == HARMLESS else old))

        self.assertEqual(feed(library, template, check), sum(not refused(text) for text in strings()))

    def test_github_actions(self):
        self.stays_text("github-actions", WORKFLOW)
        self.stays_text("github-actions", WORKFLOW_RUN, refused=lambda text: is_foreign(text) or is_blank(text))

    def test_openapi(self):
        self.stays_text("openapi", OPENAPI)
        self.stays_text("openapi", OPENAPI_ENUM, refused=lambda text: "," in text)


def is_foreign(command: str) -> bool:
    """Of the expressions among the hostile strings, a command may hold only the whole secret."""
    return "${{" in command.replace("${{ secrets.TOKEN }}", "")


def is_blank(text: str) -> bool:
    return not text.strip()
