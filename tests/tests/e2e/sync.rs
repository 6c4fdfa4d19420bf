//! What is read from git.

use rigger_tests::{Shell, column};

fn changes(shell: &Shell) -> Vec<String> {
    let mut changes = column(&shell.json("context")["events"], "body");
    changes.sort();
    changes
}

fn state(shell: &Shell, field: &str) -> serde_json::Value {
    shell.json("context")["state"][field].clone()
}

#[test]
fn the_highest_release_tag_is_what_shipped() {
    let shell = Shell::orchard();
    shell.ok("version add v1.0.0");
    for tag in ["0.10.0", "v0.9", "v1.0.0-rc.1", "2.0.0rc1", "0.12.x"] {
        shell.git(&format!("tag {tag}"));
    }
    assert_eq!(
        (
            state(&shell, "last_shipped"),
            state(&shell, "versions_planned")
        ),
        ("0.10.0".into(), 1.into())
    );
    shell.pass_hours(48);
    shell.git("tag -a v1.0.0 -m release");
    assert_eq!(state(&shell, "last_shipped_on"), "2027-01-06");
    shell.git("tag -d v1.0.0");
    assert_eq!(
        (
            state(&shell, "last_shipped"),
            state(&shell, "versions_planned")
        ),
        ("0.10.0".into(), 1.into())
    );
    shell.git("tag cli/v0.4.0");
    shell.ok("project set --tag-prefix cli/");
    assert_eq!(state(&shell, "last_shipped"), "v0.4.0");
}

#[test]
fn rewriting_history_leaves_no_duplicates_and_switching_loses_nothing() {
    let shell = Shell::orchard();
    shell.commit("feat: a");
    assert_eq!(changes(&shell), ["feat: a"]);
    shell.git("commit -q --amend -m 'feat: A'");
    assert_eq!(changes(&shell), ["feat: A"]);
    shell.git("switch -qc side");
    shell.commit("fix: b");
    assert_eq!(state(&shell, "commits_since_tag"), 3);
    shell.git("switch -q main");
    shell.commit("Plain subject");
    shell.commit("docs: passed over");
    let all = ["Plain subject", "feat: A", "fix: b"];
    assert_eq!(changes(&shell), all);
    shell.git("rebase -q main side");
    assert_eq!(changes(&shell), all);
    shell.git("switch -q main");
    shell.git("merge -q --no-ff side -m 'Merge side'");
    shell.git("branch -qd side");
    assert_eq!(changes(&shell), all);
    assert_eq!(
        state(&shell, "commits_since_tag").to_string(),
        shell.git("rev-list --count HEAD")
    );
}

#[test]
fn unusual_checkouts_are_read() {
    let world = Shell::default();
    assert_eq!(state(&world.repo("empty"), "commits_since_tag"), 0);
    let long = world.cd("long");
    long.git("init -q --object-format=sha256");
    for subject in ["feat: one", "feat: two", "feat: three"] {
        long.commit(subject);
    }
    long.git("switch -q --detach");
    assert_eq!(changes(&long).len(), 3);
    world.git(&format!(
        "clone -q --depth 1 file://{} shallow",
        long.dir.display()
    ));
    let shallow = world.cd("shallow");
    assert_eq!(changes(&shallow), ["feat: three"]);
    shallow.git("fetch -q --unshallow");
    assert_eq!(changes(&shallow).len(), 3);
}

#[test]
fn a_reftable_is_read_like_any_other_refs() {
    let shell = Shell::default().cd("orchard");
    // Git has them from 2.45 on.
    shell.git("init -q --ref-format=reftable -b trunk");
    assert_eq!(shell.json("context")["events"], serde_json::json!([]));
    shell.commit("feat: rows");
    shell.git("tag -a v1.0.0 -m one");
    shell.git("worktree add -q ../spike");
    let spike = shell.cd("../spike");
    assert_eq!(spike.json("session start")["session"]["branch"], "spike");
    spike.commit("feat: pumps");
    assert_eq!(changes(&spike), ["feat: pumps", "feat: rows"]);
    spike.git("commit -q --amend -m 'feat: mills'");
    assert_eq!(changes(&spike), ["feat: mills", "feat: rows"]);
    assert_eq!(shell.json("context")["state"]["last_shipped"], "v1.0.0");
    assert_eq!(
        shell.json("context --about rows")["relevant"][0]["body"],
        "feat: rows"
    );
}

