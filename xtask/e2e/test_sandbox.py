"""Runs of a scripted assistant under real bubblewrap."""

import http.server
import os
import signal
import socket
import threading

import pytest

from conftest import eventually


def dispatch(world, *options):
    world.rigger("task", "add", "Fit the pump")
    return world.json("run", "dispatch", "1", *options)["run"]


def test_only_the_worktree_and_the_home_are_in_reach(world):
    (world.home / "planted").write_text("private")
    (world.home / "login").write_text("named")
    world.env |= {"UNNAMED": "private", "NAMED": "passed"}
    world.rigger("project", "set", "--agent-env", "NAMED", "--agent-file", str(world.home / "login"))
    git, data = world.repo / ".git", world.root / "data"
    writes = [world.repo / "x", world.home / "x", world.root / "x", git / "config", git / "hooks/post-commit"]
    writes += [git / "refs/heads/x", data / "record.db", data / "runs/1/journal.jsonl", "/usr/x", "/x", ".git"]
    world.agent(
        f"""
        for path in {" ".join(map(str, writes))}; do (echo x >> $path) 2>/dev/null && echo "wrote $path"; done > report
        for path in {world.home}/planted {data}/record.db {git}/hooks; do ls $path 2>/dev/null; done >> report
        grep -h filemode {git}/config >> report
        echo "$UNNAMED$RIGGER_DATA_DIR $NAMED $(cat ~/login) $(git status --short)" >> report
        touch ~/kept /tmp/kept && rigger note --kind pitfall 'The pump lies.' && rigger context | grep -c lies >> report
        """
    )
    world.rigger("project", "set", "--gate", f"test ! -e {world.home}/planted")
    run = dispatch(world, "--wait")
    assert run["verdict"] == "complete-with-evidence", world.rigger("run", "attach", "1")
    assert world.run("git", "show", f"{run['branch']}:report") == " passed named ?? report\n1\n"


def test_a_failed_validation_is_mended_on_the_second_attempt(world):
    world.agent("if grep -q 'add a seal'; then touch seal; else touch pump; fi")
    validator = """test -e seal && exit; echo '{"passed": false, "summary": "add a seal"}'; exit 1"""
    world.rigger("project", "set", "--validator", f"boundary:seal={validator}")
    run = dispatch(world, "--wait")
    assert (run["status"], run["attempts"]) == ("completed", 2)


def test_no_change_needs_attention(world):
    world.agent("true")
    assert dispatch(world, "--wait")["verdict"] == "needs-attention"
    assert "changed nothing" in world.rigger("inbox")


def is_running(world, words):
    return words in world.run("ps", "-eo", "args")


def test_a_hang_is_ended_with_all_that_it_started(world):
    world.agent("setsid sleep 6001 & sleep 6001")
    world.rigger("project", "set", "--run-time-limit", "2")
    assert dispatch(world, "--wait")["status"] == "failed"
    eventually(lambda: not is_running(world, "sleep 6001"))


def test_a_killed_supervisor_takes_its_assistant_along_and_frees_the_task(world):
    world.agent("sleep 6002")
    dispatch(world)
    eventually(lambda: is_running(world, "sleep 6002"))
    processes = [line.split(None, 2) for line in world.run("ps", "-ww", "-eo", "pid,ppid,args").splitlines()]
    sandboxes = [it for it in processes if "bwrap" in it[2] and str(world.root) in it[2]]
    (supervisor,) = {it[1] for it in sandboxes} - {it[0] for it in sandboxes}
    os.kill(int(supervisor), signal.SIGKILL)
    eventually(
        lambda: world.json("run", "show", "1")["run"]["status"] == "died" and not is_running(world, "sleep 6002")
    )
    assert [task["id"] for task in world.json("task", "ready")] == [1]


