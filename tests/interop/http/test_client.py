"""The official Python client over HTTP, in both protocol eras."""

import asyncio
import re
import subprocess
import unittest

from mcp import Client


class Modern(unittest.IsolatedAsyncioTestCase):
    mode = "auto"
    version = "2026-07-28"

    def setUp(self) -> None:
        command = ["capy", "serve", "ops.capy", "--port", "0", "--max-calls", "1", "--max-steps", "1000000000000"]
        server = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+/mcp", line)))
        self.client = Client(url, mode=self.mode, read_timeout_seconds=60)

    async def test_lists_and_calls_tools(self) -> None:
        async with self.client as client:
            self.assertEqual(client.protocol_version, self.version)
            self.assertEqual(len((await client.list_tools()).tools), 4)
            scripted = await client.call_tool("ops", {"script": "deploy api test"})
            self.assertEqual(scripted.content[0].text, "deploy api --stage test --copies 2\n")
            self.assertTrue((await client.call_tool("deploy", {"service": "api", "stage": "moon"})).is_error)

    async def test_a_cancelled_call_frees_the_only_thread(self) -> None:
        notices: asyncio.Queue[float] = asyncio.Queue()
        async with self.client as client:
            call = client.call_tool("spin", {}, progress_callback=lambda progress, *_: notices.put(progress))
            spinning = asyncio.create_task(call)
            async with asyncio.timeout(60):
                self.assertLess(await notices.get(), await notices.get())
            spinning.cancel()
            self.assertFalse((await client.call_tool("group", {})).is_error)


class Legacy(Modern):
    mode = "legacy"
    version = "2025-11-25"
