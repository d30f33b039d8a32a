//! Which text is free, and which escaping fits which place.

use super::{assert_places, load, open_captures};

const QUOTED: &str = "the inside of the library's own quotes";
const URL_START: &str = "the start of a URL attribute";

#[test]
fn names_numbers_and_enums_are_not_free() {
    let kinds = [
        "ident",
        "dotted_ident",
        "int",
        "float",
        "bool",
        "options a \"b c\" \"it's\"",
        "base int\nmin 1",
        "base ident\n",
    ];
    for kind in kinds {
        assert_places("sql", kind, &[("select ${x}, '${x}' -- ${x}", "")]);
    }
    for kind in ["any", "expr", "string", "raw", "word", "tail", "description none", "group_open (\ngroup_close )"] {
        assert_places("sql", kind, &[("select ${x}", "SQL")]);
    }
}

#[test]
fn a_pattern_must_be_anchored_and_admit_no_quote_blank_or_markup() {
    for pattern in
        ["^[a-z][a-z0-9_-]*$", "^(a|b+)$", "^a$|^b$", r"^\\d+(\\.\\d+)?$", r"^\\p{L}+$", r"(?i)\\A[a-z/.:]+\\z"]
    {
        assert_places("py", &format!("pattern \"{pattern}\""), &[("a = '${x}'", "")]);
    }
    let open = [
        "[a-z]+",
        "^[a-z]+",
        "[a-z]+$",
        "^a|b$",
        "(?m)^a$",
        "^.+$",
        "^[a-z ]+$",
        "^[a-z']+$",
        "^[a<]$",
        r"^\\S+$",
        r"^[a\\\\]$",
    ];
    for pattern in open.into_iter().chain([r"^[a\\x{2028}]+$", "^(a$)?"]) {
        assert_places("py", &format!("pattern \"{pattern}\""), &[("a = '${x}'", QUOTED)]);
    }
}

#[test]
fn a_type_has_the_rules_of_its_bases_and_a_reference_those_of_the_declarations() {
    let library = |declared: &str| {
        format!(
            "extension sql\ntype name\n {declared}\nend\ntype new\n base name\n declares table\nend\n\
             type old\n refers table\nend\nfunction create\n arg capture fresh new\nend\n\
             function drop\n arg capture table old\n write `drop table ${{table}};`\nend"
        )
    };
    assert_eq!(open_captures(&library("pattern \"^[a-z]+$\"")), [""; 0]);
    assert_eq!(open_captures(&library("pattern \"^[a-z ]+$\"")), ["table"]);
}

#[test]
fn helpers_that_make_names_leave_no_free_text() {
    let cases = [
        ("${kebabCase x} ${snakeCase x} ${urlEncode x} ${len x} ${x == 1}", ""),
        ("${pascalCase x}", "code"),
        ("${upper x}", "code"),
    ];
    assert_places("cs", "any", &cases);
    assert_places(
        "cs",
        "pattern \"^[a-z ]+$\"",
        &[("${pascalCase x} ${replace \" \" \"_\" x}", ""), ("${plural x}", "code")],
    );
}

#[test]
fn each_language_has_its_own_helpers() {
    let helpers = ["toJSON", "toYAML", "sqlString", "shellQuote", "csvField", "escapeMarkdown", "escapeHtml"];
    let languages: [(&str, &[&str]); 10] = [
        ("json", &["toJSON"]),
        ("py", &["toJSON"]),
        ("cs", &["toJSON"]),
        ("yml", &["toJSON", "toYAML"]),
        ("SQL", &["sqlString"]),
        ("sh", &["shellQuote"]),
        ("csv", &["csvField"]),
        ("md", &["escapeMarkdown"]),
        ("tf", &[]),
        ("ini", &["toJSON", "toYAML", "escapeMarkdown"]),
    ];
    for (extension, fitting) in languages {
        let is_closed = |helper: &&str| {
            open_captures(&super::one_function(extension, "any", &format!("${{{helper} x}}"))).is_empty()
        };
        assert_eq!(helpers.into_iter().filter(is_closed).collect::<Vec<_>>(), fitting, "{extension}");
    }
}

