import os
import re
import subprocess
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest
from hostile import FRAGMENTS, MAIN, Output, feed, run
from psycopg import errors
from support import LIBRARIES, accepted, example, examples, refusal, succeed

RESET = """
    RESET ROLE; DROP SCHEMA IF EXISTS public, tracker, auth CASCADE; CREATE SCHEMA public;
    GRANT USAGE ON SCHEMA public TO PUBLIC;
    CREATE SCHEMA auth; CREATE TABLE auth.users (id uuid PRIMARY KEY);
    CREATE FUNCTION auth.uid() RETURNS uuid RETURN current_setting('app.user')::uuid"""

# All that the server knows of the schema `public`, one fact to a row.
CATALOG = """
    WITH own AS (SELECT *, relname::text AS name FROM pg_class WHERE relnamespace = 'public'::regnamespace)
    SELECT concat_ws(' ', name, relkind, relrowsecurity, relforcerowsecurity) FROM own
    UNION ALL SELECT concat_ws(' ', name, attname, format_type(atttypid, atttypmod), attnotnull, attidentity,
            attgenerated, attcollation::regcollation, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum))
        FROM own JOIN pg_attribute ON attrelid = own.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE relkind = 'r' AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT concat_ws(' ', name, conname, pg_get_constraintdef(c.oid))
        FROM own JOIN pg_constraint c ON conrelid = own.oid
    UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION ALL SELECT p::text FROM pg_policies p
    UNION ALL SELECT pg_get_triggerdef(t.oid) FROM own JOIN pg_trigger t ON tgrelid = own.oid WHERE NOT tgisinternal
    UNION ALL SELECT concat(enumtypid::regtype, array_agg(enumlabel ORDER BY enumsortorder))
        FROM pg_enum GROUP BY enumtypid
    ORDER BY 1"""


@pytest.fixture
def db(server: str) -> Iterator[psycopg.Connection]:
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(RESET)
        yield connection


def value(db: psycopg.Connection, query: str) -> object:
    return db.execute(query).fetchone()[0]


def load(db: psycopg.Connection, script: str) -> None:
    db.execute(run("postgres", script)[MAIN])


def catalog(db: psycopg.Connection) -> list[str]:
    return [fact for (fact,) in db.execute(CATALOG)]


def become(db: psycopg.Connection, role: str) -> None:
    """Goes on as a new role that may read and write all tables, and to which their policies apply."""
    db.execute(f"CREATE ROLE {role} IN ROLE pg_read_all_data, pg_write_all_data; SET ROLE {role}")


@pytest.mark.parametrize("name", examples("postgres"))
def test_psql_runs_the_example_and_foreign_keys_are_indexed(server: str, db: psycopg.Connection, name: str) -> None:
    succeed("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", server, input=example("postgres", name)[MAIN])
    indexed = """
        SELECT bool_and(EXISTS (
            SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[cardinality(conkey)]))
        FROM pg_constraint WHERE contype = 'f'"""
    assert value(db, indexed) is (name != "notes"), "only a `plain` script has keys without an index"


def test_the_shop_keeps_its_rules(db: psycopg.Connection) -> None:
    db.execute(example("postgres", "shop")[MAIN])
    add = "INSERT INTO customers (email, name) VALUES (%s, 'n')"
    db.execute(add, ["a@example.com"])
    with pytest.raises(errors.UniqueViolation):
        db.execute(add, ["A@example.com"])
    with pytest.raises(errors.CheckViolation):
        db.execute(add, ["nobody"])
    assert value(db, "UPDATE customers SET deleted_at = now() RETURNING updated_at > created_at") is True
    db.execute(add, ["a@example.com"])
    db.execute("INSERT INTO products (sku, name, price) VALUES ('k', 'Whistling kettles', 20)")
    assert value(db, "SELECT sku FROM products WHERE search_vector @@ to_tsquery('english', 'kettle')") == "k"


