from collections.abc import Iterator

import psycopg
import pytest
from hostile import MAIN, Output, feed, run
from psycopg import errors
from support import accepted, example, examples, refusal, succeed

RESET = "RESET ROLE; DROP SCHEMA IF EXISTS public, tracker CASCADE; CREATE SCHEMA public"


@pytest.fixture
def db(server: str) -> Iterator[psycopg.Connection]:
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(RESET)
        yield connection


def value(db: psycopg.Connection, query: str) -> object:
    return db.execute(query).fetchone()[0]


@pytest.mark.parametrize("name", examples("postgres"))
def test_psql_runs_the_example_and_foreign_keys_are_indexed(server: str, db: psycopg.Connection, name: str) -> None:
    succeed("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", server, input=example("postgres", name)[MAIN])
    indexed = """
        SELECT bool_and(EXISTS (
            SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[cardinality(conkey)]))
        FROM pg_constraint WHERE contype = 'f'"""
    assert value(db, indexed) is True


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
    db.execute(run("postgres", f"{tables}link notes tags")[MAIN])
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


def test_a_bare_label_with_a_hyphen_is_a_default(db: psycopg.Connection) -> None:
    db.execute(run("postgres", "enum s draft in-review\ntable t\n  a s default=in-review")[MAIN])
    assert value(db, "INSERT INTO t DEFAULT VALUES RETURNING a") == "in-review"


def test_every_kind_takes_its_default(db: psycopg.Connection) -> None:
    defaults = {
        **{"text": '""', "email": '"a@b.c"', "url": '"https://a.b"', "slug": "a", "currency": "EUR", "bool": "false"},
        **{"smallint": "-3", "int": "0", "bigint": "9007199254740993", "money": "9.99", "decimal": "0.0000001"},
        **{"float": "2.5", "date": "today", "timestamp": "now", "time": '"23:59"', "interval": '"30 days"'},
        **{"uuid": "random", "json": "[1]"},
    }
    columns = "".join(f"  a_{kind} {kind} default={default} index\n" for kind, default in defaults.items())
    db.execute(run("postgres", f"table t\n{columns}  b bytes null unique\n  c inet array index")[MAIN])
    assert value(db, "INSERT INTO t DEFAULT VALUES RETURNING a_bigint") == 9007199254740993


def test_the_servers_keywords_work_as_names(db: psycopg.Connection) -> None:
    words = value(db, "SELECT array_agg(word) FROM pg_get_keywords()")
    table = 'table {0}\n  "{0}" text unique max=9\n  ref {0} null as=p\n  check p_id != id\n'
    table += '  search "{0}"\n  index "{0}" id\n'
    db.execute(run("postgres", "".join(map(table.format, words)))[MAIN])
    assert value(db, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == len(words)


def test_an_enum_never_loses_to_a_built_in_type(db: psycopg.Connection) -> None:
    types = "SELECT array_agg(typname::text) FROM pg_type WHERE typnamespace = 11 AND typname !~ '^(_|pg_)'"
    names = accepted("postgres", "enum NAME a", [*value(db, types), "serial", "integer", "boolean", "user", "real"])
    script = "".join(f"enum {name} a\ntable of_{name}\n  c {name} default=a\n" for name in names)
    db.execute(run("postgres", script)[MAIN])
    enums = "SELECT count(*) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attname = 'c' AND typtype = 'e'"
    assert value(db, enums) == len(names) > 0


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("table t\n  xmin int", "system column"),
        ("table t\n  a int\n  a text", "already has a column `a`"),
        ("table t\n  a int\n  index b", "the columns of `t` are"),
        ("table t\n  a int null\n  primary a", "remove its `null`"),
        ("table t\n  a int\n  primary a\ntable u\n  ref t", "in place of an id"),
        ("table t\n  ref t set_null", "add `null`"),
        ("table t\n  a smallint default=40000", "does not fit"),
        ("table t\n  a int default=0 min=1", "outside min="),
        ("table t\n  a text default=a/b", "put text in quotes"),
        ("table t\n  a json default={lang: en-US}", "put text in quotes"),
        ("table t\n  a int default=2024-01-01", "put text in quotes"),
        ("table t\n  a decimal default=0.12345678901234567890", "would be rounded"),
        ("table t\n  a e default=007\nenum e 7 007", "in quotes"),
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
