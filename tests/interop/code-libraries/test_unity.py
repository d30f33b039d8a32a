import re
from pathlib import Path

import pytest
from hostile import Output, feed, run
from support import LIBRARIES, accepted, example, examples, refusal, save, succeed

STUBS = Path(__file__).with_name("UnityStubs.cs")
# Unity reads and fills serialized fields itself, so the compiler thinks that they are unused or never assigned.
COMPILER = ["mcs", "-warnaserror", "-nowarn:169,414,649"]

EVERY_FORM = """
behaviour probe
  MEMBERS
  tally int default=1 min=0 max=9 public
  ratio float default=0.5
  offset vector3 default=[1,-2,0.5]
  mark transform
  floor layers
  clip sound
  shot prefab
  shots prefab list public
  marks transform list hidden
  board ui_text
  input pad wasd
  input tap e
  on collision_exit "Wall"
    destroy other after=0.5
  on late_update
    add tally -1
    set ratio tally
    move mark 2
    move pad ratio
    move forward 1
    walk pad 1
    walk pad 2
    face mark
    spin 1
    jump 1.5
    spawn shot
    spawn shots at=marks
    spawn shot at=marks
    show board "a" tally ratio
    show board "a"
    play clip
    animate "a"
    load "a"
    log "a"
    if tap is held and grounded floor 1 and far mark 3 and ratio != 2
      call probe.poke
  method poke
    goto resting
  state resting
    every ratio
      goto resting
"""
EVERY_TEXT = """
game g
behaviour b
  a string default=TEXT tip=TEXT header=TEXT public
  t transform
  u ui_text
  on trigger TEXT
    find t TEXT
    animate TEXT
    load TEXT
    log TEXT
    show u TEXT
"""
MACHINE = """
game g
behaviour door
  state shut
    on enter
      log "shut"
    on exit
      log "leaving"
    if 1 < 2
      goto open
    log "never"
  state open
    on enter
      log "open"
"""
DRIVER = """
using System.Reflection;
static class Driver
{
    static void Main()
    {
        var door = new G.Door();
        foreach (var message in new[] { "Start", "Update", "Update" })
            typeof(G.Door).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(door, null);
    }
}
"""


def compiles(output: Output, folder: Path) -> None:
    succeed(*COMPILER, "-target:library", f"-out:{folder}/game.dll", STUBS, *save(output, folder))


def runs(output: Output, folder: Path, *options: str) -> str:
    succeed(*COMPILER, *options, f"-out:{folder}/game.exe", STUBS, *save(output, folder))
    return succeed("mono", folder / "game.exe")


@pytest.mark.parametrize("name", examples("unity"))
def test_the_example_compiles(tmp_path: Path, name: str) -> None:
    compiles(example("unity", name), tmp_path)


@pytest.mark.parametrize("space", ["2d", "3d"])
def test_every_form_compiles(tmp_path: Path, space: str) -> None:
    compiles(run("unity", f"game g {space}" + EVERY_FORM.replace("MEMBERS", "")), tmp_path)


def test_states_begin_and_end_in_order(tmp_path: Path) -> None:
    printed = runs(run("unity", MACHINE) | {"Driver.cs": DRIVER}, tmp_path, "-nowarn:162")
    assert printed.split() == ["shut", "leaving", "open"]


@pytest.mark.parametrize("start", ["goto open", "call door.unlock\n  method unlock\n    goto open"])
def test_a_goto_at_the_start_chooses_the_first_state(tmp_path: Path, start: str) -> None:
    output = run("unity", f"{MACHINE}  on start\n    {start}")
    assert runs(output | {"Driver.cs": DRIVER}, tmp_path, "-nowarn:162").split() == ["open"]