def test_bookings_cannot_overlap(db: psycopg.Connection) -> None:
    db.execute(example("postgres", "bookings")[MAIN])
    db.execute("""
        INSERT INTO hotels (slug) VALUES ('h');
        INSERT INTO rooms (hotel_id, number, beds) VALUES (1, '1', 2);
        INSERT INTO guests (email, name) VALUES ('g@example.com', 'g')""")
    book = "INSERT INTO bookings (room_id, guest_id, arrives, departs) SELECT 1, id, %s, %s FROM guests"
    db.execute(book, ["2030-01-01", "2030-01-05"])
    db.execute(book, ["2030-01-05", "2030-01-06"])
    with pytest.raises(errors.ExclusionViolation):
        db.execute(book, ["2030-01-02", "2030-01-03"])


def test_a_tenant_sees_only_its_rows(db: psycopg.Connection) -> None:
    db.execute(example("postgres", "tracker")[MAIN])
    db.execute("""
        INSERT INTO tracker.organisations (slug) VALUES ('a'), ('b');
        INSERT INTO tracker.projects (organisation_id, slug) SELECT id, slug FROM tracker.organisations;
        CREATE ROLE reader IN ROLE pg_read_all_data;
        SET ROLE reader""")
    assert value(db, "SELECT count(*) FROM tracker.projects") == 0
    db.execute("SELECT set_config('app.tenant_id', id::text, false) FROM tracker.organisations WHERE slug = 'b'")
    assert value(db, "SELECT array_agg(slug) FROM tracker.projects") == ["b"]


def test_a_tenant_cannot_point_at_the_rows_of_another(db: psycopg.Connection) -> None:
    tables = "".join(f"table {name}\n  org int\n  ref tags set_null null\n  tenant org\n" for name in ["notes", "tags"])
    load(db, f"{tables}link notes tags")
    db.execute("""
        INSERT INTO tags (org) VALUES (1), (2);
        INSERT INTO notes (org, tag_id) VALUES (1, 1), (2, 2);
        INSERT INTO note_tags VALUES (1, 1), (2, 2);
        CREATE ROLE writer IN ROLE pg_read_all_data, pg_write_all_data;
        SET ROLE writer;
        SET app.tenant_id = 1""")
    assert value(db, "SELECT array_agg(note_id) FROM note_tags") == [1]
    with pytest.raises(errors.ForeignKeyViolation):
        db.execute("UPDATE notes SET tag_id = 2")
    with pytest.raises(errors.InsufficientPrivilege):
        db.execute("INSERT INTO note_tags VALUES (1, 2)")
    db.execute("DELETE FROM tags")
    assert db.execute("SELECT org, tag_id FROM notes").fetchall() == [(1, None)]


@pytest.mark.parametrize("mode", ["", "plain", "rerunnable"])
def test_a_row_has_the_tenant_of_the_rows_that_it_refers_to(db: psycopg.Connection, mode: str) -> None:
    script = """
table notes id=int
  org int
  tenant org
table comments id=int
  ref notes not null
  ref tags null
  ref comments null as=parent
table votes id=int
  comment int not null
  foreign comment references=comments
  policy all for=all using=true
table drafts rls
  ref notes not null
table mirrors shared
  ref notes
table tags id=int
  org int
  tenant org
table words id=int
link comments words
seed notes org
  row 1
  row 2
seed tags org
  row 1
  row 2"""
    load(db, mode + script)
    db.execute("""
        INSERT INTO comments (note_id) VALUES (1), (2); INSERT INTO votes (comment) VALUES (1), (2);
        INSERT INTO drafts (note_id) VALUES (1); INSERT INTO mirrors (note_id) VALUES (1), (2);
        INSERT INTO words DEFAULT VALUES; INSERT INTO comment_words VALUES (1, 1), (2, 1)""")
    become(db, f"commenter_{mode}")

    def counts() -> list[object]:
        tables = ["comments", "votes", "comment_words", "drafts", "mirrors"]
        return [value(db, f"SELECT count(*) FROM {table}") for table in tables]

    assert counts() == [0, 0, 0, 0, 2]
    db.execute("SET app.tenant_id = 2")
    assert counts() == [1, 1, 1, 0, 2]
    assert value(db, "UPDATE comments SET tag_id = 2 RETURNING note_id") == 2
    for change in ["comments SET note_id = 1", "comments SET tag_id = 1", "votes SET comment = 1"]:
        with pytest.raises(errors.InsufficientPrivilege):
            db.execute(f"UPDATE {change}")


