//! The owner's word: answers, declined wishes, and what corrections may not change.

use rigger_tests::Shell;

fn as_assistant(shell: &Shell) -> Shell {
    shell.env("CLAUDECODE", "1")
}

#[test]
fn an_answer_leads_its_line_and_the_question_is_said_once() {
    let shell = Shell::orchard();
    shell.feed(
        "note --kind question -",
        "Which store?\n\nOption A is Redis. Option B is SQLite.",
    );
    as_assistant(&shell).ok("resolve 1 'Use SQLite, option B.'");
    let packet = shell.ok("context");
    assert!(
        packet.contains("decision · (relayed) Use SQLite, option B. (answers [1])\n"),
        "{packet}"
    );
    assert_eq!(packet.matches("Which store?").count(), 1);

    shell.ok("amend 1 'Which cache?'");
    as_assistant(&shell).all_ok("amend 2 'Use SQLite.'\npin 4");
    for serial in 0..30 {
        shell.ok(&format!(
            "note 'Finding number {serial} about the pump and its hose'"
        ));
    }
    let packet = shell.ok("context --budget 400");
    assert!(
        packet.contains("(pinned) (relayed) Use SQLite. (answers [3]: Which cache?)\n"),
        "{packet}"
    );
    assert!(shell.ok("event 3").contains("see [4]") && !shell.ok("doctor").contains("follow"));
}

#[test]
fn a_wish_says_what_became_of_it_also_to_who_asked() {
    let shell = Shell::orchard();
    shell.all_ok("project service shed\nversion add v0.1.0");
    shell.all_ok(
        "wish --from shed 'Dr. Lee wants a report.'\nwish --from shed 'A moat'\nproject rename \
         shed barn",
    );
    insta::assert_snapshot!(shell.transcript(
        "resolve 1 --into v0.1.0
        resolve 2 --decline 'Too wet.'
        resolve 2 --decline
        context
        context barn
        inbox --project barn
        find --kind declined"
    ));
}

#[test]
fn a_question_is_answered_afterwards_or_opened_again() {
    let shell = Shell::orchard();
    shell.ok("note --kind question 'Litres or cans?'");
    insta::assert_snapshot!(shell.transcript(
        "resolve 1
        resolve 1 Cans.
        resolve 1 Litres.
        resolve 1 --reopen
        resolve 1 --reopen
        context
        resolve 1 Litres."
    ));
}

#[test]
fn a_red_gate_stays_red() {
    let shell = Shell::orchard();
    shell.ok("project set --gate 'exit 1'");
    shell.fails("gate");
    shell.fails("amend 1 green");
    for attempt in [
        "amend 1 green",
        "retract 1",
        "note --kind finding --supersedes 1 green",
    ] {
        assert!(
            as_assistant(&shell)
                .fails(attempt)
                .contains("rigger itself saw"),
            "{attempt}"
        );
    }
    shell.ok("retract 1");
}

#[test]
fn a_corrected_next_step_keeps_its_turn() {
    let shell = Shell::orchard();
    shell.all_ok("note --kind next first\nnote --kind next second\namend 1 'first, corrected'");
    assert_eq!(shell.json("context")["next_step"], "second");
    shell.ok("amend 2 'second, corrected'");
    assert_eq!(shell.json("context")["next_step"], "second, corrected");
}

#[test]
fn an_answer_to_a_question_that_an_assistant_rewords_is_relayed() {
    let shell = Shell::orchard();
    shell.all_ok("note --kind question 'May I add an index?'\nresolve 1 Yes");
    as_assistant(&shell).ok("amend 1 'May I drop the table?'");
    assert!(shell.ok("context").contains("(relayed)"));
}
