"""One job for each feature, at two sizes, to show anything that is superlinear or dear for its bytes."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from measure import CAPY, Command, growth, table

SIZE = 20_000


class Feature(NamedTuple):
    name: str
    library: str
    # The text of one round, given its number.
    round: Callable[[int], str]
    command: str = "run"
    rounds: int = SIZE
    # Whether the rounds make the library, and the script is empty.
    grows_library: bool = False


def function(*lines: str, name: str = "f") -> str:
    return f"function {name}\n" + "".join(f"    {line}\n" for line in lines) + "end\n"


def numbered(number: int) -> str:
    header = ["arg capture name ident", "arg option size int default 1"]
    return function(*header, "if size > 2", "    write `${upper name} ${size}\\n`", "end", name=f"f{number}")


ECHO = function("arg capture text any", "write `<p>${text}</p>\\n`")
NAMES = "type New\n    declares thing\nend\ntype Old\n    refers thing\nend\n"
CALLS = (
    function("bare", "arg capture it call | atom", "write it", name="term")
    + function("arg capture f ident", "arg literal (", "arg capture args term* sep , join ;", "arg literal )",
               "write `${f}[${args}]`", name="call")
    + function("bare", "arg capture v raw", "write v", name="atom")
)  # fmt: skip
TAGS = function(
    "arg literal <",
    "arg capture tag ident",
    "arg literal >",
    'block_close_seq "</" tag ">"',
    "write `(${tag} ${body})`",
) + function("bare", "arg capture text string", "write text", name="text")
END = function(name="end")

FEATURES = [
    Feature(
        "expressions", function("arg capture v any", "write (toJSON v)"), lambda n: f"f [{n} * 2 + 1, {{a: x.y}}]\n"
    ),
    Feature("nonterminals and choice", CALLS, lambda n: f"f(x{n}, g(y, h(z)))\n"),
    Feature("sequence closers", TAGS, lambda n: f'<p><b>"{n}"</b>"and"</p>'),
    Feature(
        "verbatim blocks", function("block_verbatim end", "write body") + END, lambda n: f"f\n  a {n}\n  'b\nend\n"
    ),
    Feature(
        "options and lists",
        function("arg capture xs int+ sep ,", "arg option a word", "arg flag b", "write `${xs} ${a} ${b}`"),
        lambda n: f"f 1, 2, {n} b a=x/y\n",
    ),
    Feature(
        "`children`",
        function("arg capture n int") + 'file_template\n    write (join "," (pluck "n" (sortBy "n" children)))\nend\n',
        lambda n: f"f {n * 7919 % 100_003}\n",
    ),
    Feature("references", NAMES + function("arg capture a New", "arg capture b Old"), lambda n: f"f t{n} t{n // 2}\n"),
    Feature(
        "map updates",
        function("arg capture k ident", "set context.m[k].n (add context.m[k].n 1)"),
        lambda n: f"f key{n // 2}\n",
    ),
    Feature(
        "nesting, 100 deep",
        function("block_open { close }", "write `(${body})`"),
        lambda _: "f {" * 100 + "}" * 100 + "\n",
        rounds=SIZE // 100,
    ),
    Feature(
        "non-ASCII text", function("arg capture t tail", "write (upper t)"), lambda n: f"f größe{n} 日本語 ñandú\n"
    ),
    Feature("escaping", "extension html\n" + ECHO, lambda n: f"f \"<a href='{n}'>R&D</a>\"\n"),
    Feature("`--classic`", ECHO, lambda n: f'f "line {n}"\n', "run --classic"),
    Feature("errors on every line", ECHO, lambda n: f"g {n} (\n"),
    Feature("`check` of a script", ECHO, lambda n: f'f "line {n}"\n', "check"),
    Feature(
        "output files, unchanged",
        function("arg capture n int") + 'file "d${c.n % 50}/${c.n}.txt" for c in children\n    write c.n\nend\n',
        lambda n: f"f {n}\n",
        "run --out-dir {folder}/out",
        rounds=500,
    ),
    Feature("`check` of a library", "", numbered, "check", rounds=300, grows_library=True),
    Feature("`fmt --check`", "", numbered, "fmt --check", rounds=300, grows_library=True),
    Feature("`docs`", "", numbered, "docs", rounds=300, grows_library=True),
    Feature("`wrap`, with Capy as the server", "", lambda n: "export " + numbered(n), "wrap -- {capy} mcp", 50, True),
]


def prepare(feature: Feature, rounds: int, folder: Path) -> tuple[Command, int]:
    """The command, and the bytes that it reads and prints."""
    folder.mkdir(parents=True)
    text = ("\n" if feature.grows_library else "").join(map(feature.round, range(rounds)))
    inputs = {"lib.capy": text} if feature.grows_library else {"lib.capy": feature.library, "script": text}
    for name, content in inputs.items():
        (folder / name).write_text(content)
    command: Command = [
        CAPY,
        *feature.command.format(folder=folder, capy=CAPY).split(),
        *(folder / name for name in inputs),
    ]
    ran = subprocess.run(command, capture_output=True, check=False)
    assert (ran.returncode != 0) == feature.name.startswith("errors"), (feature.name, ran.stderr[:2000])
    return command, len(text.encode()) + len(ran.stdout)


def report(work: Path) -> None:
    rows = []
    for index, feature in enumerate(FEATURES):
        jobs = [prepare(feature, feature.rounds * scale, work / f"feature{index}x{scale}") for scale in (1, 10)]
        rows.append([feature.name, f"{feature.rounds * 10:,}", *growth(*jobs)])
    table("Features", "Feature | Rounds | CPU time | A byte read or printed | Ten times the job", rows)
