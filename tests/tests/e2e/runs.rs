//! The loop of a supervised run, with a scripted assistant. `cargo xtask e2e` adds the real sandbox and the real `gh`.

use rigger_tests::{Shell, column, eventually};
use serde_json::Value;

fn with_agent(script: &str) -> Shell {
    let shell = Shell::orchard();
    shell.ok(&format!("project set --sandbox off --agent {}", shell.script("agent", script).display()));
    shell.ok("task add 'Fit the pump' --description 'Use the small one.' --label 'scope:src/**'");
    shell
}

fn dispatched(shell: &Shell) -> Value {
    serde_json::from_str::<Value>(&shell.run("run dispatch fit --wait --json").stdout).unwrap()["run"].take()
}

#[test]
fn a_failed_validation_goes_back_and_is_mended() {
    let shell = with_agent(
        "mkdir -p src; echo pump > src/pump\n\
         if grep -q 'outside src/\\*\\*: stray'; then rm stray; rigger note --kind pitfall 'Stray files fail.'; else touch stray; fi\n\
         rigger note other x; rigger forget 1 --yes; true",
    );
    shell.ok("project set --gate 'touch report; test -f src/pump'");
    shell.ok(r#"project set --validator 'boundary:any=echo "{\"passed\": true, \"summary\": \"fine\"}"'"#);
    let text = shell
        .transcript("run dispatch fit --dry-run\nrun dispatch fit --wait\nrun attach 1\nrun list\ncontext\nrun clean");
    let steps = column(&shell.json("run show 1")["timeline"], "type").join(" ");
    insta::assert_snapshot!(text + &steps);
    assert_eq!(shell.git("show --format=%s --name-only rigger/1-fit-the-pump"), "Fit the pump\n\nsrc/pump");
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
    assert_eq!(shell.git("show --format= --name-status rigger/1-fit-the-pump"), "A\tsrc/new");
}

#[test]
fn each_way_of_not_completing_has_its_verdict_and_reaches_the_inbox() {
    for (script, setting, status, said) in [
        ("true", "", "needs-attention", "changed nothing"),
        ("touch stray", "--max-attempts 2", "failed", "after 2 attempts scope still fails"),
        ("mkdir src; touch src/a", "--validator 'x:y=exit 2'", "needs-attention", "did not work"),
        ("exit 7", "", "failed", "did not end well"),
        ("sleep 600", "--run-time-limit 1", "failed", "ran out of"),
    ] {
        let shell = with_agent(script);
        shell.ok(&format!("project set {setting}"));
        let run = dispatched(&shell);
        assert_eq!((&run["status"], &run["verdict"]), (&status.into(), &status.into()), "{run}");
        assert!(shell.json("inbox")["waiting"][0]["body"].as_str().unwrap().contains(said), "{run}");
        assert_eq!(column(&shell.json("task ready"), "id"), ["1"]);
    }
}

#[test]
fn a_run_is_directed_stopped_or_found_dead() {
    let shell = with_agent(
        "mkdir -p src; cat > src/brief; ps -o ppid= -p $PPID > \"$HOME/parents\"; echo $PPID >> \"$HOME/parents\"\nwhile [ ! -e \"$HOME/go\" ]; do sleep 0.05; done",
    );
    let home = |run: u8| shell.cd(shell.data().join(format!("runs/{run}/home")));
    let start = |run| {
        assert_eq!(shell.json("run dispatch fit")["run"]["status"], "running");
        eventually("the assistant is at work", || {
            std::fs::read_to_string(home(run).dir.join("parents")).is_ok_and(|it| it.lines().count() == 2)
        });
    };
    start(1);
    assert!(shell.fails("run dispatch fit").contains("is claimed by"));
    assert_eq!(shell.json("run stop 1")["run"]["status"], "stopped");
    assert!(shell.fails("run direct 1 late").contains("has ended"));

    start(2);
    let is_supervisor = |pid: &&str| {
        shell.wait(shell.command("ps", &format!("-o args= -p {pid}")).spawn().unwrap()).stdout.contains("supervise")
    };
    let parents = home(2).read("parents");
    shell.wait(
        shell
            .command("sh", &format!("-c 'kill -9 {}'", parents.split_whitespace().find(is_supervisor).unwrap()))
            .spawn()
            .unwrap(),
    );
    eventually("it shows as dead", || shell.json("run show 2")["run"]["status"] == "died");
    home(2).write("go", "");
    assert!(shell.ok("context").contains("Runs: 1 died") && shell.ok("inbox").contains("The supervisor of run 2 died"));
    assert_eq!(column(&shell.json("run clean")["kept"], "id"), ["2", "1"]);

    start(3);
    shell.ok("run direct 3 'Paint it green.'");
    home(3).write("go", "");
    assert_eq!(shell.json("run attach 3")["run"]["verdict"], "complete-with-evidence");
    assert!(shell.git("show rigger/3-fit-the-pump:src/brief").contains("Paint it green."));
}

#[test]
fn with_no_backend_there_is_no_run() {
    let shell = with_agent("true");
    assert!(shell.env("PATH", "/nowhere").fails("run dispatch fit --sandbox on").contains("no sandbox"));
    assert!(!shell.data().join("runs").exists());
}

#[test]
fn the_supervisor_runs_nothing_that_the_run_configured() {
    let nested = "mkdir -p src/lib; cd src/lib; git init -q; git config core.fsmonitor \"touch $HOME/ran\"; echo x > file\n\
                  cd ../..; rm .git; git init -q; git config core.fsmonitor \"touch $HOME/ran\"";
    let shell = with_agent(nested);
    assert_eq!(dispatched(&shell)["status"], "completed");
    assert_eq!(shell.git("show --format= --name-only rigger/1-fit-the-pump"), "src/lib/file");
    assert!(!shell.data().join("runs/1/home/ran").exists());
}

#[test]
fn a_command_is_a_task_source_and_hears_back() {
    let shell = with_agent("mkdir -p src; echo $RIG_TASK_ID > src/$RIG_TASK_ID");
    let tasks = r#"[{"id": "T-1", "title": "Dig", "scope": ["src/**"]}, {"id": "T-2", "title": "Plant", "body": "depends-on: T-1"}]"#;
    let source = shell
        .script("source", &format!("if [ $RIGGER_SOURCE_ACTION = list ]; then echo '{tasks}'; else cat >> heard; fi"));
    shell.ok(&format!("project set --write-back on --source exec:{}", source.display()));
    assert_eq!(shell.json("task pull")["added"], 2);
    assert_eq!(column(&shell.json("run dispatch --ready --jobs 2")["runs"], "title"), ["Fit the pump", "Dig"]);
    assert!(shell.read("heard").contains(r#"{"id":"T-1","status":"under_review""#));
    assert!(shell.ok("run dispatch --ready").contains("No task was run"));
}
