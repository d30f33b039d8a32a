"""Each program prints the strings that it was given, and its real compiler or interpreter runs it."""

import base64
import json
import re
import sys

import pytest
import tree_sitter
import tree_sitter_swift
from cases import ANY, AS_STRING, AS_VALUE, CONTROL, TOOLS, VALUE, Place, comment, compare, generate, succeed

C_LIKE = [
    Place('show("§");'),
    Place('show("a§b");', (ANY,), "a§b"),
    Place("show(§);", AS_STRING),
    comment('// §\nshow("ok");'),
    comment('/* § */ show("ok");'),
    comment('/**§*/ show("ok");'),
]
C_FRAME = """#include <stdio.h>
static char line[999];
static void show(const char *text) { while (*text) printf("%02x", (unsigned char)*text++); puts(""); }
int main(void) {
§return line[998];
}
"""
C = [*C_LIKE, Place('sprintf(line, "-§"); show(line);', (ANY,), "-§")]
RAW = f"[{CONTROL}]"
JAVASCRIPT = [
    *C_LIKE,
    Place("show('§');"),
    Place("show(`§`);"),
    Place("show(`$§{${'§'}`);", (ANY,), "$§{§", hard="^$"),
    Place("show(/['\"]/.test('') ? 0 : '§');", (ANY,)),
]
JS_FRAME = "const show = (text) => console.log(Buffer.from(text).toString('hex'));\n§"

PROGRAMS = {
    "c": (C, C_FRAME, "gcc -std=c11 -o main main.c && ./main"),
    "cpp": (
        [*C, Place('show(R"x(§)x");', (ANY,), hard=RAW + '|\\)x"'), Place('show(1\'000 ? "§" : "");', (ANY,))],
        C_FRAME,
        "g++ -std=c++17 -o main main.cpp && ./main",
    ),
    "cs": (
        [
            *C_LIKE,
            Place('show(@"§");'),
            Place('show($"{1}§");', reads="1§"),
            Place('show($@"{1}§");', reads="1§", skip="\r"),
        ],
        "class P {\nstatic void show(string text) { System.Console.WriteLine(System.BitConverter.ToString("
        'System.Text.Encoding.UTF8.GetBytes(text)).Replace("-", "")); }\nstatic void Main() {\n§}\n}\n',
        "mcs -codepage:utf8 main.cs && mono main.exe",
    ),
    "java": (
        [*C_LIKE, Place('show("""\n§""");', hard="\u2028"), Place('show(String.format("§"));', (ANY,))],
        "class Main {\nstatic void show(String text) throws Exception { System.out.println(java.util.HexFormat.of()"
        '.formatHex(text.getBytes("UTF-8"))); }\npublic static void main(String[] a) throws Exception {\n§}\n}\n',
        "javac -encoding utf8 main.java && java Main",
    ),
    "go": (
        [*C_LIKE, Place("show(`§`)", hard=RAW + "|`"), Place('show(fmt.Sprintf("§"))', (ANY,))],
        'package main\nimport "fmt"\nfunc show(text string) { fmt.Printf("%x\\n", text) }\nfunc main() {\n§}\n',
        "go run main.go",
    ),
    "rs": (
        [
            *C_LIKE[:-1],
            Place('show(r#"§"#);', hard=RAW + '|"#|\u202e'),
            Place('show(&format!("§"));', (ANY,)),
            Place("show({ let _: &'static char = &'\"'; \"§\" });", (ANY,)),
        ],
        'fn show(text: &str) { text.bytes().for_each(|it| print!("{it:02x}")); println!() }\nfn main() {\n§}\n',
        "rustc main.rs && ./main",
    ),
    "py": (
        [
            Place('show("§")'),
            Place("show('§')"),
            Place('show("""§""")'),
            Place('show(f"{1}§")', reads="1§"),
            Place("show(b'§'.decode())", (ANY,)),
            Place('show(r"§")', (ANY,), hard=RAW + '|["\n\\\\]'),
            Place("show(§)", (*AS_STRING, ("any", "toPyLit v"))),
            Place('show("select §")', (("any", "sqlString v"),), "select '§'", skip="'"),
            comment('# §\nshow("ok")'),
        ],
        "def show(text): print(text.encode().hex())\nif True:\n§",
        f"{sys.executable} main.py",
    ),
    "js": (JAVASCRIPT, JS_FRAME, "node main.js"),
    "ts": (JAVASCRIPT, JS_FRAME, f"{TOOLS}/node_modules/.bin/tsc --noCheck --target es2022 main.ts && node main.js"),
    "tsx": (
        [
            Place("show(<p>§</p>);", (ANY, VALUE), hard="[\x1b]"),
            Place("show(<p>\n  §\n</p>);", (ANY,), hard="[\x1b]"),
            Place("show(<p>it's {'§'}</p>);", (ANY,), "it's §"),
            Place('show(<p title="§" />);', hard="[\x1b]"),
            Place("show(<p title=§ />);", AS_STRING, hard="[\x1b]"),
            Place("show(<p>{§}</p>);", AS_STRING),
            Place("show(<p>§</p>);", (("any", "toJSON v"),), '"§"', skip=f'[{CONTROL}\t\n"\\\\<>&]'),
        ],
        "const h = (_, props, ...children) => props?.title ?? children.join('');\n" + JS_FRAME,
        f"{TOOLS}/node_modules/.bin/tsc --noCheck --target es2022 --jsx react --jsxFactory h main.tsx && node main.js",
    ),
}