LOOSE_KEYS = """
table orgs id=int
  tenant id
table projects id=int
  ref orgs not null
  ref orgs null as=partner
  ref tasks set_null null as=pinned
  Lead int null
  foreign Lead references=steps deferred
  tenant org_id
table tasks id=int
  ref projects not null
  ref tasks null as=parent
  ref steps null as=next
table steps id=int
  ref tasks not null
table bills id=int
  org int
  ref steps null
  tenant org
"""


@pytest.mark.parametrize("mode", ["", "plain", "rerunnable", "schema tracker"])
def test_no_key_leads_to_another_tenant(db: psycopg.Connection, mode: str) -> None:
    load(db, mode + LOOSE_KEYS)
    home = "tracker" if "tracker" in mode else "public"
    db.execute(f"""
        SET search_path = {home};
        INSERT INTO orgs VALUES (DEFAULT), (DEFAULT); INSERT INTO projects (org_id) VALUES (1), (2);
        INSERT INTO tasks (project_id) VALUES (1), (2); INSERT INTO steps (task_id) VALUES (1), (2);
        INSERT INTO bills (org) VALUES (1), (2); RESET search_path""")
    become(db, f"planner_{mode.replace(' ', '_')}")
    db.execute("SET app.tenant_id = 1")
    keys = {"projects": ["partner_id", "pinned_id", '"Lead"'], "tasks": ["parent_id", "next_id"], "bills": ["step_id"]}
    for table, columns in keys.items():
        for column in columns:
            with pytest.raises(errors.ForeignKeyViolation):
                db.execute(f"UPDATE {home}.{table} SET {column} = 2")
            for own in ["1", "NULL"]:
                assert db.execute(f"UPDATE {home}.{table} SET {column} = {own}").rowcount == 1
    db.execute(f"SET search_path = {home}")
    with pytest.raises(errors.ForeignKeyViolation):
        db.execute("INSERT INTO bills (org, step_id) VALUES (1, 2)")
    # A row may still come later in its statement or, for a deferred key, in its transaction.
    db.execute("INSERT INTO tasks (project_id, parent_id) VALUES (1, 4), (1, 3)")
    db.execute('BEGIN; UPDATE projects SET "Lead" = 3, pinned_id = 3; INSERT INTO steps (task_id) VALUES (1); COMMIT')
    db.execute("DELETE FROM tasks WHERE id > 2")
    assert value(db, "SELECT pinned_id FROM projects") is None


def test_a_bare_label_with_a_hyphen_is_a_default(db: psycopg.Connection) -> None:
    load(db, "enum s draft in-review\ntable t\n  a s default=in-review")
    assert value(db, "INSERT INTO t DEFAULT VALUES RETURNING a") == "in-review"


def test_every_kind_takes_its_default(db: psycopg.Connection) -> None:
    defaults = {
        **{"text": '""', "email": '"a@b.c"', "url": '"https://a.b"', "slug": "a", "currency": "EUR", "bool": "false"},
        **{"smallint": "-3", "int": "0", "bigint": "9007199254740993", "money": "9.99", "decimal": "0.0000001"},
        **{"float": "2.5", "date": "today", "timestamp": "now", "time": '"23:59"', "interval": '"30 days"'},
        **{"uuid": "random", "json": "[1]"},
    }
    columns = "".join(f"  a_{kind} {kind} default={default} index\n" for kind, default in defaults.items())
    load(db, f"table t\n{columns}  b bytes null unique\n  c inet array index")
    assert value(db, "INSERT INTO t DEFAULT VALUES RETURNING a_bigint") == 9007199254740993


