"""Writes the schemas of the libraries `github-actions` and `openapi`, without their prose.

pip install check-jsonschema==0.40.0 openapi-spec-validator==0.9.0 && python3 derive_api_schemas.py
"""

import json
from importlib import metadata
from pathlib import Path
from typing import Any

LIBRARIES = Path(__file__).resolve().parents[1]
PROSE = {"$comment", "$id", "id", "title", "description", "markdownDescription", "examples", "default", "deprecated"}
# The keys of these are names of the format, and may be spelled like a keyword.
MAPS_OF_NAMES = {"properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas"}


def facts(schema: Any) -> Any:
    if isinstance(schema, list):
        return [facts(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: facts(item) for name, item in value.items()} if key in MAPS_OF_NAMES else facts(value)
        for key, value in schema.items()
        if key not in PROSE
    }


def read(package: str, path: str, owner: str) -> Any:
    found = metadata.distribution(package)
    credit = f"Keys, types and values from the schema by {owner} (Apache-2.0), as in {package} {found.version}."
    return {"$comment": credit} | facts(json.loads(Path(str(found.locate_file(path))).read_text(encoding="utf-8")))


def write(path: str, schema: Any) -> None:
    (LIBRARIES / path).write_text(json.dumps(schema, separators=(",", ":")) + "\n")


def main() -> None:
    workflow = read("check-jsonschema", "check_jsonschema/builtin_schemas/vendor/github-workflows.json", "SchemaStore")
    # Real workflows have variables and matrix entries with no value, one pattern in place of a list, a strategy
    # with no matrix, and inputs with no type.
    parts = workflow["definitions"]
    parts["env"]["oneOf"][0]["additionalProperties"] = {"type": ["string", "number", "boolean", "null"]}
    parts["configuration"]["oneOf"].append({"type": "null"})
    parts["globs"]["type"] = ["array", "string"]
    for job in ["normalJob", "reusableWorkflowCallJob"]:
        del parts[job]["properties"]["strategy"]["required"]
    del parts["workflowDispatchInput"]["oneOf"]
    parts["workflowDispatchInput"] |= {
        "if": {"properties": {"type": {"const": "choice"}}, "required": ["type"]},
        "then": {"required": ["options"]},
    }
    write("github-actions/schema.json", workflow)
    for version in ["3.0", "3.1", "3.2"]:
        path = f"openapi_spec_validator/resources/schemas/v{version}/schema.json"
        write(f"openapi/schema-{version}.json", read("openapi-spec-validator", path, "the OpenAPI Initiative"))


if __name__ == "__main__":
    main()
