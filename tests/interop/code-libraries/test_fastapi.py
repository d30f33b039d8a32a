import ast
import builtins
import keyword
import os
import re
import sys
from pathlib import Path

import psycopg
import pytest
from hostile import HARMLESS, Output, feed, run
from pydantic import BaseModel
from sqlalchemy.orm import DeclarativeBase
from support import accepted, example, examples, refusal, save, succeed

EVERY_KIND = """
app kinds
enum size small large s_m
resource teams public=list,read,create,update,delete
  ref members set_null as=lead null unique
  code text min=2 max=2 unique filter sort search
  note text null default="" search
resource members only=delete
  ref teams cascade
resource things only=list,create,read,update
  ref members unique
  ref teams
  ref teams as=rival null
  a email unique filter sort search
  b url filter sort
  c slug filter sort
  d int max=-5 unique filter sort
  e float min=0.5 max=0.6 default=0.5 filter sort
  f money default=9.99 max=100 filter sort
  g bool filter sort
  date date default=today filter sort
  i timestamp null filter sort
  uuid uuid filter unique
  k json null
  l size default=large filter sort
  m timestamp default=now readonly sort filter
  n money default=0 readonly
  action shrink l small
  unique team_id rival_id g
"""
EVERY_TEXT = """
app a TEXT TEXT
resource things TEXT
  a text TEXT default=TEXT
  b text default=TEXT readonly
  c json default={TEXT: TEXT}
"""
ON_POSTGRESQL = """
from fastapi.testclient import TestClient
from app.main import app

with TestClient(app, headers={"X-API-Key": "sixteen-letters-or-more"}) as client:
    book = client.post("/api/v1/books", json={"isbn": "1" * 13, "title": "T", "price": "9.50"}).json()
    order = client.post("/api/v1/orders", json={"book_id": book["id"], "email": "a@example.com", "quantity": 1}).json()
    assert client.post(f"/api/v1/orders/{order['id']}/cancel").json()["status"] == "cancelled"
    assert client.get("/api/v1/orders?status=cancelled").json()["total"] == 1
    assert client.delete(f"/api/v1/books/{book['id']}").status_code == 409
    assert client.post("/api/v1/books", json={"isbn": "2" * 13, "title": "\\0", "price": "1"}).status_code == 422
    nan = client.post("/api/v1/books", content='{"price": NaN}', headers={"Content-Type": "application/json"})
    assert nan.status_code == 422
    assert "/api/v1/books" in client.get("/openapi.json").json()["paths"]
"""


def passes(output: Output, folder: Path, *options: str) -> None:
    save(output, folder)
    strict = ["-W", "error::UserWarning", "-W", "error::sqlalchemy.exc.SAWarning"]
    succeed(sys.executable, "-m", "pytest", "--quiet", "--tb=short", "--maxfail=3", *strict, *options, cwd=folder)


@pytest.mark.parametrize("name", examples("fastapi"))
def test_the_example_passes_its_tests_and_ruff(tmp_path: Path, name: str) -> None:
    passes(example("fastapi", name), tmp_path)
    succeed(sys.executable, "-m", "ruff", "check", "--select=B,E,F,I,W", cwd=tmp_path)
    succeed(sys.executable, "-m", "ruff", "format", "--diff", cwd=tmp_path)


def test_every_kind_passes_its_tests(tmp_path: Path) -> None:
    passes(run("fastapi", EVERY_KIND), tmp_path)
    succeed(sys.executable, "-m", "ruff", "check", "--select=F", cwd=tmp_path)


def test_the_service_runs_on_postgresql(tmp_path: Path, server: str) -> None:
    with psycopg.connect(server, autocommit=True) as db:
        db.execute("CREATE DATABASE bookshop")
    save(example("fastapi", "bookshop"), tmp_path)
    url = server.replace("postgresql:", "postgresql+psycopg:").removesuffix("postgres") + "bookshop"
    settings = {"DATABASE_URL": url, "API_KEY": "sixteen-letters-or-more"}
    succeed(sys.executable, "-c", ON_POSTGRESQL, cwd=tmp_path, env=os.environ | settings)


def test_a_name_that_python_uses_is_refused_or_works(tmp_path: Path) -> None:
    output = run("fastapi", EVERY_KIND)
    used = set(re.findall(r"\w+", output["app/models.py"] + output["app/schemas.py"]))
    known = {*keyword.kwlist, *dir(BaseModel), *dir(DeclarativeBase), *dir(type), *used}
    types = {name for name, value in vars(builtins).items() if isinstance(value, type)}
    candidates = [name for name in known | types if re.fullmatch("[a-z][a-z_]+", name)]
    fields = accepted("fastapi", 'app a\nresource r\n  "NAME" int default=1 filter', candidates)
    classes = [name.lower() for name in used if re.fullmatch("[A-Z][a-z]+", name)]
    resources = accepted("fastapi", "app a\nresource NAMEs\n  a int", {*classes, "none", "model", "router", "schema"})
    # The fields come first, where they can hide a name from the ones after them.
    taken = {"team_id", "rival_id", "member_id", "date", "uuid"}
    lines = "".join(f'  "{name}" int default=1 filter\n' for name in fields if name not in taken)
    script = EVERY_KIND.replace("  ref members unique\n", lines + "  ref members unique\n")
    script += "".join(f"resource {name}s\n  a int\n" for name in resources if name not in ["team", "member", "thing"])
    assert len(fields) > 30 and len(resources) > 10
    passes(run("fastapi", script), tmp_path, "-k", "(test_create and not refuses) or test_update")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("resource a\n  ref b\nresource b\n  x int", "add `null`"),
        ("resource a\n  limit int filter", "already a parameter"),
        ("resource a\n  x int readonly", "needs default="),
        ("resource a\n  x int default=0 min=1", "outside min="),
        ("resource a\n  x money min=0.001", "too many decimals"),
        ("resource a\n  x int\n  action go x y", "not an enum field"),
        ("resource a only=read public=list\n  x int", "leaves out"),
        ("resource book\n  x int\nresource books\n  x int", "second Python class"),
        ("resource docs\n  x int", "rename the resource"),
        ("", "add a `resource`"),
    ],
)
def test_refusals(script: str, words: str) -> None:
    assert words in refusal("fastapi", f"app a\n{script}")


def nodes(output: Output, text: str = HARMLESS) -> list:
    """The syntax trees of all files, with `text` in place of the harmless string."""
    trees = [ast.parse(code.encode()) for name, code in output.items() if name.endswith(".py")]
    return [
        (text if node.value == HARMLESS else node.value) if isinstance(node, ast.Constant) else type(node)
        for tree in trees
        for node in ast.walk(tree)
    ]


def test_hostile_text_stays_text() -> None:
    def check(text: str, output: Output, harmless: Output) -> None:
        assert nodes(output) == nodes(harmless, text)
        assert output["pyproject.toml"] == harmless["pyproject.toml"]

    assert feed("fastapi", EVERY_TEXT, check) > 60
