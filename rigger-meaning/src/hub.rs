//! Fetching a model's files from the Hugging Face hub.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha1::Sha1;
use sha2::{Digest, Sha256};
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::error::{Error, Result};
use crate::weights::map;

const MOST_REDIRECTS: usize = 5;
const MOST_BYTES: u64 = 4 << 30;

pub struct Hub {
    endpoint: String,
    token: Option<String>,
    /// Where the hub's own clients keep what they have fetched.
    cache: PathBuf,
    is_offline: bool,
    agent: Agent,
    /// The commit that the first file came from, so that all are of one.
    revision: Option<String>,
}

fn header(response: &Response<Body>, name: &str) -> Option<String> {
    let value = response.headers().get(name)?.to_str().ok()?;
    Some(value.trim_start_matches("W/").trim_matches('"').to_owned())
}

fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The hub names a large file by its SHA-256, and a small one as git does.
fn has_checksum(bytes: &[u8], checksum: &str) -> bool {
    let digest = if is_hash(checksum, 40) {
        hex::encode(
            Sha1::new_with_prefix(format!("blob {}\0", bytes.len()))
                .chain_update(bytes)
                .finalize(),
        )
    } else {
        hex::encode(Sha256::digest(bytes))
    };
    digest.eq_ignore_ascii_case(checksum)
}

impl Hub {
    /// As the hub's usual variables say.
    pub fn new<'a>(variable: impl Fn(&str) -> Option<&'a str>) -> Self {
        let is_on = |name| {
            variable(name)
                .is_some_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase()))
        };
        let path = |name| variable(name).map(PathBuf::from);
        let caches = path("XDG_CACHE_HOME")
            .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache"));
        let home = path("HF_HOME").unwrap_or(caches.join("huggingface"));
        let saved_token =
            || fs::read_to_string(path("HF_TOKEN_PATH").unwrap_or(home.join("token"))).ok();
        let token = variable("HF_TOKEN").map(str::to_owned).or_else(saved_token);
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
        let patience = Some(Duration::from_secs(seconds.unwrap_or(30).into()));
        let config = Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .root_certs(RootCerts::PlatformVerifier)
                    .build(),
            )
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(patience)
            .timeout_recv_response(patience)
            .timeout_recv_body(Some(Duration::from_secs(3600)));
        Self {
            endpoint: variable("HF_ENDPOINT")
                .unwrap_or("https://huggingface.co")
                .trim_end_matches('/')
                .to_owned(),
            token: token
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            cache: path("HF_HUB_CACHE").unwrap_or(home.join("hub")),
            is_offline: is_on("HF_HUB_OFFLINE"),
            agent: config.build().into(),
            revision: None,
        }
    }

    /// Puts one file of a model into `dir`.
    pub(crate) fn fetch(
        &mut self,
        model: &str,
        file: &str,
        is_needed: bool,
        dir: &Path,
        progress: &dyn Fn(u64, Option<u64>),
    ) -> Result<()> {
        let revision = self.revision.as_deref().unwrap_or("main");
        let address = format!("{}/{model}/resolve/{revision}/{file}", self.endpoint);
        let failed = |why: String| Error::NotFetched {
            address: format!("{file} of {model}"),
            why,
        };
        let target = dir.join(file);
        fs::create_dir_all(target.parent().unwrap_or(dir)).map_err(Error::at(dir))?;
        if self.is_offline {
            return match self.cached(model, file) {
                Some(cached) => fs::copy(&cached, &target)
                    .map(drop)
                    .map_err(Error::at(cached)),
                None if is_needed => Err(failed(format!(
                    "HF_HUB_OFFLINE is set, and {} does not have it",
                    self.cache.display()
                ))),
                None => Ok(()),
            };
        }
        let (response, checksum) = self.follow(address).map_err(failed)?;
        match response.status().as_u16() {
            200 => {}
            404 if !is_needed => return Ok(()),
            status @ (401 | 403 | 404) => {
                return Err(failed(format!(
                    "the hub has no such file, or wants an HF_TOKEN for it ({status})"
                )));
            }
            status => return Err(failed(format!("the hub answered {status}"))),
        }
        let cached = self.cached(model, file).filter(|path| {
            checksum
                .as_ref()
                .zip(fs::read(path).ok())
                .is_some_and(|(checksum, bytes)| has_checksum(&bytes, checksum))
        });
        if let Some(cached) = cached {
            return fs::copy(&cached, &target)
                .map(drop)
                .map_err(Error::at(cached));
        }
        download(response.into_body(), &target, progress)
            .map_err(|error| failed(error.to_string()))?;
        if let Some(checksum) = checksum
            && !has_checksum(&map(&target)?, &checksum)
        {
            return Err(failed(
                "what came does not have the checksum that the hub gave".into(),
            ));
        }
        Ok(())
    }

    fn cached(&self, model: &str, file: &str) -> Option<PathBuf> {
        let dir = self
            .cache
            .join(format!("models--{}", model.replace('/', "--")));
        let revision = self
            .revision
            .clone()
            .or_else(|| fs::read_to_string(dir.join("refs/main")).ok())?;
        Some(dir.join("snapshots").join(revision.trim()).join(file)).filter(|path| path.is_file())
    }

    /// The last response, and the checksum that the hub gave on the way. The token goes to the hub alone.
    fn follow(&mut self, mut address: String) -> Result<(Response<Body>, Option<String>), String> {
        let mut checksum = None;
        for _ in 0..=MOST_REDIRECTS {
            let is_hub = address.starts_with(&format!("{}/", self.endpoint));
            let mut request = self.agent.get(&address);
            if let Some(token) = self.token.as_ref().filter(|_| is_hub) {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|error| error.to_string())?;
            if is_hub {
                let own = header(&response, "etag").filter(|_| response.status().is_success());
                let given = header(&response, "x-linked-etag").or(own);
                checksum = checksum.or(given.filter(|it| is_hash(it, 40) || is_hash(it, 64)));
                let commit = header(&response, "x-repo-commit").filter(|it| is_hash(it, 40));
                self.revision = self.revision.take().or(commit);
            }
            let Some(next) =
                header(&response, "location").filter(|_| response.status().is_redirection())
            else {
                return Ok((response, checksum));
            };
            let here: Uri = address.parse().map_err(|_| "its address is malformed")?;
            address = match here
                .scheme()
                .zip(here.authority())
                .filter(|_| next.starts_with('/'))
            {
                Some((scheme, host)) => format!("{scheme}://{host}{next}"),
                None => next,
            };
        }
        Err("it was redirected too often".into())
    }
}

fn download(body: Body, target: &Path, progress: &dyn Fn(u64, Option<u64>)) -> std::io::Result<()> {
    let total = body.content_length();
    let mut source = body.into_with_config().limit(MOST_BYTES).reader();
    let mut file = File::create(target)?;
    let mut buffer = vec![0; 1 << 16];
    let mut done = 0;
    loop {
        let length = source.read(&mut buffer)?;
        if length == 0 {
            return file.sync_all();
        }
        file.write_all(&buffer[..length])?;
        done += length as u64;
        progress(done, total);
    }
}
