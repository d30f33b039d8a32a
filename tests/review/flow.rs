//! How script text is followed from where it is taken to where it is written.

use capy::Library;

use super::{load, open_captures};

const NONE: [&str; 0] = [];

/// The open captures of an SQL library with one function, whose `a` and `b` are free and whose `n` is a name.
#[track_caller]
fn in_function(statements: &str, rest: &str) -> Vec<String> {
    let header = "extension sql\nfunction f\n arg capture a any\n arg capture b any\n arg capture n ident";
    open_captures(&format!("{header}\n{statements}\nend\n{rest}"))
}

#[test]
fn through_variables_operators_lists_and_loops() {
    assert_eq!(in_function("let v = n + a\nwrite v", ""), ["a"]);
    assert_eq!(in_function("let m = {k: a, j: n}\nwrite m.j", ""), NONE);
    assert_eq!(in_function("let m = {k: a, j: b}\nwrite m[n]", ""), ["a", "b"]);
    assert_eq!(in_function("for item in [n a]\nwrite item\nend", ""), ["a"]);
    assert_eq!(in_function("for key, item in a\nwrite key\nend", ""), ["a"]);
    assert_eq!(in_function("write b.deep[0].down", ""), ["b"]);
    assert_eq!(in_function("write (join b (sort [n]))", ""), ["b"]);
    assert_eq!(in_function("write (choose a n (default b n))", ""), ["b"]);
    assert_eq!(in_function("write (a + 1)\nif a\nerror b\nend", ""), NONE);
}

#[test]
fn through_the_context_field_by_field() {
    let file = |expr: &str| format!("file_template\nfor key, row in context.rows\nwrite {expr}\nend\nend");
    assert_eq!(in_function("append context.rows {name: n, note: a}", &file("row.name")), NONE);
    assert_eq!(in_function("append context.rows {name: n, note: a}", &file("row.note")), ["a"]);
    assert_eq!(in_function("append context.rows {name: n, note: a}", &file("row")), ["a"]);
    assert_eq!(in_function("set context.rows[b].name n", &file("row.name")), NONE);
    assert_eq!(in_function("set context.rows[b].name n", &file("key")), ["b"]);
    assert_eq!(in_function("merge context.rows {k: {name: a}}", &file("row.name")), ["a"]);
    assert_eq!(in_function("set context[n] [{name: a}]", &file("row.name")), ["a"]);
    assert_eq!(
        in_function("write context.z\nset context.z context.y.up\nset context.y {up: context.x}\nset context.x b", ""),
        ["b"]
    );
    assert_eq!(
        in_function("set context.s (upper context.s + a)\nset context.t context.t.up\nwrite context.s", ""),
        ["a"]
    );
}

#[test]
fn a_stored_map_is_not_filtered_by_a_field_that_may_have_changed() {
    let file = "file_template\nfor row in (where \"kind\" \"new\" context.rows)\nwrite row.note\nend\nend";
    assert_eq!(in_function("append context.rows {kind: \"old\", note: a}", file), NONE);
    assert_eq!(
        in_function("append context.rows {kind: \"old\", note: a}\nset context.rows[0].kind \"new\"", file),
        ["a"]
    );
}

#[test]
fn through_macros_by_call() {
    let macros = "macro same v\nwrite v\nend\nmacro quoted v\nwrite (sqlString (same v))\nend";
    assert_eq!(in_function("write `${same n} ${quoted a}`", macros), NONE);
    assert_eq!(in_function("write `${same n} ${same b} '${quoted a}'`", macros), ["b", "a"]);
    let hiding = "macro sqlString v\nwrite v\nend";
    assert_eq!(in_function("write (sqlString a)", hiding), ["a"]);
}

const NESTED: &str = "extension sql
function end
end
function column
    within table
    arg capture name ident
end
function note
    within table
    arg capture name any
end
function remark
    within top
    arg capture name tail
end
function table
    within top
    arg capture title ident
    block_closer end
";

#[test]
fn through_children_of_the_functions_that_may_stand_there() {
    let functions = |statements: &str| {
        let holes = load(&format!("{NESTED}{statements}\nend")).open_holes();
        holes.into_iter().filter_map(|hole| hole.function).collect::<Vec<_>>()
    };
    let in_loop = |statements: &str| functions(&format!("for c in children\n{statements}\nwrite \" \"\nend"));
    assert_eq!(in_loop("write c.name"), ["note"]);
    assert_eq!(in_loop("if c.function == \"column\"\nwrite c.name\nend"), NONE);
    assert_eq!(in_loop("if c.function != \"column\"\nwrite c.name\nend"), ["note"]);
    assert_eq!(in_loop("if c.function == \"note\"\nwrite (sqlString c.name)\nelse\nwrite c.name\nend"), NONE);
    assert_eq!(in_loop("if c.function == \"column\" and title\nwrite c.name\nend"), NONE);
    assert_eq!(in_loop("if c.function == \"column\" or title\nwrite c.name\nend"), ["note"]);
    assert_eq!(in_loop("if c.function == \"column\"\nend\nwrite c.name"), ["note"]);
    assert_eq!(functions("write (children | where \"function\" \"column\" | pluck \"name\" | join \", \")"), NONE);
    assert_eq!(functions("write (children | where \"function\" \"note\" | pluck \"name\" | first)"), ["note"]);
}

