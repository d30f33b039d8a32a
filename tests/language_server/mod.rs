//! `capy ast` and `capy lsp`, driven as a person and an editor drive them.

mod ast;
mod editor;
mod libraries;
mod navigation;
mod protocol;
mod scripts;

use crate::support::Sandbox;

const SCHEMA: &str = include_str!("schema.capy");

/// Uses every part of [`SCHEMA`].
const SHOP: &str = r#"# The shop.
table users key=id,email
    column id integer unique
    column email "big int" max-length=80
indexes
    note "by email"
end
table orders
    column owner integer references=users.id
end
sql
    VACUUM;
end
settings retries: 3, tags: [a "b"] { note "fast" }
drop table users
"#;

fn shop() -> Sandbox {
    Sandbox::new().with("lib.capy", SCHEMA).with("shop.db", SHOP)
}
