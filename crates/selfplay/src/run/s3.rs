//! The connection to an S3 store, and which of its errors will pass.

use std::error::Error as _;

use anyhow::anyhow;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use object_store::{ClientOptions, Error, RetryConfig};
use reqwest::StatusCode;
use tianyuan_service::tonic::async_trait;
use tokio::runtime::Runtime;

/// Amazon also answers 400 to an upload that stalled, so that status counts only if it repeats.
const TRIES_AT_400: usize = 3;

/// Connects by the `AWS_*` variables. Having no credentials is an error here, since later it could not
/// be told from an outage.
pub fn connect(bucket: &str, max_retries: usize, runtime: &Runtime) -> anyhow::Result<AmazonS3> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    anyhow::ensure!(bucket.chars().all(is_allowed), "{bucket:?} is not the name of a bucket");
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_retry(RetryConfig { max_retries, ..RetryConfig::default() })
        .with_http_connector(Connector);
    let is_signed = builder.get_config_value(&AmazonS3ConfigKey::SkipSignature);
    let (is_signed, store) = (is_signed.is_none_or(|it| it == "false"), builder.build()?);
    if is_signed {
        runtime.block_on(store.credentials().get_credential()).map_err(|error| {
            anyhow!(
                "found no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY ({error})"
            )
        })?;
    }
    Ok(store)
}

/// Whether no answer came, or one with a status that asks for another try. Any other status will be
/// the same next time, and so will a request that could not even be made.
pub fn may_pass(error: &Error) -> bool {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let is_unsent = |cause: &reqwest::Error| cause.is_builder() || cause.is_redirect();
    causes.clone().any(|cause| cause.is::<HttpError>())
        && !causes.any(|cause| cause.downcast_ref().is_some_and(is_unsent))
}

fn asks_for_another_try(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502..=504 | 506..)
}

/// `object_store` does not give out a response's status. So a status that asks for another try is
/// turned here into an error of the connection, whose type it does give out.
#[derive(Debug)]
struct Connector;

#[derive(Debug)]
struct Client(HttpClient);

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> Result<HttpClient, Error> {
        Ok(HttpClient::new(Client(ReqwestConnector::default().connect(options)?)))
    }
}

#[async_trait]
impl HttpService for Client {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let mut response = self.0.execute(request.clone()).await?;
        for _ in 1..TRIES_AT_400 {
            if response.status() == StatusCode::BAD_REQUEST {
                response = self.0.execute(request.clone()).await?;
            }
        }
        if asks_for_another_try(response.status()) {
            let answer = std::io::Error::other(format!("the store answered {}", response.status()));
            return Err(HttpError::new(HttpErrorKind::Request, answer));
        }
        Ok(response)
    }
}
