//! Who may be answered: this machine's browser, at our own address, with the token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::*;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::app::App;

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; \
                      base-uri 'none'; frame-ancestors 'none'";

pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    // Cookies are not kept apart by port, so the name has the port in it.
    let cookie = format!("rigger-{}=", app.port);
    let (refusal, has_token) = {
        let header = |name| {
            request
                .headers()
                .get(name)
                .map(|value| value.to_str().unwrap_or("?"))
        };
        let is_token = |given: &str| bool::from(given.as_bytes().ct_eq(app.token.as_bytes()));
        let has_token = request
            .uri()
            .query()
            .into_iter()
            .flat_map(|query| query.split('&'))
            .filter_map(|it| it.strip_prefix("token="))
            .any(is_token);
        let cookies = request
            .headers()
            .get_all(COOKIE)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|all| all.split(';'));
        let has_cookie = cookies
            .filter_map(|it| it.trim().strip_prefix(&cookie))
            .any(is_token);
        let host = header(HOST).filter(|host| {
            ["127.0.0.1", "localhost"]
                .iter()
                .any(|name| *host == format!("{name}:{}", app.port))
        });
        let is_own_origin = match header(ORIGIN) {
            Some(origin) => origin.strip_prefix("http://") == host,
            None => [Method::GET, Method::HEAD].contains(request.method()),
        };
        let refusal = match (host.is_some() && is_own_origin, has_token || has_cookie) {
            (false, _) => Some("This page answers only at its own address."),
            (_, false) => Some("Open the address that `rigger serve` printed, with its token."),
            _ => None,
        };
        (refusal, has_token)
    };
    let mut response = match refusal {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    let fixed = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
    if let (true, None, Ok(value)) = (
        has_token,
        refusal,
        format!("{cookie}{}; Path=/; HttpOnly; SameSite=Strict", app.token).parse(),
    ) {
        response.headers_mut().insert(SET_COOKIE, value);
    }
    response
}
