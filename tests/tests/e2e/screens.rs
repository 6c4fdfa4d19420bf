//! The owner's screens in the terminal, and the page's server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use rigger_tests::Shell;

/// Three projects: one late, one due this week, and one that shipped alone.
fn estate() -> Shell {
    let world = Shell::default();
    for line in [
        "project service orchard",
        "project service 果园",
        "project service market",
        "project tier orchard A",
        "project tier market C",
        "version add orchard v0.2.0 --title 'Water, at last; cheap' --task 'lay pipe' --week \
         2026-W52",
        "version add 果园 v1.0.0 --task 'weigh crates' --week 2027-W01",
        "version add market v0.1.0 --week 2026-W53",
        "note market --kind shipped --tag v0.1.0",
        "note orchard --kind question Litres?",
    ] {
        world.ok(line);
    }
    world
}

#[test]
fn the_screens() {
    let begin = Shell::default();
    assert!(begin.ok("").contains("rigger context") && !begin.data().exists());
    assert!(begin.ok("completions zsh").contains("--supersedes"));
    insta::assert_snapshot!(estate().transcript(
        "--session any
        link add market@v0.1.0 orchard@0.2 --note 'one label format'
        link add orchard 果园 --kind consumer
        link list 果园
        link drift
        show orchard
        pick
        week
        calendar --from 2026-W52 --weeks 3
        release-day
        retro --record
        project tier --suggest
        link remove 1
        next --week 2027-W09"
    ));
}

#[test]
fn the_calendar_file_is_read_back_by_another_parser() {
    let world = estate();
    world.ok("calendar --from 2026-W52 --ics plan.ics");
    let text = world.read("plan.ics");
    let calendar = ical::IcalParser::new(text.as_bytes())
        .next()
        .unwrap()
        .unwrap();
    let field = |at: usize, name: &str| {
        calendar.events[at]
            .properties
            .iter()
            .find(|it| it.name == name)
            .unwrap()
            .value
            .clone()
            .unwrap()
    };
    assert_eq!(calendar.events.len(), 4);
    let expected = [
        "release-orchard-v0.2.0@rigger",
        "20261225",
        "20261226",
        r"Release orchard v0.2.0 · Water\, at last\; cheap",
    ];
    assert_eq!(
        ["UID", "DTSTART", "DTEND", "SUMMARY"].map(|name| field(0, name)),
        expected
    );
    assert_eq!(
        ["UID", "DTSTART", "DTEND"].map(|name| field(3, name)),
        ["focus-2027-W01@rigger", "20270104", "20270109"]
    );
    assert!(
        world
            .ok("calendar --ics -")
            .starts_with("BEGIN:VCALENDAR\r\n")
    );
}

#[test]
fn the_page_answers_only_its_own_browser_and_changes_nothing_on_a_get() {
    let world = estate();
    world.ok("doc add orchard Vision --body '<script>alert(1)</script>'");
    let mut server = world.spawn("serve --port 0");
    let mut address = String::new();
    BufReader::new(server.stdout.take().unwrap())
        .read_line(&mut address)
        .unwrap();
    let (host, token) = address
        .trim()
        .trim_start_matches("http://")
        .split_once("/?token=")
        .unwrap();
    let ask = |line: &str, headers: &str, body: &str| {
        let mut stream = TcpStream::connect(host).unwrap();
        let mut reply = String::new();
        let form = format!(
            "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}",
            body.len()
        );
        write!(
            stream,
            "{line} HTTP/1.1\r\n{headers}\r\n{form}\r\nConnection: close\r\n\r\n{body}"
        )
        .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse::<u16>().unwrap(), reply)
    };
    let cookie = format!("Cookie: rigger-{}={token}", host.split_once(':').unwrap().1);
    let own = format!("Host: {host}\r\n{cookie}");
    let before = world.ok("dump");
    let pages = "/ /inbox /calendar /runs /search?q=litres /p/orchard \
                 /p/%E6%9E%9C%E5%9B%AD/timeline /p/orchard/diary /p/orchard/packet \
                 /p/orchard/packet?budget=1 /p/orchard/event/2 /p/orchard/doc/vision";
    for page in pages.split(' ') {
        let (status, reply) = ask(&format!("GET {page}"), &own, "");
        assert!(
            status == 200 && reply.contains("default-src 'none'") && !reply.contains("<script"),
            "{page}: {reply}"
        );
    }
    let answer = "action=resolve&project=orchard&id=2&text=Yes.";
    for (line, headers, status) in [
        ("GET /", format!("Host: {host}"), 403),
        ("GET /?token=0", format!("Host: {host}"), 403),
        ("GET /", format!("Host: example.com\r\n{cookie}"), 403),
        ("GET /p/nowhere", own.clone(), 404),
        (&format!("GET /act?{answer}"), own.clone(), 405),
        ("POST /act", own.clone(), 403),
        (
            "POST /act",
            format!("{own}\r\nOrigin: http://127.0.0.1:1"),
            403,
        ),
    ] {
        assert_eq!(ask(line, &headers, answer).0, status, "{line} {headers}");
    }
    assert_eq!(world.ok("dump"), before);
    assert_eq!(
        ask(
            "POST /act",
            &format!("{own}\r\nOrigin: http://{host}"),
            answer
        )
        .0,
        303
    );
    assert!(
        world
            .ok("context orchard")
            .contains("decision · Yes. (answers")
    );
    server.kill().and_then(|()| server.wait()).unwrap();
}