def test_interval_is_written_without_quotes() -> None:
    assert "a interval NOT NULL" in run("postgres", "table t\n  a interval")[MAIN]


def test_the_servers_keywords_work_as_names(db: psycopg.Connection) -> None:
    words = value(db, "SELECT array_agg(word) FROM pg_get_keywords()")
    table = 'table {0}\n  "{0}" text unique max=9\n  ref {0} null as=p\n  check p_id != id\n'
    table += '  search "{0}"\n  index "{0}" id\n'
    load(db, "".join(map(table.format, words)))
    assert value(db, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == len(words)


def test_an_enum_never_loses_to_a_built_in_type(db: psycopg.Connection) -> None:
    types = "SELECT array_agg(typname::text) FROM pg_type WHERE typnamespace = 11 AND typname !~ '^(_|pg_)'"
    names = accepted("postgres", "enum NAME a", [*value(db, types), "serial", "integer", "boolean", "user", "real"])
    script = "".join(f"enum {name} a\ntable of_{name}\n  c {name} default=a\n" for name in names)
    load(db, script)
    enums = "SELECT count(*) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attname = 'c' AND typtype = 'e'"
    assert value(db, enums) == len(names) > 0


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("table t\n  xmin int", "system column"),
        ("table t\n  a int\n  a text", "already has a column `a`"),
        ("table t\n  a int\n  index b", "the columns of `t` are"),
        ("table t\n  a int null\n  primary a", "remove its `null`"),
        ("table t\n  a int\n  b int\n  primary a b\ntable u\n  ref t", "use `foreign`"),
        ("table t\n  a int\ntable u\n  ref t to=a", "has no key on a"),
        ("table t\n  a email unique\ntable u\n  ref t to=a", "has no key on a"),
        ("table t\n  a text\n  foreign a references=t", "differ in type"),
        ("table t\n  ref t column=a primary", "only at other refs"),
        ("table a.t\n  a int", "`external`"),
        ("table t\n  a int\nplain", "above the first table"),
        ("table t\n  o int\n  tenant o\ntable u\n  ref t null", "make this key not null"),
        ("table u\n  ref t\ntable t\n  o int\n  tenant o", "move `t` above it"),
        ("table t shared\n  o int\n  tenant o", "not `shared`"),
        (
            "table t\n  o int\n  tenant o\n  policy p for=all using=id in (select t_id from u)\ntable u\n  ref t",
            "a `tenant` of its own",
        ),
        ("table t\n  ref t set_null", "add `null`"),
        ("table t\n  a smallint default=40000", "does not fit"),
        ("table t\n  a int default=0 min=1", "outside min="),
        ("table t\n  a money default=0.004 min=0.001", "decimals"),
        ("table t\n  a money default=19.999", "does not fit"),
        ("table t\n  a money default=10000000000", "does not fit"),
        ("table t\n  a numeric(4,1) default=1000", "does not fit"),
        ("table t\n  a numeric(4) default=1e-7", "does not fit"),
        ("table t\n  a int min=0.2 max=0.8", "decimals"),
        ("table t\n  a text max=2.5", "decimals"),
        ("table t\n  a smallint min=40000", "does not fit"),
        ("table t\n  a varchar(2) default=abc", "too long"),
        ("table t\n  a int\n  unique a a", "each once"),
        ("table t\n  a int(3)", "does not take"),
        ("table t\n  a int default=2024-01-01", "must be a number"),
        ("table t\n  a date default=yesterday", "like 2030-01-31"),
        ('table t\n  a json default="{oops"', "JSON"),
        ("table t\n  a money\nseed t a\n  row 1.005", "does not fit"),
        ("table t\n  a int\n  b int\nseed t a\n  row 1", "add it to this seed"),
        ("table t\n  a int\nseed t a\n  row 1 2", "one value for each"),
        ('table t\n  a text\n  check a = "open"', "single quotes"),
        ("table t\n  a text default=pg_read_file('x')", "risk `sql`"),
        ("table t\n  a int\n  check a > 0); drop table t", "expected"),
        ("table t\n  a int\n  check a / * a > 0", "one operator"),
        ("table t\n  a int\n  policy p for=insert using=a > 0", "takes check="),
        ("sql\n  SELECT 1\nend", "risk `sql`"),
        ("table t\n  a e default=z\nenum e x y", "one of: x, y"),
        ("table t\n  a int\n  b date\n  check a < b", "cannot compare"),
        ("table t id=uuid\n  a int\ntable u\n  ref t\n  ref u\n  check t_id != u_id", "cannot compare"),
        ("table t\n  a int\n  search a", "text columns"),
        ("enum t a\ntable t\n  a int", "already the name"),
        ("table t\n  a int\ntable t_pkey\n  a int", "rename it"),
        ("table t\n  a int unique\ntable t_a_key\n  a int", "rename the table"),
    ],
)
def test_refusals(script: str, words: str) -> None:
    assert words in refusal("postgres", script)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ('json default="{}"', {}),
        ("""json default='[1, {"a": null}]'""", [1, {"a": None}]),
        ("json default=word", "word"),
        ("json default={lang: en-US}", {"lang": "en-US"}),
        ("text default=en-US", "en-US"),
        ("text default=007", "007"),
        ("decimal default=0.12345678901234567890", Decimal("0.12345678901234567890")),
        ("money default=19.990 min=0.01 max=19.99", Decimal("19.99")),
        ("numeric(2,2) default=0.25", Decimal("0.25")),
        ("real default=0.1 max=0.1", 0.1),
        ('text[] default=[a, "b c"]', ["a", "b c"]),
        ("int default=(2 + 3) * 4", 20),
        ("int primary key default=greatest(4, -7)", 4),
        ("bool default=(1 IS NOT NULL AND NOT false)", True),
        ("text default=upper('it''s') || '!'", "IT'S!"),
        ("bool default=(1 in (1, 2) and not 'a' like 'b%' and null is null)", True),
    ],
)
def test_a_default_is_the_value_that_was_meant(db: psycopg.Connection, column: str, expected: object) -> None:
    load(db, f"table t\n  a {column}")
    assert value(db, "INSERT INTO t DEFAULT VALUES RETURNING a") == expected


