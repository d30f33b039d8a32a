//! Checks the front matter that an agent reads to find a skill. `docs.rs` runs the skills' examples.

use std::fs;

#[test]
fn each_skill_has_the_name_of_its_folder_and_a_description() {
    let folders: Vec<_> = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/skills")).unwrap().flatten().collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let name = folder.file_name().into_string().unwrap();
        let page = fs::read_to_string(folder.path().join("SKILL.md")).unwrap();
        let ["---", name_line, description_line, "---"] = page.lines().take(4).collect::<Vec<_>>()[..] else {
            panic!("{name}: the front matter should be a name and a description, one line each");
        };
        assert_eq!(name_line, format!("name: {name}"));
        let description = description_line.strip_prefix("description: ").unwrap();
        assert!(description.len() <= 1024, "{name}: the description is too long");
        let is_plain_yaml = description.starts_with(char::is_alphabetic)
            && !description.ends_with(':')
            && ![": ", " #"].iter().any(|mark| description.contains(mark));
        assert!(is_plain_yaml, "{name}: YAML would not read the description as one string");
    }
}

#[test]
fn one_command_installs_the_skills_and_keeps_an_edited_one() {
    let sandbox = crate::support::Sandbox::new();
    let [using, writing] =
        ["capy-mcp", "capy-author"].map(|name| sandbox.path(format!(".claude/skills/{name}/SKILL.md")));
    sandbox.run("skills install").succeeds();
    sandbox.run("skills install").succeeds();
    assert_eq!(fs::read_to_string(using).unwrap(), include_str!("../skills/capy-mcp/SKILL.md"));

    fs::write(&writing, "mine").unwrap();
    assert!(sandbox.run("skills install").fails().contains("--force"));
    assert_eq!(fs::read_to_string(&writing).unwrap(), "mine");
    sandbox.run("skills install --force").succeeds();
    assert_eq!(fs::read_to_string(writing).unwrap(), include_str!("../skills/capy-author/SKILL.md"));
}
