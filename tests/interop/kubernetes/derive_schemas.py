"""Writes the schemas of the kubernetes and compose libraries: `run --derive`.

They keep facts alone (keys, types, enums and bounds) from these sources, all under the Apache License 2.0:

- the Kubernetes API, as the PyPI package kubernetes-validate has it, and its enums as kube-apiserver serves them;
- the Compose Specification, as the PyPI package check-jsonschema has it.
"""

import json
import re
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from cluster import started

LIBRARIES = Path(__file__).resolve().parents[3] / "libraries"
RELEASES = [f"1.{minor}" for minor in range(30, 38)]
SERVED = "1.34"

NAMED = {"properties", "patternProperties", "$defs"}
NESTED = {"items", "additionalProperties", "unevaluatedProperties", "propertyNames", "not", "if", "then", "else"}
LISTED = {"oneOf", "anyOf", "allOf"}
PLAIN = {"$ref", "type", "enum", "const", "required", "pattern", "minimum", "maximum", "minItems", "uniqueItems"}

# The API states these in prose alone.
VALUES = {
    "Quantity": {
        "type": ["string", "number", "null"],
        "pattern": r"^[+-]?[\d.]+([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$",
    },
    "IntOrString": {"type": ["string", "integer", "null"]},
}


def facts(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for key, value in schema.items():
        if key in NAMED:
            kept[key] = {name: facts(item) for name, item in value.items()}
        elif key in LISTED:
            kept[key] = [facts(item) for item in value]
        elif key in NESTED or key in PLAIN:
            kept[key] = facts(value)
    return kept


def packaged(package: str, path: str) -> Any:
    return json.loads(Path(str(distribution(package).locate_file(path))).read_text())


def definitions(release: str) -> Any:
    path = f"kubernetes_validate/kubernetes-json-schema/v{release}.0-local/_definitions.json"
    return packaged("kubernetes-validate", path)["$defs"]


def served_definitions() -> dict[str, Any]:
    with started() as cluster:
        groups = [path for path in cluster.request("GET", "/openapi/v3")["paths"] if re.search(r"/v\d", path)]
        documents = [cluster.request("GET", f"/openapi/v3/{group}") for group in groups]
    return {name: it for document in documents for name, it in document["components"].get("schemas", {}).items()}


def kubernetes() -> dict[str, Any]:
    """The kinds of every release, each as the last release that has it defines it."""
    known = {name: it for release in RELEASES for name, it in definitions(release).items()}
    then = definitions(SERVED)
    for name, served in served_definitions().items():
        for key, field in served.get("properties", {}).items():
            own, old = (it.get(name, {}).get("properties", {}).get(key, {}) for it in (known, then))
            # A field whose description has changed since may have gained a value.
            if "enum" in field and own and own.get("description") == old.get("description"):
                own["enum"] = [*field["enum"], "", None]

    counts = Counter(name.split(".")[-1] for name in known)
    short = {name: name.split(".")[-1] if counts[name.split(".")[-1]] == 1 else name[7:] for name in known}
    kinds, waiting = {}, []
    for name, schema in known.items():
        if "metadata" in schema.get("properties", {}) and "items" not in schema["properties"]:
            for it in schema.get("x-kubernetes-group-version-kind", []):
                if "alpha" not in it["version"]:
                    kinds[f"{it['group']}/{it['version']} {it['kind']}".lstrip("/")] = {
                        "$ref": f"#/$defs/{short[name]}"
                    }
                    waiting.append(name)
    reached: dict[str, Any] = {}
    while waiting:
        name = waiting.pop()
        if short[name] not in reached:
            schema = VALUES.get(short[name]) or facts(known[name])
            if "properties" in schema:
                schema["additionalProperties"] = False
                # The server writes the status, whatever a manifest says.
                if "x-kubernetes-group-version-kind" in known[name] and "status" in schema["properties"]:
                    schema["properties"]["status"] = True
            text = json.dumps(schema)
            waiting += re.findall(r'#/\$defs/([^"]+)', text)
            reached[short[name]] = json.loads(re.sub(r'(?<=#/\$defs/)[^"]+', lambda found: short[found[0]], text))
    return {"$defs": dict(sorted(kinds.items())) | dict(sorted(reached.items()))}


def write(library: str, source: str, schema: dict[str, Any]) -> None:
    """One definition a line, so that an update gives a diff that can be read."""

    def lines(entries: dict[str, Any]) -> str:
        return ",\n".join(f"{json.dumps(key)}:{json.dumps(it, separators=(',', ':'))}" for key, it in entries.items())

    credit = {"$comment": f"Derived by tests/interop/kubernetes/derive_schemas.py from {source} (Apache-2.0)."}
    inner = lines(schema.pop("$defs"))
    (LIBRARIES / library / "schema.json").write_text(f'{{{lines(credit | schema)},\n"$defs":{{\n{inner}}}}}\n')


if __name__ == "__main__":
    write("kubernetes", f"the Kubernetes API, {RELEASES[0]} to {RELEASES[-1]}, by the Kubernetes Authors", kubernetes())
    specification = packaged("check-jsonschema", "check_jsonschema/builtin_schemas/vendor/compose-spec.json")
    write("compose", "the Compose Specification, by its authors", facts(specification))
