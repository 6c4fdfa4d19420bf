//! Git's history by words, by file and by line.

use rigger_tests::{Shell, column, eventually};
use serde_json::{Value, json};

const POOL: &str =
    "fn open() {\n    let size = 8;\n    connect(size);\n}\n\nfn close() {\n    drain();\n}\n";

/// Commits the work tree, and gives the hash.
fn commit(shell: &Shell, message: &str) -> String {
    shell.git("add -A");
    shell.git(&format!(
        "commit -q --allow-empty -m {}",
        shlex::try_quote(message).unwrap()
    ));
    shell.git("rev-parse HEAD")
}

fn relevant(shell: &Shell, options: &str) -> Vec<String> {
    let packet = shell.json(&format!("context {options}"));
    let lines = packet["relevant"].as_array().cloned().unwrap_or_default();
    column(&lines.into(), "body")
}

/// A pool that was made, mended and moved. Gives the fix's hash.
fn pool(shell: &Shell) -> String {
    shell.write("pool.rs", POOL);
    commit(shell, "feat: a pool");
    shell.write("rows.rs", "fn rows() {}\n");
    commit(
        shell,
        "docs: rows\n\nThe quincunx pattern needs less water.",
    );
    shell.edit("pool.rs", "size = 8", "size = 4");
    let fix = commit(
        shell,
        "fix: a smaller pool\n\nIt was eight. Use four, because the server hangs past that.\n\nSigned-off-by: Tester <tester@example.com>",
    );
    shell.git("mv pool.rs db.rs");
    shell.edit("db.rs", "drain()", "drain_all()");
    commit(shell, "refactor: name it for the database");
    fix
}

#[test]
fn bodies_and_paths_are_found_and_read_whole() {
    let shell = Shell::orchard();
    let fix = pool(&shell);
    let rows = shell.git("rev-parse HEAD~2");
    insta::assert_snapshot!(shell.transcript(&format!(
        "find quincunx
        find 'server hanging'
        find db.rs --kind commit
        event {}
        event {fix}
        event 0123456789
        pin {}
        context --file db.rs
        context --about 'nothing of the sort'",
        &rows[..7],
        &rows[..7],
    )));
    let line = &shell.json("context --about quincunx")["relevant"][0];
    assert_eq!(
        (&line["id"], &line["commit_hash"]),
        (&Value::Null, &json!(rows))
    );
    assert_eq!(shell.json("context")["events"][0]["commit_hash"], fix);
}

#[test]
fn notes_on_the_file_come_first_and_lines_choose_among_its_commits() {
    let shell = Shell::orchard();
    pool(&shell);
    assert_eq!(relevant(&shell, "--file db.rs:2")[0], "fix: a smaller pool");
    assert_eq!(
        relevant(&shell, "--file db.rs:6-99")[2],
        "fix: a smaller pool"
    );
    shell.ok("note --kind pitfall 'Never share it.' --file db.rs");
    assert_eq!(
        relevant(&shell, "--file db.rs:2")[..2],
        ["Never share it.", "fix: a smaller pool"]
    );
    assert!(
        shell
            .fails("context --file db.rs:9")
            .contains("has only 8 lines")
    );
    assert!(
        shell
            .fails("context --file db.rs:3-2")
            .contains("a range of lines")
    );
}

#[test]
fn another_branchs_commits_are_not_relevant() {
    let shell = Shell::orchard();
    shell.git("checkout -q -b spike");
    commit(&shell, "feat: try a windmill");
    assert_eq!(
        relevant(&shell, "--about windmill"),
        ["feat: try a windmill"]
    );
    shell.git("checkout -q -");
    assert!(relevant(&shell, "--about windmill").is_empty());
}

#[test]
fn why_tells_of_lines_as_the_working_copy_has_them() {
    let shell = Shell::orchard();
    shell.all_ok("task add 'Stop the hangs'\nsession start\ntask claim 1\nnote --kind decision 'Four is enough.'");
    let fix = pool(&shell);
    shell.all_ok("task close 1\nsession end");
    shell.edit("db.rs", "    connect(size);", "\tconnect( size );");
    commit(
        &shell,
        &format!(
            "style: tabs\n\nThis was missed in {}, and looks odd.",
            &fix[..8]
        ),
    );
    shell.edit("db.rs", "fn open", "// One.\n// Two.\nfn open");
    let text = shell.transcript("why db.rs:2-5\nwhy db.rs --limit 2\nwhy nowhere.rs");
    insta::assert_snapshot!(text);

    let story = shell.json("why db.rs:2-5");
    shell.write("db.rs", shell.read("db.rs").replace('\n', "\r\n"));
    assert_eq!(shell.json("why db.rs:2-5"), story);
}

