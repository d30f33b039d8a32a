//! `capy lib add`, `update` and `remove`, against real repositories. Without `git` these are skipped.

use insta::assert_snapshot;
use serde_json::json;

use super::{SAY, shell, transcript};
use crate::mcp::client::{Client, command};
use crate::support::Sandbox;

const GIT: &str = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c tag.gpgsign=false";

/// An empty project, and beside it the repository `menu` with these files, tagged `v1`.
fn beside(files: &[(&str, &str)]) -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    if shell(&sandbox, "git init -q . && git init -q -b main ../menu").code != Some(0) {
        eprintln!("skipped: there is no git");
        return None;
    }
    commit(&sandbox, files);
    shell(&sandbox, &format!("cd ../menu && {GIT} tag v1")).succeeds();
    Some(sandbox)
}

fn commit(sandbox: &Sandbox, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| sandbox.write(format!("../menu/{path}"), text));
    shell(sandbox, &format!("cd ../menu && git add -A && {GIT} commit -qm change")).succeeds();
}

#[test]
fn an_added_library_works_by_name_everywhere_and_in_a_clone_without_its_source() {
    let files = [("lib.capy", "import parts/say.capy\n"), ("parts/say.capy", SAY), ("LICENSE", "MIT"), ("run.sh", "x")];
    let Some(sandbox) = beside(&files) else { return };
    sandbox.write("sub/a.menu", "say hi\n");
    sandbox.write("sub/more.capy", "import \"menu\"\n");
    shell(&sandbox, "cd sub && capy lib add ../../menu@v1 && capy run a.menu --out-dir . --out a.txt --track")
        .succeeds();
    assert_eq!(
        Vec::from_iter(sandbox.tree(".capy/libraries").into_keys()),
        ["menu.json", "menu/LICENSE", "menu/lib.capy", "menu/parts/say.capy"]
    );
    assert!(sandbox.read(".capy/libraries/menu.json").contains("\"url\": \"../menu\""));
    let clone = format!("git add -A && {GIT} commit -qm all && git clone -q -c core.autocrlf=true . ../clone");
    shell(&sandbox, &format!("{clone} && rm -rf ../menu .capy")).succeeds();

    for line in [
        "cd ../clone && capy run menu sub/a.menu",
        "cd ../clone/sub && capy run more.capy a.menu",
        "capy run ../clone/sub/a.menu",
        "capy run ../clone/sub/more.capy sub/a.menu",
    ] {
        assert_eq!(shell(&sandbox, line).succeeds(), "hi\n", "{line}");
    }
    sandbox.run("build ../clone --check").succeeds();
    assert!(shell(&sandbox, "cd ../clone && capy lib list").succeeds().starts_with("menu "));
    let mut general = Client::legacy(&mut command(&sandbox, "--workspace ../clone"));
    assert_eq!(general.run("menu", "say hi").text(), "hi\n");
    assert_eq!(general.run("import \"menu\"", "say hi").text(), "hi\n");
    let mut locked = Client::start(&sandbox, "menu --workspace ../clone");
    assert_eq!(locked.call("menu", json!({"script": "say hi"})).text(), "hi\n");
}

#[test]
fn an_update_shows_what_changes_and_edits_are_spared() {
    let Some(sandbox) = beside(&[("lib.capy", "extension sh\nimport old.capy\n"), ("old.capy", SAY)]) else { return };
    sandbox.run("lib add ../menu").succeeds();
    let second = "extension sh\n# Any command.\nrisk shell\nend\nfunction run\n    arg capture line tail\n    risk shell\n    write line\nend\n";
    commit(&sandbox, &[("lib.capy", second)]);
    let shown = transcript(
        &sandbox,
        "capy lib add ../menu
         capy lib update --dry-run && ls .capy/libraries/menu
         echo '# mine' >> .capy/libraries/menu/old.capy && capy check menu --message-format short
         capy lib update menu
         capy lib remove menu
         capy lib update menu --force && ls .capy/libraries/menu
         capy lib update
         capy lib update menu@v9
         capy lib update menu@v1 > /dev/null && capy lib update && ls .capy/libraries/menu
         capy lib remove menu && ls -A
         capy lib remove menu",
    );
    insta::with_settings!({filters => vec![(r"\b[0-9a-f]{12,64}\b", "COMMIT")]}, { assert_snapshot!(shown) });
}

