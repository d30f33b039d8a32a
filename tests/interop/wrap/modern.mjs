// A server on the official SDK that refuses the `initialize` handshake.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (text) => ({ content: [{ type: "text", text }] });

function create() {
  const server = new McpServer({ name: "modern", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  server.registerTool("grow", { description: "Adds a tool." }, () => {
    server.registerTool("fresh", { description: "Is new." }, () => text("new"));
    return text("grown");
  });
  return server;
}

serveStdio(create, { legacy: "reject" });
