//! Mistakes that change the output without any error, and the look-alikes that are no mistakes.

use super::load;

#[track_caller]
fn assert_warns(library: &str, about: Option<&str>) {
    let warnings: Vec<_> = load(library).warnings().into_iter().map(|warning| warning.message).collect();
    match about {
        Some(about) => assert!(matches!(&warnings[..], [only] if only.contains(about)), "{library}\n{warnings:?}"),
        None => assert!(warnings.is_empty(), "{library}\n{warnings:?}"),
    }
}

#[test]
fn a_body_that_is_never_used() {
    let policy = |body: &str, child: &str| {
        format!(
            "function policy block_dedent\n{body}\nend\nfunction allow within policy\n{child}\nend\nmacro refuse\nif context: error 1\nend\n"
        )
    };
    assert_warns(&policy("write 1", "write 2"), Some("what `allow` writes there is dropped"));
    assert_warns(&policy("write len children", "write 2"), Some("never used"));
    assert_warns(&policy("write body", "write 2"), None);
    assert_warns(&policy("for child in children: write child.output", "write 2"), None);
    assert_warns(&policy("write len children", "write (refuse)"), None);
    assert_warns("function note block_verbatim end\nwrite 1\nend\nfunction end\nend\n", Some("its text is dropped"));
    assert_warns("function a\nwrite 1\nend\nfile_template\nwrite 2\nend\n", Some("no file block uses `body`"));
    let sections = "function when block_sections else closer end\nwrite body\nend\nfunction end\nend\n";
    assert_warns(sections, Some("the section `else`"));
}

#[test]
fn an_option_that_is_printed_though_it_may_be_left_out() {
    let server = |option: &str, body: &str| format!("function server\narg option port {option}\n{body}\nend\n");
    assert_warns(&server("int", "write \"port: ${port};\""), Some("`port` prints nothing"));
    assert_warns(&server("ident", "write \"port: ${upper port};\""), Some("`port` prints nothing"));
    assert_warns(&server("int default 80", "write port"), None);
    assert_warns(&server("int required", "write port"), None);
    assert_warns(&server("int", "if port: write port"), None);
    assert_warns(&server("int", "template\nport: ${port} ${if port}\nend"), None);
    assert_warns(&server("int", "write \"${port ? ':'}${port}\""), None);
    assert_warns(&server("int", "write port ?? \"\""), None);
}

#[test]
fn a_statement_as_a_line_of_a_template() {
    let with =
        |line: &str| format!("function f tls:bool\n    template\n        {line}\n        ${{tls}}\n    end\nend\n");
    for line in ["if tls", "if not tls", "if tls == true", "for child in children"] {
        assert_warns(&with(line), Some("is text in a template"));
    }
    for line in ["if tls:", "if tls {", "if (tls) {", "if tls then", "if other", "for x in xs", "if ${tls}"] {
        assert_warns(&with(line), None);
    }
}

#[test]
fn a_tab_that_is_taken_for_margin() {
    assert_warns("function f\n    template\n        \tmake\n    end\nend\n", Some("tab counts as margin"));
    assert_warns("function f\n    template tabs\n        \tmake\n    end\nend\n", None);
    assert_warns("function f\n\ttemplate\n\t\tall:\n\t\t\tmake\n\tend\nend\n", None);
}

#[test]
fn a_tail_that_takes_the_statement_of_another_function() {
    let with = |header: &str| {
        format!(
            "function timeout _rest:tail\nend\nfunction assign _name:ident {header}\narg literal =\narg capture _value int\nend\n"
        )
    };
    assert_warns(&with(""), Some("takes `timeout = <_value>`"));
    assert_warns(&with("priority 1"), None);
    assert_warns(&with("priority -1"), None);
    assert_warns("function timeout _rest:tail\nend\nfunction pair _a:ident _b:int bare\nend\n", None);
}

#[test]
fn a_misspelt_function_and_a_let_that_is_lost() {
    let file = |body: &str| format!("function column\nend\nfile_template\n{body}\nend\n");
    assert_warns(&file("write where \"function\" \"colum\" children"), Some("no function is called `colum`"));
    assert_warns(&file("for it in children if it.function == \"colum\": write 1"), Some("`colum`"));
    assert_warns(&file("write where \"function\" \"column\" children"), None);
    assert_warns(&file("let n = 1\nif body\nlet n = 2\nend\nwrite n"), Some("hides `n`"));
}