#[test]
fn a_script_adds_no_line_to_an_unknown_kind_of_output() {
    let lines = "the output with its line breaks";
    for helper in ["shellQuote", "sqlString", "sqlIdent", "csvField", "escapeHtml"] {
        let template = format!("D=${{{helper} (decoded x)}}");
        assert_places("ini", "string", &[(&template, lines)]);
        assert_places("ini", "base string\npattern \"^[a-z ']*$\"", &[(&template, "")]);
        // This pattern admits the backslash of `\n`.
        assert_places("ini", "base string\npattern \"^[ -~]*$\"", &[(&template, lines)]);
    }
    let cases = [
        ("D=${toJSONIndent x}", lines),
        ("D=\"${escapeHtml x}\"", QUOTED),
        ("D=${escapeHtml (toJSON x)} ${toJSON (toJSONIndent x)}", ""),
    ];
    assert_places("ini", "any", &cases);
    assert_places("json", "any", &[("${indent 2 (toJSONIndent x)}", "")]);
}

#[test]
fn quotes_that_keep_line_breaks_may_not_be_indented() {
    let indented = "quotes whose lines are then indented";
    for (extension, helper) in [("sql", "sqlString"), ("sql", "sqlIdent"), ("sh", "shellQuote")] {
        for template in [format!("${{indent 2 ({helper} x)}}"), format!("  ${{> {helper} x}}")] {
            assert_places(extension, "any", &[(&template, indented)]);
            assert_places(extension, "pattern \"^[a-z ']*$\"", &[(&template, "")]);
        }
    }
    assert_places("sql", "any", &[("${indent 2 \"a\"} ${sqlString (indent 2 x)}", "")]);
    assert_places("py", "any", &[("  ${> toPyLit x}", "")]);
    let nested = "extension sh\nfunction group\n block_dedent\n write (indent 2 body)\nend\n\
                  function say\n arg capture text any\n write `echo ${shellQuote text}\\n`\nend";
    assert_eq!(open_captures(nested), ["text"]);
}

#[test]
fn a_result_that_is_cut_decoded_or_quoted_again_is_not_safe() {
    let cases = [
        ("a = ${toPyLit x}, ${asString x}, ${toJSON (\"a \" + x)}, ${toJSON [x]}, ${trim (toJSON x)}", ""),
        ("a = ${unquote (toJSON x)}", "Python code"),
        ("a = ${decoded (toJSON x)}", "Python code"),
        ("a = ${replace \"a\" \"b\" (toJSON x)}", "Python code"),
        ("a = ${first (split (toJSON x) \",\")}", "Python code"),
        ("a = ${trimSuffix \"\\\"\" (toJSON x)}", "Python code"),
        ("a = ${escapeHtml (toJSON x)}", "Python code"),
        ("a = ${[x]}", "Python code"),
        ("a = '${toJSON x}'", QUOTED),
        ("\"\"\"a\n${toJSON x}\n\"\"\"", QUOTED),
        ("a = 'it\\'s' + \"#\" + ${toJSON x}", ""),
        ("a = f${toJSON x}", "the middle of a token"),
        ("a = ${toJSON x}${toJSON x}", "the middle of a token"),
        ("# it's ${toJSON x}", "a comment"),
        ("# it's\n${toJSON x}", ""),
    ];
    assert_places("py", "any", &cases);
}