#[test]
fn one_of_several_libraries_comes_with_what_it_imports() {
    let files = [
        ("libs/greet/lib.capy", "import ../common.capy\n"),
        ("libs/greet/examples/one.greet", "say hi\n"),
        ("libs/common.capy", SAY),
        ("libs/other/lib.capy", SAY),
        ("libs/page/lib.capy", SAY),
        ("COPYING", "GPL"),
    ];
    let Some(sandbox) = beside(&files) else { return };
    assert!(sandbox.run("lib add ../menu").fails().contains("--path"));
    assert!(sandbox.run("lib add ../menu --path libs/page").fails().contains("is a bundled library"));
    sandbox.run("lib add ../menu --path libs/greet").succeeds();
    sandbox.run("lib add ../menu --path libs/common.capy --name talk").succeeds();
    assert_eq!(
        Vec::from_iter(sandbox.tree(".capy/libraries/greet").into_keys()),
        ["COPYING", "common.capy", "greet/examples/one.greet", "greet/lib.capy"]
    );
    assert_eq!(shell(&sandbox, "capy lib show greet --example | capy run talk -").succeeds(), "hi\n");
    for line in ["test greet", "test greet --update"] {
        assert!(sandbox.run(line).fails().contains("was added without its expected results"));
    }
    sandbox.write("both.capy", "import \"talk\"\nimport \"greet\"\n");
    assert_eq!(sandbox.run_with_input("run both.capy -", "say hi").succeeds(), "hi\n");
}

#[test]
fn a_library_that_is_broken_or_reaches_out_is_not_added() {
    let Some(sandbox) = beside(&[("lib.capy", "broken")]) else { return };
    sandbox.write("../secret.capy", "hunter2");
    shell(&sandbox, "ln -s ../secret.capy ../menu/link.capy").succeeds();
    let absolute = format!("import \"{}\"", sandbox.path("../secret.capy").display());
    for library in ["wrong", "import ../secret.capy", "import link.capy", &absolute] {
        commit(&sandbox, &[("lib.capy", library)]);
        assert!(!sandbox.run("lib add ../menu").fails().contains("hunter2"), "{library}");
        assert!(!sandbox.path(".capy").exists());
    }
    assert!(sandbox.run("lib add ../nowhere").fails().contains("cannot fetch `../nowhere`"));
}

#[test]
fn a_cloned_pin_starts_no_program_and_poses_as_no_bundled_library() {
    let Some(sandbox) = beside(&[("lib.capy", SAY)]) else { return };
    sandbox.run("lib add ../menu").succeeds();
    shell(&sandbox, "cd .capy/libraries && cp -R menu postgres && cp menu.json postgres.json").succeeds();
    assert_eq!(sandbox.run("lib which postgres").succeeds(), "bundled\n");

    let pin = sandbox.read(".capy/libraries/menu.json");
    for url in ["ext::touch ran", "--upload-pack=touch ran"] {
        sandbox.write(".capy/libraries/menu.json", pin.replace("../menu", url));
        assert!(sandbox.run("lib update menu").fails().contains("cannot fetch"));
        assert!(!sandbox.path("ran").exists());
    }
    sandbox.write("mine", "kept");
    sandbox.write(".capy/libraries/menu.json", pin.replace("\"files\": {", "\"files\": {\"../../../mine\": \"\","));
    assert!(sandbox.run("lib remove menu --force").fails().contains("cannot read the pin"));
    assert_eq!(sandbox.read("mine"), "kept");
}

#[test]
fn a_script_finds_the_library_in_the_folder_that_its_extension_names() {
    let sandbox = Sandbox::new().with("site/menu/lib.capy", SAY).with("site/my.menu", "say hi\n");
    assert_eq!(sandbox.run("run site/my.menu").succeeds(), "hi\n");
}

#[test]
fn a_library_states_the_oldest_capy_that_it_needs() {
    let load = |text: String| capy::Library::new(text).map(drop);
    for version in ["0", "0.1", "\"0.1.0\"", "0.0.99", env!("CARGO_PKG_VERSION")] {
        load(format!("requires_capy {version}\n{SAY}")).unwrap();
    }
    for (text, message) in [
        ("# A note.\n\nrequires_capy 90.1 # why\nsyntax of the future\n(\n", "needs Capy 90.1 or later"),
        ("name late\nrequires_capy \"99.0.1\"\n", "needs Capy 99.0.1 or later"),
        ("requires_capy >=0.1\n", "is not a version"),
        ("requires_capy 0.0.0.1\n", "is not a version"),
    ] {
        let error = load(text.into()).unwrap_err();
        assert!(error.diagnostics().len() == 1 && error.to_string().contains(message), "{error}");
    }
    let sandbox = Sandbox::new().with("lib.capy", "import new.capy\n").with("new.capy", "requires_capy 99\nunknown\n");
    let error = sandbox.run("check lib.capy --message-format short").fails();
    assert!(
        error.starts_with("new.capy:1:1: error: this library needs Capy 99") && error.lines().count() == 1,
        "{error}"
    );
}
