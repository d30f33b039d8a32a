"""Data, markup and configuration, each read by a parser that others rely on."""

import csv
import io
import json
import socket
import subprocess
import time
import tomllib
from xml.etree import ElementTree

import dockerfile
import html5lib
import yaml
from cases import ANY, AS_STRING, AS_VALUE, CONTROL, TEXT, VALUE, Place, comment, compare, generate, succeed
from markdown_it import MarkdownIt

RAW = f"[{CONTROL}]"


def leaf(item):
    """The one string in a list or a map, which is the key if the value is 0."""
    if isinstance(item, dict):
        [(key, value)] = item.items()
        return key if value == 0 else leaf(value)
    return leaf(*item) if isinstance(item, list) else item


def test_json(tmp_path):
    places = [
        Place('"§",'),
        Place("§,", (*AS_VALUE, *AS_STRING)),
        Place("{§: 0},", AS_VALUE),
        Place("a§,", (ANY,), "a§"),
    ]
    output, sent = generate(tmp_path, "json", places, "[\n§0]", indent=2)
    compare([leaf(item) for item in json.loads(output)[:-1]], sent)


def test_yaml(tmp_path):
    places = [
        Place("- k: §", (*AS_VALUE, *AS_STRING, ("any", "toYAML v"))),
        Place("- §: 0", AS_VALUE),
        Place("- [§] # it's", AS_VALUE),
        Place("- {k: §}", (ANY,)),
        Place("- it's §:§", (ANY,), "it's §:§"),
        Place('- "§"'),
        Place("- '§'", hard=RAW + "|\n"),
        Place("- k: |-\n    #§.", (ANY,), "#§.", hard=RAW),
        Place("- |\n  §.", (ANY,), "§.\n", hard=RAW + r"|^\s"),
        comment("- ok # §"),
    ]
    output, sent = generate(tmp_path, "yaml", places, "all:\n§", indent=2)
    compare([leaf(item) for item in yaml.safe_load(output)["all"]], sent)


def test_toml(tmp_path):
    places = [
        Place("k№ = §", (*AS_VALUE, *AS_STRING)),
        Place('k№ = "§"'),
        Place("k№ = '§'", hard=RAW + "|['\n]"),
        Place('k№ = """§"""'),
        Place("k№ = [{ § = 0 }]", AS_VALUE),
        Place("k№.§ = 0", (ANY,)),
        comment('k№ = "ok" # §'),
    ]
    output, sent = generate(tmp_path, "toml", places, indent=2)
    compare([leaf(item) for item in tomllib.loads(output).values()], sent)


def test_csv(tmp_path):
    formula = "^[-=+@]"
    places = [
        Place("1,§,2", (*AS_VALUE, TEXT, ("any", "csvField v")), skip=formula),
        Place('1,"§",2', skip=formula),
        Place("1,a §,2", (ANY,), "a §"),
        Place("1,§,2", (ANY,), "'§", skip="^(?![=@])"),
    ]
    output, sent = generate(tmp_path, "csv", places)
    compare([field for _, field, _ in csv.reader(io.StringIO(output, newline=""), strict=True)], sent)


def reading(element):
    assert len(element) == 0, ElementTree.tostring(element)
    assert len(element.attrib) <= 1, element.attrib
    return next(iter(element.attrib.values()), element.text or "")


MARKUP = [
    Place("<p>§</p>", (ANY, VALUE)),
    Place('<p title="§"></p>'),
    Place("<p title='§'></p>"),
    Place("<p title=§></p>", (ANY, TEXT)),
]


def test_xml(tmp_path):
    places = [
        *MARKUP[:-1],
        Place("<p><![CDATA[§]]></p>", (ANY,)),
        comment("<!-- § --><p>ok</p>"),
        comment("<!--§--><p>ok</p>"),
    ]
    output, sent = generate(
        tmp_path, "xml", [place._replace(hard="\x1b") for place in places], "<all>\n§</all>", indent=2
    )
    compare([reading(element) for element in ElementTree.fromstring(output)], sent)


def test_html(tmp_path):
    scripts = [
        Place('<script>show("§")</script>'),
        Place("<script>show(`§`)</script>", (ANY,)),
        Place("<script>show(§)</script>", AS_STRING),
        comment('<script>// §\nshow("ok")</script>'),
        Place("<p onclick=\"show('§')\"></p>"),
        Place('<p onclick="show(§)"></p>', (*AS_STRING, ("any", "escapeHtml (toJSON v)"))),
    ]
    places = [
        *MARKUP,
        Place("<pre>.§</pre>", (ANY,), ".§"),
        Place("<p>§</p>", (("any", "escapeHtml v"),)),
        comment("<!--§--><p>ok</p>"),
    ]
    output, sent = generate(tmp_path, "html", places + scripts, "<!doctype html><body>\n§")
    body = html5lib.parse(output, namespaceHTMLElements=False).find("body")
    found = [reading(element) for element in body if isinstance(element.tag, str)]
    plain = sum(place in places for _, place, _ in sent)
    program = (
        "const all = [], show = (it) => all.push(it);\n"
        + ";\n".join(found[plain:])
        + ";\nconsole.log(JSON.stringify(all))"
    )
    compare(found[:plain] + json.loads(succeed("node", "-", folder=tmp_path, text=program.encode())), sent)