def test_a_name_that_the_code_uses_is_refused_or_compiles(tmp_path: Path) -> None:
    written = "".join(path.read_text() for path in (LIBRARIES / "unity" / "examples").glob("*.expected/*.cs"))
    words = {word for word in re.findall(r"\b[A-Za-z]{2,}(?:[23]D?)?\b", STUBS.read_text() + written)}
    own = set(re.findall(r"\w+", EVERY_FORM))
    names = {re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", word).lower() for word in words} - own
    probe = "game g" + EVERY_FORM
    usable = accepted("unity", probe.replace("MEMBERS", '"NAME" int public'), names)
    assert len(usable) > 100
    script = probe.replace("MEMBERS", "\n  ".join(f'"{name}" int public' for name in usable))
    compiles(run("unity", script), tmp_path / "members")
    asset = "asset NAME\n  zz int\n"
    classes = "".join(asset.replace("NAME", name) for name in accepted("unity", f"game g\n{asset}", names))
    compiles(run("unity", probe.replace("MEMBERS", "") + classes), tmp_path / "classes")


@pytest.mark.parametrize("space", ["2d", "3d"])
def test_a_class_named_after_one_of_its_members_is_refused_or_compiles(tmp_path: Path, space: str) -> None:
    messages = "start update fixed_update enable disable destroy trigger trigger_exit collision".split()
    members = "".join(f'on {message}\n    hook by_hand\n  ' for message in messages) + "event on_died"
    probe = EVERY_FORM.replace("MEMBERS", members).replace("probe", "NAME")
    written = run("unity", f"game g {space}" + probe.replace("NAME", "probe"))["Probe.cs"]
    words = re.findall(r"\b[A-Z]\w+", re.sub(r'".*"|//.*', "", written))
    names = {re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", word).lower() for word in words}
    usable = accepted("unity", f"game g {space}{probe}", names)
    assert len(usable) > 10
    assert {"on_enable", "on_destroy", "on_died", "by_hand"} <= names - set(usable)
    compiles(run("unity", f"game g {space}" + "".join(probe.replace("NAME", name) for name in usable)), tmp_path)


def test_a_class_may_be_named_after_a_message_that_it_lacks(tmp_path: Path) -> None:
    script = "game g\nbehaviour on_trigger_enter\n  on MESSAGE\n    destroy"
    assert "method of its own name" in refusal("unity", script.replace("MESSAGE", "trigger"))
    compiles(run("unity", script.replace("MESSAGE", "start")), tmp_path)


def test_text_adds_no_using_and_keeps_its_spelling() -> None:
    script = 'game g\nbehaviour b\n  lang string default=en-US tip="private UnityEvent "'
    written = run("unity", script)["B.cs"]
    assert 'lang = "en-US";' in written
    assert re.findall("using .*", written) == ["using UnityEngine;"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("class int", "choose another"),
        ("method update\n    log 'a'", "choose another"),
        ("method b\n    log 'a'", "name of this class"),
        ("a_1 int\n  a1 int", "one of its members"),
        ("method on_mouse_down\n    log 'a'", "choose another"),
        ("a int list\n  on start\n    add a 1", "is a list"),
        ("a int min=1", "outside its bounds"),
        ("a int\n  on start\n    set a 0.5", "make `a` a float"),
        ("on start\n    spin fast", "not declared above"),
        ("on start\n    spin amount", "`amount` flag"),
        ("on start\n    destroy other", "only under"),
        ("on start\n    else\n      spin 1", "follow an `if`"),
        ("on start\n    goto nowhere", "no state named"),
        ("on start\n    call b.m 1\n  method m\n    spin 1", "`amount` flag"),
        ("input i e\n  on fixed_update\n    if i is pressed\n      spin 1", "misses presses"),
        ("state s\n    on enter\n      if 1 < 2\n        goto s", "cannot change"),
    ],
)
def test_refusals(body: str, words: str) -> None:
    assert words in refusal("unity", f"game g\nbehaviour b\n  {body}")


def test_hostile_text_stays_text(tmp_path: Path) -> None:
    """Each output differs from the harmless one by one literal, and the compiler reads that literal as the text."""
    texts, files = [], {}

    def check(text: str, output: Output, harmless: Output) -> None:
        literal = re.search(r'private string a = (".*");', output["B.cs"])[1]
        assert output["B.cs"] == harmless["B.cs"].replace('"harmless"', literal)
        files[f"B{len(texts)}.cs"] = output["B.cs"].replace("namespace G", f"namespace G{len(texts)}", 1)
        texts.append(text)

    assert feed("unity", EVERY_TEXT, check) > 60
    show = "System.Console.WriteLine(System.BitConverter.ToString(System.Text.Encoding.UTF8.GetBytes(new G{}.B().A)));"
    files["Driver.cs"] = (
        "static class Driver { static void Main() {" + "".join(map(show.format, range(len(texts)))) + "}}"
    )
    assert [bytes.fromhex(line.replace("-", "")).decode() for line in runs(files, tmp_path).split()] == texts
