//! Runs the conformance cases through the Rust API and through the binary.

pub mod case;

use std::collections::BTreeMap;
use std::path::MAIN_SEPARATOR;
use std::sync::Arc;

use capy::disk::{Destination, Plan};
use capy::{Error, Host, Library, Limits, Refusal, Reply, Request, Source, SystemHost};

use crate::support::{Ran, Sandbox};
use case::{Case, cases};

#[test]
fn in_process() {
    assert_all_pass(run_in_process);
}

#[test]
fn through_the_binary() {
    assert_all_pass(|case, sandbox| {
        let mut command = sandbox.capy(["run"]);
        command.args(case.options()).args(["lib.capy", "script.capy"]).args(&case.args).envs(&case.env);
        match Ran::of(&mut command, "") {
            Ran { code: Some(0), stdout, .. } => Ok(stdout),
            Ran { code: Some(1), stdout, stderr } if stdout.is_empty() => Err(stderr),
            ran => panic!("{} neither succeeded nor failed cleanly:\n{ran}", case.name),
        }
    });
}

/// Fails with every case for which `run` gives the wrong main output, files or error.
pub fn assert_all_pass(run: impl Fn(&Case, &Sandbox) -> Result<String, String>) {
    let cases = cases();
    let fault = |case: &Case| {
        let sandbox = case.sandbox();
        case.fault(run(case, &sandbox), &sandbox).map(|fault| format!("FAIL {}: {fault}\n", case.name))
    };
    let faults: Vec<String> = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}\n{} of {} cases failed", faults.join("\n"), faults.len(), cases.len());
}

/// Runs the files in `sandbox` with the case's options. Paths in an error are relative, as the binary gives them.
pub fn run_in_process(case: &Case, sandbox: &Sandbox) -> Result<String, String> {
    let folder = format!("{}{MAIN_SEPARATOR}", sandbox.root().display());
    load_and_run(case, sandbox).map_err(|error| error.to_string().replace(&folder, ""))
}

fn load_and_run(case: &Case, sandbox: &Sandbox) -> Result<String, Error> {
    let (mut system, mut classic, mut out_dir) = (SystemHost::default().workspace(sandbox.root()), false, None);
    let mut options = case.options().into_iter();
    while let Some(option) = options.next() {
        match option.split_once('=').unwrap_or((option, "")) {
            ("--classic", _) => classic = true,
            ("--out-dir", _) => out_dir = options.next().map(|folder| sandbox.path(folder)),
            ("--allow-env", name) => system = system.allow_env(name),
            ("--allow-read", folder) => system = system.allow_read(sandbox.path(folder)),
            // A `Plan` keeps no record, and so replaces any file.
            ("--force", _) => {}
            ("--allow-sys", _) => system = system.allow_sys(),
            _ => panic!("{} has the unknown flag {option}", case.name),
        }
    }
    let limits = Limits::COMMAND_LINE;
    let builder = Library::builder().classic(classic).limits(limits);
    let host = Arc::new(CaseHost { system, variables: case.env.clone() });
    let library = builder.host(host).load(Source::read(&sandbox.path("lib.capy"), limits.library_bytes)?)?;
    let script = Source::read(&sandbox.path("script.capy"), limits.script_bytes)?;
    let output = library.job().args(case.args.clone()).run(script)?;

    let mut plan = Plan::default();
    let printed =
        plan.add_output(&output, Destination { out: None, out_dir: out_dir.as_deref(), folder: sandbox.root() })?;
    plan.write()?;
    Ok(printed.unwrap_or_default().to_owned())
}

/// The real host, except that a granted variable has the case's value: tests share one environment.
struct CaseHost {
    system: SystemHost,
    variables: BTreeMap<String, String>,
}

impl Host for CaseHost {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        let reply = self.system.answer(request)?;
        match request {
            Request::Env { name } => Ok(Reply::Text(self.variables.get(name).cloned().unwrap_or_default())),
            _ => Ok(reply),
        }
    }
}
