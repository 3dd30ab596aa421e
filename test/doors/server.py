"""Tools as Python servers write them: nested models behind $ref, and optional arguments that default to null."""
from enum import Enum

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

server = MCPServer("orders")


class Speed(str, Enum):
    slow = "slow"
    fast = "fast"


class Item(BaseModel):
    sku: str = Field(pattern=r"^[a-z]+\-\d+$")
    count: int = 1
    parts: list["Item"] = []


@server.tool(name="placeOrder")
def place_order(item: Item, speed: Speed = Speed.slow, note: str | None = None) -> str:
    """Place an order"""
    return f"{item.count} of {item.sku} with {len(item.parts)} parts, {speed.value}, {note!r}"


server.run()
