//! Tasks as a tracker has them, and as units of memory.

use rigger_tests::{Shell, column};
use serde_json::json;

use crate::assistants::{call, said};

#[test]
fn a_task_keeps_what_was_done_for_it() {
    let shell = Shell::orchard();
    shell.all_ok(
        "task add well
         task add irrigation --after well --priority 1 --description 'Water every row.'
         task add pipes --parent irrigation
         task add paint --priority 3",
    );
    shell.commit("feat: sweep the yard");
    shell.ok("task claim --next");
    shell.commit("feat: dig to the water");
    shell.all_ok(
        "note --kind pitfall 'The clay caves in.'
         note --kind next 'Line the shaft.'
         task unclaim well
         note --kind next 'Buy a brush.'",
    );
    shell.commit("feat: oil the gate");
    shell.git("switch -qc task-4-white");
    shell.commit("feat: prime the fence");
    shell.commit("fix: order wider ones for task 3");
    insta::assert_snapshot!(shell.transcript(
        "task list
         task ready
         context --task well
         context --task pipes
         task show paint
         task close well --why 'It gives enough.'
         task ready"
    ));
}

#[test]
fn each_of_many_claims_gets_a_task_of_its_own() {
    let shell = Shell::orchard();
    for number in 0..6 {
        shell.ok(&format!("task add row{number}"));
    }
    let claims =
        shell.at_once((0..8).map(|number| format!("task claim --next --session s{number}")));
    assert_eq!(
        claims.iter().filter(|claim| claim.code == Some(0)).count(),
        6
    );
    let mut holders = column(&shell.json("task list"), "claimed_by");
    holders.sort();
    holders.dedup();
    assert_eq!(holders.len(), 6);
}

#[test]
fn no_cycle_survives_a_merge() {
    let team = Shell::team::<2>();
    team[0].all_ok("task add dig\ntask add fill");
    rigger_tests::settle(&team);
    team[0].ok("task edit dig --parent fill");
    team[1].ok("task edit fill --parent dig");
    rigger_tests::settle(&team);
    rigger_tests::settle(&team);
    for member in &team {
        assert_eq!(column(&member.json("task ready"), "title"), ["fill"]);
    }
}

#[test]
fn tasks_outside_the_planned_versions_stay_in_view() {
    let shell = Shell::orchard();
    shell.all_ok("version add v0.1.0 --task leftover\ntask add loose --version none");
    shell.git("tag v0.1.0");
    assert_eq!(shell.json("pick")["pick"]["title"], "2 open tasks");
    shell.ok("version add v0.2.0 --task staged");
    assert_eq!(
        column(&shell.json("context")["backlog"], "title"),
        ["leftover", "loose"]
    );
}

#[test]
fn an_assistant_keeps_the_tracker() {
    let shell = Shell::orchard();
    shell.all_ok("task add well\nproject service market");
    let calls = [
        call(
            "plan",
            json!({"action": "add", "title": "irrigation", "priority": 0, "description": "Every row."}),
        ),
        call(
            "plan",
            json!({"action": "add", "title": "pipes", "parent": 2, "after": ["well"]}),
        ),
        call(
            "plan",
            json!({"action": "snooze", "task": "well", "until": "2w"}),
        ),
        call("plan", json!({"action": "claim"})),
        call(
            "plan",
            json!({"action": "snooze", "task": "well", "until": "none"}),
        ),
        call("plan", json!({"action": "claim"})),
        call(
            "record_finding",
            json!({"text": "Copper is dear.", "task": "pipes"}),
        ),
        call("plan", json!({"action": "unclaim", "task": 1})),
        call("plan", json!({"task": "pipes"})),
        call("wish", json!({"project": "market", "text": "Sell hoses."})),
    ];
    insta::assert_snapshot!(said(&shell, &calls));
    assert_eq!(
        shell.json("context market")["wishes"][0]["asked_by"],
        "orchard"
    );
}

#[test]
fn guesses_lead_somewhere() {
    let shell = Shell::orchard();
    shell.write("src/db.rs", "");
    shell.all_ok("context\nnote --kind pitfall --file src/db.rs 'The pool deadlocks.'");
    insta::assert_snapshot!(shell.transcript(
        "task create dig
         ready
         log
         show 1
         show 2
         show 12
         show dig
         close 1
         context pool"
    ));
    for word in ["'the pool'", "src/db.rs"] {
        assert_eq!(
            column(&shell.json(&format!("context {word}"))["relevant"], "body"),
            ["The pool deadlocks."]
        );
    }
}

#[test]
fn minor_commits_and_those_of_a_merged_branch_belong_too() {
    let shell = Shell::orchard();
    shell.all_ok("task add dig\ntask add fill");
    shell.git("switch -qc task-2-fill");
    shell.commit("feat: shovel");
    shell.git("switch -q main");
    shell.git("merge -q --no-ff --no-edit task-2-fill");
    shell.git("branch -qd task-2-fill");
    shell.ok("task claim dig");
    shell.commit("docs: how deep");
    shell.ok("task close dig");
    assert!(shell.ok("task show dig").contains("docs: how deep"));
    assert!(shell.ok("task show fill").contains("feat: shovel"));
}

#[test]
fn a_task_that_was_put_back_is_no_longer_its_old_sittings() {
    for put_back in ["task unclaim dig", "task status dig new", "task freeze dig"] {
        let shell = Shell::orchard();
        shell.all_ok("task add dig\ntask claim dig --session s\nsession end --session s");
        assert!(shell.ok("context").contains("## Unfinished"));
        shell.ok(put_back);
        assert!(!shell.ok("context").contains("## Unfinished"), "{put_back}");
        shell.hook("s", "session-start", json!({"source": "resume"}));
        assert!(
            shell.json("task list")[0]["claimed_by"].is_null(),
            "{put_back}"
        );
    }
}
