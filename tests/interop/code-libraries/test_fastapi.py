import ast
import builtins
import keyword
import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import psycopg
import pytest
from hostile import HARMLESS, Output, feed, run
from pydantic import BaseModel
from sqlalchemy.orm import DeclarativeBase
from support import LIBRARIES, accepted, example, examples, refusal, save, succeed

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
  o json default={a: "it's: 5%"}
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
  c json null default={TEXT: TEXT}
"""
LIBRARY = """
app lending prefix=/api
resource tools
  name text search unique
  bought date null sort
  notes json null
resource loans
  ref tools cascade
"""
CHANGED = LIBRARY.replace(" unique", "").replace(
    "resource loans", "  worn bool default=false\n  seen timestamp default=now\n  ref shelves null\nresource loans"
)
CHANGED += "resource shelves\n  code slug unique\n"
BY_HAND = """
from fastapi import HTTPException
from app import crud, models

@router.get("/tools/motto")
def motto() -> str:
    return "lend"

@crud.before("create", models.Loan)
def lend_once(db, loan):
    if db.query(models.Loan).filter_by(tool_id=loan.tool_id).count():
        raise HTTPException(409, "out")
"""
CLIENT = """
import os
from fastapi.testclient import TestClient
from app.main import app

client = TestClient(app, headers={"X-API-Key": os.environ["API_KEY"]}).__enter__()
add = lambda name, **more: client.post("/api/tools", json={"name": name, **more})
names = lambda **params: [row["name"] for row in client.get("/api/tools", params=params).json()["items"]]
"""
FIRST_DAY = """
for name in ["Éclair", "οδος", "ЁЖ (1.5%)", "E\\u0301tau"]:
    assert add(name).status_code == 201
for q, name in [("éclair", "Éclair"), ("ΟΔΟΣ", "οδος"), ("ёж (1.5%", "ЁЖ (1.5%)"), ("étau", "E\\u0301tau")]:
    assert names(q=q) == [name], (q, names(q=q), names())
assert names(q=".*") == names(q="_") == names(q="\\\\") == []
assert add("Éclair").status_code == 409 and add("\\0").status_code == 422
nan = '{"name": "n", "notes": {"a": NaN}}'
assert client.post("/api/tools", content=nan, headers={"Content-Type": "application/json"}).status_code == 422
gone = add("saw", bought="2020-01-01").json()["id"]
assert names(sort="bought")[0] == names(sort="-bought")[0] == "saw"
assert client.delete(f"/api/tools/{gone}").status_code == 204
assert add("axe").json()["id"] == gone + 1
assert client.delete(f"/api/tools/{gone + 1}").status_code == 204
assert client.post("/api/loans", json={"tool_id": 1}).status_code == 201
print(gone + 1)
"""
SECOND_DAY = """
assert client.get("/api/tools/motto").json() == "lend"
assert client.get("/api/tools/motto", headers={"X-API-Key": "wrong"}).status_code == 401
assert client.get("/api/tools/1").json()["worn"] is False
assert client.post("/api/loans", json={"tool_id": 1}).json() == {"detail": "out"}
assert client.post("/api/shelves", json={"code": "a"}).status_code == 201
print(add("Éclair", shelf_id=1).json()["id"])
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request: pytest.FixtureRequest, tmp_path: Path):
    def create() -> str:
        name = f"service_{uuid.uuid4().hex}"
        if request.param == "sqlite":
            return f"sqlite:///{tmp_path}/{name}.db"
        server = request.getfixturevalue("server")
        with psycopg.connect(server, autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
        return server.replace("postgresql:", "postgresql+psycopg:").removesuffix("postgres") + name

    return create


def passes(output: Output, folder: Path, *options: str) -> None:
    save(output, folder)
    strict = ["-W", "error::UserWarning", "-W", "error::sqlalchemy.exc.SAWarning"]
    succeed(sys.executable, "-m", "pytest", "--quiet", "--tb=short", "--maxfail=3", *strict, *options, cwd=folder)


@pytest.mark.parametrize("name", examples("fastapi"))
def test_the_example_passes_its_tests_and_ruff(tmp_path: Path, name: str) -> None:
    passes(example("fastapi", name), tmp_path)
    succeed(sys.executable, "-m", "ruff", "check", "--select=B,E,F,I,W", cwd=tmp_path)
    succeed(sys.executable, "-m", "ruff", "format", "--diff", cwd=tmp_path)


def test_every_kind_passes_its_tests(tmp_path: Path, new_database, monkeypatch: pytest.MonkeyPatch) -> None:
    url = new_database()
    monkeypatch.setenv("TEST_DATABASE_URL", url if url.startswith("postgresql") else "")
    passes(run("fastapi", EVERY_KIND), tmp_path, "-k", "not refuses")
    succeed(sys.executable, "-m", "ruff", "check", "--select=F", cwd=tmp_path)


def test_a_service_keeps_its_rows_and_own_code_over_a_change(tmp_path: Path, new_database) -> None:
    env = os.environ | {"DATABASE_URL": new_database(), "API_KEY": "sixteen-letters-or-more"}

    def python(*arguments: str) -> str:
        return succeed(sys.executable, *arguments, cwd=tmp_path, env=env)

    def generate(script: str) -> None:
        (tmp_path / "api.fastapi").write_text(script)
        capy = Path(os.environ["CAPY_BIN"], "capy")
        succeed(capy, "run", LIBRARIES / "fastapi/lib.capy", "api.fastapi", "--out-dir", ".", cwd=tmp_path)

    generate(LIBRARY)
    last_id = int(python("-c", CLIENT + FIRST_DAY))
    for name, text in {"app/custom.py": BY_HAND, "pyproject.toml": "# mine\n"}.items():
        with (tmp_path / name).open("a") as file:
            file.write(text)
    generate(CHANGED)
    assert (tmp_path / "pyproject.toml").read_text().endswith("# mine\n")
    early = subprocess.run([sys.executable, "-c", CLIENT], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "The database lacks" in early.stderr
    python("-m", "alembic", "revision", "--autogenerate")
    python("-m", "alembic", "upgrade", "head")
    python("-m", "alembic", "check")
    assert int(python("-c", CLIENT + SECOND_DAY)) > last_id
    env["DATABASE_URL"] = new_database()
    python("-m", "alembic", "upgrade", "head")
    python("-m", "alembic", "check")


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


def test_an_enum_value_may_be_called_true() -> None:
    output = run("fastapi", "app a\nenum answer true unsure\nresource polls\n  reply answer default=true")
    assert "reply: enums.Answer = enums.Answer.TRUE" in output["app/schemas.py"]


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