#[test]
fn sql_and_shell_have_quotes_of_their_own() {
    let sql = [
        ("select 'it''s', $1, ${sqlString x} as ${sqlIdent x};", ""),
        ("select E${sqlString x};", "the middle of a token"),
        ("do $body$ select $$ ${sqlString x} $body$;", QUOTED),
        ("do $$ select 'a $$; select ${sqlString x};", ""),
        ("/* ${sqlString x} */", "a comment"),
    ];
    assert_places("sql", "any", &sql);
    let shell = [
        ("echo $# --name=${shellQuote x} \"$(date)\" ${shellQuote x}", ""),
        ("echo \"${shellQuote x}\"", QUOTED),
        ("echo \"$(cat \"${shellQuote x}\")\"", "code after quoting that cannot be followed"),
        ("cat <<END\nEND of ${shellQuote x}\nEND", QUOTED),
        ("cat <<'END'\nit's\nEND\necho ${shellQuote x}", ""),
    ];
    assert_places("sh", "any", &shell);
    assert_places(
        "cs",
        "any",
        &[("var a = $${toJSON x};", "the middle of a token"), ("var a = @\"\\\" + ${toJSON x};", "")],
    );
    assert_places(
        "md",
        "any",
        &[("# ${escapeMarkdown x}\n`a` [${escapeMarkdown x}](b)", ""), ("[a](${escapeMarkdown x})", QUOTED)],
    );
}

#[test]
fn yaml_takes_a_value_only_where_a_scalar_starts() {
    let middle = "the middle of a YAML scalar";
    let cases = [
        ("a: ${toYAML x}\n${toYAML x}:\n  - ${toYAML x}\n  - b: [c, ${toYAML x}, {d: ${toJSON x}}]", ""),
        ("a: it's\nb: 'it''s'\nc: &d ${toYAML x}", ""),
        ("a: ${x}", "YAML"),
        ("a: ${sqlString x}", "YAML"),
        ("a: echo ${toYAML x}", middle),
        ("a: b, ${toYAML x}", middle),
        ("a: ${toYAML x}:latest", "the start of a longer YAML scalar"),
        ("a: ${toYAML x} ${1}", "the start of a longer YAML scalar"),
        ("a: ${toYAML x} # b", ""),
        ("a: \"b: ${toYAML x}\"", middle),
        ("a: b # c: ${toYAML x}", "a comment"),
        ("- a: |\n    b: ${toYAML x}", "a YAML block scalar"),
        ("- a: |\n${indent 4 (toYAML x)}", "a YAML block scalar"),
        ("a: |\n  ${> toYAML x}\nb: c", "a YAML block scalar"),
        ("- a: |\n    it's\n  b: ${toYAML x}", ""),
    ];
    assert_places("yaml", "any", &cases);
}

#[test]
fn markup_escaping_fits_text_and_quoted_attributes_only() {
    let cases = [
        ("<p title=\"${x}\" data-a='${upper x}'>${x} 1 < 2 ${replace \"\\n\" \"<br>\" x}</p>", ""),
        ("<script>let a = 1;</script><style>a {}</style><!-- <a b=\" -->${x}", ""),
        ("<script>let a = \"${x}\";</script>", "a script element"),
        ("<SCRIPT type=module>let a = ${x};</script>", "a script element"),
        ("<script>let a = ${sqlString x};</script>", "a script element"),
        ("<script>let a = '${toJSON x}';</script>", "a script element"),
        ("<script>let a = ${toJSON x};</script>", ""),
        ("<style>a { color: ${x} }</style>", "a style element"),
        ("<p style=\"color: ${x}\">", "a `style` or `srcdoc` attribute"),
        ("<a onClick=\"go('${x}')\">", "an event handler"),
        ("<a onclick=\"go(${toJSON x})\">", "an event handler"),
        ("<a onclick=\"go(&quot;${escapeHtml (toJSON x)}&quot;)\">", "an event handler"),
        ("<a onclick=\"go(${escapeHtml (toJSON x)})\">", ""),
        ("<p title=${x}>", "an unquoted attribute"),
        ("<p title = a${x}>", "an unquoted attribute"),
        ("<p ${x}>", "the inside of a tag"),
        ("<${x}>", "the inside of a tag"),
        ("<!-- ${x} -->", "a comment"),
        ("<p title=\"${toJSON x}\">", "an attribute"),
        ("<p>${safe x}</p>", "markup"),
        ("<p>${safe (escapeHtml x)} ${decoded (escapeHtml x)}</p>", ""),
        ("<p>${safe (decoded (escapeHtml x))}</p>", "markup"),
    ];
    assert_places("html", "any", &cases);
    assert_places("html", "expr", &[("<p>${x}</p>", "markup"), ("<p>${escapeHtml x}</p>", "")]);
    let own_quotes = "an attribute with its own quotes";
    let strings = [
        ("<p title=\"${decoded x}\">${x}", ""),
        ("<p title=\"${x}\">", own_quotes),
        ("<p title=\"${unescape x}\">", own_quotes),
    ];
    assert_places("html", "string", &strings);
    assert_places(
        "html\nescape none",
        "any",
        &[("${x}", "markup"), ("${sqlString x}", "markup"), ("${escapeHtml x}", "")],
    );
}