#[test]
fn only_an_explicit_sync_asks_gh_how_far_a_release_got() {
    let shell = Shell::orchard();
    shell.git("remote add origin git@github.com:example/orchard.git");
    shell.git("tag v0.1.0");
    let gh = shell.script(
        "gh",
        r#"cat "$HOME/$1-$2" || { echo 'release not found' >&2; exit 1; }"#,
    );
    let home = shell.cd("../home");
    let shell = shell.env("RIGGER_GH", gh);
    home.write(
        "release-list",
        "v0.0.1\tLatest\tv0.0.1\t2027-01-01T00:00:00Z\n",
    );
    assert!(state(&shell, "delivery_short").is_null());
    let short = || shell.json("sync")[0]["delivery"]["state"].clone();
    assert_eq!(short(), "tag-only");
    home.write("release-view", r#"{"assets":[],"isDraft":false}"#);
    for (runs, delivery) in [
        ("[]", "no-assets"),
        (
            r#"[{"workflowName":"Publish","status":"in_progress","conclusion":""}]"#,
            "publish-running",
        ),
        (
            r#"[{"workflowName":"Publish","status":"completed","conclusion":"failure"}]"#,
            "publish-failed",
        ),
    ] {
        home.write("run-list", runs);
        assert_eq!(
            (short(), state(&shell, "delivery_short")),
            (delivery.into(), delivery.into())
        );
    }
    home.write(
        "run-list",
        r#"[{"workflowName":"publish","status":"completed","conclusion":"success"}]"#,
    );
    assert_eq!(
        (short(), state(&shell, "delivery_short")),
        ("published".into(), ().into())
    );
}

#[test]
fn what_is_odd_in_a_repository_does_not_hide_the_rest() {
    let shell = Shell::orchard();
    let tree = shell.git("write-tree");
    let parent = shell.git("rev-parse HEAD");
    let commit = |parent: &str, committer: &str, rest: &[u8]| {
        let header = format!(
            "tree {tree}\nparent {parent}\nauthor A <a@example.com> 1799053200 +0000\ncommitter \
             {committer} 1799053200 +0000\n"
        );
        shell.write("../object", [header.as_bytes(), rest].concat());
        shell.git("hash-object -t commit -w --literally ../object")
    };
    let nameless = commit(&parent, "nobody", b"\nfix: unreadable\n");
    let latin = commit(
        &nameless,
        "A <a@example.com>",
        b"encoding ISO-8859-1\n\nfeat: caf\xe9\n",
    );
    shell.git(&format!("update-ref HEAD {latin}"));
    shell.git("tag v0.1.0");
    shell.write(".git/refs/tags/v0.2.0", format!("{}\n", "1".repeat(40)));
    shell.write(".git/refs/tags/v0.3.0", "ref: refs/tags/gone\n");
    shell.git("remote add origin https://example.com/first");
    shell.git("remote set-url --add origin https://example.com/mirror");
    let packet = shell.json("context");
    assert_eq!(column(&packet["events"], "body"), ["feat: café"]);
    assert_eq!(
        (&packet["state"]["last_shipped"], &packet["state"]["remote"]),
        (&"v0.1.0".into(), &"https://example.com/first".into())
    );
}

#[test]
fn a_shallow_update_rewrites_nothing() {
    let origin = Shell::default().repo("origin");
    origin.commit("feat: one");
    origin.git(&format!(
        "clone -q --depth 1 'file://{}' ../shallow",
        origin.dir.display()
    ));
    let shallow = origin.cd("../shallow");
    shallow.ok("context");
    origin.commit("feat: two");
    shallow.git("fetch -q --depth 1");
    shallow.git("reset -q --hard origin/main");
    assert_eq!(
        column(&shallow.json("context")["events"], "body"),
        ["feat: two", "feat: one"]
    );
}

#[test]
fn the_commits_of_a_removed_worktree_go_with_its_branch() {
    for collects in [false, true] {
        let shell = Shell::orchard();
        shell.git("branch try/other");
        shell.git("worktree add -q ../linked -b try/it");
        shell.cd("../linked").commit("feat: try");
        shell.cd("../linked").ok("context");
        shell.git("worktree remove ../linked");
        assert_eq!(changes(&shell), ["feat: try"]);
        shell.git("update-ref -d refs/heads/try/it");
        if collects {
            shell.git("gc -q --prune=now");
        }
        assert_eq!(changes(&shell), [""; 0]);
    }
}

#[test]
fn a_bare_clone_is_one_project_whatever_worktrees_it_has() {
    for (bare, worktrees) in [("shop/.bare", "shop"), ("shop.git", "work")] {
        let world = Shell::default();
        world.repo("source").commit("feat: plant");
        world.git(&format!("clone -q --bare source {bare}"));
        let worktree = |name: &str| world.root.join(worktrees).join(name).display().to_string();
        world
            .cd(bare)
            .git(&format!("worktree add -q {} main", worktree("main")));
        world
            .cd(bare)
            .git(&format!("worktree add -q {} -b spike", worktree("spike")));
        world.cd(worktree("spike")).ok("note tried");
        world
            .cd(bare)
            .git(&format!("worktree remove {}", worktree("spike")));
        world.git(&format!(
            "clone -q {} other",
            world.root.join("source").display()
        ));
        assert!(!world.cd("other").ok("context").contains("tried"));
        assert_eq!(
            column(&world.json("project list"), "name"),
            ["other", "shop"]
        );
        let packet = world.run("context shop");
        assert!(
            packet.stdout.contains("tried")
                && packet.stdout.contains("feat: plant")
                && packet.stderr.is_empty(),
            "{packet}"
        );
    }
}

#[test]
fn a_folder_of_a_repository_is_the_same_project_in_every_worktree() {
    let shell = Shell::orchard();
    shell.write("apps/web/page", "");
    shell.write("apps/api/route", "");
    shell.commit("feat: apps");
    shell.git("worktree add -q ../linked");
    shell.ok("project add apps/web");
    shell.cd("../linked").ok("project add apps/api");
    assert!(
        shell
            .cd("../linked/apps/web")
            .ok("note slow --file page")
            .ends_with("in web.\n")
    );
    shell.git("worktree remove ../linked");
    assert!(shell.cd("apps/api").ok("note fast").ends_with("in api.\n"));
}

#[test]
fn a_subject_is_read_in_the_encoding_that_git_names() {
    let shell = Shell::orchard();
    let message = shell.cd("..").write("message", b"\x93\xfa\x96\x7b\x8c\xea");
    shell.git(&format!(
        "-c i18n.commitEncoding=CP932 commit -q --allow-empty -F {}",
        message.display()
    ));
    assert_eq!(changes(&shell), ["日本語"]);
}

#[test]
fn a_sitting_tells_of_the_commits_that_the_packet_passes_over() {
    let shell = Shell::orchard();
    shell.ok("session start");
    shell.commit("docs: say how");
    shell.ok("context");
    shell.git("commit -q --amend -m 'docs: say why'");
    assert!(!shell.ok("session end").contains("Nothing was recorded"));
    assert!(
        shell
            .ok("session diary")
            .ends_with("**Done.**\n\n- docs: say why\n")
    );
    shell.commit("refactor: tidy");
    assert!(
        shell
            .ok("context")
            .contains("earlier today: 1 change committed")
    );
}

#[test]
fn the_commits_of_a_detached_worktree_go_with_it() {
    let shell = Shell::orchard();
    shell.ok("context");
    shell.git("worktree add -q --detach ../trial");
    let trial = shell.cd("../trial");
    trial.commit("feat: zanzibar");
    assert!(trial.ok("context").contains("zanzibar"));
    shell.git("worktree remove ../trial");
    assert!(!shell.ok("context").contains("zanzibar"));
}
