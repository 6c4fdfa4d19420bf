//! What later versions must keep: the stored formats, each command's JSON, and the guide.

use std::collections::BTreeSet;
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

/// The fields of a JSON value and their types, with those of an array's items joined.
fn shape(values: &[&Value]) -> String {
    let items: Vec<&Value> = values
        .iter()
        .filter_map(|value| value.as_array())
        .flatten()
        .collect();
    let mut seen = BTreeSet::new();
    let names = values
        .iter()
        .filter_map(|value| value.as_object())
        .flat_map(|object| object.keys())
        .filter(|name| seen.insert(*name));
    let field = |name: &String| {
        format!(
            "{name}{}",
            shape(
                &values
                    .iter()
                    .filter_map(|value| value.get(name))
                    .collect::<Vec<_>>()
            )
        )
    };
    let null = if values.iter().any(|value| value.is_null()) {
        "?"
    } else {
        ""
    };
    match values.iter().find(|value| !value.is_null()) {
        Some(Value::Array(_)) => format!("[{}]", shape(&items).trim_start_matches(':')),
        Some(Value::Object(_)) => format!(
            "{null}:{{{}}}",
            names.map(field).collect::<Vec<_>>().join(", ")
        ),
        Some(Value::Number(_)) => format!("#{null}"),
        Some(Value::Bool(_)) => format!("!{null}"),
        _ => null.to_owned(),
    }
}

const COMMANDS: &str = "init
    project service market
    project add ../attic
    project tier A
    project set --about Apples --gate true --on-session-end true --sandbox off --agent 'touch \
                        pump' --source 'exec:echo []'
    project show
    project rename attic loft
    project retire loft --why sold
    project unretire loft
    project list
    project remove loft --yes
    sync
    version add v0.2.0 --title Water --task 'lay pipe' --task 'fit pump'
    version plan v0.2.0 --week 2027-W01
    version add v0.9.0
    version remove v0.9.0
    version show
    version list
    session start
    task add paint --after 1
    task claim 1
    task status 1 active
    task snooze 3 --until 2w
    task unsnooze 3
    task freeze 3
    task edit 3 --title Paint
    task move 3 --before 2
    task close 1
    task list
    task ready
    task show 3
    task pull
    note --kind decision 'Water at dawn.' --principle thrift
    note --kind question Litres? --due friday
    note --kind question Cans?
    note --kind shipped --tag v0.1.1
    wish Labels --from market
    resolve 6 Yes.
    pin 4
    unpin 4
    amend 4 'Water at dusk.'
    event 4
    retract 3
    doc add Rituals --kind rituals --body Water.
    doc edit rituals --body Water!
    doc show rituals
    doc list
    doc files
    rules
    gate
    gate --check
    session draft
    session end
    session list
    session diary
    context --explain
    open
    find water
    why v0.2.0
    why --principle thrift
    why --principles
    link add orchard market
    link list
    link drift
    link remove 1
    inbox
    digest
    show
    pick
    next
    week
    calendar
    calendar --ics plan.ics
    release-day
    retro
    project tier --suggest
    export --hub hub
    export --all
    import
    import --changelog hub/CHANGELOG.md
    adopt ..
    share --remote ../remote.git
    share --check
    share --off
    run dispatch 2 --wait
    run list
    run show 1
    run clean
    forget 5 --yes
    doc remove rituals
    setup claude
    skill
    backup
    backup --list
    doctor --hubs
    restore";

#[test]
fn each_commands_json_is_as_its_reference_says() {
    let shell = Shell::orchard();
    shell.commit("feat: rows");
    shell.git("tag v0.1.0");
    shell.cd("../attic").git("init -q --bare ../remote.git");
    let page = fs::read_to_string(source("../docs/json.md")).unwrap();
    let (introduction, _) = page.split_once("| Command |").unwrap();
    let row = |line: &str| {
        format!(
            "| `{}` | `{}` |\n",
            line.trim(),
            shape(&[&shell.json(line)]).trim_start_matches(':')
        )
    };
    let fresh = format!(
        "{introduction}| Command | JSON |\n|---|---|\n{}",
        COMMANDS.lines().map(row).collect::<String>()
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(source("../docs/json.md"), &fresh).unwrap();
    }
    for (stored, fresh) in fs::read_to_string(source("../docs/json.md"))
        .unwrap()
        .lines()
        .chain([""])
        .zip(fresh.lines())
    {
        assert_eq!(stored, fresh, "UPDATE_DOCS=1 writes docs/json.md again");
    }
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
