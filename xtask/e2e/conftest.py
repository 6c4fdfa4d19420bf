"""A recorded repository in an emptied environment with a scratch home."""

import json
import os
import pathlib
import subprocess
import time

import pytest

HERE = pathlib.Path(__file__).parent
RIGGER = os.environ["RIGGER"]


class World:
    def __init__(self, root):
        self.root, self.home, self.repo = root, root / "home", root / "orchard"
        self.home.mkdir()
        self.repo.mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "RIGGER_DATA_DIR": str(root / "data"),
            "TZ": "UTC",
        }
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "Tester", f"GIT_{role}_EMAIL": "tester@example.com"}
        self.run("git", "init", "-q", "-b", "main")
        self.run("git", "commit", "-q", "--allow-empty", "-m", "feat: rows")
        self.rigger("context")

    def run(self, *words, check=True):
        done = subprocess.run(words, cwd=self.repo, env=self.env, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.stdout

    def rigger(self, *words, check=True):
        return self.run(RIGGER, *words, check=check)

    def json(self, *words):
        return json.loads(self.rigger(*words, "--json", check=False))

    def agent(self, script):
        path = self.root / "agent"
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        self.rigger("project", "set", "--agent", str(path))


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)
