//! When a request is sent again, and how soon.

use std::time::{Duration, Instant};

use crate::mock::{Server, answer, greet, reply, with_header};

#[test]
fn retries_are_bounded_and_only_for_passing_failures() {
    for (header, status, attempts) in [
        ("retry-after: 0", 409, 3),
        ("retry-after: 0", 402, 3),
        ("retry-after-ms: 1", 429, 3),
        ("retry-after: Thu, 01 Jan 1998 00:00:00 GMT", 503, 3),
        ("retry-after: 0\r\nx-should-retry: true", 400, 3),
        ("retry-after: 0", 400, 1),
        ("x-should-retry: false", 500, 1),
    ] {
        let server = Server::start([with_header(header, reply(status, ""))]);
        greet(&server.provider()).unwrap_err();
        assert_eq!(server.received().len(), attempts, "{status} {header}");
    }
}

#[test]
fn a_retry_backs_off_or_waits_as_long_as_it_is_told() {
    for (first, least) in
        [(with_header("retry-after: -1", reply(500, "")), 500), (with_header("retry-after: 1.1", reply(429, "")), 1100)]
    {
        let server = Server::start([first, answer("Hi")]);
        let start = Instant::now();
        assert_eq!(greet(&server.provider()).unwrap().text(), "Hi");
        assert!(start.elapsed() >= Duration::from_millis(least));
    }
}

#[test]
fn a_long_wait_is_left_to_the_caller() {
    for limited in [
        with_header("retry-after: 121", reply(429, "")),
        with_header("retry-after-ms: 121000", reply(429, "")),
        reply(429, r#"[{"error":{"details":[{"retryDelay":"121s"}]}}]"#),
    ] {
        let server = Server::start([limited]);
        let error = greet(&server.provider()).unwrap_err();
        assert_eq!((error.retry_after(), error.is_retryable()), (Some(Duration::from_secs(121)), true));
        assert_eq!(server.received().len(), 1);
    }
}

#[test]
fn an_error_inside_a_success_is_retried() {
    let server = Server::start([reply(200, r#"{"error":{"code":502}}"#), answer("Hi")]);
    assert_eq!(greet(&server.provider()).unwrap().text(), "Hi");
}

#[test]
fn a_connection_lost_in_mid_reply_is_retried() {
    let mut cut = answer("Lost");
    cut.truncate(cut.len() - 5);
    assert_eq!(greet(&Server::start([cut, answer("Hi")]).provider()).unwrap().text(), "Hi");
}
