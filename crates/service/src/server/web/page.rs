//! The page's files, which are built into the binary.

use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use http::{Request, Response};
use http_body_util::Full;
use prost::bytes::Bytes;
use tonic::body::Body;

use crate::server::status::CallError;

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
const POLICY: &str = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

pub(super) fn file(request: &Request<Body>) -> Response<Body> {
    let name = match request.uri().path() {
        "/" => "index.html",
        path => path.trim_start_matches('/'),
    };
    let Some(&(_, content)) = FILES.iter().find(|file| file.0 == name) else { return not_found() };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => return not_found(),
    };
    let content = if request.method() == http::Method::HEAD { &[] } else { content };
    Response::builder()
        .header(CONTENT_TYPE, kind)
        .header(CONTENT_SECURITY_POLICY, POLICY)
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(REFERRER_POLICY, "no-referrer")
        // The files change together with the binary.
        .header(CACHE_CONTROL, "no-cache")
        .body(Body::new(Full::new(Bytes::from_static(content))))
        .expect("the headers are constants")
}

pub(super) fn not_found() -> Response<Body> {
    super::failure::of(CallError::NoPage)
}
