//! The addresses of remotes.

/// `url` with no password, no query, and no user unless it is an SSH login. `None` if it is not a
/// git URL.
pub fn without_credentials(url: &str) -> Option<String> {
    let Some((scheme, rest)) = url.split_once("://") else {
        // `user:secret@host:path` is no form of git's, but people write it.
        let has_password = url
            .rsplit_once('@')
            .filter(|(login, _)| login.contains(':') && !login.contains(['/', '\\']));
        return Some(has_password.map_or(url, |(_, rest)| rest).to_owned());
    };
    let mut parsed = gix::url::parse(url).ok()?;
    parsed.set_password(None);
    if !scheme.contains("ssh") {
        parsed.set_user(None);
    }
    let cleaned = if rest.contains('@') {
        parsed.to_bstring().to_string()
    } else {
        url.to_owned()
    };
    cleaned.split('?').next().map(str::to_owned)
}

/// The repository at `url` as `gh` names it: `HOST/OWNER/NAME`, or `OWNER/NAME` behind an alias
/// that ssh resolves.
pub fn hosted_name(url: &str) -> Option<String> {
    let url = gix::url::parse(url).ok()?;
    let host = url.host()?;
    let path = url.path.to_string();
    let path = path.trim_matches('/').trim_end_matches(".git");
    (path.matches('/').count() == 1).then(|| match host {
        _ if host == "ssh.github.com" || host.starts_with("github.com-") => {
            format!("github.com/{path}")
        }
        _ if host.contains('.') => format!("{host}/{path}"),
        _ => path.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_remote_gives_its_name() {
        for url in [
            "https://github.com/a/b",
            "git@github.com:a/b.git",
            "ssh://git@ssh.github.com:443/a/b",
            "git@github.com-work:a/b",
        ] {
            assert_eq!(hosted_name(url).as_deref(), Some("github.com/a/b"), "{url}");
        }
        assert_eq!(
            [hosted_name("work:a/b"), hosted_name("/srv/a/b")],
            [Some("a/b".into()), None]
        );
    }

    #[test]
    fn credentials_leave_a_url() {
        for (url, clean) in [
            (
                "https://ann:s3cret@example.com/a/b.git",
                "https://example.com/a/b.git",
            ),
            (
                "https://t0ken@example.com/a.git?access=t0ken",
                "https://example.com/a.git",
            ),
            (
                "https://ann:p@ss@example.com/a.git",
                "https://example.com/a.git",
            ),
            (
                "ssh://git:s3cret@example.com:2222/a.git",
                "ssh://git@example.com:2222/a.git",
            ),
            ("git@example.com:a/b.git", "git@example.com:a/b.git"),
            ("/srv/git/a.git", "/srv/git/a.git"),
        ] {
            assert_eq!(without_credentials(url).as_deref(), Some(clean));
        }
    }
}
