//! The narrow way from a run to the record: four calls, for its own project, answered by its
//! supervisor.
//!
//! Front ends make these calls through this module. Outside a run they go straight to the use case.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use rigger_core::{Kind, limits};
use rigger_ops::{
    Context, Error, EventRef, Place, RUN_CHANNEL, Result, Screen, Settings, View, event, packet,
    search,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::mask::Mask;

const PATIENCE: Duration = Duration::from_secs(90);
/// A run that is stuck in a loop must not fill the record.
const MOST_NOTES: usize = 500;

#[derive(Debug, Serialize, Deserialize)]
pub enum Call {
    Context(packet::Request),
    Event(EventRef),
    Find(search::Find),
    Note(Box<event::Note>),
}

#[derive(Serialize, Deserialize)]
struct Request {
    token: String,
    project: Option<String>,
    call: Call,
}

/// What a call comes back with.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Packet(Box<packet::Packet>),
    Event(Box<event::Shown>),
    Found(search::Findings),
    Noted(Box<event::Noted>),
    /// One of those, as the supervisor has rendered it.
    Relayed(Relayed),
}

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Relayed {
    data: Value,
    #[serde(skip)]
    text: String,
}

impl View for Answer {
    fn text(&self, screen: &Screen) -> String {
        match self {
            Self::Packet(packet) => View::text(&**packet, screen),
            Self::Event(shown) => shown.text(screen),
            Self::Found(found) => found.text(screen),
            Self::Noted(noted) => noted.text(screen),
            Self::Relayed(relayed) => relayed.text.clone(),
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Answered {
        text: String,
        data: Value,
        notices: Vec<String>,
    },
    Refused {
        why: String,
        hint: String,
    },
}

pub fn is_inside(cx: &Context) -> bool {
    cx.settings.variable(RUN_CHANNEL).is_some()
}

impl Call {
    pub fn make(self, cx: &Context, project: Option<&str>) -> Result<Answer> {
        match cx
            .settings
            .variable(RUN_CHANNEL)
            .and_then(|channel| channel.split_once('/'))
        {
            Some((address, token)) => {
                let request = Request {
                    token: token.to_owned(),
                    project: project.map(str::to_owned),
                    call: self,
                };
                request.send(cx, address)
            }
            None => self.make_here(cx, project),
        }
    }

    fn make_here(self, cx: &Context, project: Option<&str>) -> Result<Answer> {
        Ok(match self {
            Self::Context(request) => {
                Answer::Packet(packet::context(cx, project, &request)?.into())
            }
            Self::Event(name) => Answer::Event(event::show(cx, project, &name)?.into()),
            Self::Find(find) => {
                let find = search::Find {
                    project: project.map(str::to_owned),
                    ..find
                };
                Answer::Found(search::find(cx, &find)?)
            }
            Self::Note(note) => Answer::Noted(event::note(cx, project, *note)?.into()),
        })
    }
}

impl Request {
    fn send(&self, cx: &Context, address: &str) -> Result<Answer> {
        let ask = || -> std::io::Result<Reply> {
            let mut stream = TcpStream::connect(address)?;
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.write_all(format!("{}\n", serde_json::to_string(self)?).as_bytes())?;
            Ok(serde_json::from_reader(BufReader::new(stream))?)
        };
        match ask().map_err(|error| Error::program("the run's supervisor", error))? {
            Reply::Refused { why, hint } => Err(Error::refused(why, hint)),
            Reply::Answered {
                text,
                data,
                notices,
            } => {
                for notice in notices {
                    cx.notice(notice);
                }
                Ok(Answer::Relayed(Relayed { data, text }))
            }
        }
    }
}

/// Answers a run's calls until the process ends. Returns its port, and the value of the variable
/// that leads here.
pub(crate) fn listen(settings: Settings, place: Place, mask: Mask) -> Result<(u16, String)> {
    let failed = |error| Error::program("the run's channel", error);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
    let token = rigger_ops::token()?;
    let address = listener.local_addr().map_err(failed)?;
    let channel = format!("{address}/{token}");
    std::thread::spawn(move || {
        let mut notes = 0;
        for mut stream in listener.incoming().flatten() {
            let mut line = String::new();
            let _ = stream
                .set_read_timeout(Some(Duration::from_secs(5)))
                .and(stream.set_write_timeout(Some(Duration::from_secs(5))));
            let _ =
                BufReader::new((&stream).take(limits::MESSAGE.bytes as u64)).read_line(&mut line);
            if let Some(request) = serde_json::from_str::<Request>(&line)
                .ok()
                .filter(|request| request.token == token)
            {
                let cx = Context::new(settings.clone());
                let reply: Reply = match answer(&cx, &place, &mask, request, &mut notes) {
                    Ok(answer) => Reply::Answered {
                        text: answer.text(&cx.screen()),
                        data: serde_json::to_value(answer).unwrap_or_default(),
                        notices: cx.take_notices(),
                    },
                    Err(error) => Reply::Refused {
                        why: error.to_string(),
                        hint: error.hint().unwrap_or_default(),
                    },
                };
                let _ = stream.write_all(&serde_json::to_vec(&reply).unwrap_or_default());
            }
        }
    });
    Ok((address.port(), channel))
}

fn answer(
    cx: &Context,
    place: &Place,
    mask: &Mask,
    mut request: Request,
    notes: &mut usize,
) -> Result<Answer> {
    if let Call::Note(note) = &mut request.call {
        for text in note
            .files
            .iter_mut()
            .chain(&mut note.principle)
            .chain([&mut note.text])
        {
            *text = mask.without_credentials(text);
        }
    }
    if request.project.is_some_and(|name| name != place.name()) {
        return Err(Error::refused(
            format!("a run reaches only its own project, {}", place.name()),
            "",
        ));
    }
    match request.call {
        // Git is not read here: the run's commits are not the project's until they are merged.
        Call::Context(request) => {
            packet::as_recorded(cx, place, &request).map(|packet| Answer::Packet(packet.into()))
        }
        Call::Note(note)
            if note.pin
                || note.supersedes.is_some()
                || note.from.is_some()
                || note.kind == Some(Kind::State) =>
        {
            Err(Error::refused(
                "a run can add to the record, and cannot change what stands",
                "ask the owner with `--kind question`",
            ))
        }
        Call::Note(_) if *notes >= MOST_NOTES => Err(Error::refused(
            format!("a run records at most {MOST_NOTES} events"),
            "",
        )),
        call => {
            *notes += usize::from(matches!(call, Call::Note(_)));
            call.make(cx, Some(place.name()))
        }
    }
}
