//! An imported script gives the same data, whatever its library's draft does.

use capy::{Code, Library, Source};
use serde_json::json;

use super::writing::{data, for_all, read};
use super::{apps, plain};

const WEB: &str = "\
# The shop.
apiVersion: apps/v1
kind: Deployment
metadata: &named
  name: web
spec:
  # One for each zone.
  replicas: 3
  selector: {matchLabels: &labels {app: web}}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - <<: *named
          image: nginx:1.27
          imagePullPolicy: Always # no stale tags
          args: [--quiet]
          ports: [{containerPort: 99999}, {containerPort: 80}]
---
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
";

/// A library of one document, with blocks in blocks.
const JOBS: &str = r#"extension yaml
allow set
function job name:word within top
    block_optional
    emit {jobs: {"${name}": (own (merged [{os: "linux"} emitted]))}}
end
function run command:any within job
    block_optional
    if command == "refused": error "not that"
    emit {steps: [(own {run: command})]}
end
file_template
    emit merged emitted
end
macro draft documents
    for job in entries documents[0].jobs
        write "job ${job.key}\n"
        for step in job.value.steps if step.run: write "  run ${toScript step.run}\n"
    end
end
"#;

#[test]
fn the_draft_is_made_exact_with_its_comments() {
    let import = apps().job().import([WEB]).unwrap();
    let expected = "\
# The shop.
app web nginx:1.27
  # One for each zone.
  scale 3
  port 80
  set container imagePullPolicy=Always args=[--quiet] # no stale tags
  set container.ports[+0] {containerPort:99999}
  unset Service
document {apiVersion:v1 kind:ServiceAccount metadata:{name:web}}
";
    assert_eq!((import.script.as_str(), import.warnings.len(), import.refusals.len()), (expected, 0, 1));
    assert_eq!(apps().job().import([format!("\u{feff}{}", WEB.replace('\n', "\r\n"))]).unwrap().script, expected);
}

#[test]
fn each_line_stands_in_the_innermost_block() {
    let file = "name: ci\njobs:\n  a:\n    os: mac\n    steps: [{run: make, id: m}, {run: refused}, {run: test}]\n";
    let script = Library::new(JOBS).unwrap().job().import([file]).unwrap().script;
    assert_eq!(
        script,
        "job a\n  run make\n    set id m\n  run test\n  set os mac\n  set steps[+1] {run:refused}\nset name ci\n"
    );
}

#[test]
fn awkward_data_is_imported_exactly() {
    let library = Library::new(JOBS).unwrap();
    for_all((data(true), data(true)), |(mut job, mut step)| {
        step["run"] = json!("make");
        job["steps"] = json!([{"run": job.as_object().unwrap().values().next()}, step, [job.clone()]]);
        let file = json!({"jobs": {"a": job}});
        let script = library.job().import([serde_json::to_string_pretty(&file).unwrap()]).unwrap().script;
        assert_eq!(read(&library.run(&*script).unwrap()), file, "{script}");
        assert!(script.starts_with("job a\n"), "{script}");
    });
}

#[test]
fn what_cannot_be_exact_fails() {
    let message = |library: &Library, file: &str| {
        library.job().import([Source::new("a.yaml", file)]).unwrap_err().diagnostics()[0].message.clone()
    };
    assert_eq!(message(&apps(), "a: !Ref b"), "the tag `!Ref` has no place in plain data");
    assert_eq!(message(&apps(), "# nothing"), "`a.yaml` holds no data");
    assert!(message(&apps(), &WEB.replace("Always", "Often")).contains("cannot be the string `Often`"));
    let strict = Library::new(JOBS.replace("allow set", "")).unwrap();
    assert!(message(&strict, "jobs: {a: {os: mac}}").ends_with("gets `os` wrong, and it has no `set`"));
}

#[test]
fn risks_lost_comments_and_old_bools_are_warnings() {
    let risky = WEB.replace("args: [--quiet]", "securityContext: {privileged: true}");
    assert_eq!(apps().job().import([&*risky]).unwrap().warnings[0].code, Code::Risk);
    assert!(apps().job().allow_risk("privileged").import([&*risky]).unwrap().warnings.is_empty());
    let import = plain("yaml").job().import(["# lost\nmode: 0644\nkeep: yes\nbig: 18446744073709551615.0"]).unwrap();
    assert_eq!(import.script, "document {mode:420 keep:yes big:18446744073709551615.0}\n");
    assert_eq!(import.warnings.iter().map(|warning| warning.labels[0].position.line).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn of_a_repeated_key_the_later_counts() {
    let import = plain("yaml").job().import(["a: 1\na: 2"]).unwrap();
    assert_eq!((&*import.script, &*import.warnings[0].message), ("document {a:2}\n", "the key `a` is given twice"));
}

#[test]
fn a_value_reads_back_as_it_is_spelled() {
    let (speller, json) = (Library::new("function it value:any\n  write toScript value\nend").unwrap(), plain("json"));
    for_all(data(true), |data| {
        let spelled = speller.run(format!("it {data}")).unwrap();
        assert_eq!(
            serde_json::from_str(&json.run(format!("document {spelled}")).unwrap()).ok(),
            Some(data),
            "{spelled}"
        );
    });
}

#[test]
fn aliases_that_double_are_refused_at_the_limit() {
    let levels: String = (1..60).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let limits = capy::Limits { steps: 200_000, ..Default::default() };
    assert!(plain("yaml").job().limits(limits).import([format!("k0: &a0 x\n{levels}")]).unwrap_err().has(Code::Limit));
}
