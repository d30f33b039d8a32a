use super::client::{Served, command};
use crate::support::{Ran, Sandbox};

#[test]
fn only_the_servers_own_names_are_answered() {
    let served = Served::start(&Sandbox::new(), "--allow-host capy.test --allow-host ported.test:81");
    assert!(served.address.starts_with("127.0.0.1:"));
    for host in ["localhost", "LOCALHOST:1", "[::1]:80", "127.0.0.1", "Capy.test:8080", "ported.test:81"] {
        assert_eq!(served.ping(&[("host", host)]).status, 200, "{host}");
    }
    for host in ["other.test", "localhost.other.test", "a@localhost", "localhost:x", "192.0.2.1", "ported.test", ""] {
        for target in ["POST /mcp", "POST /api/run", "GET /", "GET /healthz"] {
            served.send(target, &[("host", host)], "").reply().refuses(403, "--allow-host");
        }
    }
    served.ping(&[("host", "localhost"), ("host", "other.test")]).refuses(403, "--allow-host");
}

#[test]
fn only_its_own_pages_and_those_of_allowed_sites_may_call() {
    let served = Served::start(&Sandbox::new(), "--allow-origin https://App.test:443/");
    assert_eq!(served.ping(&[("origin", &format!("http://{}", served.address))]).status, 200);
    for origin in ["https://other.test", "http://app.test", "https://app.test:1", "http://127.0.0.1:1", "null", ""] {
        served.ping(&[("origin", origin)]).refuses(403, "--allow-origin");
        served.send("POST /api/run", &[("origin", origin)], "").reply().refuses(403, "--allow-origin");
    }
    assert_eq!(
        served.ping(&[("origin", "https://app.test")]).headers["access-control-allow-origin"],
        "https://app.test"
    );
}

#[test]
fn a_token_guards_all_but_health_and_the_static_page() {
    let sandbox = Sandbox::new();
    let served = Served::spawn(command(&sandbox, "--allow-origin https://app.test").env("CAPY_TOKEN", "sesame\n"));
    for target in ["POST /mcp", "GET /mcp", "POST /api/run", "POST /api/open", "POST /api/suggest"] {
        let bare = served.send(target, &[], "{}").reply();
        assert_eq!(bare.headers["www-authenticate"], "Bearer");
        bare.refuses(401, "CAPY_TOKEN");
        for wrong in ["Bearer sesam", "Bearer sesame2", "Bearer ", "Basic sesame", "sesame"] {
            served.send(target, &[("authorization", wrong)], "{}").reply().refuses(401, "CAPY_TOKEN");
        }
    }
    assert_eq!(served.ping(&[("authorization", "bearer sesame")]).status, 200);
    for target in ["GET /healthz", "GET /"] {
        assert_eq!(served.send(target, &[], "").reply().status, 200);
    }
    let asking = [("origin", "https://app.test"), ("access-control-request-headers", "authorization")];
    let preflight = served.send("OPTIONS /mcp", &asking, "").reply();
    assert_eq!((preflight.status, &*preflight.headers["access-control-allow-headers"]), (200, "authorization"));
}

#[test]
fn unsafe_or_mistyped_settings_stop_the_start() {
    let sandbox = Sandbox::new();
    let refused = |command: &mut _, part: &str| {
        let ran = Ran::of(command, "");
        assert!(ran.code == Some(2) && ran.stderr.contains(part), "{ran}");
    };
    refused(&mut command(&sandbox, "--host 0.0.0.0"), "CAPY_TOKEN");
    refused(&mut command(&sandbox, "--host ::"), "CAPY_TOKEN");
    refused(command(&sandbox, "").env("CAPY_TOKEN", " "), "CAPY_TOKEN");
    refused(&mut command(&sandbox, "--allow-host https://capy.test"), "a name such as");
    refused(&mut command(&sandbox, "--allow-origin *"), "a scheme and a host");
}
