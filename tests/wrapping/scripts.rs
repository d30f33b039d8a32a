//! The language of scripts, run against a library that Capy serves.

use crate::support::{Ran, Sandbox};

fn run(options: &str, script: &str) -> Ran {
    let echo = "export function echo text:any\n    write text\nend\n";
    let sandbox = Sandbox::new().with("shop.capy", [include_str!("shop.capy"), echo].concat());
    sandbox.run_with_input(&format!("call - {options} -- capy-mcp shop.capy"), format!("open = list_orders\n{script}"))
}

fn prints(script: &str) -> String {
    run("", script).succeeds()
}

#[test]
fn a_loop_filters_a_result_and_acts_on_each_match() {
    let script = r#"
        for order in open.rows
          if order.total > 500
            notify order.customer "Order ${order.id} needs a review"
          else if order.note
            print order.note
          end
        end
        print (len open.rows)"#;
    assert_eq!(prints(script), "Ann: Order 1 needs a review\nlate\n2\n");
}

#[test]
fn a_name_belongs_to_the_whole_script() {
    let script = "let sum = 0\nfor row in open.rows: sum = sum + row.total\nif sum > 9: size = \"big\"\n\
        else: size = \"small\"\nprint [sum, size]\nsame = open\nprint same.rows[-1]";
    assert_eq!(prints(script), "[703.5,\"big\"]\n{\"id\":2,\"total\":3,\"customer\":\"Bob\",\"note\":\"late\"}\n");
}

