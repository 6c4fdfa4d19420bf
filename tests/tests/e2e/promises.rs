//! What later versions must keep: the stored formats and the guide.

use std::fs;
use std::path::{Path, PathBuf};

use rigger_tests::Shell;
use serde_json::Value;

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every sort of row that the first format has.
const FILL: &str = "project service orchard
    project set orchard --about Apples --gate true
    project tier orchard B
    version add orchard v0.2.0 --title Water --task 'lay pipe' --week 2027-W02
    task add orchard 'fit pump' --after 1 --label scope:src --description Small.
    session start orchard
    task close 1
    note orchard --kind decision 'Water at dawn.' --pin --principle thrift
    amend orchard 1 'Water at dusk.'
    note orchard --kind pitfall 'Насос врёт на холоде.' --task 2
    note orchard --kind question Litres? --due friday
    wish orchard 'Labels on crates'
    note orchard --kind shipped --tag v0.1.0 --registry crates.io
    note orchard --kind next 'Fit the pump.'
    note orchard 'A slip to be erased.'
    forget orchard 8 --yes
    doc add orchard Vision --kind vision --body Apples.
    session end orchard --heading Pipes";

/// Each released format's fixtures are written once, with `WRITE_FIXTURES=1`, and never again.
fn write_fixtures(dir: &Path) {
    let world = Shell::default();
    for line in FILL.lines() {
        world.ok(line);
    }
    fs::create_dir_all(dir).unwrap();
    fs::copy(
        world.json("backup")["backup"].as_str().unwrap(),
        dir.join("record.db"),
    )
    .unwrap();
    fs::write(dir.join("dump.jsonl"), world.ok("dump orchard")).unwrap();
    world.ok(&format!(
        "export orchard --docs --hub '{}'",
        dir.join("hub").display()
    ));
}

#[test]
fn a_record_a_dump_and_a_hub_of_the_first_format_open_whole() {
    let dir = source("fixtures/format-1");
    if !dir.exists() && std::env::var_os("WRITE_FIXTURES").is_some() {
        write_fixtures(&dir);
    }
    let without_provenance = |line: &str| {
        let mut row: serde_json::Map<String, Value> = serde_json::from_str(line).unwrap();
        row.remove("quotes");
        row
    };
    let rows = |dump: &str| {
        dump.lines()
            .skip(2)
            .map(without_provenance)
            .collect::<Vec<_>>()
    };
    let stored = rows(&fs::read_to_string(dir.join("dump.jsonl")).unwrap());

    let record = Shell::default();
    record.write("data/record.db", fs::read(dir.join("record.db")).unwrap());
    assert_eq!(record.json("doctor")["integrity"], "ok");
    assert_eq!(rows(&record.ok("dump orchard")), stored);
    assert!(record.ok("find насосы").contains("врёт"));

    let dump = Shell::default();
    dump.ok(&format!(
        "import --dump '{}'",
        dir.join("dump.jsonl").display()
    ));
    assert_eq!(rows(&dump.ok("dump orchard")), stored);

    for shell in [record, dump] {
        shell.ok("forget orchard 08de8676 --yes");
        assert!(
            shell
                .ok("session diary orchard")
                .contains("**Waiting for the owner.**\n\n- [forgotten]\n")
        );
        assert!(shell.files_holding(&shell.data(), "Litres").is_empty());
    }

    let hub = Shell::default();
    hub.ok("project service orchard");
    let imported = hub.ok(&format!(
        "import orchard --hub '{}'",
        dir.join("hub").display()
    ));
    assert!(
        imported.contains("added 2 versions, 2 tasks, 1 question, 1 diary entry, 1 document."),
        "{imported}"
    );
}

/// In the guide's `console` blocks a line after `$` is run, and each other line must be among what
/// it prints.
#[test]
fn the_first_week_goes_as_the_guide_says() {
    let shell = Shell::default().repo("orchard");
    shell.commit("feat: water the rows");
    let path = format!(
        "{}:{}",
        rigger_tests::binary("rigger").parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let guide = fs::read_to_string(source("../docs/first-week.md")).unwrap();
    let shell = shell.env("PATH", path);
    let lines = guide
        .split("```console\n")
        .skip(1)
        .flat_map(|block| block.split("```").next().unwrap().lines());
    let mut printed = String::new();
    let mut commands = 0;
    for line in lines {
        if let Some(command) = line.strip_prefix("$ ") {
            let output = shell.wait(shell.command("sh", "-c").arg(command).spawn().unwrap());
            assert_eq!(output.code, Some(0), "{command}\n{output}");
            printed = output.stderr + &output.stdout;
            commands += 1;
        } else {
            assert!(
                printed.contains(line.trim_end_matches('…')),
                "{line}\nis not in\n{printed}"
            );
        }
    }
    assert!(commands > 20);
}

#[test]
fn a_migration_leaves_a_backup_of_the_record_as_it_was() {
    let shell = Shell::default();
    let stored = fs::read(source("fixtures/format-1/record.db")).unwrap();
    let original = shell.write("original.db", &stored);
    let record = shell.write("data/record.db", &stored);
    shell.ok("project list");

    let backups = rigger_store::backups(&shell.data());
    assert_eq!(backups.len(), 1);
    let schema_and_events = |path: &Path| -> (u32, String) {
        let sql = "SELECT user_version, group_concat(body) FROM pragma_user_version, events";
        let connection = rusqlite::Connection::open(path).unwrap();
        connection.query_row(sql, [], |row| row.try_into()).unwrap()
    };
    assert_eq!(
        schema_and_events(&backups[0].path),
        schema_and_events(&original)
    );
    assert_eq!(schema_and_events(&original).0, 1);
    assert_eq!(schema_and_events(&record).0, 2);
}
