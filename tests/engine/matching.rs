//! Scripts that go wrong or are crowded: one error for one mistake, the help that mends it, and linear work.

use capy::{Code, Error, Library, Limits};

const SCHEMA: &str = r#"
# A SQL name.
type Name
    base word
    pattern "^[a-z_]+$"
end
# Adds a table.
function table
    within top
    arg capture name Name
    arg flag audited
    arg option owner ident
    block_dedent
    write body
end
function column
    bare
    within table
    arg capture name ident
    arg capture type ident
    write name
end
function env
    within top
    arg capture pair word
    write pair
end
"#;

const PROSE: &str = r#"
function try
    block_sections catch finally closer end
    write "${body}${catch}${finally}"
end
function list
    block_closer end
    write body
end
function item
    within list
    arg capture text tail
    write text
end
function end
end
function prose
    bare
    within top try
    priority -1
    arg capture text tail
    write text
end
"#;

#[track_caller]
fn assert_one_error(library: &str, script: &str, line: usize, parts: &[&str]) -> String {
    let error = Library::new(library).unwrap().run(script).unwrap_err();
    let shown = error.to_string();
    assert_eq!(error.diagnostics().len(), 1, "{shown}");
    assert!(shown.contains(&format!("script:{line}:")), "{shown}");
    assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
    shown
}

#[test]
fn a_misspelt_block_is_one_error() {
    let script = "table a\n  id int\ntabel order_items\n  id int\n  price money\n";
    assert_one_error(SCHEMA, script, 3, &["unknown statement `tabel`", "did you mean `table`?"]);
    assert_one_error(SCHEMA, &script.replace("tabel", "entity"), 3, &["`entity`", "table <name: Name>"]);
    assert_one_error(SCHEMA, "evn a", 1, &["did you mean `env`?"]);
    assert_one_error(SCHEMA, "id int", 1, &["not allowed at the top level", "`table <name: Name>"]);
}

#[test]
fn a_catch_all_rule_does_not_hide_a_misspelt_block_or_section() {
    assert_one_error(PROSE, "try\n  a\ncacth\n  b\nfinally\n  c\nend\nd", 3, &["did you mean `catch`?"]);
    assert_one_error(PROSE, "try\n  try\n    a\n  finaly\n    b\n  end\nend", 4, &["did you mean `finally`?"]);
    assert_one_error(PROSE, "a\nlsit\n  item a\n  item b\nend\nb", 2, &["did you mean `list`?"]);
    assert_eq!(Library::new(PROSE).unwrap().run("try\nlsit\n  a").unwrap(), "trylsita");
}

#[test]
fn an_error_brings_what_mends_it() {
    let flag = assert_one_error(SCHEMA, "table a audited=yes\n  id int", 1, &["`audited` is a flag", "Adds a table."]);
    assert!(!flag.contains("but found"), "{flag}");
    assert_one_error(SCHEMA, "table a owner me\n  id int", 1, &["`owner=<ident>`"]);
    assert_one_error(SCHEMA, "table a audited-x\n  id int", 1, &["but found `audited-x`"]);
    assert_one_error(SCHEMA, "table\n  id int", 1, &["`Name` is word: A SQL name."]);
    assert_one_error(SCHEMA, "owner=me", 1, &["`owner` is an option", "`table <name: Name>"]);
    for other in ["env_file", "envFrom"] {
        let shown = assert_one_error(SCHEMA, &format!("{other} .env"), 1, &["env <pair: word>"]);
        assert!(!shown.contains("did you mean"), "{shown}");
    }
    assert_one_error(SCHEMA, "environment a=b", 1, &["did you mean `env`?"]);
}