#[test]
fn only_a_hole_with_one_of_the_scripts_names_is_filled() {
    for (typed, text) in [
        (r#""${open.rows[0].id} ${len open.rows}""#, "1 2"),
        (r#""${join ", " (pluck "customer" open.rows)}""#, "Ann, Bob"),
        (
            r#""${HOME} ${{ a.b }} ${x:-y} ${ ${upper name} \${open} $open""#,
            "${HOME} ${{ a.b }} ${x:-y} ${ ${upper name} ${open} $open",
        ),
        ("`${first \"x\"}\n\\u00e9`", "${first \"x\"}\né"),
        (r#"[for row in open.rows: "n${row.id}"]"#, r#"["n1","n2"]"#),
        (r#"("${a}")"#, "${a}"),
    ] {
        assert_eq!(prints(&format!("print {typed}")), format!("{text}\n"));
    }
}

#[test]
fn a_hole_with_a_misspelt_name_is_refused_before_any_call() {
    for typed in ["${nmae}", "${Name}", "${names}", "${upper nme}", "${nane.first}"] {
        let error = run("", &format!("name = \"Ann\"\nprint 1\nnotify name \"Hi {typed}\"")).fails();
        assert_eq!(error.matches("did you mean `name`?").count(), 1, "{error}");
    }
    let text = "${NAME} ${id} ${nmae:-x} ${{ nmae }} ${name_of_other}";
    assert_eq!(prints(&format!("name = 1\nids = 2\nprint \"{text} \\${{nmae}}\"")), format!("{text} ${{nmae}}\n"));
}

#[test]
fn a_missing_field_is_an_error_unless_it_is_tested() {
    let script = "row = open.rows[0]\nprint [row.note ?? \"-\", (default 0 row.note), row.note == null, not row.note]";
    assert_eq!(prints(script), "[\"-\",0,true,true]\n");
    for script in ["print open.rwos", "for row in open.rwos: print 1", "if open.rwos == 1: print 1"] {
        assert!(run("", script).fails().contains("cannot read `open.rwos`: `open` has only `rows`"), "{script}");
    }
}

#[test]
fn a_list_that_python_has_printed_is_data() {
    assert_eq!(
        prints("rows = python_rows\nfor row in rows: print row"),
        "{\"z\":\"it's\",\"a\":null,\"pair\":[true,1]}\n"
    );
}

#[test]
fn try_goes_on_and_stop_and_error_do_not() {
    let script = "x = try refuse\nif failed: print (contains \"out of stock\" failed)\nprint x\n\
        try y = notify \"a\" \"b\"\nprint [failed, \"${y}\"]\nfor row in open.rows: stop \"at ${row.id}\"\nrefuse";
    assert_eq!(prints(script), "true\nnull\n[null,\"a: b\"]\nat 1\n");
    assert!(run("", "error \"only ${len open.rows}\"\nprint 1").fails().contains("only 2"));
}

#[test]
fn calls_steps_and_memory_are_bounded_also_under_try() {
    let calls = "for a in open.rows: for b in open.rows: try x = notify \"a\" \"b\"";
    assert!(run("--max-tool-calls 4", calls).fails().contains("more than the limit of 4 calls"));
    assert_eq!(run("--max-tool-calls 5", calls).succeeds(), "");
    let loops = "for a in [1, 2, 3, 4]: ".repeat(20);
    assert!(run("--max-steps 100000", &format!("{loops}x = 1")).fails().contains("100000 steps"));
    assert!(run("--max-memory 1MiB", &format!("x = \"a\"\n{loops}x = x + x")).fails().contains("1048576 bytes"));
}

#[test]
fn a_denied_tool_is_gone_and_a_misspelt_one_is_told() {
    assert!(run("--deny-tool not*", "notify 1 2").fails().contains("there is no tool `notify`"));
    assert!(run("--deny-tool nofity", "").stderr.contains("`nofity` matches no tool"));
}

#[test]
fn a_text_that_spells_data_stays_that_text_wherever_it_goes() {
    let file = r#"{ "b": {"react": 1.50}, "a": 2 }"#;
    for (statement, printed) in [
        (r#"print [(contains "react" x), (contains "vue" x), (contains 1.5 x), x.a]"#, "[true,false,true,2]"),
        (r#"for file in [x]: print (contains "react" (file ?? ""))"#, "true"),
        (r#"print (join "|" [x, "end"])"#, &format!("{file}|end")),
        (r#"for file in [x]: print file"#, file),
        (r#"print "${x ?? "none"}""#, file),
        ("text = \"${x}\"\nprint [x == text, (contains x [text]), (len text), (len (keys x))]", "[true,true,32,2]"),
        (r#"print (merged [x, {a: 3}])"#, r#"{"b":{"react":1.5},"a":3}"#),
        ("n = echo \"1234\"\nprint [(len n), n + 1]", "[4,1235]"),
        ("n = echo \"null\"\nprint (contains \"ul\" n)", "true"),
        (
            "l = echo \"[42, \\\"ab\\\"]\"\nprint [(contains 4 l), (contains \"ab\" l), (contains \"c\" l)]",
            "[false,true,false]",
        ),
    ] {
        assert_eq!(prints(&format!("x = echo `{file}`\n{statement}")), format!("{printed}\n"), "{statement}");
    }
}

#[test]
fn what_could_mean_the_text_or_the_data_is_refused_with_a_way_to_say_each() {
    let results = "x = echo `[\"anna\"]`\ny = echo `[ \"anna\" ]`\n";
    for (lead, meanings) in [("len", "[8,1]"), ("contains \"ann\"", "[true,false]"), ("y ==", "[false,true]")] {
        let error = run("", &format!("{results}print ({lead} x)")).fails();
        assert!(error.contains("the result is a text that spells a list"), "{error}");
        let both = format!("{results}print [({lead} \"${{x}}\"), ({lead} [for it in x: it])]");
        assert_eq!(prints(&both), format!("{meanings}\n"));
    }
    assert!(run("", "print (len open)").fails().contains("spells an object"));
}

#[test]
fn a_whole_number_of_any_length_keeps_its_digits() {
    for text in [r#"{"id": 123456789012345678901234567, "n": 0.5}"#, "{'id': 123456789012345678901234567, 'n': 0.5}"] {
        assert_eq!(prints(&format!("x = echo `{text}`\nprint [x.id, x.n]")), "[\"123456789012345678901234567\",0.5]\n");
    }
}