@pytest.mark.parametrize("key", ["unique org email", "primary org email", "index org email unique"])
def test_an_email_ignores_case_in_any_key(db: psycopg.Connection, key: str) -> None:
    load(db, f"table t\n  org int\n  email email\n  {key}")
    db.execute("INSERT INTO t (org, email) VALUES (1, 'a@b.c'), (2, 'A@b.c')")
    with pytest.raises(errors.UniqueViolation):
        db.execute("INSERT INTO t (org, email) VALUES (1, 'A@b.c')")


def test_a_plain_script_gives_what_the_same_sql_gives(db: psycopg.Connection) -> None:
    db.execute("""
        CREATE TABLE "Teams" (code char(3) PRIMARY KEY, "shortName" varchar(9) COLLATE "C" UNIQUE, kit json);
        CREATE TABLE games (
            id serial, day timestamp(0) NOT NULL DEFAULT current_timestamp, fee money CHECK (fee >= (0)::money),
            home char(3) REFERENCES "Teams" ON DELETE CASCADE, away varchar(9), user_id uuid REFERENCES auth.users,
            CONSTRAINT game_key PRIMARY KEY (id, day),
            CONSTRAINT guest FOREIGN KEY (away) REFERENCES "Teams" ("shortName") ON UPDATE CASCADE);
        CREATE INDEX late ON games (day DESC NULLS LAST, (id % 7)) INCLUDE (home) WHERE away IS NOT NULL;
        ALTER TABLE games ENABLE ROW LEVEL SECURITY;
        CREATE POLICY "Own games" ON games FOR UPDATE TO pg_monitor USING (user_id = auth.uid()) WITH CHECK (id > 0)""")
    expected = catalog(db)
    db.execute(RESET)
    script = """
plain
table auth.users external id=uuid
table games
  id serial
  day timestamp(0) not null default=current_timestamp
  fee money min=0
  ref Teams cascade column=home
  away varchar(9)
  ref auth.users
  primary id day name=game_key
  foreign away references=Teams to=shortName update=cascade name=guest
  index day desc nulls last, (id % 7) include=home where=away name=late
  policy "Own games" for=update to=pg_monitor using=user_id = auth.uid() check=id > 0
table Teams
  code char(3) primary
  shortName varchar(9) collate=C unique
  kit json"""
    load(db, script)
    assert catalog(db) == expected