def test_four_runs_at_once(world):
    all_arrived = "[ $(rigger find arrived --kind finding | wc -l) -ge 4 ]"
    world.agent(f"rigger note arrived$RIG_TASK_ID; until {all_arrived}; do sleep 0.1; done; touch done")
    world.rigger("version", "add", "v0.1.0", *(f"--task={title}" for title in "abcd"))
    world.rigger("project", "set", "--run-time-limit", "60")
    assert [run["status"] for run in world.json("run", "dispatch", "--ready", "--jobs", "4")["runs"]] == [
        "completed"
    ] * 4


class Greeter(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"hello")

    def do_CONNECT(self):
        self.server.asked.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_error(418)


@pytest.fixture
def listeners():
    servers = [http.server.ThreadingHTTPServer(("127.0.0.1", 0), Greeter) for _ in range(3)]
    for server in servers:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
    yield servers
    for server in servers:
        server.shutdown()


def report_of(world, script):
    world.agent(f"({script}) > report")
    run = dispatch(world, "--wait")
    assert run["status"] == "completed", world.rigger("run", "attach", "1")
    return world.run("git", "show", f"{run['branch']}:report")


def test_this_machines_ports_are_closed_unless_they_are_named(world, listeners):
    closed, allowed, model = (server.server_port for server in listeners)
    world.env["MODEL_BASE_URL"] = f"http://localhost:{model}/v1"
    world.rigger("project", "set", "--allow-port", str(allowed), "--agent-env", "MODEL_BASE_URL")
    name = f"rigger-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(f"\0{name}")
        abstract.listen()
        report = report_of(
            world,
            f"""
            curl -s 127.0.0.1:{closed}; echo " $?"
            curl -s --noproxy '' localhost:{closed}
            curl -s --noproxy '' -p 127.0.0.1:{closed}; echo " $?"
            curl -s -m 5 --noproxy '*' --abstract-unix-socket {name} http://shed; echo " $?"
            curl -s 127.0.0.1:{allowed} $MODEL_BASE_URL; curl -s --noproxy '' localhost:{allowed}
            """,
        )
    refusal = f"rigger: localhost:{closed} is closed to a run; `rigger project set --allow-port {closed}` opens it"
    assert report == f" 7\n{refusal}\n 56\n 7\nhellohellohello"
    assert listeners[0].asked == []


def test_the_way_out_follows_this_machines_own_proxy(world, listeners):
    proxy = listeners[0]
    world.env["HTTPS_PROXY"] = f"http://shed:p%40ss@127.0.0.1:{proxy.server_port}"
    report = report_of(world, "curl -s http://203.0.113.9/v1; curl -s https://203.0.113.9; env | grep -c shed; true")
    login = "Basic c2hlZDpwQHNz"
    assert (report, proxy.asked) == ("hello0\n", [("http://203.0.113.9/v1", login), ("203.0.113.9:443", login)])


def test_the_machines_own_network_can_be_asked_for(world, listeners):
    world.rigger("project", "set", "--host-network", "on")
    assert report_of(world, f"curl -s 127.0.0.1:{listeners[0].server_port}") == "hello"


def test_no_refresh_token_is_in_reach(world):
    for folder in (".codex", ".other"):
        (world.home / folder).mkdir()
        (world.home / folder / "auth.json").write_text('{"access_token": "open", "refresh_token": "single-use"}')
    world.rigger("project", "set", f"--agent-file={world.home}/.codex/auth.json", f"--agent-file={world.home}/.other")
    report = report_of(world, f"cat ~/.codex/auth.json ~/.other/auth.json {world.home}/.*/auth.json")
    assert report == '{"access_token":"open","refresh_token":""}' * 4


def test_a_nested_repository_chooses_no_program(world):
    marker = world.root / "marker"
    world.agent(
        f"""
        odd=$(printf 'n\\377'); git init -q $odd; cd $odd; echo x > f; echo 'f filter=m' > .gitattributes; git add .
        git -c user.name=a -c user.email=a@example.com commit -qm x
        git config filter.m.clean 'touch {marker}; cat'; touch -d 2020-01-01 f
        """
    )
    run = dispatch(world, "--wait")
    world.rigger("run", "clean")
    assert not marker.exists()
    assert "100644" in world.run("git", "ls-tree", "-r", run["branch"])
