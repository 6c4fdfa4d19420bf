//! Which remote and which ref a request means.

use rigger_core::{Invalid, slug};
use rigger_git::without_credentials;
use rigger_workspace::sharing::{self, Sharing};
use rigger_workspace::{Context, Error, Mode, Place, Result};

#[derive(Debug, Default)]
pub struct Request {
    /// Opts the project in.
    pub remote: Option<String>,
    /// The name of the ref under `refs/rigger/`.
    pub name: Option<String>,
    pub mode: Mode,
}

/// Where the request has the project shared.
pub(super) fn chosen(cx: &Context, place: &Place, request: &Request) -> Result<Sharing> {
    let old = sharing::of(cx, place)?;
    let remote = match (&request.remote, &old) {
        (Some(remote), _)
            if remote.contains("://")
                && without_credentials(remote).as_ref() != Some(remote)
                && remote.rsplit_once('@').is_some_and(|(login, _)| {
                    login.matches(':').count() > 1
                        || rigger_store::secrets::redacted(login) != login
                }) =>
        {
            return Err(Error::refused(
                "the remote's URL holds a credential, which rigger does not store",
                "leave it to git's credential helper",
            ));
        }
        (Some(remote), _) if cx.path(remote).exists() => {
            cx.path(remote).to_string_lossy().into_owned()
        }
        (Some(remote), _) if remote.contains(':') && !remote.starts_with('-') => remote.clone(),
        (Some(remote), _) => {
            return Err(Invalid::form(
                remote,
                "a remote",
                "a URL, or the path of a repository that exists",
            )
            .into());
        }
        (None, Some(old)) => old.remote.clone(),
        (None, None) => {
            let hint = format!(
                "`rigger share {} --remote URL` shares it with everyone who can read that remote",
                place.word()
            );
            return Err(Error::missing(
                format!("{} is not shared", place.name()),
                hint,
            ));
        }
    };
    let is_plain = |name: &str| {
        name.starts_with(char::is_alphanumeric)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.".contains(c))
            && !name.contains("..")
    };
    let reference = match (&request.name, &old) {
        (Some(name), _) if !is_plain(name) => {
            return Err(
                Invalid::form(name, "a name for the ref", "letters, digits and hyphens").into(),
            );
        }
        (Some(name), _) => format!("refs/rigger/{name}"),
        (None, Some(old)) => old.reference.clone(),
        (None, None) if is_plain(place.name()) => format!("refs/rigger/{}", place.name()),
        (None, None) => format!(
            "refs/rigger/{}",
            slug(place.name(), |c| c.is_alphanumeric())
        ),
    };
    let same = old.filter(|old| (&old.remote, &old.reference) == (&remote, &reference));
    Ok(same.unwrap_or_else(|| Sharing {
        remote,
        reference,
        me: sharing::my_name(cx, place),
        ..Sharing::default()
    }))
}
