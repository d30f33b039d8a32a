//! Schemas refuse what the `jsonschema` crate refuses, at the line that caused it.

use capy::procedure::{ArgumentSchema, Unknown};
use capy::{Code, Library};
use serde_json::{Value, json};

use super::{apps, refusal};
use crate::support::Sandbox;

fn held_to(name: &str, schema: &str) -> Library {
    let library = format!("extension json\nallow document\nschema \"{name}\"");
    Library::from_file(Sandbox::new().with(name, schema).with("lib.capy", library).path("lib.capy")).unwrap()
}

#[test]
fn a_violation_points_at_its_cause_and_offers_what_is_near() {
    let refusal = |line: &str| refusal(&apps(), &format!("app web nginx\n  port 80\n  {line}\n  env B b"));
    assert_eq!(refusal("scale 101"), "script:3:3: error: `spec.replicas` must be at most 100, but is the int 101\n");
    assert_eq!(refusal("unset spec.selector"), "script:3:3: error: `spec` lacks `selector`\n");
    let cases = [
        ("set container.imagePulPolicy x", "script:3:17:", "did you mean `imagePullPolicy`?"),
        ("set Service.spec.type Nodeport", "script:3:25:", "did you mean `NodePort`?"),
        ("set spec.replicas 010", "script:3:3:", "give the number in decimal"),
        ("env A 1", "script:3:3:", "put it in quotes"),
        ("set kind Deploymnet", "script:3:12:", "did you mean `Deployment`?"),
    ];
    for (line, place, help) in cases {
        assert!(refusal(line).starts_with(place) && refusal(line).ends_with(help), "{}", refusal(line));
    }
}

#[test]
fn each_keyword_agrees_with_another_validator() {
    let schemas = json!([
        {"type": "integer"}, {"type": ["string", "null"]}, {"enum": [1, "a", [1], {"a": 1}]}, {"const": null},
        {"minimum": 1, "exclusiveMaximum": 3}, {"multipleOf": 0.5}, {"minLength": 2, "pattern": "^a"}, {"maxItems": 1},
        {"uniqueItems": true}, {"contains": {"type": "string"}}, {"prefixItems": [{"const": 1}], "items": false},
        {"contains": {"type": "number"}, "minContains": 2}, {"contains": {"const": 1}, "minContains": 0, "maxContains": 1},
        {"prefixItems": [true], "unevaluatedItems": false}, {"allOf": [{"contains": {"const": 1}}], "unevaluatedItems": {"type": "array"}},
        {"anyOf": [{"items": {"type": "number"}}, true], "unevaluatedItems": false, "unevaluatedProperties": false},
        {"pattern": "^(?!ab)a"}, {"pattern": "^(?=.*[b)])(?!(x|y))a."}, {"propertyNames": {"pattern": "^(?!x-)"}},
        {"$defs": {"x": {"$dynamicAnchor": "one", "const": 1}}, "items": {"$dynamicRef": "#one"}},
        {"$defs": {"x": {"$anchor": "text", "type": "string"}}, "properties": {"a": {"$ref": "#text"}}},
        {"required": ["a"], "maxProperties": 1}, {"propertyNames": {"pattern": "^a"}}, {"dependentRequired": {"a": ["b"]}},
        {"properties": {"a": {"type": "integer"}}, "patternProperties": {"^x-": true}, "additionalProperties": false},
        {"oneOf": [{"type": "number"}, {"type": "integer"}]}, {"anyOf": [{"type": "array"}, {"required": ["b"]}]},
        {"not": {"required": ["a", "b"]}}, {"if": {"type": "object"}, "then": {"required": ["b"]}, "else": {"const": 2}},
        {"anyOf": [{"properties": {"a": {"const": 1}}}, {"properties": {"b": true}}], "unevaluatedProperties": false},
        {"$defs": {"a/b": {"items": {"$ref": "#"}}}, "$ref": "#/$defs/a~1b", "type": ["array", "integer"]},
        {"properties": {"a": {"type": "integer"}, "b": {"$ref": "#/properties/a"}}}
    ]);
    let values = json!([
        0, 1, 2.0, 2.5, 3, "a", "ab", "é", true, [], [1], [1, 1.0], [1, "a"], [[1], [2]], {}, {"a": 1}, {"a": "x"}, {"b": null},
        {"a": 1, "b": 2}, {"a": 2, "b": 2}, {"a": 1, "x-y": 1}
    ]);
    let each = |list: &Value| list.as_array().unwrap().clone();
    for schema in each(&schemas) {
        let library = held_to("schema.json", &schema.to_string());
        for value in each(&values) {
            let verdict = library.run(format!("document {value}")).map_err(|error| error.has(Code::Schema));
            assert_eq!(
                verdict.err(),
                (!jsonschema::is_valid(&schema, &value)).then_some(true),
                "{value} against {schema}"
            );
            // A tool's arguments are refused only if they are invalid, and never for what stands in for an unknown.
            let tool = ArgumentSchema::new(&schema);
            assert!(tool.faults(&value, &[]).is_empty() || !jsonschema::is_valid(&schema, &value), "{value} {schema}");
            if value.get("a").is_some() && jsonschema::is_valid(&schema, &value) {
                let mut masked = value.clone();
                masked["a"] = json!("");
                let faults = tool.faults(&masked, &[Unknown { pointer: "/a".into(), is_text: false }]);
                assert!(faults.is_empty(), "{faults:?}: {value} against {schema}");
            }
        }
    }
}

