"""The programs that read each library's output. Each function fails if its consumer objects."""

import os
import subprocess
import tempfile
from pathlib import Path

import yaml
from hostile import MAIN, Output
from openapi_spec_validator import validate
from ruamel.yaml import YAML


def documents(text: str) -> list:
    """The documents of a file, which must have no repeated key and read the same as YAML 1.1 and 1.2."""
    modern = list(YAML(typ="safe", pure=True).load_all(text))
    # A workflow's key `on` is spelled as GitHub spells it, though version 1.1 reads it as a bool.
    old = list(yaml.safe_load_all(text.replace("\non:\n", '\n"on":\n')))
    assert old == modern, f"YAML 1.1 and 1.2 disagree about:\n{text}"
    return modern


def succeed(command: list[str], text: str, variables: dict[str, str]) -> str:
    """What a command prints for `text`, if it has no error or warning."""
    with tempfile.TemporaryDirectory(prefix="project") as folder:
        environment = {"PATH": os.environ["PATH"], "HOME": folder} | variables
        ran = subprocess.run(command, input=text, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0 and not ran.stderr, ran.stdout + ran.stderr
    return ran.stdout


def github_actions(output: Output) -> None:
    workflows = {path: text for path, text in output.items() if path != MAIN}
    assert workflows
    for path, text in workflows.items():
        assert Path(path).parent == Path(".github/workflows")
        documents(text)
        succeed(["actionlint", "-stdin-filename", path, "-"], text, {})


def openapi(output: Output) -> None:
    [document] = documents(output[MAIN])
    validate(document)


CONSUMERS = {"github-actions": github_actions, "openapi": openapi}
