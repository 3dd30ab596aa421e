"""Calls tools with the official Python client: one JSON line in, one out."""
import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(url, token, mode):
    while line := await asyncio.to_thread(sys.stdin.readline):
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http:
            async with Client(streamable_http_client(url, http_client=http), mode=mode) as client:
                result = await client.call_tool(*json.loads(line))
                print(json.dumps(result.structured_content), flush=True)


asyncio.run(main(*sys.argv[1:]))
