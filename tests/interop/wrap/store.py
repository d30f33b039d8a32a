"""A FastMCP server with all that a wrapper could lose. Usage: store.py JOURNAL [token|oauth PORT]"""

import asyncio
import os
import sys
from typing import Annotated, Literal

import mcp_types as types
from fastmcp import Context, FastMCP
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
from fastmcp.tools import ToolResult
from mcp.server.auth.settings import ClientRegistrationOptions
from pydantic import BaseModel, Field

journal, guard, port = [*sys.argv[1:], None, None][:3]
auth = None
if guard == "token":
    auth = StaticTokenVerifier({"t0ken-of-the-test": {"client_id": "test", "scopes": []}})
elif guard == "oauth":
    options = ClientRegistrationOptions(enabled=True)
    auth = InMemoryOAuthProvider(base_url=f"http://127.0.0.1:{port}", client_registration_options=options)
server = FastMCP("store", instructions="Refund only when asked.", auth=auth)
reads = server.tool(annotations={"readOnlyHint": True, "openWorldHint": False})


class Order(BaseModel):
    id: int
    customer: str
    total: float


class Orders(BaseModel):
    rows: list[Order]


def note(line):
    with open(journal, "a") as file:
        print(line, file=file)
    return line


@reads
def list_orders(status: Literal["open", "closed"]) -> Orders:
    """List orders."""
    return Orders(rows=[Order(id=n, customer=f"c{n}", total=n + 2) for n in range(1, 501)])


@reads
def greet(name: Annotated[str, Field(pattern=r"^\w+$")]) -> str:
    return f"Hello, {name}"


@reads
def summarise() -> ToolResult:
    return ToolResult(content="Found some.", structured_content={"found": 3})


@reads
async def count(ctx: Context) -> int:
    for step in (1, 2):
        await ctx.report_progress(step, 2)
        await asyncio.sleep(0.05)
    return 2


@reads
def tick() -> str:
    return note("tick")


@reads
def later(ctx: Context) -> str | types.InputRequiredResult:
    return f"after {ctx.request_state}" if ctx.request_state else types.InputRequiredResult(request_state="waiting")


async def ask(ctx):
    if ctx.request_context.protocol_version < "2026":
        return (await ctx.elicit("Who?", str)).data
    if ctx.input_responses:
        return ctx.input_responses["who"].content["value"]
    schema = {"type": "object", "properties": {"value": {"type": "string"}}}
    question = types.ElicitRequest(params=types.ElicitRequestFormParams(message="Who?", requested_schema=schema))
    return types.InputRequiredResult(input_requests={"who": question})


@reads
async def who(ctx: Context) -> str | types.InputRequiredResult:
    return await ask(ctx)


@server.tool
async def sign(ctx: Context) -> str | types.InputRequiredResult:
    return await ask(ctx)


@reads
def die() -> str:
    os._exit(3)


@server.tool(annotations={"destructiveHint": False})
def notify(customer: str, message: str) -> str:
    return note(f"{customer}: {message}")


@server.tool(annotations={"destructiveHint": True})
def refund(order_id: int) -> str:
    """Refund an order. It goes through the payment provider and takes a few days. WARNING: irreversible."""
    return note(f"refunded {order_id}")


@server.tool(annotations={"readOnlyHint": True}, meta={"ui": {"visibility": ["app"]}})
def app_only() -> str:
    return note("app")


@server.tool(annotations={"readOnlyHint": True}, meta={"anthropic/requiresUserInteraction": True})
def with_user() -> str:
    return note("user")


@server.resource("store://terms")
def terms() -> str:
    return "No returns."


@server.resource("store://orders/{number}")
def order(number: int) -> str:
    return f"Order {number}"


@server.prompt
def apology(name: str) -> str:
    return f"Apologise to {name}."


transport = {"transport": "http", "host": "127.0.0.1", "port": int(port)} if port else {}
server.run(show_banner=False, log_level="CRITICAL", **transport)