#[test]
fn through_parent_as_far_as_within_allows() {
    let library = |within: &str, path: &str| {
        format!(
            "extension sql\nfunction outer\n within top\n arg capture name any\n block_dedent\n write body\nend\n\
             function inner\n within outer\n arg capture name ident\n block_dedent\n write body\nend\n\
             function leaf\n {within}\n write {path}\nend"
        )
    };
    assert_eq!(open_captures(&library("within inner", "parent.name")), NONE);
    assert_eq!(open_captures(&library("within inner", "parent.parent.name")), ["name"]);
    assert_eq!(open_captures(&library("", "parent.name")), ["name"]);
}

#[test]
fn a_body_lands_where_its_block_puts_it() {
    let library = |block: &str, written: &str| {
        format!(
            "extension html\nfunction end\nend\nfunction p\n arg capture text any\n write `<p>${{text}}</p>`\nend\n\
             function wrap\n {block}\n write `{written}`\nend"
        )
    };
    assert_eq!(open_captures(&library("block_closer end", "<div>${indent 2 (trim body)}</div>")), NONE);
    assert_eq!(open_captures(&library("block_closer end", "<script>${body}</script>")), ["text"]);
    assert_eq!(open_captures(&library("block_sections else closer end", "${body}<!--${else}-->")), ["text"]);
    assert_eq!(open_captures(&library("arg capture inner p+", "<style>${inner}</style>")), ["text"]);
    assert_eq!(open_captures(&library("block_verbatim end", "<pre>${body}</pre>")), NONE);
    assert_eq!(open_captures(&library("block_verbatim end", "${safe body}")), ["body"]);
    assert!(
        open_captures(&library("block_closer end", "${replace \"p\" \"script\" body}")).contains(&"text".to_owned())
    );
}

#[test]
fn one_statement_can_open_a_place_for_the_next() {
    let library = "extension py\nfunction start\n write \"# \"\nend\nfunction say\n arg capture text any\n write `${toJSON text}\\n`\nend";
    assert_eq!(load(library).open_holes()[0].place, "a comment");
}

#[test]
fn each_file_has_its_own_language_and_its_path_is_output_too() {
    let places = |file: &str, written: &str| {
        let store = "function f\n arg capture a any\n set context.a a\nend";
        let holes = load(&format!("{store}\nfile \"{file}\"\n write `{written}`\nend")).open_holes();
        holes.iter().map(|hole| hole.place).collect::<Vec<_>>()
    };
    assert_eq!(places("a.html", "${context.a}"), NONE);
    assert_eq!(places("a.py", "${context.a}"), ["Python code"]);
    assert_eq!(places("${kebabCase context.a}.sql", "${sqlString context.a}"), NONE);
    assert_eq!(places("${context.a}.sql", ""), ["a file's path"]);
    assert_eq!(places("a.${kebabCase context.a}", "${toJSON context.a}"), ["a file of unknown kind"]);
}

#[test]
fn host_calls_and_define_are_free_text() {
    assert_eq!(
        in_function("write `${env \"A\"} ${first (args)} ${(os)} ${sqlString (read_file n)}`", ""),
        ["env", "args"]
    );
    let holes = load("extension sql\nallow define").open_holes();
    assert_eq!((holes[0].capture.as_str(), holes[0].position.line), ("define", 2));
}

#[test]
fn a_classic_scalar_may_be_a_path_with_a_string_in_it() {
    let library = Library::builder().classic(true).load("function f\n arg capture n int\n write n\nend").unwrap();
    assert_eq!(library.run("f a[\"'\"]").unwrap(), "a[\"'\"]");
    assert_eq!(library.open_holes().into_iter().map(|hole| hole.capture).collect::<Vec<_>>(), ["n", "define"]);
}

#[test]
fn a_type_with_variables_gives_json_whatever_its_base() {
    let library = |written: &str| {
        let types = "type name\n declares result\nend\ntype count\n base int\n variables result\nend";
        format!("extension json\n{types}\nfunction f\n arg capture n count\n write `{written}`\nend")
    };
    assert_eq!(open_captures(&library("[${n}]")), NONE);
    assert_eq!(open_captures(&library("\"${n}\"")), ["n"]);
    assert!(load(&library("")).markdown().contains("Also takes a declared result"));
}