#[test]
fn a_script_may_not_choose_the_scheme_of_a_url() {
    let cases = [
        ("<a href=\"${x}\">", URL_START),
        ("<img SRC=' ${x}'>", URL_START),
        ("<a href=\"java${x}\">", URL_START),
        ("<a href=\"javascript:go(${x})\">", URL_START),
        ("<a href=\"/${x}\" src=\"mailto:${x}\" action=\"page-${x}\" cite=\"${urlEncode x}\" data-href=\"${x}\">", ""),
    ];
    assert_places("html", "any", &cases);
    for (pattern, place) in [
        ("^(https?://|/|#|mailto:)", ""),
        (r"^(?:https://|\\./)\\S*$", ""),
        ("^[a-z/.]+$", ""),
        ("^[a-z:()]+$", URL_START),
        ("^(https://|)", URL_START),
        ("https://", URL_START),
        ("^(?i)(https|JavaScript):", URL_START),
    ] {
        assert_places("html", &format!("base string\npattern \"{pattern}\""), &[("<a href=\"${decoded x}\">", place)]);
    }
    let pinned = "base string\npattern \"^/\"";
    assert_places("html", pinned, &[("<a href=\"${trimPrefix \"/\" (decoded x)}\">", URL_START)]);
}

#[test]
fn a_script_may_not_name_the_element_or_attribute_that_holds_its_text() {
    let places = |kind: &str, template: &str| {
        let header = "extension html\ntype tag\n options p b\nend\ntype code\n options p script\nend\nfunction f";
        let library = load(&format!("{header}\n arg capture n {kind}\n arg capture x any\n write `{template}`\nend"));
        library.open_holes().iter().map(|hole| hole.place).collect::<Vec<_>>()
    };
    assert_eq!(places("ident", "<${n}>${x}</${n}>"), ["an element that the script names"]);
    assert_eq!(places("code", "<${n}>${x}</${n}>"), ["a script element"]);
    assert_eq!(places("ident", "<a ${n}=\"${x}\">"), ["an attribute that the script names"]);
    assert_eq!(places("tag", "<${upper n}>${x}</${n}>"), [""; 0]);
    assert_eq!(places("int", "<h${n}>${x}</h${n}>"), [""; 0]);
    assert_eq!(places("ident", "<a data-${n}=\"${x}\">"), [""; 0]);
}

#[test]
fn a_name_that_may_be_empty_leaves_an_unquoted_attribute_waiting() {
    let template = "<p class=${x} title=\"${env \"A\"}\">";
    assert_places("html", "pattern \"^[a-z]+$\"", &[(template, "")]);
    assert_places("html", "pattern \"^[a-z]*$\"", &[(template, "an unquoted attribute")]);
    assert_places("html", "any", &[("<p class=${kebabCase x} title=\"${x}\">", "an unquoted attribute")]);
}

#[test]
fn a_printed_list_has_quotes_that_only_the_escape_mode_escapes() {
    let template = "<p title=\"${[(escapeHtml x)]}\">";
    assert_places("html", "any", &[(template, "")]);
    assert_places("html\nescape none", "any", &[(template, "an attribute with its own quotes")]);
}