#[test]
fn a_call_gets_the_first_fault_of_each_argument() {
    let number = json!({"type": "integer"});
    let tool = ArgumentSchema::new(&json!({"properties": {"a": number, "b": number}, "required": ["c"]}));
    let faults = tool.faults(&json!({"a": true, "b": []}), &[]);
    assert_eq!(
        faults,
        ["`a` must be an int, but is the bool true", "`b` must be an int, but is a list", "the call lacks `c`"]
    );
    assert_eq!(tool.faults(&json!({"a": u64::MAX, "c": 1}), &[]), [""; 0]);
}

#[test]
fn a_call_that_its_server_may_accept_is_not_refused() {
    let embedded = json!({"$id": "urn:inner", "$defs": {"x": {"type": "integer"}}, "items": {"$ref": "#/$defs/x"}});
    for (wanted, given) in [
        (embedded, json!([1])),
        (json!({"if": {"pattern": r"(?<=a)b"}, "then": false}), json!("c")),
        (json!({"pattern": r"^a\sb$"}), json!("a\u{1c}b")),
        (json!({"pattern": "^a{,3}$"}), json!("aa")),
        (json!({"exclusiveMaximum": 1u64 << 63}), json!(i64::MAX)),
        (json!({"type": ["string", "any"]}), json!(1)),
    ] {
        let schema = json!({"$defs": {"x": {"type": "string"}}, "properties": {"a": wanted}});
        assert_eq!(ArgumentSchema::new(&schema).faults(&json!({"a": given}), &[]), [""; 0], "{schema}");
    }
}

#[test]
fn a_condition_on_a_known_argument_holds_beside_an_unknown_one() {
    let tool = ArgumentSchema::new(&json!({"if": {"properties": {"a": {"const": 1}}}, "then": {"required": ["c"]}}));
    let faults =
        |pointer: &str| tool.faults(&json!({"a": 1, "b": 1}), &[Unknown { pointer: pointer.into(), is_text: false }]);
    assert_eq!((faults("/a").len(), faults("/b").len()), (0, 1));
}

#[test]
fn a_custom_resource_definition_serves_as_it_is() {
    let definition = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: example.com\n  \
        names: {kind: Backup}\n  versions:\n    - name: v1\n      schema:\n        openAPIV3Schema:\n          properties:\n            \
        spec: {properties: {every: {x-kubernetes-int-or-string: true}}}\n";
    let library = held_to("backup.yaml", definition);
    let backup =
        |spec: &str| format!("document {{apiVersion:example.com/v1 kind:Backup metadata:{{name:a}} spec:{spec}}}");
    library.run(backup("{every:1h}")).unwrap();
    library.run("document {apiVersion:v1 kind:Other x:1}").unwrap();
    assert!(refusal(&library, &backup("{evry:1h}")).ends_with("did you mean `every`?"));
    assert!(refusal(&library, &backup("{every:true}")).contains("must be a string or an int"));
}

#[test]
fn a_broken_schema_is_an_error_that_names_it() {
    for schema in ["{\"$ref\": \"#\"}", "{\"$ref\": \"#/none\"}", "{\"$ref\": \"other.json\"}", "[", "{\"items\": 1}"] {
        assert!(refusal(&held_to("s.json", schema), "document [1]").contains("s.json` cannot be used"), "{schema}");
    }
}

#[test]
fn what_a_schema_asks_in_vain_is_a_warning() {
    let warnings = |schema: Value| {
        let warnings = held_to("schema.json", &schema.to_string()).warnings();
        warnings.into_iter().map(|warning| warning.message).collect::<Vec<_>>()
    };
    assert_eq!(
        warnings(json!({"patternProperties": {"a(?<!b)": true}, "pattern": "^(?!x)"})),
        ["documents are not held to the pattern `a(?<!b)` of this schema"]
    );
    assert_eq!(warnings(json!({"pattern": "^(?!x)a|b"})).len(), 1);
    assert_eq!(warnings(json!({"pattern": "^(?!x)(a|b)"})).len(), 0);
}