#[test]
fn why_agrees_with_git_blame_through_merges_and_renames() {
    let shell = Shell::orchard();
    let mut random = fastrand::Rng::with_seed(7);
    let mut serial = 0;
    let mut change = |path: &str, half: usize| {
        let mut lines: Vec<String> = shell.read(path).lines().map(str::to_owned).collect();
        let at = if half == 0 {
            random.usize(0..20)
        } else {
            lines.len() - random.usize(3..20)
        };
        serial += 1;
        let added = (0..random.usize(1..4)).map(|it| format!("change {serial}.{it}"));
        lines.splice(at..at + random.usize(0..3), added);
        shell.write(path, lines.join("\n") + "\n");
        commit(&shell, &format!("change {serial}"));
    };
    shell.write(
        "a.txt",
        (0..600)
            .map(|line| format!("line {line}\n"))
            .collect::<String>(),
    );
    commit(&shell, "start");
    let mut path = "a.txt".to_owned();
    for round in 0..6 {
        shell.git(&format!("checkout -q -b side{round}"));
        change(&path, 0);
        change(&path, 0);
        shell.git("checkout -q -");
        if round == 3 {
            shell.git("mv a.txt b.txt");
            path = "b.txt".to_owned();
        }
        change(&path, 1);
        shell.git(&format!("merge -q --no-commit side{round}"));
        // The merge itself changes a line too.
        shell.edit(
            &path,
            &format!("line {}\n", 300 + round),
            &format!("merged {round}\n"),
        );
        commit(&shell, "merge");
    }

    shell.git("repack -adq");
    let blamed = shell.git(&format!("blame -l -s --root {path}"));
    let expected: Vec<&str> = blamed.lines().map(|line| &line[..40]).collect();
    let story = shell.json(&format!("why {path}:1-9999"));
    let mut found = vec![""; expected.len()];
    for commit in story["commits"].as_array().unwrap() {
        for range in commit["lines"].as_array().unwrap() {
            let [start, end] = ["start", "end"].map(|it| range[it].as_u64().unwrap() as usize);
            found[start - 1..end].fill(commit["commit_hash"].as_str().unwrap());
        }
    }
    assert_eq!(found, expected);
}

#[test]
fn a_reverted_commit_says_so_until_it_is_back() {
    let shell = Shell::orchard();
    shell.write("mill.rs", "turn();\n");
    let mill = commit(&shell, "feat: a windmill");
    shell.ok("context");
    shell.git("revert --no-edit HEAD");
    for line in ["context", "context --about windmill"] {
        assert!(
            shell.ok(line).contains("(reverted) feat: a windmill"),
            "{line}"
        );
    }
    assert!(shell.ok(&format!("event {mill}")).contains("reverted by"));
    assert!(
        shell
            .ok("why mill.rs")
            .contains(&format!("reverts [{}]", &mill[..10]))
    );
    shell.git("revert --no-edit HEAD");
    for line in ["context", "context --about windmill"] {
        assert!(
            !shell.ok(line).contains("(reverted) feat: a windmill"),
            "{line}"
        );
    }
}

fn file_hook(shell: &Shell, tool_input: Value) -> String {
    let input = json!({"cwd": shell.dir, "session_id": "one", "tool_input": tool_input});
    let output = shell.feed("hook file", input.to_string());
    assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
    output.stdout
}

#[test]
fn an_edit_of_a_fixs_lines_is_told_once() {
    let shell = Shell::orchard();
    pool(&shell);
    let edit = |old: &str, new: &str| {
        shell.edit("db.rs", old, new);
        file_hook(
            &shell,
            json!({"file_path": "db.rs", "old_string": old, "new_string": new}),
        )
    };
    assert_eq!(edit("connect(size)", "dial(size)"), "");
    shell.edit("db.rs", "size = 4", "size = 5");
    assert_eq!(file_hook(&shell, json!({"file_path": "db.rs"})), "");
    assert_eq!(edit("fn close", "fn shut"), "");
    let told = edit("size = 5", "size = 16");
    assert!(
        told.contains("fix: a smaller pool — Use four, because the server hangs"),
        "{told}"
    );
    assert_eq!(edit("size = 16", "size = 32"), "");
}