@pytest.mark.parametrize("extension", PROGRAMS)
def test_program(tmp_path, extension):
    places, frame, command = PROGRAMS[extension]
    output, sent = generate(tmp_path, extension, places, frame, indent=4)
    (tmp_path / f"main.{extension}").write_bytes(output.encode())
    printed = succeed("sh", "-c", command, folder=tmp_path).decode()
    compare([bytes.fromhex(line).decode() for line in printed.splitlines()], sent)


@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_shell(tmp_path, shell):
    places = [
        Place("show §", (*AS_VALUE, *AS_STRING, ("any", "shellQuote v"))),
        Place('show "§"'),
        Place("show '§'"),
        Place('v=§; show --set=§#"$v"', (ANY,), "--set=§#§"),
        Place('show "$(printf %s. §)"', (ANY,), "§."),
        Place('show "$(cat <<EOF\n§.\nEOF\n)"', (ANY,), "§.", hard="EOF"),
        Place("cat <<'EOF'\n§\nEOF\nprintf '\\0'", (ANY,), "§\n", hard="EOF"),
        comment("show ok # §"),
    ]
    places += [Place("show $'§'", (ANY,))] if shell == "bash" else []
    output, sent = generate(tmp_path, "sh", places, "show() { [ $# = 1 ] && printf '%s\\0' \"$1\"; }\n§")
    (tmp_path / "main.sh").write_bytes(output.encode())
    compare(succeed(shell, "main.sh", folder=tmp_path).decode().split("\0")[:-1], sent)


def test_hcl(tmp_path):
    places = [
        Place('"§",'),
        Place('"${"§"}§${1}",', (ANY,), "§§1"),
        Place("§,", AS_STRING),
        Place("<<EOF\n§.\nEOF\n,", (ANY,), "§.\n", hard=RAW + r"|EOF|[$%]{2}\{"),
        comment('# §\n"ok",'),
        comment('/* § */ "ok",'),
    ]
    output, sent = generate(tmp_path, "tf", places, "locals {\nall = [\n§]\n}\n")
    (tmp_path / "main.tf").write_bytes(output.encode())
    printed = succeed("tofu", "console", "-no-color", folder=tmp_path, text=b"base64encode(jsonencode(local.all))")
    compare(json.loads(base64.b64decode(json.loads(printed))), sent)


def test_swift(tmp_path):
    """Its grammar tells where each string ends and what is an escape. Only what an escape means is said here."""
    places = [*C_LIKE[:-1], Place('show("""\n§\n""");', (ANY,), "\n§\n")]
    # The grammar takes these for a comment even in a string.
    places = [place if place.reads == "ok" else place._replace(skip="/[*/]") for place in places]
    output, sent = generate(tmp_path, "swift", places)
    root = tree_sitter.Parser(tree_sitter.Language(tree_sitter_swift.language())).parse(output.encode()).root_node
    assert not root.has_error, [child.text for child in root.children if child.has_error][:3]

    def resolve(escape):
        return (
            chr(int(escape[1][2:-1], 16))
            if len(escape[1]) > 1
            else {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1])
        )

    found = []
    for call in (child for child in root.named_children if not child.type.endswith("comment")):
        [string] = call.named_children[1].named_children[0].named_children[0].named_children
        assert all(
            part.type in {"line_str_text", "multi_line_str_text", "str_escaped_char"} for part in string.named_children
        )
        quotes = 3 if string.type.startswith("multi") else 1
        found.append(re.sub(r"\\(u\{\w+\}|[nrt\\\"'])", resolve, string.text.decode()[quotes:-quotes]))
    compare(found, sent)
