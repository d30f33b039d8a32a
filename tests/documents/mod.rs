//! Documents: how they are written, changed, checked and imported.

mod import;
mod learning;
mod schemas;
mod writing;

use capy::{Code, Library, Style};

use crate::support::Sandbox;

const APPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/documents/apps/lib.capy");

fn apps() -> Library {
    Library::from_file(APPS).unwrap()
}

/// A library in which each statement is a whole document.
fn plain(extension: &str) -> Library {
    Library::new(format!("extension {extension}\nallow document")).unwrap()
}

/// The place and message of the one error, and its help.
#[track_caller]
fn refusal(library: &Library, script: &str) -> String {
    let error = library.job().run(script).unwrap_err();
    error.render(Style::Short).trim_end().to_owned() + "\n" + error.diagnostics()[0].help.as_deref().unwrap_or_default()
}

#[test]
fn paths_reach_items_by_name_index_and_field() {
    let run = |lines: &str| {
        let output = apps().run(format!("app web nginx\n  env A a\n  env B b\n  {lines}")).unwrap();
        output.split_once("env:").unwrap().1.split_whitespace().filter(|word| word.len() == 1).collect::<String>()
    };
    assert_eq!(run("set container.env.B.value x"), "-Aa-Bx");
    assert_eq!(run("set container.env[-2].value x"), "-Ax-Bb");
    assert_eq!(run("set container.env[value=b] name=C value=c"), "-Aa-Cc");
    assert_eq!(run("set container.env[+1] {name:C}\n  set container.env[+].name D"), "-Aa-C-Bb-D");
    assert_eq!(run("unset container.env.A container.env[0].value"), "-B");
}

#[test]
fn a_path_that_leads_nowhere_is_an_error_at_its_step() {
    let refusal = |line: &str| refusal(&apps(), &format!("app web nginx\n  env A a\n  {line}"));
    assert_eq!(
        refusal("unset spec.selectr"),
        "script:3:14: error: there is no `selectr` to unset\ndid you mean `selector`?"
    );
    assert!(refusal("set container.env.B.value x").starts_with("script:3:21: error: this list of 1 item has no `B`"));
    assert!(refusal("set container.image.tag x").contains("leads to the string `nginx`"));
    assert!(refusal("scale 1\nset spec.replicas 2").starts_with("script:4:5: error: at the top level"));
}

#[test]
fn a_block_changes_only_its_own_documents() {
    let output = apps().run("app a x\n  port 80\n  unset Service\napp b x\n  port 81\n  set pod.hostname b").unwrap();
    assert_eq!(output.matches("kind: Service").count(), 1);
    assert!(!output.contains("port: 80") && output.contains("port: 81") && output.contains("      hostname: b\n"));
}

#[test]
fn a_risk_is_refused_by_every_route_until_it_is_allowed() {
    let routes = [
        "app a x\n  set container.securityContext.privileged true",
        "app a x\n  set container securityContext={privileged:\"yes\"}",
        "document {apiVersion:v1 kind:List items:[{spec:{containers:[{securityContext:{privileged:true}}]}}]}",
    ];
    for script in routes {
        assert!(apps().job().allow_risk("host-path").run(script).unwrap_err().has(Code::Risk), "{script}");
        apps().job().allow_risk("privileged").run(script).unwrap();
        apps().job().allow_risk("all").run(script).unwrap();
    }
    apps().run("app a x\n  set container.securityContext.privileged false").unwrap();
    apps().run("app a x\n  set container.securityContext.privileged true\n  unset container.securityContext").unwrap();
    apps().run("app a x\n  set pod.volumes[+].hostPath.path /data/a").unwrap();
}

#[test]
fn an_importing_library_adds_risks_and_turns_set_off() {
    let sandbox = Sandbox::new()
        .with("apps.capy", std::fs::read(APPS).unwrap())
        .with("schema.json", std::fs::read(APPS.replace("lib.capy", "schema.json")).unwrap())
        .with("team.capy", "import \"apps.capy\"\ndeny set\n# Open ports.\nrisk ports \"spec.ports.*\"\nend\n");
    assert!(sandbox.run("check team.capy").succeeds().contains("  ports: Open ports.\n"));
    assert!(sandbox.run_with_input("run team.capy -", "app a x\n  port 80").fails().contains("--allow-risk ports"));
    sandbox.run_with_input("run team.capy - --allow-risk ports", "app a x\n  port 80").succeeds();
    for script in ["app a x\n  set spec.replicas 1", "document {apiVersion:v1 kind:Pod}"] {
        sandbox.run_with_input("run team.capy - --allow-risk all", script).fails();
    }
}

#[test]
fn a_text_library_takes_a_risk_with_a_statement() {
    let text = "risk sql\nend\nfunction sql text:string\n  if text != \"\": risk sql\n  write text\nend";
    assert_eq!(
        refusal(&Library::new(text).unwrap(), "sql \"\"\nsql \"x\"").lines().last(),
        Some("a script cannot allow this: add `--allow-risk sql` to the command that starts Capy")
    );
    Library::builder().allow_risk("sql").load(text).unwrap().run("sql \"x\"").unwrap();
}

#[test]
fn completion_offers_the_schemas_keys_and_values() {
    let offers = |line: &str| {
        let script = format!("app web nginx\n  port 80\n  {line}");
        let found = apps().job().suggest(&script.as_str().into(), script.len());
        found.items.into_iter().map(|item| item.text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(offers("set container.ima"), "image imagePullPolicy");
    assert_eq!(offers("set container args=[] imageP"), "imagePullPolicy");
    assert_eq!(offers("set container imagePullPolicy=N"), "Never");
    assert_eq!(offers("set Service.spec.type "), "ClusterIP NodePort LoadBalancer");
    assert_eq!(offers("unset s"), "spec Service");
}
