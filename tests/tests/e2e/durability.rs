//! Nothing is lost to a race, a kill, a full disk or a damaged file.

use std::fs;
use std::time::Duration;

use rigger_tests::{Shell, binary, column, eventually};

fn backups(shell: &Shell) -> Vec<String> {
    column(&shell.json("backup --list")["backups"], "path")
}

#[test]
fn sixty_four_writers_start_a_record_together() {
    let shell = Shell::default().repo("orchard");
    for output in shell.at_once((0..64).map(|at| format!("note 'finding {at}'"))) {
        assert_eq!(output.code, Some(0), "{output}");
    }
    let counts = &shell.json("doctor")["counts"];
    assert_eq!(
        (&counts["projects"], &counts["events"]),
        (&1.into(), &64.into())
    );
    let mode = std::os::unix::fs::MetadataExt::mode(
        &fs::metadata(shell.data().join("record.db")).unwrap(),
    );
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_killed_close_or_backup_leaves_nothing_half_done() {
    let shell = Shell::orchard();
    for round in 0..40 {
        shell.pass_hours(1);
        shell.ok("session start");
        shell.ok(&format!("note 'pump {round}'"));
        for line in ["session end", "backup"] {
            let mut child = shell.spawn(line);
            std::thread::sleep(Duration::from_micros(round * 700));
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        let ended = column(&shell.json("session list --limit 99"), "ended_at")
            .into_iter()
            .filter(|at| at != "null")
            .count();
        assert_eq!(
            column(
                &shell.json("find pump --kind diary --limit 99")["diary"],
                "id"
            )
            .len(),
            ended
        );
    }
    for copy in backups(&shell) {
        shell
            .env("RIGGER_DATA_DIR", shell.root.join("trial"))
            .ok(&format!("restore {copy}"));
    }
}

#[test]
fn a_disk_that_takes_no_more_closes_nothing_and_makes_no_backup() {
    let shell = Shell::orchard();
    shell.ok("session start");
    shell.feed("note -", "the pump is old. ".repeat(9000));
    for line in ["session end", "backup"] {
        let limited = format!(
            "-c 'trap \"\" XFSZ; ulimit -f 100; exec {} {line}'",
            binary("rigger").display()
        );
        let output = shell.wait(shell.command("sh", &limited).spawn().unwrap());
        assert_eq!(output.code, Some(1), "{output}");
    }
    assert!(backups(&shell).is_empty());
    assert_eq!(
        shell.json("session end")["session"]["findings"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_damaged_record_is_an_error_prunes_nothing_and_can_be_restored() {
    for damage in [(|bytes| bytes.clear()) as fn(&mut Vec<u8>), |bytes| {
        bytes
            .iter_mut()
            .rev()
            .take(90_000)
            .for_each(|byte| *byte = 0)
    }] {
        let shell = Shell::orchard();
        shell.ok("note 'the pump is old'");
        shell.ok("backup");
        let good = backups(&shell);
        let record = shell.data().join("record.db");
        let mut bytes = fs::read(&record).unwrap();
        damage(&mut bytes);
        fs::write(&record, &bytes).unwrap();
        assert!(shell.fails("backup --keep 1").contains("rigger restore"));
        assert!(shell.fails("context").contains("rigger restore"));
        assert_eq!(shell.run("doctor").code, Some(1));
        assert_eq!(
            (backups(&shell), fs::read(&record).unwrap()),
            (good, bytes.clone())
        );
        let aside = shell.json("restore")["set_aside"].clone();
        assert_eq!(
            fs::read(aside.as_str().unwrap()).unwrap().len(),
            bytes.len()
        );
        assert!(shell.ok("context").contains("the pump is old"));
    }
}

#[test]
fn a_restore_is_seen_by_a_process_that_has_the_record_open() {
    let shell = Shell::orchard();
    shell.ok("backup");
    shell.ok("note later");
    let open = rusqlite::Connection::open(shell.data().join("record.db")).unwrap();
    let events = || {
        open.query_row("SELECT count(*) FROM events", [], |row| {
            row.get::<_, i64>(0)
        })
        .unwrap()
    };
    assert_eq!(events(), 1);
    shell.ok("restore");
    assert_eq!(events(), 0);
    shell.write("junk.bak", "not a record");
    shell.fails("restore junk.bak");
    shell.ok("doctor");
}

/// Holds the write lock until it is dropped.
fn locked(shell: &Shell) -> rusqlite::Connection {
    let holder = rusqlite::Connection::open(shell.data().join("record.db")).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    holder
}

#[test]
fn hooks_answer_under_a_held_lock_and_their_writes_follow() {
    let shell = Shell::orchard();
    shell.ok("note --kind pitfall --file pump.rs 'Mind the seal.'");
    let hook = |moment: &str, key: &str| {
        let input =
            format!(r#"{{"session_id": "{key}", "tool_input": {{"file_path": "pump.rs"}}}}"#);
        let output = shell.feed(&format!("hook {moment}"), input);
        assert_eq!(output.code, Some(0), "{output}");
        output.stdout
    };
    hook("session-start", "old");
    shell.ok("note --session old --kind change 'Fitted the pump.'");

    let holder = locked(&shell);
    assert!(hook("session-start", "new").contains("Mind the seal."));
    assert!(hook("file", "new").contains("Mind the seal.") && hook("file", "new").is_empty());
    assert!(hook("stop", "old").contains("missing") && hook("stop", "old").is_empty());
    hook("session-end", "old");
    drop(holder);

    eventually("the deeds are done", || {
        std::fs::read_dir(shell.data().join("deferred"))
            .unwrap()
            .count()
            == 0
    });
    assert!(shell.ok("session diary").contains("Fitted the pump."));
    assert_eq!(shell.json("session list")[0]["key"], "new");
    assert_eq!(hook("file", "new"), "");
}

#[test]
fn a_rehearsal_takes_no_lock() {
    let shell = Shell::orchard();
    shell.write("hub/PLAN.md", "## v0.1.0\n\n- [ ] dig\n");
    shell.write("CHANGELOG.md", "## 0.0.1 - 2026-01-01\n\n- Rows\n");
    let _holder = locked(&shell);
    assert!(shell.ok("import --hub hub --check").contains("1 task"));
    assert!(
        shell
            .ok("import --changelog CHANGELOG.md --check")
            .contains("1 version")
    );
}
