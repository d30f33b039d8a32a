//! `capy learn`, on small families.

use capy::{Code, Learned, Library, Limits, Source};

use crate::support::Sandbox;

fn learn(extension: &str, files: impl IntoIterator<Item = String>) -> (Learned, Library) {
    let named = |(index, text)| Source::new(format!("app-{index:03}.{extension}"), text);
    let learned = capy::learn(files.into_iter().enumerate().map(named), Limits::default()).unwrap();
    let library = Library::new(learned.library.as_str()).unwrap();
    assert!(library.load_warnings().is_empty(), "{:?}", library.load_warnings());
    assert_eq!(capy::format(learned.library.as_str()).unwrap(), learned.library);
    assert!(learned.files.iter().all(|file| file.example.is_ok()));
    (learned, library)
}

fn script(library: &Library, file: &str) -> String {
    library.job().import([file]).unwrap().script
}

fn worker(name: &str, copies: u32, more: &str) -> String {
    let upper = name.replace('-', "_").to_uppercase();
    format!(
        "kind: Worker\nname: {name}\nqueue: jobs.{name}.in\nprefix: {upper}_\ncopies: {copies}\nretry: true\n{more}"
    )
}

#[test]
fn values_that_move_together_are_one_argument_and_the_commonest_is_the_default() {
    let (_, library) = learn("yaml", [worker("mail", 2, ""), worker("pdf-export", 2, ""), worker("sms", 5, "")]);
    assert_eq!(library.run("worker cold-store").unwrap(), worker("cold-store", 2, ""));
    assert_eq!(script(&library, &worker("audit", 9, "")), "worker audit copies=9\n");
}

#[test]
fn optional_parts_are_flags_lists_are_statements_and_the_rare_is_set() {
    let probe = "probe: {path: /up, every: 5}\n";
    let routes = |hosts: &[&str]| {
        let routes: Vec<_> = hosts.iter().map(|host| format!("{{host: {host}, tls: true}}")).collect();
        format!("routes: [{}]\n", routes.join(", "))
    };
    let more = [probe.into(), probe.into(), routes(&["a", "b"]), routes(&["c"]), "debug: true\n".to_owned()];
    let names = ["mail", "sms", "push", "audit", "index"];
    let (_, library) = learn("yaml", names.iter().zip(&more).map(|(name, more)| worker(name, 1, more)));
    let unseen = worker("feed", 1, &format!("{probe}{}debug: true\n", routes(&["x", "y"])));
    assert_eq!(script(&library, &unseen), "worker feed probe\n  route x\n  route y\n  set debug true\n");
}

#[test]
fn each_shape_gets_a_statement_and_an_odd_file_spoils_none() {
    let topic = |name| format!("kind: Topic\ntitle: {name}\nkeep: {{days: 7, compact: false}}\n");
    let files = [worker("mail", 1, ""), topic("orders"), "colour: red\n".into(), worker("sms", 1, ""), topic("users")];
    let (learned, library) = learn("yaml", files);
    assert_eq!(learned.statements.len(), 2);
    assert_eq!(script(&library, &topic("carts")), "topic carts\n");
    assert_eq!(script(&library, &worker("push", 1, "")), "worker push\n");
    assert_eq!(learned.files[2].example.as_ref().unwrap().script, "document {colour:red}\n");
}

