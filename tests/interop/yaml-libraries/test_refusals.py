"""Scripts that would give broken output are refused, with words that say what to change."""

import unittest

from hostile import Refused, run

JOB = "workflow w pr; job j;  "
API = 'api "A" 1;'
RESOURCE = API + "resource A; "

# A semicolon stands for a line break.
CASES = {
    "github-actions": {
        "workflow w; job j;  docker": "nothing starts",
        'workflow w schedule="* * * * *"; job j;  docker': "every 5 minutes",
        'workflow w schedule="0 0 32 * *"; job j;  docker': "is no day",
        "workflow w pr paths=./src; job j;  docker": "root",
        "workflow w pr; job j needs=j;  docker": "not declared above",
        "workflow w pr; job j only=tags;  docker": "would never run",
        "workflow w pr; job j os=macos;  store redis 7": "need Linux",
        JOB + "upload a a; job k;  download a": "add that job",
        JOB + ";  ".join(f"matrix {name} 1 2 3 4 5 6 7" for name in "ABC"): "256 runs",
        JOB + "...cache": "spell the step out once",
        JOB + "pages site": "only=main",
        JOB + "setup node 22 24;  docker": "job of its own",
        JOB + "setup go 1;  setup go 2": "one tool twice",
        JOB + "store mysql 9;  env database_url=x": "twice",
        JOB + "use a/b@v1 k=1 K=2": "given twice",
        JOB + 'run "x" secrets=GITHUB_KEY': "GITHUB_",
        JOB + r'run "\x24{{ x }}"': "injection",
    },
    "openapi": {
        API: "no operation",
        'GET /a;api "A" 1': "first line",
        API + "GET /a;GET /a": "declared twice",
        API + "GET /a-b;GET /a/b": "would have the id",
        API + "GET /{a}/{a}": "twice",
        API + "GET /a takes=int": "has no body",
        API + "enum E a,b": "with spaces",
        API + "resource A under=A; x int": "declared above",
        RESOURCE + "id uuid": "already",
        RESOURCE + "x int;enum APage a": "is taken",
        RESOURCE + "x int readonly": "no field to write",
        RESOURCE + "x bool min=1": "fit numbers",
        RESOURCE + "x int min=2 max=1": "swap",
        RESOURCE + 'x int default="1"': "must be one int",
        RESOURCE + "x int min=2 default=1": "outside",
        RESOURCE + "x A filter": "one readable value",
        RESOURCE + "limit int filter": "already",
        API + "GET .": "no path stands above",
        API + "GET /a;GET ../../b": "does not lead to a path",
        API + "GET /a;GET ./b/../c": "does not lead to a path",
        API + "GET /a?b=1": "add a `query`",
        API + "GET /a getOne id=two": "the id already",
        API + "GET /a; ...limit": "spell it out once",
        API + "GET /a; 404;GET /b; ...404; 404": "status is given twice",
        API + "POST /a; body int;POST /b; ...body; body int": "two bodies",
        API + "schema A; x;schema B; x? int; ...x": "declared twice",
        API + "GET /a; 200;  header X-A;schema A; ...X-A": "only a body or a response",
        API + "GET /a; 200;  header string": "in quotes",
        API + "tag T; 404; GET /a": "remove their indent",
        API + "schema A; name: string": "no : after it",
        API + "every query 1": "in braces",
        RESOURCE + "x; GET ./b": "start it with /",
        RESOURCE + "x decimal min=0.01": "give the type `number`",
        RESOURCE + "x decimal min=0 max=9": "give the type `number`",
        RESOURCE + "x min=0.5": "give the type `number`",
        RESOURCE + "x? required": "remove one",
        RESOURCE + "x int[] list": "stands alone",
        RESOURCE + "x [int]": "a list is NAME[]",
        RESOURCE + "x array<int>": "a list is NAME[]",
        RESOURCE + "x int?": "follows a field's name",
        RESOURCE + "x; get": "needs a path",
        RESOURCE + "x; POST": "needs a path",
        RESOURCE + "x; post /b": "in capitals",
        API + "get /a; query b; 200": "in capitals",
        API + "get": "write GET /path",
        API + " GET /a": "remove its indent",
        API + "schema A; x; GET /a": "remove its indent",
        API + "at /a; GET .": "remove its indent",
        API + "GET /:a.json": "in braces",
        API + "GET /a; query id;GET /b/{id}; ...id": "no `path id` stands above",
    },
}


class Refusals(unittest.TestCase):
    def test_each_says_why(self):
        for library, cases in CASES.items():
            for script, words in cases.items():
                with self.subTest(script):
                    with self.assertRaises(Refused) as refusal:
                        run(library, script.replace(";", "\n"))
                    self.assertIn(words, " ".join(str(refusal.exception).split()))
