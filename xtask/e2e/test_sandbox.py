"""Runs of a scripted assistant under real bubblewrap."""

import os
import signal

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
