"""The official MCP clients, the Claude Code CLI and a browser, each against the real binary."""

import asyncio
import json
import pathlib
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from conftest import HERE, RIGGER, eventually

SERVERS = [[RIGGER, "mcp"], [str(pathlib.Path(RIGGER).with_name("rigger-mcp"))]]


@pytest.mark.parametrize("server", SERVERS)
def test_the_python_client(world, server):
    async def talk():
        parameters = StdioServerParameters(command=server[0], args=server[1:], env=world.env, cwd=world.repo)
        async with Client(parameters) as client:
            assert len((await client.list_tools()).tools) == 16
            assert not (await client.call_tool("record_decision", {"text": "Water at dawn."})).is_error
            assert (await client.call_tool("event", {"id": 99})).is_error
            assert (await client.list_resources()).resources and (await client.get_prompt("start")).messages
            return (await client.call_tool("context", {})).content[0].text

    assert asyncio.run(talk()) == world.rigger("context")


@pytest.mark.parametrize("opening", ["initialize", "discover"])
def test_the_typescript_clients(world, opening):
    assert world.run("node", HERE / "mcp_client.mjs", opening, RIGGER) == world.rigger("context")


def test_claude_code_fires_the_hooks_and_connects(world):
    (world.home / ".claude.json").write_text(
        json.dumps({"projects": {str(world.repo): {"hasTrustDialogAccepted": True}}})
    )
    world.rigger("setup", "claude")
    offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", HERE / "node_modules/.bin/claude"]
    world.run(*offline, "--init-only")
    eventually(lambda: [bool(it["key"] and it["ended_at"]) for it in world.json("session", "list")] == [True])
    assert "Connected" in next(line for line in world.run(*offline, "mcp", "list").splitlines() if "rigger" in line)


def test_the_page_in_chromium(world):
    world.rigger("note", "--kind", "question", "Litres or cans?")
    world.rigger(
        "note", "Sly <script>document.title = 'ran'</script> [link](javascript:alert(1)) ![](http://127.0.0.1:9/x)"
    )
    with subprocess.Popen([RIGGER, "serve", "--port", "0"], env=world.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            world.run("node", HERE / "page.mjs", server.stdout.readline().strip())
        finally:
            server.kill()
    assert world.json("context")["questions"] == []
