//! Small promises that each command keeps.

use rigger_tests::{Shell, column};
use serde_json::json;

#[test]
fn text_that_starts_with_a_hyphen_is_stored_as_typed() {
    let shell = Shell::orchard();
    let task = &shell
        .json("task add --label '-a b' '--force is unsafe' --description '- one two' --label c")["task"];
    assert_eq!(task["title"], "--force is unsafe");
    assert_eq!(
        shell.json("task show 1")["task"]["labels"],
        json!(["-a b", "c"])
    );
    shell.all_ok(
        "note orchard '- a b' --kind decision --principle '- c d'\nversion add v1.0.0 --task '- e \
         f'",
    );
    assert!(
        !shell.ok("dump").contains('\u{feff}')
            && shell.ok("dump").contains(r#""principle":"- c d""#)
    );
}

#[test]
fn a_refused_setting_stores_none_of_the_others() {
    let shell = Shell::orchard();
    shell.fails("project set --about pears --source bogus");
    assert_eq!(shell.json("project show")["about"], json!(null));
}

#[test]
fn a_release_takes_a_notes_options() {
    let shell = Shell::orchard();
    shell.ok("task add ship");
    let event =
        &shell.json("note --kind shipped --tag v1.0.0 --pin --task 1 --file Cargo.toml")["event"];
    assert_eq!(
        json!([event["pinned"], event["task"], event["files"]]),
        json!([true, 1, ["Cargo.toml"]])
    );
    assert_eq!(shell.json("pin 1")["changed"], false);
    assert_eq!(shell.json("task freeze 1 --why later")["decision"], 2);
    assert!(
        shell
            .fails("note --kind shipped --tag v1.0.1 --due friday")
            .contains("belongs to a question")
    );
}

#[test]
fn a_retro_is_recorded_once_and_only_if_it_says_something() {
    let shell = Shell::orchard();
    assert_eq!(shell.json("retro --record").get("recorded"), None);
    shell.ok("note --kind shipped --tag v1.0.0");
    assert_eq!(shell.json("retro --record")["recorded"], 2);
    shell.pass_hours(1);
    assert_eq!(shell.json("retro --record")["recorded"], 2);
}

#[test]
fn an_empty_calendar_has_a_component() {
    let ics = Shell::orchard().ok("calendar --ics -");
    let calendar = ical::IcalParser::new(ics.as_bytes())
        .next()
        .unwrap()
        .unwrap();
    assert_eq!((calendar.timezones.len(), calendar.events.len()), (1, 0));
    assert!(!ics.contains("DTSTAMP") && !ics.contains("UID"), "{ics}");
}

#[test]
fn colour_codes_hide_no_line_of_a_hub() {
    let shell = Shell::orchard();
    shell.write(
        "hub/PLAN.md",
        "\x1b[1;32m## v0.1.0 · Water\x1b[0m\n\n\x1b[31m- [ ] dig\x1b[0m\n",
    );
    shell.all_ok("import --hub hub\ntask close dig\nexport --adopt");
    assert_eq!(column(&shell.json("version list"), "title"), ["Water"]);
    assert!(shell.read("hub/PLAN.md").contains("\x1b[31m- [x] dig"));
}