#[test]
fn a_note_follows_its_file_and_can_be_moved() {
    let shell = Shell::orchard();
    shell.write("src/pool.rs", POOL);
    shell.write("src/rows.rs", "fn rows() {}\n");
    commit(&shell, "feat: a pool");
    let note =
        &shell.json("note --kind pitfall 'Never share it.' --file src/pool.rs")["event"]["id"];
    shell.ok("note --kind pitfall 'All of src is old.' --file src");
    shell.git("mv src/pool.rs db.rs");
    commit(&shell, "refactor: move it");
    let told = file_hook(&shell, json!({"file_path": "db.rs"}));
    assert!(
        told.contains("Never share it.") && !told.contains("All of src"),
        "{told}"
    );
    assert!(!shell.ok("context").contains("file gone"));

    let moved = shell.json(&format!("amend {note} --file src/rows.rs"));
    assert_eq!(moved["event"]["body"], "Never share it.");
    assert!(shell.ok("why src/rows.rs").contains("Never share it."));
    assert!(!shell.ok("why db.rs").contains("Never share it."));
}

#[test]
fn a_new_file_under_an_old_name_has_its_own_notes_and_commits() {
    let shell = Shell::orchard();
    shell.write("src/a", POOL);
    commit(&shell, "feat: the first");
    shell.ok("note 'On the first.' --file src/a");
    shell.git("mv src/a src/b");
    commit(&shell, "feat: move it");
    shell.write("src/a", "new\n");
    commit(&shell, "feat: the second");
    shell.ok("note 'On the second.' --file src/a");
    let told = |path: &str| {
        let story = shell.json(&format!("why {path}"));
        [
            column(&story["notes"], "body"),
            column(&story["commits"], "subject"),
        ]
        .concat()
    };
    assert_eq!(told("src/a"), ["On the second.", "feat: the second"]);
    assert_eq!(
        told("src/b"),
        ["On the first.", "feat: move it", "feat: the first"]
    );
    shell.git("mv src lib");
    commit(&shell, "feat: move all");
    assert_eq!(
        shell.json("why lib")["commits"].as_array().unwrap().len(),
        4
    );
}

#[test]
fn a_revert_counts_on_its_own_branch_and_for_all_that_a_merge_brought() {
    let shell = Shell::orchard();
    shell.commit("feat: a windmill");
    shell.git("checkout -q -b side");
    shell.git("revert --no-edit HEAD");
    shell.commit("feat: a well");
    assert!(shell.ok("context").contains("(reverted) feat: a windmill"));
    shell.git("checkout -q -");
    assert!(!shell.ok("context").contains("(reverted)"));
    shell.git("merge -q --no-ff side -m Merge");
    shell.git("revert -m1 --no-edit HEAD");
    let packet = shell.ok("context");
    assert!(
        packet.contains("(reverted) feat: a well")
            && !packet.contains("(reverted) feat: a windmill"),
        "{packet}"
    );
}

#[test]
fn a_fix_of_one_sign_or_one_space_is_no_formatting() {
    let shell = Shell::orchard();
    shell.write("a:1.py", "sep = ','\nif a:\n    b()\n    c()\n");
    commit(&shell, "feat: rows");
    shell.write("a:1.py", "sep = ';'\nif a:\n    b()\nc()\n");
    commit(&shell, "Suit spreadsheets");
    for line in [1, 4] {
        assert_eq!(
            shell.json(&format!("why a:1.py:{line}"))["commits"][0]["formatting"],
            false
        );
    }
}

#[test]
fn what_is_forgotten_stays_out_when_git_gives_it_again() {
    let shell = Shell::orchard();
    shell.write("README.md", "# Orchard\n\nA tool for Tamarisk.\n");
    shell.write("CHANGELOG.md", "## Unreleased\n\n- Serve Tamarisk\n");
    commit(&shell, "feat: serve Tamarisk");
    shell.ok("forget --text Tamarisk --yes");
    shell.write("README.md", shell.read("README.md") + "More.\n");
    shell.git("commit -qa --amend --no-edit");
    assert!(!shell.ok("context --about serve").contains("Tamarisk"));
    assert!(shell.files_holding(&shell.data(), "amarisk").is_empty());
}

#[test]
fn the_repositorys_documents_are_found_where_they_are_now() {
    let shell = Shell::orchard();
    shell.write(
        "docs/water.md",
        "# Water\n\n## Timing\n\nWe irrigate at dawn.\n",
    );
    shell.write("AGENTS.md", "# Rules\n\nAlways irrigate at dawn.\n");
    commit(&shell, "docs: water");
    shell.write("private.md", "Irrigate when nobody looks.\n");
    let outside = shell.write("../outside.md", "Irrigate from outside.\n");
    std::os::unix::fs::symlink(outside, shell.dir.join("link.md")).unwrap();
    shell.git("add link.md");
    let places = || column(&shell.json("find irrigation")["hits"], "id");
    assert_eq!(places(), ["AGENTS.md:1", "docs/water.md:3"]);
    let packet = shell.ok("context --about 'when to irrigate'");
    assert!(
        packet.contains("- docs/water.md:3 · Water › Timing: We irrigate at dawn."),
        "{packet}"
    );
    assert!(!packet.contains("AGENTS"));

    shell.edit("docs/water.md", "## Timing", "From the well.\n\n## Timing");
    shell.git("rm -q AGENTS.md");
    assert_eq!(places(), ["docs/water.md:5"]);
}