#[test]
fn an_optional_block_may_be_left_out() {
    let function = |name: &str, mode: &str| {
        format!("function {name}\n block_optional\n {mode}\n write \"{name}(${{body}})\"\nend\n")
    };
    let library = [function("a", ""), function("b", "block_closer end"), function("c", "block_open \"{\" close \"}\"")];
    let library = Library::new(library.concat() + "function end\nend\n").unwrap();
    for (script, output) in [
        ("a\na\n  a\na", "a()a(a())a()"),
        ("b\nb\nend\nb\n  b\nend", "b()b()b(b())"),
        ("c\nc { a }\nc { c }", "c()c(a())c(c())"),
    ] {
        assert_eq!(library.run(script).unwrap(), output);
    }
    assert!(library.run("b\n  a").unwrap_err().has(Code::Block));
    assert!(library.run("a a").unwrap_err().has(Code::NoMatch));
    assert_eq!(library.job().call("a", &Default::default()).unwrap().main.unwrap(), "a()");
}

fn run_within(steps: u64, library: &str, script: &str) -> Result<String, Error> {
    let limits = Limits { steps, memory_bytes: 32 << 20, ..Limits::default() };
    Library::new(library)?.job().limits(limits).run(script).map(|output| output.main.unwrap_or_default())
}

#[test]
fn thousands_of_functions_with_one_keyword() {
    const COUNT: usize = 3000;
    let shapes = [
        ("arg literal k\n arg literal wN\n arg capture v int", "k wN N"),
        ("arg literal k\n arg capture v int\n arg literal wN", "k N wN"),
        ("arg capture v int\n arg literal wN", "N wN"),
    ];
    let each = |text: &str| (0..COUNT).map(|n| text.replace('N', &n.to_string())).collect::<String>();
    for (args, line) in shapes {
        let library = each(&format!("function fN\n {args}\n write v\nend\n"));
        assert_eq!(run_within(100_000, &library, &each(&format!("{line}\n"))).unwrap(), each("N"));
        let error = run_within(1_000_000, &library, &each("k zz N\n")).unwrap_err();
        assert!(error.has(Code::NoMatch) && !error.has(Code::Limit), "{error}");
    }
}

#[test]
fn a_crowd_keeps_the_order_of_its_functions_and_finds_words_on_later_lines() {
    let function =
        |n| format!("function f{n}\n arg literal k\n arg capture v any\n arg literal w{n}\n write \"{n}\"\nend\n");
    let rest =
        "function rest\n priority 1\n arg literal k\n arg capture a int\n arg capture b ident\n write \"r\"\nend\n";
    let library = Library::new((0..40).map(function).collect::<String>() + rest).unwrap();
    assert_eq!(library.run("k w1 w2\nk [1,\n 2] w3\nk 1 w4\nk `a\nb` w5").unwrap(), "23r5");
}

#[test]
fn thousands_of_groups_that_do_not_close() {
    let library = "type G\n group_open \"<<\"\n group_close \">>\"\nend\nfunction g\n arg capture v G\n write v\nend\n";
    let opened = "g << a b\n".repeat(5000);
    for script in [opened.clone(), opened.clone() + "\"", opened + &">> x\n".repeat(5000)] {
        let error = run_within(1_000_000, library, &script).unwrap_err();
        assert!(error.omitted() >= 4000 && !error.has(Code::Limit), "{error}");
    }
}

#[test]
fn a_long_sum_takes_little_and_a_limit_names_the_line() {
    let library = "function a\n arg capture v any\n write v\nend\nfunction e\n arg capture v expr\n write v\nend\n";
    let sum = "a+".repeat(200_000) + "a";
    assert_eq!(run_within(1_000_000, library, &format!("a {sum}")).unwrap(), sum);
    assert_eq!(run_within(5_000_000, library, &format!("e {sum}")).unwrap().len(), 2 * sum.len() - 1);
    let error = run_within(1000, library, &format!("a 1\n\ne {sum}")).unwrap_err();
    assert!(error.has(Code::Limit) && error.to_string().contains("script:3:1"), "{error}");
}

#[test]
fn a_repeated_function_leaves_the_flags_and_options_after_it() {
    let library = r#"
function key name:ident fragment bare
    write "<${name}>"
end
function index keys:key+
    arg flag unique
    arg option name ident
    write "${keys} ${unique} ${name}"
end
"#;
    assert_eq!(run_within(10_000, library, "index a b unique").unwrap(), "<a><b> true ");
    assert_eq!(run_within(10_000, library, "index unique names name=x").unwrap(), "<unique><names> false x");
}
