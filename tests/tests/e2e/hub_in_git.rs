//! The hub under everyday git: stashes, branches, worktrees, merges and other machines.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use rigger_tests::{Shell, column, settle};

const PLAN: &str = "hub/PLAN.md";

/// Each task's status, by its title.
fn tasks(shell: &Shell) -> BTreeMap<String, String> {
    let listed = shell.json("task list --status all");
    let tasks: BTreeMap<_, _> = column(&listed, "title")
        .into_iter()
        .zip(column(&listed, "status"))
        .collect();
    assert_eq!(
        tasks.len(),
        column(&listed, "id").len(),
        "a task is there twice:\n{}{}",
        shell.ok("task list --status all"),
        shell.read(PLAN)
    );
    tasks
}

fn listed(shell: &Shell) -> String {
    tasks(shell)
        .iter()
        .map(|(title, status)| format!("{title} {status}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A repository with a committed hub of four tasks.
fn planned() -> Shell {
    let shell = Shell::orchard();
    shell.all_ok("version add v1.0.0 --task a --task b --task c --task d\nexport --hub hub");
    shell.commit("chore: the hub");
    shell
}

/// Another machine, with a clone of that repository.
fn teammate(shell: &Shell) -> Shell {
    shell.git("clone -q . ../mate/orchard");
    shell
        .cd("../mate/orchard")
        .env("RIGGER_DATA_DIR", shell.root.join("mate/data"))
}

fn append(shell: &Shell, line: &str) {
    shell.write(PLAN, shell.read(PLAN) + line + "\n");
}

fn remove_line(shell: &Shell, sign: &str) {
    shell.write(
        PLAN,
        shell
            .read(PLAN)
            .split_inclusive('\n')
            .filter(|line| !line.contains(sign))
            .collect::<String>(),
    );
}

fn git_succeeds(shell: &Shell, line: &str) -> bool {
    shell
        .command("git", line)
        .output()
        .is_ok_and(|output| output.status.success())
}

#[test]
fn a_stash_and_one_edit_change_one_task() {
    let shell = planned();
    shell.all_ok("task add e\ntask close b\ntask edit c --title see\nexport");
    shell.git("stash -q");
    shell.edit(PLAN, "[ ] a", "[x] a");
    remove_line(&shell, "] d");
    assert!(shell.ok("import").contains("dropped task [4] d"));
    assert_eq!(listed(&shell), "a done, b done, d dropped, e new, see new");
    shell.edit(PLAN, "[x] a", "[ ] a");
    shell.ok("import");
    assert_eq!(tasks(&shell)["a"], "new");
}

#[test]
fn an_emptied_file_and_bare_carriage_returns_drop_nothing() {
    let shell = planned();
    let plan = shell.read(PLAN);
    shell.write(PLAN, "");
    assert!(shell.ok("import").contains("PLAN.md is empty"));
    shell.write(PLAN, plan.replace("[ ] a", "[x] a").replace('\n', "\r"));
    shell.ok("import");
    assert_eq!(listed(&shell), "a done, b new, c new, d new");
}

#[test]
fn a_committed_edit_is_taken_once_and_leaves_the_checkout_clean() {
    let shell = planned();
    shell.edit(PLAN, "[ ] a", "[x] a");
    shell.edit(PLAN, "] b", "] bee");
    remove_line(&shell, "] c");
    append(&shell, "- [ ] e");
    shell.commit("chore: by hand");
    shell.ok("import");
    assert_eq!(
        (listed(&shell), shell.git("status --short")),
        ("a done, bee new, c dropped, d new, e new".into(), "".into())
    );

    shell.all_ok(
        "task status a active\ntask edit bee --title wasp\ntask status c new\ntask edit e --title \
         eel",
    );
    shell.git("worktree add -q ../linked");
    assert!(shell.cd("../linked").ok("import").contains("nothing new"));
    assert_eq!(listed(&shell), "a active, c new, d new, eel new, wasp new");
}

#[test]
fn each_worktree_and_branch_keeps_its_own_prose() {
    let shell = planned();
    shell.git("worktree add -q ../linked");
    let linked = shell.cd("../linked");
    append(&shell, "\n## Notes\n\nOn main.");
    append(&linked, "- [ ] e\n\n## Notes\n\nOn the branch.");
    shell.commit("chore: main");
    linked.all_ok("import\nexport --hub hub");
    linked.commit("chore: branch");
    assert!(!shell.read(PLAN).contains("] e"));
    shell.ok("export");
    assert!(shell.read(PLAN).contains("] e") && shell.read(PLAN).contains("On main."));
    shell.commit("chore: export");

    assert!(!git_succeeds(&shell, "merge linked"));
    assert!(
        shell
            .fails("import")
            .contains("PLAN.md holds the marks of a merge conflict")
    );
    shell.all_ok("export\nimport");
    assert!(
        ["On main.", "On the branch."]
            .iter()
            .all(|prose| shell.read(PLAN).contains(prose))
    );
    assert_eq!(listed(&shell), "a new, b new, c new, d new, e new");
}

#[test]
fn settling_a_conflict_keeps_what_each_side_did() {
    let shell = planned();
    let mate = teammate(&shell);
    mate.all_ok("import --hub hub\ntask add theirs\ntask close a\nexport");
    mate.edit(PLAN, "] c", "] see");
    mate.commit("chore: theirs");
    shell.all_ok("task status d dropped\ntask edit b --title bee\ntask add ours\nexport");
    shell.commit("chore: ours");
    assert!(!git_succeeds(
        &shell,
        "pull -q --no-rebase ../mate/orchard HEAD"
    ));
    shell.ok("export");
    assert_eq!(
        shell.ok("import").split(": ").last(),
        Some("nothing new.\n"),
        "{}",
        shell.read(PLAN)
    );
    assert_eq!(
        listed(&shell),
        "a done, bee new, d dropped, ours new, see new, theirs new"
    );
    assert!(
        !shell.read(PLAN).contains("<<<") && !shell.read(PLAN).contains("==="),
        "{}",
        shell.read(PLAN)
    );
    assert_eq!(shell.read(PLAN).matches("\n- [").count(), 5);
}

#[test]
fn a_hub_that_is_imported_before_the_first_exchange_doubles_nothing() {
    let shell = planned();
    shell.git("init -q --bare ../remote.git");
    shell.feed("note --kind question -", "Litres?\n\nOr cans?");
    shell.all_ok("task status a active\nsession start\nnote zanzibar\nsession end");
    shell.commit("chore: more");
    shell.ok("task edit b --title bee");
    let mate = teammate(&shell);
    mate.all_ok(&format!(
        "import --hub hub\nshare --remote {}/remote.git",
        shell.root.display()
    ));
    shell.ok("share --remote ../remote.git");
    let team = [shell, mate];
    settle(&team);
    team[0].ok("forget 2 --yes");
    settle(&team);
    for machine in &team {
        assert_eq!(listed(machine), "a active, bee new, c new, d new");
        assert_eq!(
            column(&machine.json("inbox")["waiting"], "body"),
            ["Litres?\n\nOr cans?"]
        );
        assert_eq!(machine.ok("session diary").matches("## ").count(), 1);
        assert!(!machine.ok("dump").contains("zanzibar"));
    }
}

#[test]
fn an_id_in_a_line_keeps_its_meaning_on_another_machine() {
    let shell = planned();
    shell.git("init -q --bare ../remote.git");
    shell.all_ok("task add 'test task 1'\nsession start\nnote 'see task 1'\nsession end");
    shell.commit("chore: more");
    let remote = format!("share --remote {}/remote.git", shell.root.display());
    let mate = teammate(&shell);
    mate.all_ok("task add 'drop users' --version none\nimport --hub hub");
    let team = [shell, mate];
    for machine in &team {
        machine.ok(&remote);
    }
    team[1].edit(PLAN, "test task 1", "test task 1 well");
    assert!(!team[1].ok("import").contains("conflict"));
    settle(&team);
    for (machine, id) in team.iter().zip([1, 2]) {
        assert!(
            listed(machine).contains(&format!("test task {id} well")),
            "{}",
            listed(machine)
        );
        let diary = machine.ok("session diary");
        assert!(
            diary.contains(&format!("see task {id}")) && !diary.contains("concurrent"),
            "{diary}"
        );
    }
}

#[test]
fn the_hub_alone_carries_news_between_records() {
    let shell = planned();
    shell.all_ok("note --kind question Litres?\nexport");
    shell.commit("chore: ask");
    let mate = teammate(&shell);
    mate.all_ok("import --hub hub\ntask edit d --title dee");
    shell.all_ok(
        "task close a\ntask edit b --title bee\ntask status c dropped\nresolve 1 Yes.\nexport",
    );
    shell.commit("chore: news");
    mate.git("pull -q");
    mate.ok("export");
    assert_eq!(listed(&mate), "a done, bee new, c dropped, dee new");
    assert_eq!(mate.ok("inbox"), "Nothing is waiting for you.\n");
}

#[test]
fn what_was_forgotten_does_not_come_back_through_an_old_file() {
    let shell = planned();
    shell.all_ok(
        "note --kind question 'Is it zanzibar?'\ntask add 'Ask the owner of rigger'\nexport",
    );
    shell.commit("chore: ask");
    shell.git("worktree add -q ../linked");
    shell.all_ok("forget 1 --yes\nforget --text owner --yes\nforget --text rigger --yes");
    let linked = shell.cd("../linked");
    assert!(
        linked
            .read(PLAN)
            .contains("Ask the [forgotten] of [forgotten]")
            && !linked.read(PLAN).contains("zanzibar")
    );
    assert!(
        linked.read(PLAN).contains("## Waiting for the owner")
            && linked.ok("import").contains("nothing new")
    );
    shell.git("checkout -q hub");
    shell.edit(PLAN, "Is it", "Was it");
    shell.all_ok("import\nexport");
    assert!(!shell.ok("dump").contains("zanzibar") && !shell.ok("dump").contains("of rigger"));
}

fn put_in_first_format(shell: &Shell, path: &str) {
    let text = shell.read(path);
    let own = &text[text.find('\n').unwrap()..text.find("\n<!-- rigger state").unwrap()];
    shell.write(
        path,
        format!("<!-- generated by rigger; edits here are overwritten -->{own}"),
    );
}

#[test]
fn a_file_of_the_first_release_may_be_older_than_its_commit() {
    let shell = planned();
    put_in_first_format(&shell, PLAN);
    shell.all_ok("task add e\ntask close a\ntask edit b --title bee");
    shell.commit("chore: late");
    shell.git("worktree add -q ../linked");
    shell.ok("export");
    shell.git("checkout -q -- hub");
    for checkout in [&shell, &shell.cd("../linked")] {
        checkout.ok("import");
        assert_eq!(listed(&shell), "a done, bee new, c new, d new, e new");
    }
}

#[test]
fn a_file_of_the_first_release_doubles_nothing_whoever_shares_first() {
    for first in [0, 1] {
        let shell = planned();
        shell.git("init -q --bare ../remote.git");
        shell.all_ok("note --kind question Litres?\nsession start\nnote zanzibar\nsession end");
        put_in_first_format(&shell, PLAN);
        put_in_first_format(&shell, "hub/DIARY.md");
        shell.commit("chore: as it was");
        let mate = teammate(&shell);
        mate.all_ok("import --hub hub\ntask close a\nnote --task b watered\nexport");
        shell.ok("task edit b --title bee");
        let remote = format!("share --remote {}/remote.git", shell.root.display());
        let team = [shell, mate];
        team[first].ok(&remote);
        team[1 - first].ok(&remote);
        team[first].ok("share");
        team[0].all_ok("share\nforget 2 --yes");
        for machine in team.iter().chain(&team) {
            machine.ok("share");
        }
        for machine in &team {
            machine.all_ok("export\nimport");
            assert_eq!(listed(machine), "a done, bee new, c new, d new");
            assert_eq!(machine.read(PLAN).matches("\n- [").count(), 4);
            assert!(!machine.ok("dump").contains("zanzibar"));
            assert!(machine.ok("task show bee").contains("watered"));
            assert_eq!(
                column(&machine.json("inbox")["waiting"], "body"),
                ["Litres?"]
            );
            assert_eq!(machine.ok("session diary").matches("## ").count(), 1);
        }
    }
}

#[test]
fn a_file_of_the_first_release_undoes_nothing_either() {
    let shell = planned();
    put_in_first_format(&shell, PLAN);
    shell.commit("chore: as it was");
    shell.all_ok("task add e\ntask close b\ntask edit c --title see\nexport");
    assert!(shell.read(PLAN).contains("edits are welcome"));
    shell.git("stash -q");
    shell.edit(PLAN, "[ ] a", "[x] a");
    remove_line(&shell, "] d");
    shell.ok("import");
    assert_eq!(listed(&shell), "a done, b done, d dropped, e new, see new");
}

/// Two worktrees of one machine and a second machine, with what their tasks must be.
struct World {
    checkouts: [Shell; 3],
    expected: BTreeMap<String, String>,
}

impl World {
    fn new() -> Self {
        let shell = planned();
        shell.git("init -q --bare ../remote.git");
        shell.git("worktree add -q ../linked");
        let mate = teammate(&shell);
        mate.ok("import --hub hub");
        let checkouts = [shell.clone(), shell.cd("../linked"), mate];
        for machine in &checkouts[1..] {
            machine.ok(&format!(
                "share --remote {}/remote.git",
                shell.root.display()
            ));
        }
        Self {
            expected: tasks(&shell),
            checkouts,
        }
    }

    /// Somebody changes a task, by command or by hand. It is told to the other machine at once.
    fn change(&mut self, at: &Shell, how: u8, pick: Index, new: String) {
        let open = self
            .expected
            .iter()
            .filter(|(_, status)| *status == "new")
            .map(|(title, _)| title.clone());
        let open: Vec<String> = open.collect();
        let title = if open.is_empty() {
            String::new()
        } else {
            pick.get(&open).clone()
        };
        let line = format!("[ ] {title} <");
        let has_line = at.read(PLAN).contains(&line);
        at.ok("share");
        let (title, status) = match how {
            0 if has_line => {
                (
                    at.edit(PLAN, &line, &format!("[x] {title} <")),
                    (title, "done"),
                )
                    .1
            }
            1 if has_line => (remove_line(at, &line), (title, "dropped")).1,
            2 if !open.is_empty() => (at.ok(&format!("task close '{title}'")), (title, "done")).1,
            3 if !open.is_empty() => {
                at.ok(&format!("task edit '{title}' --title {new}"));
                self.expected.remove(&title);
                (new, "new")
            }
            4 => {
                (
                    at.ok(&format!("task add {new} --version v1.0.0")),
                    (new, "new"),
                )
                    .1
            }
            _ => (append(at, &format!("- [ ] {new}")), (new, "new")).1,
        };
        self.expected.insert(title, status.to_owned());
        at.all_ok("import\nshare");
    }

    fn use_git(&self, at: &Shell, how: u8, pick: Index) {
        let other = pick.get(&self.checkouts);
        match how {
            0 => drop(at.git("stash -q")),
            1 => drop(at.git("checkout -q -- hub")),
            2 => drop(git_succeeds(at, "checkout -q HEAD~1 -- hub")),
            3 => drop(at.ok("export")),
            4 => at.commit("chore: work"),
            _ => {
                at.commit("chore: work");
                other.commit("chore: work");
                if !git_succeeds(
                    at,
                    &format!("pull -q --no-rebase --no-edit {} HEAD", other.dir.display()),
                ) {
                    at.ok("export");
                    at.commit("chore: merge");
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 6,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn only_what_somebody_changed_changes(
        steps in prop::collection::vec((0..3usize, 0..14u8, any::<Index>()), 10..20),
    ) {
        let mut world = World::new();
        for (serial, (place, how, pick)) in steps.into_iter().enumerate() {
            let at = world.checkouts[place].clone();
            match how.checked_sub(6) {
                None => world.change(&at, how, pick, format!("t{serial}x")),
                Some(how) => world.use_git(&at, how, pick),
            }
            at.all_ok("import\nshare");
            prop_assert_eq!(
                &tasks(&at),
                &world.expected,
                "after step {}:\n{}",
                serial,
                at.read(PLAN)
            );
        }
    }
}
