"""What `columns` lines up is what gofmt and `tofu fmt` would write."""

import os
from pathlib import Path

import pytest
from support import succeed

GO = {
    "tags": 'struct A\n field ID int tag="a"\n field Name string\n field B bool tag="b" note="x"\n field C int tag="c"',
    "letters": "struct A\n field Größe int\n field 名前 string\n field X bool",
    "breaks": 'struct A\n field A int\n comment "a"\n field Name string\n blank\n field LongName int\n field B int',
    "nested": "struct A\n field A int\n nested Inner\n  field LongName int\n  field Y int\n field Name string",
    "notes": 'struct A\n field A int note="a"\n field B string\n field Name float64 note="c"\n field D int note="d"',
    "constants": 'constants\n constant A 1 note="a"\n constant Bbb "名前\\n" note="b"\n constant Cc "é😀" note="c"',
    "escapes": 'struct A\n field A int tag="a\\"b\\n" note="a"\n field Bbb int tag="c\\td" note="b"',
}
TERRAFORM = {
    "letters": "value größe 1\n value 名前 [1]\n value x true",
    "breaks": 'value a 1\n comment "a"\n value name 2\n blank\n value long_name 3\n value b 4',
    "map": "value a 1\n map tags\n  value x 1\n  value yyy 2\n value long_name 2",
    "block": "value a 1\n block inner\n  value x 1\n  value yyy 2\n value long_name 2",
    "heredoc": 'value a 1\n heredoc script "a" "  b = c"',
    "notes": 'value a 1 note="a"\n value bb 100 note="b"\n value c 1\n value dddd "long one" note="d"',
    "escapes": 'value a "${x} \\" %{" note="a"\n value bb 100 note="b"',
}


def written(library: str, script: str) -> str:
    capy = Path(os.environ["CAPY_BIN"], "capy")
    return succeed(capy, "run", Path(__file__).with_name("aligned") / f"{library}.capy", "-", input=script)


@pytest.mark.parametrize("name", GO)
def test_gofmt_changes_nothing(name: str) -> None:
    code = written("go", GO[name])
    assert succeed("gofmt", input=code) == code


@pytest.mark.parametrize("name", TERRAFORM)
def test_tofu_fmt_changes_nothing(name: str) -> None:
    code = written("terraform", f"resource a b\n {TERRAFORM[name]}")
    assert succeed("tofu", "fmt", "-", input=code, env=os.environ | {"TF_CLI_CONFIG_FILE": os.devnull}) == code
