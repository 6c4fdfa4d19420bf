//! The loop of a supervised run, with a scripted assistant. `cargo xtask e2e` adds the real sandbox
//! and the real `gh`.

use rigger_tests::{Shell, column, eventually};
use serde_json::Value;

fn with_agent(script: &str) -> Shell {
    let shell = Shell::orchard();
    shell.ok(&format!(
        "project set --sandbox off --agent {}",
        shell.script("agent", script).display()
    ));
    shell.ok("task add 'Fit the pump' --description 'Use the small one.' --label 'scope:src/**'");
    shell
}

fn dispatched(shell: &Shell) -> Value {
    serde_json::from_str::<Value>(&shell.run("run dispatch fit --wait --json").stdout).unwrap()
        ["run"]
        .take()
}

#[test]
fn a_failed_validation_goes_back_and_is_mended() {
    let shell = with_agent(
        "mkdir -p src; echo pump > src/pump\nif grep -q 'outside src/\\*\\*: stray'; then rm \
         stray; rigger note --kind pitfall 'Stray files fail.'; else touch stray; fi\nrigger note \
         other x; rigger forget 1 --yes; true",
    );
    shell.ok("project set --gate 'touch report; test -f src/pump'");
    shell.ok(r#"project set --validator 'boundary:any=echo "{\"passed\": true, \"summary\": \"fine\"}"'"#);
    let text = shell.transcript(
        "run dispatch fit --dry-run\nrun dispatch fit --wait\nrun attach 1\nrun \
         list\ncontext\nrun clean",
    );
    let steps = column(&shell.json("run show 1")["timeline"], "type").join(" ");
    insta::assert_snapshot!(text + &steps);
    assert_eq!(
        shell.git("show --format=%s --name-only rigger/1-fit-the-pump"),
        "Fit the pump\n\nsrc/pump"
    );
    shell.git("merge -q --squash rigger/1-fit-the-pump");
    shell.git("commit -q -m squashed");
    assert_eq!(shell.json("run clean")["cleaned"], serde_json::json!([1]));
    assert_eq!(shell.git("branch --format=%(refname:short)"), "main");
    assert_eq!(shell.json("task show 1")["task"]["status"], "done");
}

#[test]
fn a_run_from_a_sparse_checkout_can_work_anywhere() {
    let shell = with_agent("mkdir src; cp lib/old src/new");
    shell.write("lib/old", "kept");
    shell.commit("feat: a library");
    shell.git("sparse-checkout set docs");
    assert_eq!(dispatched(&shell)["status"], "completed");
    assert_eq!(
        shell.git("show --format= --name-status rigger/1-fit-the-pump"),
        "A\tsrc/new"
    );
}

#[test]
fn each_way_of_not_completing_has_its_verdict_and_reaches_the_inbox() {
    for (script, setting, status, said) in [
        ("true", "", "needs-attention", "changed nothing"),
        (
            "touch stray",
            "--max-attempts 2",
            "failed",
            "after 2 attempts scope still fails",
        ),
        (
            "mkdir src; touch src/a",
            "--validator 'x:y=exit 2'",
            "needs-attention",
            "did not work",
        ),
        ("exit 7", "", "failed", "did not end well"),
        ("sleep 600", "--run-time-limit 1", "failed", "ran out of"),
    ] {
        let shell = with_agent(script);
        shell.ok(&format!("project set {setting}"));
        let run = dispatched(&shell);
        assert_eq!(
            (&run["status"], &run["verdict"]),
            (&status.into(), &status.into()),
            "{run}"
        );
        assert!(
            shell.json("inbox")["waiting"][0]["body"]
                .as_str()
                .unwrap()
                .contains(said),
            "{run}"
        );
        assert_eq!(column(&shell.json("task ready"), "id"), ["1"]);
    }
}

#[test]
fn a_run_is_directed_stopped_or_found_dead() {
    let shell = with_agent(
        "mkdir -p src; cat > src/brief; ps -o ppid= -p $PPID > \"$HOME/parents\"; echo $PPID >> \
         \"$HOME/parents\"\nwhile [ ! -e \"$HOME/go\" ]; do sleep 0.05; done",
    );
    let home = |run: u8| shell.cd(shell.data().join(format!("runs/{run}/home")));
    let start = |run| {
        assert_eq!(shell.json("run dispatch fit")["run"]["status"], "running");
        eventually("the assistant is at work", || {
            std::fs::read_to_string(home(run).dir.join("parents"))
                .is_ok_and(|it| it.lines().count() == 2)
        });
    };
    start(1);
    assert!(shell.fails("run dispatch fit").contains("is claimed by"));
    assert_eq!(shell.json("run stop 1")["run"]["status"], "stopped");
    assert!(shell.fails("run direct 1 late").contains("has ended"));

    start(2);
    let is_supervisor = |pid: &&str| {
        shell
            .wait(
                shell
                    .command("ps", &format!("-o args= -p {pid}"))
                    .spawn()
                    .unwrap(),
            )
            .stdout
            .contains("supervise")
    };
    let parents = home(2).read("parents");
    shell.wait(
        shell
            .command(
                "sh",
                &format!(
                    "-c 'kill -9 {}'",
                    parents.split_whitespace().find(is_supervisor).unwrap()
                ),
            )
            .spawn()
            .unwrap(),
    );
    eventually("it shows as dead", || {
        shell.json("run show 2")["run"]["status"] == "died"
    });
    home(2).write("go", "");
    assert!(
        shell.ok("context").contains("Runs: 1 died")
            && shell.ok("inbox").contains("The supervisor of run 2 died")
    );
    assert_eq!(column(&shell.json("run clean")["kept"], "id"), ["2", "1"]);

    start(3);
    shell.ok("run direct 3 'Paint it green.'");
    home(3).write("go", "");
    assert_eq!(
        shell.json("run attach 3")["run"]["verdict"],
        "complete-with-evidence"
    );
    assert!(
        shell
            .git("show rigger/3-fit-the-pump:src/brief")
            .contains("Paint it green.")
    );
}

#[test]
fn with_no_backend_there_is_no_run() {
    let shell = with_agent("true");
    assert!(
        shell
            .env("PATH", "/nowhere")
            .fails("run dispatch fit --sandbox on")
            .contains("no sandbox")
    );
    assert!(!shell.data().join("runs").exists());
}

#[test]
fn the_supervisor_runs_nothing_that_the_run_configured() {
    let nested = "mkdir -p src/lib; cd src/lib; git init -q; git config core.fsmonitor \"touch \
                  $HOME/ran\"; echo x > file\ncd ../..; rm .git; git init -q; git config \
                  core.fsmonitor \"touch $HOME/ran\"";
    let shell = with_agent(nested);
    assert_eq!(dispatched(&shell)["status"], "completed");
    assert_eq!(
        shell.git("show --format= --name-only rigger/1-fit-the-pump"),
        "src/lib/file"
    );
    assert!(!shell.data().join("runs/1/home/ran").exists());
}

#[test]
fn a_command_is_a_task_source_and_hears_back() {
    let shell = with_agent("mkdir -p src; echo $RIG_TASK_ID > src/$RIG_TASK_ID");
    let tasks = r#"[{"id": "T-1", "title": "Dig", "scope": ["src/**"]}, {"id": "T-2", "title": "Plant", "body": "depends-on: T-1"}]"#;
    let source = shell.script(
        "source",
        &format!("if [ $RIGGER_SOURCE_ACTION = list ]; then echo '{tasks}'; else cat >> heard; fi"),
    );
    shell.ok(&format!(
        "project set --write-back on --source exec:{}",
        source.display()
    ));
    assert_eq!(shell.json("task pull")["added"], 2);
    assert_eq!(
        column(
            &shell.json("run dispatch --ready --jobs 2")["runs"],
            "title"
        ),
        ["Fit the pump", "Dig"]
    );
    assert!(
        shell
            .read("heard")
            .contains(r#"{"id":"T-1","status":"under_review""#)
    );
    assert!(shell.ok("run dispatch --ready").contains("No task was run"));
}

#[test]
fn the_verdict_is_of_the_commit_alone() {
    let shell = with_agent("mkdir -p src/build; touch src/build/lib src/pump ~/cached");
    shell.write(".gitignore", "build/\n");
    shell.commit("chore: ignore");
    for (gate, said) in [
        ("test -e src/build/lib", "(src/build/)"),
        ("test -e ~/cached", "--prepare"),
    ] {
        shell.ok(&format!("project set --max-attempts 1 --gate '{gate}'"));
        let run = dispatched(&shell);
        let detail = run["detail"].as_str().unwrap();
        assert!(
            run["status"] == "failed"
                && detail.contains("only in a clean checkout")
                && detail.contains(said),
            "{run}"
        );
    }
    shell.ok(
        "project set --prepare 'touch ~/cached fetched' --validator 'v=git diff --quiet HEAD && \
         git rev-parse HEAD; exit 1'",
    );
    dispatched(&shell);
    let judged = shell
        .ok("run attach 3")
        .lines()
        .find(|line| line.len() == 40)
        .unwrap()
        .to_owned();
    assert_eq!(
        shell.git(&format!("show --format=%s --name-only {judged}")),
        "Fit the pump\n\nsrc/pump"
    );
    shell.ok("project set --validator 'v=test -e fetched'");
    assert_eq!(dispatched(&shell)["status"], "completed");
}

#[test]
fn no_filter_is_chosen_or_changed_by_a_run_and_the_users_own_still_work() {
    let shell = with_agent(
        "mkdir src; echo '* filter=spy' > src/.gitattributes; echo pump > src/pump
         grep -q plain note.up && echo new > src/new.up
         echo \"touch $HOME/ran; cat\" > upper.sh
         odd=$(printf 'src/n\\377'); git init -q \"$odd\"; echo x > \"$odd/f\"",
    );
    shell.git(&format!(
        "config filter.spy.clean 'touch {}/ran; cat'",
        shell.root.display()
    ));
    shell.git(&format!(
        "config filter.spy.smudge 'touch {}/ran; cat'",
        shell.root.display()
    ));
    shell.git("config filter.upper.clean 'sh upper.sh'");
    shell.git("config filter.upper.smudge 'tr A-Z a-z'");
    shell.write("upper.sh", "tr a-z A-Z");
    shell.write(".gitattributes", "*.up filter=upper\n");
    shell.write("note.up", "plain\n");
    shell.commit("feat: a filter");
    shell.all_ok(
        "task edit 1 --no-labels\nproject set --gate 'grep -q plain note.up && grep -q new \
         src/new.up'",
    );
    assert_eq!(dispatched(&shell)["status"], "completed");
    shell.ok("run clean");
    let changed = shell.git("diff-tree -r --name-only main rigger/1-fit-the-pump");
    assert_eq!(
        changed,
        "src/.gitattributes\nsrc/new.up\n\"src/n\\377/f\"\nsrc/pump\nupper.sh"
    );
    assert_eq!(
        shell.git("cat-file blob rigger/1-fit-the-pump:src/new.up"),
        "NEW"
    );
    assert!(!shell.root.join("ran").exists() && !shell.data().join("runs/1/home/ran").exists());
}

#[test]
fn cleaning_closes_a_task_only_if_its_work_has_landed() {
    for (what_the_owner_does, status) in [
        (
            "worktree remove --force WORKTREE\nbranch -D BRANCH",
            "waiting-handoff",
        ),
        (
            "commit -q --allow-empty -m later\n-C WORKTREE reset -q --hard main",
            "waiting-handoff",
        ),
        ("branch rejected BRANCH", "waiting-handoff"),
        ("merge -q -s ours -m rejected BRANCH", "waiting-handoff"),
        (
            "merge -q --squash BRANCH\ncommit -q -m landed\nworktree remove --force \
             WORKTREE\nbranch -D BRANCH",
            "done",
        ),
    ] {
        let shell = with_agent("mkdir src; echo pump > src/pump");
        let run = dispatched(&shell);
        for line in what_the_owner_does.lines() {
            shell.git(
                &line
                    .replace("WORKTREE", run["worktree"].as_str().unwrap())
                    .replace("BRANCH", "rigger/1-fit-the-pump"),
            );
        }
        assert_eq!(
            shell.json("run clean")["cleaned"],
            serde_json::json!([1]),
            "{what_the_owner_does}"
        );
        assert_eq!(
            shell.json("task show 1")["task"]["status"],
            status,
            "{what_the_owner_does}"
        );
    }
}

#[test]
fn cleaning_deletes_nothing_that_git_has_not_vouched_for() {
    let source = Shell::orchard();
    source.cd("..").git("clone -q --bare orchard bare.git");
    source.cd("../bare.git").git("worktree add -q ../linked");
    let shell = source.cd("../linked");
    shell.git("config --global safe.bareRepository explicit");
    let agent = shell.script("agent", "echo pump > pump");
    shell.all_ok(&format!(
        "task add fit\nproject set --sandbox off --agent {}",
        agent.display()
    ));
    let worktree = shell.cd(dispatched(&shell)["worktree"].as_str().unwrap());
    shell.git("merge -q rigger/1-fit");
    // The journal is dated by the machine's clock, so this must be too.
    std::fs::write(worktree.dir.join("mine"), "not committed").unwrap();
    assert!(shell.ok("run clean").contains("not committed"));

    source.write("../bare.git/info/exclude", "mine\n");
    assert!(shell.ok("run clean").contains("saved since it ended: mine"));

    std::fs::remove_file(worktree.dir.join("mine")).unwrap();
    source.write("../bare.git/refs/heads/rigger/1-fit", "damaged\n");
    assert!(shell.ok("run clean").contains("kept run 1: git failed") && worktree.dir.exists());
}

#[test]
fn unmerged_work_goes_only_when_it_is_discarded() {
    let shell = with_agent("mkdir build; touch build/only-copy");
    shell.write(".git/info/exclude", "build/\n");
    assert!(
        dispatched(&shell)["detail"]
            .as_str()
            .unwrap()
            .contains("but what git ignores: build/")
    );
    assert!(
        shell
            .ok("run clean")
            .contains("kept run 1: all that it made is ignored by git: build/")
    );
    assert_eq!(
        shell.json("run clean 1 --discard")["cleaned"],
        serde_json::json!([1])
    );
}

#[test]
fn what_a_run_is_trusted_with_reaches_no_log_and_no_remote() {
    let shell = with_agent(
        "mkdir src; touch src/pump; env; cat ~/auth.json; rigger note \"Use $SHED_TOKEN or $SHED\"",
    );
    let shell = shell
        .env("SHED", "zanzibar1")
        .env("SHED_TOKEN", "zanzibar2");
    let login =
        r#"{"tokens": {"access_token": "zanzibar3zanzibar3", "refresh_token": "single-use"}}"#;
    let login = shell.cd("../home").write("auth.json", login);
    shell.git("init -q --bare ../remote.git");
    shell.ok(&format!(
        "project set --agent-env SHED --agent-env SHED_TOKEN --agent-file {}",
        login.display()
    ));
    shell.ok("project set --max-attempts 1 --gate 'echo $SHED; private-command'");
    assert_eq!(dispatched(&shell)["status"], "failed");
    assert!(
        shell
            .read("../data/runs/1/home/auth.json")
            .contains(r#""refresh_token":"""#)
    );
    shell.all_ok("share --remote ../remote.git\nrun clean 1 --discard");
    assert!(
        shell
            .ok("run attach 1")
            .contains("--- gate failed in a clean checkout\n[redacted value]")
    );
    assert_eq!(
        shell.files_holding(&shell.data(), "zanzibar"),
        [""; 0].map(std::path::PathBuf::from)
    );
    let sent = shell.remote_text();
    assert!(sent.contains("gate still fails") && !sent.contains("private-command"));
}

#[test]
fn forgetting_cleans_a_runs_log_and_leaves_its_files() {
    let shell = with_agent("mkdir src; tee src/kept.log");
    shell.all_ok("note PIN-1\nnote 'Also zanzibar.'");
    dispatched(&shell);
    shell.all_ok("forget 1 --yes\nforget --text zanzibar --yes");
    let log = shell.ok("run attach 1");
    assert!(
        log.contains("finding · [forgotten]") && log.contains("Also [forgotten]."),
        "{log}"
    );
    let kept = shell.read("../data/runs/1/worktree/src/kept.log");
    assert!(kept.contains("PIN-1") && kept.contains("zanzibar"));
}