#[test]
fn a_key_may_vary_and_a_sibling_may_have_a_value_of_another_kind() {
    let file =
        |name: &str, size: &str| format!(r#"{{"tasks": {{"{name}": {{"out": "dist/{name}", "size": {size}}}}}}}"#);
    let (learned, library) = learn("json", [file("web", "1"), file("docs", "2"), file("shop", "3")]);
    assert!(learned.library.contains("extension json"));
    assert_eq!(script(&library, &file("api", "4")), "app api 4\n");
    assert!(library.run(script(&library, &file("api", "\"large\""))).unwrap().contains("\"size\": \"large\""));
}

#[test]
fn no_secret_is_in_the_library_or_its_examples() {
    let secrets = "# password: s3cret-a\npassword: s3cret-b\nurl: db://me:s3cret-c@host/x\n\
        env: [{name: API_TOKEN, value: s3cret-d}]\nargs: [--password, s3cret-e, --api-key=s3cret-f]\n\
        note: see s3cret-b\n---\nkind: Secret\nstringData: {x: s3cret-g}\n";
    let (learned, _) = learn("yaml", ["mail", "sms", "push"].map(|name| worker(name, 1, secrets)));
    assert!(!format!("{learned:?}").contains("s3cret"));
}

#[test]
fn a_variable_keeps_its_name_where_its_value_is_a_secret() {
    let variables = "environment: [DB_PASSWORD=s3cret-a, ROOT_PASSWORD=s3cret-b]\n";
    let (learned, _) = learn("yaml", ["mail", "sms", "push"].map(|name| worker(name, 1, variables)));
    assert!(!format!("{learned:?}").contains("s3cret"));
    let output = &learned.files[0].example.as_ref().unwrap().output;
    assert!(output.contains("DB_PASSWORD=CHANGE-ME") && output.contains("ROOT_PASSWORD=CHANGE-ME"), "{output}");
}

#[test]
fn a_shared_heading_is_written_by_the_library_and_stays_out_of_scripts() {
    let file = |name| format!("# Owned by the platform team.\n\n{}", worker(name, 1, ""));
    let (_, library) = learn("yaml", ["mail", "sms"].map(file));
    assert_eq!(script(&library, &file("push")), "worker push\n");
    assert_eq!(library.run("worker push").unwrap(), file("push"));
}

#[test]
fn files_of_a_bundled_kind_get_its_schema_and_risks() {
    let pod =
        |name| format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec: {{containers: [{{name: a}}]}}\n");
    let (_, library) = learn("yaml", ["mail", "sms"].map(pod));
    assert!(library.run("pod web\n  set spec.hostPID true").unwrap_err().has(Code::Risk));
    assert!(library.run("pod web\n  set spec.hostnam x").unwrap_err().to_string().contains("hostnam"));
}

#[test]
fn the_command_is_repeatable_replaces_nothing_and_says_what_it_cannot_learn() {
    let sandbox = Sandbox::new().with("a.yaml", worker("mail", 1, "")).with("b.yaml", worker("sms", 1, ""));
    sandbox.run("learn a.yaml b.yaml --out-dir one").succeeds();
    sandbox.run("learn b.yaml a.yaml --out-dir two").succeeds();
    assert_eq!(sandbox.read("one/lib.capy"), sandbox.read("two/lib.capy"));
    assert!(sandbox.run("test one").succeeds().contains("2 passed"));
    sandbox.write("one/lib.capy", "# mine\n");
    assert!(sandbox.run("learn a.yaml b.yaml --out-dir one").fails().contains("exists already"));
    assert_eq!(sandbox.read("one/lib.capy"), "# mine\n");
    assert!(sandbox.run("learn a.yaml --out-dir three").fails().contains("share too little"));
    sandbox.write("main.py", "print(1)\n");
    assert!(sandbox.run("learn main.py --out-dir three").fails().contains("author skill"));
}

#[test]
fn a_key_in_an_address_is_a_secret() {
    let key = "4f9a1c2b7d8e4f60a1b2c3d4e5f60718";
    for (address, is_secret) in [
        (format!("https://{key}@o1.ingest.example/42"), true),
        (format!("https://{key}:@api.example/v1"), true),
        (format!("https://maps.example/js?v=3&key={key}&x=1"), true),
        (format!("https://git.example/tool/{key}@v1"), false),
        ("ssh://continuous-integration@git.example/repo".to_owned(), false),
    ] {
        let (learned, _) = learn("yaml", ["mail", "sms"].map(|name| worker(name, 1, &format!("report: {address}\n"))));
        assert_eq!(learned.library.contains(&address), !is_secret, "{address}");
    }
}

/// Two of five have storage, in two places, and two have no ports.
fn with_storage(volume: impl Fn(&str) -> String) -> Library {
    let ports = |port: u32| format!("ports: [{{port: {port}, open: true}}]\n");
    let storage = |path, claim| format!("mount: {{path: {path}, of: data}}\nvolume: {{id: data, {}}}\n", volume(claim));
    let more = [storage("/db", "fast") + &ports(80), storage("/tmp", "slow"), ports(80), ports(81), String::new()];
    learn("yaml", ["mail", "sms", "push", "audit", "index"].iter().zip(&more).map(|(name, more)| worker(name, 1, more)))
        .1
}

#[test]
fn parts_that_come_together_share_a_switch_and_nothing_given_is_dropped() {
    let library = with_storage(|_| "empty: true".to_owned());
    let output = library.run("worker feed path=/data").unwrap();
    assert!(output.contains("path: /data") && output.contains("volume:\n  id: data\n  empty: true"), "{output}");
    assert!(!library.run("worker feed").unwrap().contains("volume"));
    assert!(!library.run("worker feed noPorts").unwrap().contains("port"));
    let error = library.run("worker feed noPorts port=81").unwrap_err().to_string();
    assert!(error.contains("`noPorts` leaves no place for `port`"), "{error}");

    let library = with_storage(|claim| format!("claim: {claim}"));
    assert!(library.run("worker feed path=/data claim=big").unwrap().contains("claim: big"));
    let error = library.run("worker feed path=/data").unwrap_err().to_string();
    assert!(error.contains("`path` and `claim` go together"), "{error}");
}

#[test]
fn an_import_keeps_the_order_of_keys_where_the_first_that_fits_wins() {
    let package = |name: &str, conditions: &[&str]| {
        let conditions: Vec<_> = conditions.iter().map(|it| format!(r#""{it}": "./dist/{it}.js""#)).collect();
        format!(r#"{{"name": "{name}", "type": "module", "exports": {{".": {{{}}}}}}}"#, conditions.join(", "))
    };
    let (_, library) = learn("json", ["a", "b", "c"].map(|name| package(name, &["types", "import", "default"])));
    for conditions in [&["types", "require", "import", "default"][..], &["import", "types", "default"], &["types"]] {
        let file = package("d", conditions);
        let compact = |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap().to_string();
        assert_eq!(compact(&library.run(script(&library, &file)).unwrap()), compact(&file));
    }
}

#[test]
fn an_optional_part_is_written_whole_or_refused() {
    let service = |name: &str, port| format!("---\nkind: Service\nname: {name}\nport: {port}\n");
    let second = |name, port, zone| format!("{}host: {zone}.cluster.example.com\n", service(name, port));
    let more = [second("edge", 443, "eu"), second("cache", 6379, "us"), String::new(), String::new(), String::new()];
    let names = ["mail", "sms", "push", "audit", "index"];
    let (_, library) =
        learn("yaml", names.iter().zip(more).map(|(name, more)| worker(name, 1, &(service(name, 80) + &more))));
    let error = library.run("# one\nworker feed port=81").unwrap_err().to_string();
    assert!(error.contains("`secondService` is incomplete: also give `secondServiceName`, `host`"), "{error}");
    assert!(error.contains(":2:1"), "{error}");
    let whole = worker("feed", 1, &(service("feed", 80) + &second("gate", 81, "ap")));
    assert_eq!(library.run("worker feed secondServiceName=gate port=81 host=ap").unwrap(), whole);
    assert_eq!(library.run("worker feed").unwrap(), worker("feed", 1, &service("feed", 80)));

    let partial = worker("feed", 1, &(service("feed", 80) + &service("gate", 81)));
    let script = script(&library, &partial);
    assert!(script.starts_with("worker feed "), "{script}");
    assert_eq!(library.run(script).unwrap(), partial);
}

#[test]
fn a_text_is_left_out_with_the_value_that_it_is_made_from() {
    let names = ["mail", "sms", "push", "audit", "index", "feed", "cart", "shop"];
    let host = |index| if index == 0 { String::new() } else { format!("host: {index}z.cluster.example.com\n") };
    let (_, library) = learn("yaml", names.iter().enumerate().map(|(index, name)| worker(name, 1, &host(index))));
    assert_eq!(library.run("worker cold").unwrap(), worker("cold", 1, ""));
    assert_eq!(library.run("worker cold host=9z").unwrap(), worker("cold", 1, &host(9)));
}

#[test]
fn a_flag_is_named_and_described_by_what_it_writes() {
    let usual = "cache: false\ncolour: true\n";
    let more =
        [usual, usual, &format!("{usual}sideEffects: false\n"), "cache: false\nsideEffects: false\n", "colour: true\n"];
    let names = ["mail", "sms", "push", "audit", "index"];
    let (learned, library) = learn("yaml", names.iter().zip(more).map(|(name, more)| worker(name, 1, more)));
    for flag in [
        "noSideEffects \"adds sideEffects: false\"",
        "omitCache \"leaves out cache: false\"",
        "omitColour \"leaves out colour: true\"",
    ] {
        assert!(learned.library.contains(flag), "{}", learned.library);
    }
    let output = library.run("worker feed noSideEffects omitCache omitColour").unwrap();
    assert_eq!(output, worker("feed", 1, "sideEffects: false\n"));
}

#[test]
fn names_that_would_collide_say_what_they_are() {
    let keys = "devDependencies: {'@types/node': N, '@babel/core': N, node: N}\nexports: {'.': N, './*': N}\n\
        scripts: {'test:unit': N, test-unit: N}\nresponses: {'200': N, '404': N}\nset: N\nsize: N\nspec: {size: N}\n";
    let file = |first: usize| {
        keys.split('N')
            .enumerate()
            .map(|(at, text)| format!("{}{text}", if at > 0 { (first + 7 * at).to_string() } else { String::new() }))
            .collect()
    };
    let (learned, _) = learn("yaml", [100, 300, 500].map(file));
    assert_eq!(
        learned.statements[0].arguments.join(" "),
        "typesNode babelCore node exportsDot exportsDotSlashStar testColonUnit testUnit response200 response404 \
         setValue size specSize"
    );
}

#[test]
fn a_key_with_no_value_is_written_when_it_is_asked_for() {
    let more =
        ["manual:\npush:\nlast: 1\n", "manual:\npush: main\nlast: 1\n", "push: dev\nlast: 1\n", "push:\nlast: 1\n"];
    let (_, library) =
        learn("yaml", ["mail", "sms", "audit", "index"].iter().zip(more).map(|(name, more)| worker(name, 1, more)));
    assert_eq!(library.run("worker feed null manual").unwrap(), worker("feed", 1, more[0]));
    assert_eq!(library.run("worker feed dev").unwrap(), worker("feed", 1, more[2]));
}
