"""The official Python client, in both protocol eras, against both modes of the server."""

import asyncio
import json
import unittest

from mcp import Client, StdioServerParameters

BUTTON = "extension html\nfunction button\n  arg capture label any\n  write `<button>${label}</button>`\nend\n"


class Modern(unittest.IsolatedAsyncioTestCase):
    mode = "auto"
    version = "2026-07-28"

    def connect(self, *args: str) -> Client:
        server = StdioServerParameters(command="capy-mcp", args=list(args))
        return Client(server, mode=self.mode, read_timeout_seconds=60)

    async def test_checks_a_library_and_runs_it_by_id(self) -> None:
        async with self.connect() as client:
            self.assertEqual(client.protocol_version, self.version)
            tools = (await client.list_tools()).tools
            self.assertEqual([tool.name for tool in tools], ["capy_check", "capy_run", "capy_run_file"])
            report = json.loads((await client.call_tool("capy_check", {"library": BUTTON})).content[0].text)
            ran = await client.call_tool("capy_run", {"library": report["id"], "script": 'button "Save"'})
            self.assertEqual([block.text for block in ran.content], ["<button>Save</button>"])
            self.assertTrue((await client.call_tool("capy_run", {"library": BUTTON, "script": "buton"})).is_error)

    async def test_calls_typed_tools_and_reads_the_reference(self) -> None:
        async with self.connect("ops.capy") as client:
            deployed = await client.call_tool("deploy", {"service": "web", "stage": "live", "copies": 3})
            self.assertEqual(deployed.content[0].text, "deploy web --stage live --copies 3\n")
            resource, *_ = (await client.list_resources()).resources
            self.assertIn("Deploy a service", (await client.read_resource(resource.uri)).contents[0].text)

    async def test_sees_progress_and_cancels(self) -> None:
        running = asyncio.Event()

        async def on_progress(progress: float, _total: float | None, _message: str | None) -> None:
            if progress > 0:
                running.set()

        async with self.connect("ops.capy", "--max-calls", "1", "--max-steps", "1000000000000") as client:
            spinning = asyncio.create_task(client.call_tool("spin", {}, progress_callback=on_progress))
            await asyncio.wait_for(running.wait(), 60)
            spinning.cancel()
            # The only thread must be free again.
            self.assertEqual((await client.call_tool("group", {})).content[0].text, "(\n)\n")


class Legacy(Modern):
    mode = "legacy"
    version = "2025-11-25"
