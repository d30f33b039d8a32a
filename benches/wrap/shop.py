"""The server of the comparison. With `code` it is in FastMCP's code mode, and with `proxy` behind it."""

import sys
from dataclasses import dataclass

from fastmcp import FastMCP  # type: ignore[import-not-found]
from fastmcp.exceptions import ToolError  # type: ignore[import-not-found]


@dataclass
class Order:
    id: int
    customer: str
    total: float
    status: str


@dataclass
class Orders:
    rows: list[Order]


@dataclass
class Customer:
    name: str
    email: str
    tier: str


ORDERS = [Order(n, f"c{n % 97}", n * 37 % 520 + 0.5, "open" if n <= 500 else "late") for n in range(1, 513)]


def list_orders(status: str) -> Orders:
    """List the orders that have a status, open or late."""
    return Orders([order for order in ORDERS if order.status == status])


def get_customer(name: str) -> Customer:
    """Get a customer's address and tier."""
    return Customer(name, f"{name}@example.com", "gold" if int(name[1:]) % 3 == 0 else "plain")


def export_orders(status: str) -> str:
    """Export the orders that have a status as CSV."""
    return "\n".join(f"{row.id},{row.customer},{row.total}" for row in list_orders(status).rows)


def save_report(name: str, content: str) -> str:
    """Save a report."""
    return f"saved {name}, {len(content)} bytes"


def notify(customer: str, message: str) -> str:
    """Send a customer a message."""
    return f"sent {len(message)} characters to {customer}"


def refund(order_id: int) -> str:
    """Refund an order."""
    if order_id % 4 == 0:
        raise ToolError("already refunded")
    return f"refunded {order_id}"


def main(mode: str = "plain") -> None:
    server = FastMCP("shop")
    for tool in (list_orders, get_customer, export_orders, save_report, notify, refund):
        server.tool(tool)
    if mode == "proxy":
        from fastmcp.server import create_proxy  # type: ignore[import-not-found]

        server = create_proxy({"mcpServers": {"shop": {"command": sys.executable, "args": [__file__]}}})
    if mode != "plain":
        from fastmcp.experimental.transforms.code_mode import CodeMode  # type: ignore[import-not-found]

        server.add_transform(CodeMode())
    server.run(show_banner=False, log_level="CRITICAL")


if __name__ == "__main__":
    main(*sys.argv[1:])
