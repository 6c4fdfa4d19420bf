//! The local page of rigger. Every page is rendered on the server, and none has a script.

mod act;
mod app;
mod guard;
mod layout;
mod markdown;
mod pages;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use axum::{Router, middleware};
use rigger_core::{Author, limits};
use rigger_ops::{Error, Result, Settings};

use crate::app::App;

pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

fn failed(error: impl ToString) -> Error {
    Error::program("the page's server", error)
}

impl Server {
    /// Listens on loopback. Port 0 takes a free one.
    pub fn bind(mut settings: Settings, port: u16) -> Result<Self> {
        let taken = |error| {
            Error::refused(
                format!("port {port} cannot be used: {error}"),
                "`--port 0` takes a free one",
            )
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(taken)?;
        let port = listener.local_addr().map_err(failed)?.port();
        // Whoever started the server, it is the owner who reads the page, and in no project's
        // directory.
        settings.actor = Author::Owner;
        settings.key = None;
        settings.dir = settings.data_dir.clone();
        Ok(Self {
            listener,
            app: Arc::new(App {
                settings,
                token: rigger_ops::token()?,
                port,
            }),
        })
    }

    /// The address to open, with its token.
    pub fn address(&self) -> String {
        format!(
            "http://127.0.0.1:{}/?token={}",
            self.app.port, self.app.token
        )
    }

    /// Serves until the process is ended.
    pub fn run(self) -> Result<()> {
        let router = Router::new()
            .route(
                "/style.css",
                get(async || {
                    (
                        [(CONTENT_TYPE, "text/css; charset=utf-8")],
                        include_str!("../assets/style.css"),
                    )
                }),
            )
            .route(
                "/icon.svg",
                get(async || {
                    (
                        [(CONTENT_TYPE, "image/svg+xml")],
                        include_str!("../assets/icon.svg"),
                    )
                }),
            )
            .route("/act", post(act::act))
            .merge(pages::routes())
            .layer(axum::extract::DefaultBodyLimit::max(
                4 * limits::EVENT.bytes,
            ))
            .layer(middleware::from_fn_with_state(
                self.app.clone(),
                guard::guard,
            ))
            .with_state(self.app);
        self.listener.set_nonblocking(true).map_err(failed)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(failed)?;
        runtime
            .block_on(async {
                axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
            })
            .map_err(failed)
    }
}