def test_the_notes_keep_their_rules(db: psycopg.Connection) -> None:
    db.execute(example("postgres", "notes")[MAIN])
    db.execute("""
        INSERT INTO auth.users VALUES (gen_random_uuid()), (gen_random_uuid());
        INSERT INTO workspaces (owner_id, plan, name) SELECT id, 'free', 'Home' FROM auth.users;
        INSERT INTO notes (workspace_id, number, title) SELECT id, 1, 'Milk' FROM workspaces""")
    with pytest.raises(errors.UniqueViolation, match="one_name_for_each_owner"):
        db.execute("INSERT INTO workspaces (owner_id, plan, name) SELECT id, 'free', 'HOME' FROM auth.users")
    again = "INSERT INTO notes (workspace_id, number, title, archived) SELECT id, 2, 'MILK', %s FROM workspaces"
    with pytest.raises(errors.UniqueViolation, match="live_titles"):
        db.execute(again, [False])
    db.execute(again, [True])
    db.execute("SELECT set_config('app.user', min(id::text), false) FROM auth.users")
    become(db, "author")
    assert value(db, "SELECT count(*) FROM notes") == 2


def test_a_policy_does_not_open_other_tenants(db: psycopg.Connection) -> None:
    table = "table t\n  org int\n  open bool\n  tenant org\n  policy p for=select using=open\n"
    load(db, table + "seed t org open\n  row 1 true\n  row 1 false\n  row 2 true")
    become(db, "member")
    db.execute("SET app.tenant_id = 1")
    assert value(db, "SELECT array_agg(id) FROM t") == [1]


@pytest.mark.parametrize("name", examples("postgres"))
def test_a_rerunnable_schema_runs_twice(db: psycopg.Connection, name: str) -> None:
    script = (LIBRARIES / "postgres" / "examples" / f"{name}.postgres").read_text()
    script = re.sub(r"(?m)^(rerunnable|schema .*)$", "", script)
    script += "table a id=int\n  n int\nseed a id n\n  row 7 1\n"
    load(db, script)
    expected = catalog(db)
    db.execute(RESET)
    for _ in range(2):
        load(db, script + "rerunnable")
        assert catalog(db) == expected
    assert value(db, "INSERT INTO a (n) SELECT count(*) FROM a RETURNING ARRAY[id, n]") == [8, 1]


def test_own_sql_runs_where_the_risk_is_allowed(db: psycopg.Connection) -> None:
    script = """
table t
  a int default=answer()
  end date null
sql
  CREATE VIEW v AS SELECT a FROM t -- no semicolon;
end
sql first
  CREATE FUNCTION answer() RETURNS int LANGUAGE plpgsql AS $$
  begin
    return 42;
  end
  $$;
end"""
    capy = Path(os.environ["CAPY_BIN"], "capy")
    db.execute(succeed(capy, "run", LIBRARIES / "postgres" / "lib.capy", "-", "--allow-risk=sql", input=script))
    db.execute("INSERT INTO t DEFAULT VALUES")
    assert value(db, "SELECT a FROM v") == 42