#[test]
fn a_first_packet_says_what_the_project_is() {
    let shell = Shell::default().repo("orchard");
    shell.write("README.md", "# Deprecated\n\nPlease use the grove.\n");
    shell.write("package.json", r#"{"description": "Waters the trees"}"#);
    shell.write(
        "CHANGELOG.md",
        "## Unreleased\n\n- Timers\n\n## 1.0.0\n\n- Pipes\n",
    );
    shell.write("docs/adr/0001-pipes.md", "# Pipes\n");
    shell.write("CLAUDE.md", "Be brief.\n");
    for row in 0..17 {
        commit(&shell, &format!("Plant row {row}"));
    }
    for subject in ["Fix typo", "Release 1.1.0", "Bump hose from 1.0 to 1.1"] {
        commit(&shell, subject);
    }
    commit(
        &shell.env("GIT_AUTHOR_NAME", "tidy[bot]"),
        "Sort the imports",
    );
    insta::assert_snapshot!(shell.transcript("context"));
}

#[test]
fn secrets_and_what_is_forgotten_stay_out_of_the_index() {
    let shell = Shell::orchard();
    let key = ["ghp_", "Zq7Lm2Xv9Rt4Kw8Np3Bc6Hd1Fg5Js0Ya7Ue2"].concat();
    commit(
        &shell,
        &format!("docs: log in\n\nUse {key} at Tamarisk Farm."),
    );
    let whole = commit(&shell, "fix: the gate\n\nAsk for Zebedee.");
    shell.write("notes.md", "# Notes\n\nDeliver to Tamarisk Farm.\n");
    commit(&shell, "docs: notes");
    let forgotten = shell.ok("forget --text Tamarisk --yes");
    assert!(
        forgotten.contains("the message of commit") && forgotten.contains("notes.md"),
        "{forgotten}"
    );
    shell.ok(&format!("forget {whole} --yes"));

    for _ in 0..2 {
        shell.ok("sync");
        assert_eq!(shell.json("find farm")["hits"].as_array().unwrap().len(), 2);
        for word in [
            "Tamarisk",
            "tamarisk",
            "Zebedee",
            "zebede",
            &key,
            &key[4..].to_lowercase(),
        ] {
            assert!(
                shell.files_holding(&shell.data(), word).is_empty(),
                "{word}"
            );
        }
        std::fs::remove_file(shell.data().join("history.db")).unwrap();
    }
    shell.ok("sync");
    assert!(!shell.ok("dump").contains("Farm"));
    shell.ok("project remove orchard --yes");
    assert!(shell.files_holding(&shell.data(), "Farm").is_empty());
}

#[test]
fn forgetting_an_imported_event_reaches_its_document_in_the_index() {
    let shell = Shell::orchard();
    shell.write(
        "adr/0001-gate.md",
        "# The gate\n\n## Decision\n\nThe gate opens for Zebedee alone.\n",
    );
    shell.write("old.md", "Ask Tamarisk.\n");
    commit(&shell, "docs: the gate");
    shell.all_ok("import --adr adr\nsync");
    shell.write("old.md", "Ask nobody.\n");
    shell.all_ok("sync\nforget 1 --yes\nforget --text Tamarisk --yes\nsync");
    for word in ["Zebedee", "zebede", "tamarisk"] {
        assert!(
            shell.files_holding(&shell.data(), word).is_empty(),
            "{word}"
        );
    }
}

#[test]
fn no_part_of_a_secret_is_left_where_a_description_is_cut() {
    let shell = Shell::orchard();
    let key = ["ghp_", "Zq7Lm2Xv9Rt4Kw8Np3Bc6Hd1Fg5Js0Ya7Ue2"].concat();
    let opening = "It waters rows, ".repeat(11);
    shell.write("README.md", format!("{opening}with {key} at dawn."));
    let packet = shell.ok("context");
    assert!(
        packet.contains("It waters rows") && !packet.contains("Zq7Lm"),
        "{packet}"
    );

    shell.write(
        "README.md",
        format!("{opening}for the farm of Tamariskwood at dawn."),
    );
    shell.ok("forget --text Tamariskwood --yes");
    assert!(!shell.ok("context").contains("Tamar"));
}

#[test]
fn a_note_from_the_second_of_a_rename_is_hidden_from_neither_file() {
    let shell = Shell::orchard();
    shell.write("a", POOL);
    commit(&shell, "feat: the first");
    let moment = "2027-01-04T10:00:00Z";
    let still = shell
        .env("RIGGER_NOW", moment)
        .env("GIT_COMMITTER_DATE", moment);
    still.git("mv a b");
    commit(&still, "feat: move it");
    still.write("a", "new\n");
    still.ok("note 'Mind it.' --file a");
    for path in ["a", "b"] {
        assert!(
            still.ok(&format!("why {path}")).contains("Mind it."),
            "{path}"
        );
    }
}

#[test]
fn a_damaged_index_is_made_again() {
    let shell = Shell::orchard();
    pool(&shell);
    let expected = relevant(&shell, "--file db.rs");
    let path = shell.data().join("history.db");
    for from in [0, 8192] {
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[from..].fill(7);
        std::fs::write(&path, bytes).unwrap();
        shell.ok("context --file db.rs");
        assert_eq!(relevant(&shell, "--file db.rs"), expected);
    }
}

#[test]
fn a_long_history_is_read_newest_first_and_finished_in_the_background() {
    let shell = Shell::default().repo("orchard");
    let branch = shell.git("symbolic-ref HEAD");
    let commits = (0..2300).map(|row| {
        let message = format!("Plant row {row}\n\nIt has tree{row}x.");
        format!(
            "commit {branch}\ncommitter Tester <t@example.com> {} +0000\ndata {}\n{message}\n",
            1_700_000_000 + row,
            message.len()
        )
    });
    let stream =
        std::fs::File::open(shell.write("../stream", commits.collect::<String>())).unwrap();
    let import = shell
        .command("git", "fast-import --quiet")
        .stdin(stream)
        .status();
    assert!(import.unwrap().success());
    shell.ok("project add .");

    let start = json!({"cwd": shell.dir, "session_id": "one"});
    let packet = shell.feed("hook session-start", start.to_string()).stdout;
    assert!(
        packet.contains("still being read, newest first: 64 commits so far"),
        "{packet}"
    );
    assert!(packet.contains("Plant row 2299"));
    eventually("the history is read", || {
        shell.json("context")["events_beyond_window"] == 2285
            && !shell.ok("context").contains("still being read")
    });
    assert_eq!(relevant(&shell, "--about tree0x"), ["Plant row 0"]);
    assert_eq!(shell.json("sync")[0]["commits_since_tag"], 2300);
}

#[test]
fn a_shallow_clone_is_read_again_when_it_is_deepened() {
    let origin = Shell::default().repo("origin");
    pool(&origin);
    origin.git(&format!(
        "clone -q --depth 1 file://{} ../clone",
        origin.dir.display()
    ));
    let shell = origin.cd("../clone");
    assert_eq!(
        shell.json("why db.rs:2")["commits"][0]["subject"],
        "refactor: name it for the database"
    );
    assert!(shell.ok("why db.rs:2").contains("line 2 may be older"));
    shell.git("fetch -q --unshallow");
    assert_eq!(
        shell.json("why db.rs:2")["commits"][0]["subject"],
        "fix: a smaller pool"
    );
}

#[test]
fn a_release_has_the_commits_that_its_tag_has() {
    let shell = Shell::orchard();
    shell.git("tag v1.0.0");
    commit(&shell, "feat: sprinklers");
    shell.git("tag v2.0.0");
    shell.git("checkout -q -b old v1.0.0");
    commit(&shell, "fix: backport");
    shell.git("tag v1.0.0.1");
    shell.git("checkout -q -");
    commit(&shell, "feat: timers");
    shell.git("tag orchard-2_1_0");
    for (version, subject) in [
        ("v1.0.0.1", "fix: backport"),
        ("orchard-2_1_0", "feat: timers"),
    ] {
        assert_eq!(
            column(&shell.json(&format!("why {version}"))["events"], "body"),
            [subject]
        );
    }
}

#[test]
fn tags_of_several_packages_name_the_option_that_chooses() {
    let shell = Shell::orchard();
    shell.git("tag @acme/core@1.0.0");
    shell.git("tag @acme/ui@1.1.0");
    assert!(shell.ok("context").contains("--tag-prefix"));
    shell.ok("project set --tag-prefix @acme/ui");
    let packet = shell.ok("context");
    assert!(packet.contains("Last shipped: 1.1.0") && !packet.contains("--tag-prefix"));
}
