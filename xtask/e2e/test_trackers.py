"""The real gh and rigger's Linear client, against mocks on loopback."""

import http.server
import json
import re
import shutil
import threading

import pytest

PR = "http://github.localhost/example/orchard/pull/7"


def page(nodes, cursor, size=100):
    start = int(cursor or 0)
    info = {"hasNextPage": start + size < len(nodes), "endCursor": str(start + size)}
    return {"nodes": nodes[start : start + size], "pageInfo": info, "totalCount": len(nodes)}


def serve(answer):
    class Handler(http.server.BaseHTTPRequestHandler):
        def chunks(self):
            while size := int(self.rfile.readline(), 16):
                yield self.rfile.read(size + 2)[:size]
            self.rfile.readline()

        def reply(self):
            length = int(self.headers.get("Content-Length", 0))
            body = json.loads(
                (b"".join(self.chunks()) if self.headers["Transfer-Encoding"] else self.rfile.read(length)) or "{}"
            )
            reply = json.dumps(answer(self, body)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST = do_PATCH = reply

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def check(name, conclusion="SUCCESS", status="COMPLETED"):
    return {"__typename": "CheckRun", "name": name, "status": status, "conclusion": conclusion}


class GitHub:
    def __init__(self, world):
        self.world, self.state, self.decision = world, "OPEN", "APPROVED"
        self.checks, self.threads, self.issues = lambda: [check("test")], [], []
        self.merges, self.comments, self.patches, self.reads_in_queue = [], [], [], 2
        world.run("git", "init", "-q", "--bare", "../remote.git")
        world.run("git", "remote", "add", "origin", "http://github.localhost/example/orchard.git")
        world.run("git", "remote", "set-url", "--push", "origin", "../remote.git")
        world.run("git", "push", "-q", "origin", "main")
        world.env |= {"RIGGER_GH": shutil.which("gh"), "GH_HOST": "github.localhost", "GH_TOKEN": "dummy"}
        world.env |= {"HTTP_PROXY": serve(self.answer), "GH_TELEMETRY": "0", "GH_NO_UPDATE_NOTIFIER": "1"}

    def head(self):
        newest = ["for-each-ref", "--sort=-refname", "--count=1", "--format=%(objectname)"]
        return self.world.run("git", "--git-dir=../remote.git", *newest).strip()

    def commits(self, cursor):
        return {"nodes": [{"commit": {"statusCheckRollup": {"contexts": page(self.checks(), cursor)}}}]}

    def answer(self, request, body):
        if "others" in request.path + json.dumps(body):
            return {"errors": [{"message": "That is the upstream of the fork."}]}
        if not request.path.endswith("/graphql"):
            return self.rest(request.command, request.path.split("?")[0], body)
        query, variables = body["query"], body.get("variables") or {}
        cursor = variables.get("endCursor")
        if "__type(" in query:
            return {"data": {name: {"fields": []} for name in re.findall(r"(\w+):\s*__type", query)}}
        if "createPullRequest" in query:
            return {"data": {"createPullRequest": {"pullRequest": {"id": "PR7", "url": PR}}}}
        if "mergePullRequest" in query:
            self.merges.append(variables["input"]["expectedHeadOid"])
            return {"data": {"mergePullRequest": {"clientMutationId": ""}}}
        if "PullRequestStatusChecks" in query:
            return {"data": {"node": {"statusCheckRollup": self.commits(cursor)}}}
        repository = {"id": "R1", "name": "orchard", "owner": {"login": "example"}, "viewerPermission": "WRITE"}
        repository |= {"defaultBranchRef": {"name": "main"}, "hasIssuesEnabled": True, "pullRequests": {"nodes": []}}
        if "reviewThreads" in query:
            repository["pullRequest"] = {"reviewThreads": self.threads and page(self.threads, cursor) or page([], None)}
        elif "pullRequest(" in query:
            # As in a merge queue, the merge is accepted some time before it is made.
            self.reads_in_queue -= bool(self.merges)
            state = "MERGED" if self.reads_in_queue < 0 else self.state
            pr = {
                "id": "PR7",
                "number": 7,
                "url": PR,
                "state": state,
                "headRefOid": self.head(),
                "mergeStateStatus": "CLEAN",
            }
            pr |= {"reviewDecision": self.decision, "statusCheckRollup": self.commits(None), "reviews": page([], None)}
            repository["pullRequest"] = pr | {"isCrossRepository": True, "headRepositoryOwner": {"login": "example"}}
        elif "issues(" in query:
            repository["issues"] = page([it for it in self.issues if it["state"] == "OPEN"], cursor)
        return {"data": {"repository": repository}}

    def rest(self, method, path, body):
        if method == "GET" and path.endswith("/comments"):
            return self.comments
        if method == "GET":
            issue = next(it for it in self.issues if path.endswith(f"/{it['number']}"))
            return issue | {"state": issue["state"].lower(), "labels": [{"name": "bug"}, {"name": "ready"}]}
        if "comments" not in path:
            self.patches.append(body)
        elif method == "POST":
            self.comments.append({"id": 5} | body)
        else:
            self.comments[0] |= body
        return {}

    def issue(self, number, body="", labels=()):
        labelled = {"nodes": [{"name": name} for name in labels]}
        issue = {"__typename": "Issue", "number": number, "title": f"Job {number}", "body": body, "state": "OPEN"}
        self.issues.insert(0, issue | {"labels": labelled})


@pytest.fixture
def github(world):
    return GitHub(world)


def codes(world):
    return [reason["code"] for reason in world.json("run", "gate", "7")["reasonDetails"]]


def test_the_gate_reads_every_page_and_wants_an_approval(world, github):
    assert codes(world) == []
    github.decision = None
    assert codes(world) == ["review_decision_blocking"]
    github.decision = "APPROVED"
    github.checks = lambda: [check(f"c{at}") for at in range(120)] + [check("Codecov/patch", "FAILURE")]
    github.threads = [{"isResolved": at < 130, "path": "a", "comments": {"nodes": []}} for at in range(131)]
    assert codes(world) == ["ci_failed", "review_thread_unresolved"]
    world.rigger("project", "set", "--allowed-failure", "codecov/*")
    github.threads = []
    assert codes(world) == []
    github.checks = lambda: [check("test", None, "QUEUED")]
    assert world.json("run", "gate", "7")["verdict"] == "pending"
    world.env["HTTP_PROXY"] = serve(lambda *_: {"errors": [{"message": "down"}]})
    assert "read_error" in codes(world)


def test_issues_are_mirrored_from_every_page(world, github):
    for number in range(1, 151):
        github.issue(number, "Depends-on: #1, #2" if number > 2 else "")
    world.rigger("project", "set", "--source", "github")
    assert world.json("task", "pull")["added"] == 150
    for issue in github.issues[-2:]:
        issue["state"] = "CLOSED"
    assert len(world.json("task", "ready")) == 2
    assert world.json("task", "pull")["updated"] == 2
    assert len(world.json("task", "ready")) == 148
    for number in range(151, 5010):
        github.issue(number)
    assert world.rigger("task", "pull", check=False) == ""
    assert len(world.json("task", "list")) == 148


def test_an_issue_goes_through_a_red_check_to_a_pinned_merge(world, github):
    world.run("git", "remote", "add", "upstream", "http://github.localhost/others/orchard.git")
    github.issue(3, labels=["scope:pump"])
    fixed = lambda: "mended" in world.run("git", "show", f"{github.head()}:pump")  # noqa: E731
    github.checks = lambda: [check("lint", "SUCCESS" if fixed() else "FAILURE")]
    world.agent("if grep -q 'ci_failed: lint'; then echo mended; else echo first; fi > pump")
    world.rigger(
        "project", "set", "--source", "github", "--write-back", "on", "--merge", "on", "--run-time-limit", "90"
    )
    world.rigger("task", "pull")
    run = world.json("run", "dispatch", "GH-3", "--wait")["run"]
    assert (run["status"], run["attempts"], run["pr"]) == ("completed", 2, PR), world.rigger("run", "show", "1")
    assert github.merges == [run["commit"]] and github.reads_in_queue < 0
    assert github.patches[-1] == {"labels": ["bug", "rig:done"], "state": "closed"}
    assert len(github.comments) == 1 and "is merged" in github.comments[0]["body"]
    assert world.json("task", "show", "1")["task"]["status"] == "done"
    assert world.json("run", "clean")["cleaned"] == [1]


def test_linear_is_paged_and_told_and_its_key_is_not_stored(world):
    issues = [
        {"identifier": f"OR-{at}", "title": f"Job {at}", "state": {"type": "unstarted"}} for at in range(120, 0, -1)
    ]
    issues[0]["description"] = "depends-on: [OR-1](https://linear.example/OR-1)"
    comments, moves = [], []

    def answer(request, body):
        query, variables = body["query"], body["variables"]
        if request.headers["Authorization"] != "key-of-the-test":
            return {"errors": [{"message": "Authentication required"}]}
        if "commentCreate" in query:
            comments.append({"id": "c1", "body": variables["body"]})
        elif "commentUpdate" in query:
            comments[0]["body"] = variables["body"]
        elif "issueUpdate" in query:
            moves.append(variables["state"])
        states = {"nodes": [{"id": "doing", "type": "started", "position": 1}]}
        issue = {"id": "u1", "state": {"type": "started" if moves else "unstarted"}, "team": {"states": states}}
        return {
            "data": {
                "issues": page(issues, variables.get("after"), 50),
                "issue": issue | {"comments": page(comments, None)},
            }
        }

    world.env |= {"RIGGER_LINEAR_URL": serve(answer), "LINEAR_API_KEY": "wrong"}
    world.agent("env > seen")
    world.rigger("project", "set", "--source", "linear:OR", "--write-back", "on")
    assert world.rigger("task", "pull", check=False) == ""
    world.env["LINEAR_API_KEY"] = "key-of-the-test"
    assert world.json("task", "pull")["added"] == 120
    assert len(world.json("task", "ready")) == 119
    assert world.json("run", "dispatch", "OR-1", "--wait")["run"]["status"] == "completed"
    assert (moves, len(comments)) == (["doing"], 1)
    assert world.run("grep", "-rl", "key-of-the-test", world.root, check=False) == ""