def test_the_documented_migration_keeps_the_rows(server: str, db: psycopg.Connection, tmp_path: Path) -> None:
    old = (LIBRARIES / "postgres" / "examples" / "shop.postgres").read_text()
    load(db, old)
    db.execute("INSERT INTO products (sku, name, price) VALUES ('k', 'Kettle', 20)")
    added = "  weight numeric(6,2) default=1 min=0\n  index lower(name) where=weight > 2\n"
    new = old.replace("  stock int min=0 default=0\n", added).replace("shipped cancelled", "shipped cancelled lost")
    new += "table reviews\n  ref products cascade\n  stars int min=1 max=5\n  policy good for=select using=stars > 3\n"
    new += LOOSE_KEYS
    (tmp_path / "shop.postgres").write_text(new)
    manual = (LIBRARIES.parent / "docs" / "libraries" / "postgres.md").read_text()
    [commands] = re.findall(r"(?s)```sh\n(.*?)```", manual)
    folders = [os.environ["CAPY_BIN"], str(Path(sys.executable).parent), os.environ["PATH"]]
    wanted = server.removesuffix("postgres") + "wanted"
    variables = {"PATH": os.pathsep.join(folders), "CAPY_LIBS": str(LIBRARIES), "LIVE": server, "WANTED": wanted}
    db.execute("DROP SCHEMA auth CASCADE; ALTER TYPE order_status ADD VALUE 'lost'")
    succeed("bash", "-e", "-c", commands, cwd=tmp_path, env=variables, stdin=subprocess.DEVNULL)
    assert db.execute("SELECT sku, weight FROM products").fetchall() == [("k", 1)]
    migrated = catalog(db)
    db.execute(RESET)
    load(db, new)
    assert migrated == catalog(db)


def test_hostile_text_in_expressions_and_seeds_stays_text(db: psycopg.Connection) -> None:
    def check(text: str, output: Output, _: Output) -> None:
        db.execute(RESET)
        db.execute(output[MAIN])
        db.execute("INSERT INTO t DEFAULT VALUES")
        assert value(db, "SELECT array_agg(a) FROM t") == [text, text]
        assert value(db, "SELECT policyname FROM pg_policies") == text

    table = "rerunnable\ntable t\n  a text default=TEXT\n  policy TEXT for=all using=true\n"
    assert feed("postgres", table + "seed t a\n  row TEXT", check, texts=FRAGMENTS[:16]) > 12
    for text in ["'; drop table t; --", "$$", "/* é", '"']:
        db.execute(RESET)
        load(db, "table t\n  a text default=concat('{}')".format(text.replace("'", "''")))
        assert value(db, "INSERT INTO t DEFAULT VALUES RETURNING a") == text


def test_hostile_text_stays_text(db: psycopg.Connection) -> None:
    def check(text: str, output: Output, _: Output) -> None:
        db.execute(RESET)
        db.execute(output[MAIN])
        row = (
            "INSERT INTO t DEFAULT VALUES RETURNING a, b, obj_description('t'::regclass), col_description(tableoid, 2)"
        )
        assert db.execute(row).fetchone() == (text, {text: text}, text or None, text or None)

    assert feed("postgres", "table t TEXT\n  a text TEXT default=TEXT\n  b json default={TEXT: TEXT}", check) > 60


def test_hostile_enum_values_stay_text(db: psycopg.Connection) -> None:
    def check(text: str, output: Output, _: Output) -> None:
        db.execute(RESET)
        db.execute(output[MAIN])
        assert value(db, "INSERT INTO t DEFAULT VALUES RETURNING a::text") == text

    assert feed("postgres", "enum e TEXT\ntable t\n  a e default=TEXT", check) > 0
