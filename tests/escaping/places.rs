//! The exact bytes for each kind of place, and what is refused.

use capy::{Code, Library};

use super::library;

const REFUSED: &str = "(refused)";

/// Each case is a type, a template, what a script types, and the output. A sealed library gives the same.
#[track_caller]
fn check(head: &str, cases: &[[&str; 4]]) {
    let mut wrong = Vec::new();
    for &[kind, template, typed, expected] in cases {
        let found = match library(&format!("extension {head}"), kind, template).run(format!("f {typed}")) {
            Ok(output) => output.strip_suffix('\n').unwrap().to_owned(),
            Err(error) if error.to_string().contains("cannot be kept as text") => REFUSED.to_owned(),
            Err(error) => error.to_string(),
        };
        if found != expected {
            wrong.push(format!("{head}, {kind}: {template} with {typed}\n  expected {expected}\n     found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_value_opens_no_comment() {
    let name = "base word\npattern \"^[a-z-]+$\"";
    check(
        "sql\nsealed",
        &[
            ["int", "n-${v} where", "-5", "n- -5 where"],
            ["int", "n-${v * 1}", "-5", "n- -5"],
            [name, "select ${v}", "a--b", REFUSED],
            [name, "select 1-${v}", "-b", REFUSED],
            [name, "select ${v}-1", "b-", REFUSED],
            ["any", "-- ${v}", r#""a\ndrop table t""#, "-- a\n-- drop table t"],
            ["any", "/* ${v} */", r#""*/ /*""#, "/* * / / * */"],
        ],
    );
    check(
        "sh\nsealed",
        &[["base word\npattern \"^#[a-z]+$\"", "post ${v} now", "\"#general\"", "post '#general' now"]],
    );
}

#[test]
fn a_string_gets_the_quotes_of_the_output() {
    let word = "base string\npattern \"^[a-z]+$\"";
    check("sh\nsealed", &[[word, "echo ${v}", "`id`", "echo 'id'"], [word, "echo ${v}", "\"id\"", "echo \"id\""]]);
    check("sql\nsealed", &[[word, "where a = ${v}", "\"name\"", "where a = 'name'"]]);
    check("json", &[["string", "[${v}, \"${v}\", \"${unquote v}\"]", r#"'a"\n'"#, r#"["a\"\n", "a\"\n", "a\"\n"]"#]]);
    check("py", &[["string", "${v}", r"'caf\u00e9\t'", r"'caf\u00e9\t'"]]);
}

#[test]
fn a_helper_is_judged_where_its_result_lands() {
    check("tsx\nsealed", &[["any", "<p>${toJSON v}</p>", "\"{run()}\"", "<p>\"&#123;run()&#125;\"</p>"]]);
    check(
        "sh\nsealed",
        &[
            ["any", "$(( ${shellQuote v} ))", "\"a[$(id)]\"", REFUSED],
            ["any", "$(( ${shellQuote v} ))", "5", "$(( 5 ))"],
            ["any", "curl -d '${toJSON {a: v}}'", "\"it's\"", r#"curl -d '{"a":"it'\''s"}'"#],
        ],
    );
    check("md\nsealed", &[["any", "<div>${escapeMarkdown v}</div>", "\"<i>\"", "<div>&lt;i&gt;</div>"]]);
    for (extension, expected) in
        [("rs", "R&D"), ("c", "R&D"), ("nginx", "R&D"), ("json", r"R\u0026D"), ("py", r"R\u0026D")]
    {
        check(extension, &[["any", "${toJSON v}", "\"R&D\"", &format!("\"{expected}\"")]]);
    }
}

#[test]
fn nothing_is_escaped_twice() {
    check(
        "sql",
        &[
            ["any", "${sqlString v} '${sqlString v}'", "\"O'Neil\"", "'O''Neil' 'O''Neil'"],
            ["any", "'${replace \"'\" \"''\" v}'", "\"O'Neil\"", "'O''Neil'"],
        ],
    );
    check("json", &[["any", "[\"${unquote (toJSON v)}\", \"${toJSON v}\"]", r#""a\"b""#, r#"["a\"b", "a\"b"]"#]]);
    check("md", &[["any", "${escapeMarkdown v}", "\"a_b *c*\"", r"a\_b \*c\*"]]);
    check(
        "html",
        &[[
            "any",
            "<a onclick=\"f(${escapeHtml (toJSON v)})\">${escapeHtml v}",
            "\"'\"",
            "<a onclick=\"f(&quot;&#39;&quot;)\">&#39;",
        ]],
    );
}

#[test]
fn a_value_of_a_data_format_is_of_the_kind_that_was_typed() {
    let yaml = |typed, expected| ["any", "k: ${v}", typed, expected];
    check(
        "yaml",
        &[
            yaml("no", "k: \"no\""),
            yaml("true", "k: true"),
            yaml("\"true\"", "k: \"true\""),
            yaml("1.10", "k: 1.10"),
            yaml("01234", "k: \"01234\""),
            yaml("2024-01-05", "k: \"2024-01-05\""),
            yaml("\"\"", "k: \"\""),
            yaml("[a, no, 1]", "k: [a, \"no\", 1]"),
            yaml("\"Bob's team\"", "k: Bob's team"),
            ["word", "- ${v}", "1.2.3", "- 1.2.3"],
            ["int", "- ${v}:${v}", "22", "- \"22:22\""],
            ["int", "- ${v}:${v}", "80", "- 80:80"],
            ["string", "run: echo ${v}", "\"a b\"", "run: echo \"a b\""],
            ["tail", "run: ${v}", "echo a: b", "run: \"echo a: b\""],
        ],
    );
    check(
        "json",
        &[["any", "{${v}: ${v}}", "5", "{\"5\": 5}"], ["any", "${v}", "{a: [b, 'c']}", r#"{"a": ["b", "c"]}"#]],
    );
    check(
        "toml",
        &[["any", "k = ${v}", "{a: 1}", "k = {\"a\" = 1}"], ["dotted_ident", "[${v}]", "tool.ruff", "[tool.ruff]"]],
    );
    check("csv", &[["any", "${v};2", "\"a;b\"", "\"a;b\";2"], ["any", "${v},${v}", "\"=1\"", "'=1,'=1"]]);
    check("md", &[["any", "---\ntitle: ${v}\n---\n# ${v}", "\"*a: b\"", "---\ntitle: \"*a: b\"\n---\n# \\*a: b"]]);
}

#[test]
fn a_sealed_library_takes_no_map_from_a_script_unless_it_waives_that() {
    check(
        "yaml\nsealed",
        &[
            ["any", "k: ${toYAML v}", "{a: 1}", REFUSED],
            ["any", "k: ${v}", "[{a: 1}]", REFUSED],
            ["any", "k: ${toYAML v}", "[a]", "k: [a]"],
        ],
    );
    check("yaml\nsealed except f.v", &[["any", "k: ${toYAML v}", "{a: 1}", "k: {a: 1}"]]);
}

#[test]
fn bare_code_takes_a_name_or_a_number_and_more_only_if_asked() {
    check(
        "py",
        &[
            ["any", "f(${v})", "os.sep", "f(os.sep)"],
            ["any", "f(${v})", "-1.5", "f(-1.5)"],
            ["any", "f(${v})", "\"exit()\"", REFUSED],
            ["int", "f(${v})", "0755", REFUSED],
            ["expr", "f(${v}) # ${v}", "a + \"b\"", "f(a + \"b\") # a + \"b\""],
            ["tail", "f(\"${v}\")", "a \"b\"", r#"f("a \"b\"")"#],
            ["any", "f(${safe v})", "\"exit()\"", "f(exit())"],
            ["options \"not in\" is", "a ${v} b", "\"not in\"", "a not in b"],
            ["base word\npattern \"^\\w+\\[\\w+\\]$\"", "x: ${v}", "\"list[int]\"", "x: list[int]"],
            ["base string\npattern \"^.+$\"", "x: ${decoded v}", "\"exit()\"", REFUSED],
            ["any", "\"\\${v}\"", "\"\\\"\"", REFUSED],
        ],
    );
    check("sh", &[["tail", "${v}", "ls | wc", "ls | wc"], ["any", "${v}", "\"ls | wc\"", REFUSED]]);
}

#[test]
fn markup_knows_its_addresses_scripts_and_styles() {
    check(
        "html",
        &[
            ["any", "<a href=\"${v}\">", "\" JaVa\\tscript:go()\"", REFUSED],
            ["any", "<a href=\"/${v}\">", "\"javascript:a&b\"", "<a href=\"/javascript:a&amp;b\">"],
            ["any", "<p class=${v}>", "\"a b\"", "<p class=\"a b\">"],
            ["any", "<p ${v}>", "\"onclick=go()\"", REFUSED],
            ["any", "<p style=\"color: ${v}\">", "\"rgb(1, 2, 3)\"", "<p style=\"color: rgb(1, 2, 3)\">"],
            ["any", "<style>p { color: ${v} }</style>", "\"red } * { display: none\"", REFUSED],
            ["any", "<script>f('${v}')</script>", "\"</script> & '\"", r"<script>f('\u003c/script> & \'')</script>"],
            ["tail", "<script>${v}</script>", "a < b", "<script>a < b</script>"],
        ],
    );
}

#[test]
fn the_kind_comes_from_a_name_a_shebang_or_the_library() {
    let files = [
        ("bin/deploy", "#!/usr/bin/env bash\necho ${v}", "echo 'Bob'\\''s team'"),
        ("Dockerfile.dev", "LABEL a=${v}", "LABEL a='Bob'\\''s team'"),
        ("site.conf", "add_header A ${v};", "add_header A \"Bob's team\";"),
        ("main.tf", "a = \"${v}\"", "a = \"Bob's team\""),
    ];
    for (path, template, expected) in files {
        let text = format!(
            "sealed\nfunction f\n arg capture v any\n set context.v v\nend\nfile \"{path}\"\n let v = context.v\n write `{template}`\nend"
        );
        let output = Library::new(text).unwrap().job().run("f \"Bob's team\"").unwrap();
        assert_eq!(output.files[0].text.lines().last(), Some(expected));
    }
    check("txt\nescape sql", &[["any", "'${v}'", "\"'\"", "''''"]]);
    check("sql\nescape none", &[["any", "'${v}'", "\"'\"", "'''"]]);
    check("ini", &[["any", "k=${v}", r#""a\nb""#, "k=a\nb"]]);
    check(
        "ini\nsealed",
        &[["any", "k=${toJSON v}", r#""a\nb""#, r#"k="a\nb""#], ["any", "k=${sqlString v}", r#""a\nb""#, REFUSED]],
    );
    let classic =
        Library::builder().classic(true).load("extension sql\nfunction f\n arg capture v tail\n write `'${v}'`\nend");
    assert_eq!(classic.unwrap().run("f a \"'\"").unwrap(), "'a \"'\"'");
}

#[test]
fn a_refusal_points_at_the_line_that_gave_the_text() {
    let library = "extension py\nfunction f\n arg capture v any\n append context.all v\nend\n\
                   file_template\n for v in context.all\n  write `x = ${upper v}\n`\n end\nend";
    let error = Library::new(library).unwrap().run("f a\nf \"b c\"\nf d").unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((diagnostic.code, diagnostic.labels[0].position.line), (Code::Run, 2), "{error}");
}

#[test]
fn code_in_the_brackets_of_a_list_is_its_items() {
    check(
        "yaml",
        &[["tail", "k: [${v}]", "main, no", r#"k: [main, "no"]"#], ["word", "k: [${v}]", "a,b", r#"k: ["a,b"]"#]],
    );
    check("json", &[["tail", "[0, ${v}]", "1, 2", "[0, 1, 2]"], ["tail", "[${v}]", "1], [2", r#"["1], [2"]"#]]);
    check("toml", &[["tail", "k = [${v}]", r#""a", "b""#, r#"k = ["a", "b"]"#]]);
}

#[test]
fn a_whole_format_with_arguments_is_not_changed_in_silence() {
    let cases = [
        ["string", "printf(${v}, x);", r#""n=%d""#, REFUSED],
        ["string", "printf(${v});", r#""5%""#, r#"printf("5%%");"#],
        ["word", r#"printf("%d ${v}", x);"#, "5%", r#"printf("%d 5%%", x);"#],
        ["expr", "printf(${v}, x);", r#""n=%d""#, r#"printf("n=%d", x);"#],
    ];
    check("c", &cases);
    check("rs", &[["word", r#"println!("${v}", x);"#, r#""n={}""#, REFUSED]]);
}