def test_markdown(tmp_path):
    """This parser shows a control character as U+FFFD, even as an entity."""
    places = [
        Place("# §\n", (ANY,), skip=RAW),
        Place("Say § now\n", (ANY,), "Say § now", skip=RAW),
        Place("- §.\n\n<!-- -->\n", (ANY,), "§.", skip=RAW),
        Place("§.\n", (ANY,), "§.", skip=RAW + "|^\n|\n\n"),
        Place("| § |\n| - |\n", (ANY,), skip=RAW),
        Place("[.§](x)\n", (ANY,), ".§", skip=RAW),
        Place("`.§.`\n", (ANY,), ".§.", hard="[`\n\r]"),
        Place("> ```\n> §\n> ```\n", (ANY,), "§\n", hard="`", skip="[\r\t]"),
        Place("<div>§</div>\n", (ANY,)),
        Place("<div>§</div>\n", (("any", "escapeMarkdown v"),), skip=RAW + r"|^\s|\s$|[\t\n]"),
    ]
    output, sent = generate(tmp_path, "md", places)
    found = []
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(output):
        if token.type == "inline":
            kinds = {part.type for part in token.children} - {
                "text",
                "softbreak",
                "code_inline",
                "link_open",
                "link_close",
            }
            assert not kinds, token.content
            found.append("".join("\n" if part.type == "softbreak" else part.content for part in token.children))
        elif token.type == "fence":
            found.append(token.content)
        elif token.type == "html_block" and token.content != "<!-- -->\n":
            found.append(reading(*html5lib.parseFragment(token.content, namespaceHTMLElements=False)))
    compare(found, sent)


def test_dockerfile(tmp_path):
    """BuildKit's parser splits it. A shell then reads the words, which BuildKit reads alike but for backticks."""
    lines = "[\n\r]"
    places = [
        Place("RUN show §", (*AS_VALUE, *AS_STRING), hard=lines),
        Place('RUN true && \\\n  show "§"', hard=lines),
        Place("ENV k=§", (ANY, TEXT), hard=lines, skip="`"),
        Place('LABEL k="§"', hard=lines, skip="`"),
        Place('CMD ["§"]'),
        Place("CMD [§]", (ANY, *AS_STRING)),
        Place("ENTRYPOINT §", (("any", "toJSON [v]"),)),
        comment("# §\nRUN show ok"),
    ]
    output, sent = generate(tmp_path, "dockerfile", places, "FROM scratch\n§")
    instructions = dockerfile.parse_string(output)[1:]
    script = "show() { printf '%s\\0' \"$1\"; }\n" + "".join(
        it.value[0] + "\n" if it.cmd == "RUN" else f"show {it.value[1]}\n" for it in instructions if not it.json
    )
    words = iter(succeed("sh", folder=tmp_path, text=script.encode()).decode().split("\0"))
    compare([it.value[0] if it.json else next(words) for it in instructions], sent)


def test_nginx(tmp_path):
    places = [
        Place("location = /№ { return 200 §; }", (*AS_VALUE, *AS_STRING), hard="[$]"),
        Place('location = /№ { return 200 "§"; }', hard="[$]"),
        Place("location = /№ { return 200 '§'; }", (ANY,), hard="[$]"),
        Place("location = /№ { return 200 ${arg_x}a§; }", (ANY,), "a§", hard="[$]"),
        comment("location = /№ { return 200 ok; } # §"),
    ]
    folders = "".join(f"{name}_temp_path .;" for name in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    frame = "daemon off; master_process off; pid pid;\nevents {}\n"
    frame += f"http {{ access_log off; {folders}\nserver {{ listen unix:socket;\n§}} }}\n"
    output, sent = generate(tmp_path, "conf", places, frame, indent=2)
    (tmp_path / "site.conf").write_bytes(output.encode())
    command = ["nginx", "-p", tmp_path, "-e", "stderr", "-c", "site.conf"]
    succeed(*command, "-t", folder=tmp_path)

    def fetch(number):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(tmp_path / "socket"))
            connection.sendall(f"GET /{number} HTTP/1.0\r\n\r\n".encode())
            return connection.makefile("rb").read().split(b"\r\n\r\n", 1)[1].decode()

    (tmp_path / "socket").unlink(missing_ok=True)
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            while server.poll() is None and not ((tmp_path / "pid").exists() and (tmp_path / "pid").read_text()):
                time.sleep(0.05)
            compare([fetch(number + 1) for number in range(len(sent))], sent)
        finally:
            server.terminate()
