"""What the openapi library makes of repeated names, of references, and of spellings from other tools."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from consumers import documents
from hostile import MAIN, Refused, run

LIBRARY = Path(__file__).resolve().parents[3] / "libraries/openapi/lib.capy"
API = 'api "A" 1;'
MISSING = '{"$ref": "#/definitions/Missing"}'


def made(script: str) -> dict:
    """A semicolon stands for a line break."""
    [document] = documents(run("openapi", script.replace(";", "\n"))[MAIN])
    return document


def imported(document: dict) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(document, file)
        file.flush()
        command = [Path(os.environ["CAPY_BIN"]) / "capy", "import", LIBRARY, file.name]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Repeats(unittest.TestCase):
    ABOVE = API + 'GET /a/{id}; path id int "Of the path.";GET /b; query id "Of the query.";'

    def test_the_path_decides_which_parameter_is_meant(self):
        for lines, path, place in [
            ("GET /c/{id}; ...id", "/c/{id}", "path"),
            ("GET ./{id}; ...id", "/b/{id}", "path"),
            ("tag T path=/c/{id};GET /d; ...id", "/c/{id}/d", "path"),
            ("tag T path=/c/{id}; GET /d;  ...id", "/c/{id}/d", "path"),
            ("tag T path=/c/{id}; ...id;GET /d", "/c/{id}/d", "path"),
            ("GET /c/{id}; path id;GET /d; ...id", "/d", "query"),
        ]:
            with self.subTest(lines):
                [parameter] = made(self.ABOVE + lines)["paths"][path]["get"]["parameters"]
                self.assertEqual((parameter["in"], parameter["description"]), (place, f"Of the {place}."))

    def test_an_import_repeats_both_without_set_lines(self):
        more = 'GET /c/{id}; ...id;GET /d; ...id;GET /e/{id}; ...id; query id "Of the query."'
        document = made(f"plain;{self.ABOVE}{more}")
        script = imported(document)
        self.assertEqual(made(script), document)
        self.assertEqual((script.count("...id"), script.count("set ")), (3, 0))


class References(unittest.TestCase):
    def test_data_may_hold_any_reference(self):
        schema = f"{{properties: {{a: {MISSING}}}}}"
        for lines in [
            f"GET /a; 200 example={MISSING}",
            f"GET /a; 200;  sample one [{schema}]",
            f"example One {schema};GET /a",
            f"schema S; a object default={MISSING} example={schema} enum={MISSING};GET /a",
            f"schema S; set const={MISSING} examples=[{MISSING}];GET /a",
        ]:
            with self.subTest(lines):
                self.assertIn("#/definitions/Missing", json.dumps(made(API + lines)))

    def test_a_name_that_looks_like_data_hides_no_reference(self):
        deep = "{items: " * 40 + MISSING + "}" * 40
        for lines in [
            f"GET /a; set responses.default {MISSING}",
            f"GET /a; 200 example={MISSING};  set headers.example {MISSING}",
            f"GET /a; 200 int;  set media.examples.value {MISSING}",
            f"schema S; set properties.example {MISSING};GET /a",
            f"schema S; set properties.properties.properties.default {MISSING};GET /a",
            f"schema S; set items {deep};GET /a",
            'external example "#/definitions/Missing";GET /a',
            f"GET /a;set paths[/b] {MISSING}",
            f"GET /a;set x-logo {MISSING}",
        ]:
            with self.subTest(lines), self.assertRaisesRegex(Refused, "`broken-ref`"):
                made(API + lines)

    def test_a_reference_may_hold_any_character(self):
        name = r"a<\"b\\"
        script = f'schema S; set properties {{"{name}": {{}}}};external T "#/components/schemas/S/properties/{name}"'
        self.assertIn("T", made(f"{API}{script};GET /a")["components"]["schemas"])
        with self.assertRaisesRegex(Refused, "`broken-ref`"):
            made(f"{API}{script.replace('S/', 'T/')};GET /a")


class Spellings(unittest.TestCase):
    def test_each_means_what_the_usual_one_does(self):
        for typed, usual in {
            "GET /users/:id; path id int;GET ./to/<x>": "GET /users/{id}; path id int;GET ./to/{x}",
            "tag T path=/:org;GET /a": "tag T path=/{org};GET /a",
            "resource R; a; GET /:b": "resource R; a; GET /{b}",
            'GET /a; query b required; 200 int[] "C"': 'GET /a; query b; 200 int "C" list',
            "schema S; a? string[] min=1;GET /a": "schema S; a? list min=1;GET /a",
            "PUT /a takes=int[] gives=url[]": "PUT /a gives=url list; body int list",
        }.items():
            with self.subTest(typed):
                self.assertEqual(made(API + typed), made(API + usual))

    def test_a_colon_stays_within_a_step_and_after_plain(self):
        self.assertEqual(list(made(API + "POST /a:batch")["paths"]), ["/a:batch"])
        self.assertEqual(list(made(f"plain;{API}GET /:a")["paths"]), ["/:a"])

    def test_required_wins_over_a_default_and_partial(self):
        document = made(f"plain;{API}schema S partial; a required; b; c int required default=1;schema T; ...a? c")
        self.assertEqual([it["required"] for it in document["components"]["schemas"].values()], [["a", "c"], ["c"]])
        self.assertNotIn("set ", imported(document))

    def test_a_decimal_from_zero_has_no_sign(self):
        schema = made(API + "schema S decimal min=0;GET /a")["components"]["schemas"]["S"]
        self.assertEqual(schema, {"type": "string", "pattern": r"^[0-9]+(\.[0-9]+)?$"})

    def test_a_field_may_have_the_name_of_a_method(self):
        schema = made(API + "resource R; post R; delete bool; get string; options")["components"]["schemas"]["RCreate"]
        self.assertEqual(schema["required"], ["post", "delete", "get", "options"])
