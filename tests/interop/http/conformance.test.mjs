// The scenarios of the official conformance suite that a server of text tools can take.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { serve } from "./support.mjs";

const BOTH = [
  "tools-list",
  "tools-call-simple-text",
  "resources-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const SCENARIOS = {
  "2025-11-25": [...BOTH, "server-initialize", "server-session-lifecycle", "ping"],
  "2026-07-28": [...BOTH, "http-header-validation", "server-stateless", "caching"],
};

test("conformance", async (context) => {
  const { url } = await serve(context, ["fixtures.capy"]);
  for (const [version, scenarios] of Object.entries(SCENARIOS)) {
    for (const scenario of scenarios) {
      await context.test(`${version} ${scenario}`, (context) => {
        const chosen = ["--scenario", scenario, "--spec-version", version, "--expected-failures", "excused.yaml"];
        const ran = spawnSync("conformance", ["server", "--url", `${url}mcp`, ...chosen], { encoding: "utf8" });
        assert.equal(ran.status, 0, ran.stdout + ran.stderr);
        context.diagnostic(/Passed: .*/.exec(ran.stdout)?.[0]);
      });
    }
  }
});
