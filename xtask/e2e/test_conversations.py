"""A whole conversation of each real assistant, with no network, against a scripted model."""

import json
import sys

import pytest

from conftest import HERE, RIGGER, eventually
from scripted import PORT

MODEL = f"http://127.0.0.1:{PORT}"
PROGRAMS = HERE / "node_modules/.bin"
FINDING = {"text": "The well is ten yards deep."}


def claude(world):
    world.env |= {"ANTHROPIC_BASE_URL": MODEL, "ANTHROPIC_API_KEY": "none", "IS_SANDBOX": "1"}
    return {
        "command": [PROGRAMS / "claude", "--permission-mode", "bypassPermissions", "-p"],
        "edit": {"tool": "Write", "input": {"file_path": str(world.repo / "pump.rs"), "content": "// pump\n"}},
        "record": {"tool": "mcp__rigger__record_finding", "input": FINDING},
        "shell": lambda line: {"tool": "Bash", "input": {"command": line}},
    }


def codex(world):
    (world.home / ".codex").mkdir()
    provider = f'[model_providers.m]\nname = "m"\nbase_url = "{MODEL}/v1"\nwire_api = "responses"\n'
    (world.home / ".codex/config.toml").write_text(f'model_provider = "m"\n{provider}')
    return {
        "command": [PROGRAMS / "codex", "exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"],
        "edit": {"tool": "apply_patch", "input": "*** Begin Patch\n*** Add File: pump.rs\n+// pump\n*** End Patch\n"},
        "record": {"tool": "mcp__rigger/record_finding", "input": FINDING},
        "shell": lambda line: {"tool": "exec_command", "input": {"cmd": line}},
        "files": [world.home / ".codex/config.toml"],
    }


def gemini(world):
    world.env |= {"GOOGLE_GEMINI_BASE_URL": MODEL, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    (world.home / ".gemini").mkdir()
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    (world.home / ".gemini/settings.json").write_text(json.dumps(settings))
    return {
        "command": [PROGRAMS / "gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "-p"],
        "edit": {"tool": "write_file", "input": {"file_path": str(world.repo / "pump.rs"), "content": "// pump\n"}},
        "record": {"tool": "mcp_rigger_record_finding", "input": FINDING | {"wait_for_previous": True}},
        "shell": lambda line: {"tool": "run_shell_command", "input": {"command": line}},
        "files": [world.home / ".gemini/settings.json"],
    }


@pytest.fixture(params=[claude, codex, gemini])
def assistant(request, world):
    moves = request.param(world)
    world.rigger("setup", request.param.__name__)
    return moves


def converse(world, assistant, prompt, steps):
    """Gives what the program printed, and each request that the model got."""
    log = world.root / "requests"
    offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", sys.executable, HERE / "scripted.py"]
    printed = world.run(*offline, json.dumps(steps), log, *assistant["command"], prompt)
    return printed, log.read_text().splitlines()


def test_a_conversation_is_told_and_remembered(world, assistant):
    world.rigger("note", "--kind", "pitfall", "--file", "pump.rs", "Prime it before it runs.")
    world.rigger("note", "--kind", "decision", "The quincunx irrigation timer stays mechanical.")
    # These push the two out of the packet.
    for number in range(210):
        world.rigger("note", f"Row {number} of the orchard was walked, and nothing in it needed any attention.")
    world.rigger("note", "--kind", "next", "Line the shaft.")
    steps = [assistant["edit"], assistant["record"], {"text": "The pump is in."}]
    _, requests = converse(world, assistant, "Replace the quincunx irrigation timer", steps)
    assert "Line the shaft." in requests[0]
    assert "stays mechanical" in requests[0]
    assert requests[1].count("Prime it before") > requests[0].count("Prime it before")
    assert FINDING["text"] in world.rigger("log")
    eventually(lambda: [bool(it["ended_at"]) for it in world.json("session", "list")] == [True])
    kept = world.rigger("session", "show", "1")
    assert "It was asked:\n  Replace the" in kept and "pump.rs" in kept and "The pump is in." in kept
    world.env["RIGGER_DATA_DIR"] = str(world.root / "another")
    world.rigger("import", "--transcripts")
    read = world.rigger("session", "show", "1")
    assert "It was asked:\n  Replace the" in read and "pump.rs" in read and "The pump is in." in read


def test_a_headless_answer_is_printed_after_a_commit(world, assistant):
    steps = [assistant["shell"]("git commit --allow-empty -m 'feat: pump'"), {"text": "The pump is in."}]
    printed, _ = converse(world, assistant, "Fit the pump", steps)
    assert printed.startswith("The pump is in.")


@pytest.mark.parametrize("prepare", [claude, codex, gemini])
def test_a_preset_completes_a_run(world, prepare):
    moves = prepare(world)
    world.env["PATH"] = f"{PROGRAMS}:{world.env['PATH']}"
    options = [f"--agent-env={name}" for name in world.env if name.startswith(("ANTHROPIC", "GOOGLE", "GEMINI"))]
    options += [f"--agent-file={path}" for path in moves.get("files", [])]
    world.rigger("project", "set", "--agent", prepare.__name__, "--allow-port", str(PORT), *options)
    world.rigger("task", "add", "Fit the pump")
    steps = [moves["shell"]("echo pump > pump.rs; rigger note 'The well is deep.'"), {"text": "Done."}]
    printed, requests = converse(world, {"command": [RIGGER, "run", "dispatch", "--wait"]}, "1", steps)
    assert "(completed)" in printed and "Fit the pump" in requests[0]
    assert "The well is deep." in world.rigger("log")
