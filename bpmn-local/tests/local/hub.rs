//! A stand-in for Hugging Face on the loopback interface. It serves a folder as the repository `test/tiny`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bpmn_local::Local;
use ring::digest::{SHA256, digest};

use crate::tiny::Tiny;

pub const COMMIT: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

/// How the server answers. Most faults apply only to the body of the weights.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Up,
    /// Closes every connection without an answer.
    Down,
    /// Answers 503 to every request.
    Busy,
    /// Ignores ranges, and breaks off halfway.
    CutsWeightsShort,
    /// Breaks off after a tenth of the file.
    SendsATenth,
    /// Goes silent after a tenth of the file.
    Stalls,
    /// Changes one byte.
    Corrupts,
}

struct State {
    mode: Mode,
    /// The head of each request, in lower case.
    requests: Vec<String>,
    /// The URL of another server, to which weights are redirected.
    storage: Option<String>,
    stalled: Vec<TcpStream>,
}

pub struct Hub {
    pub url: String,
    cache: PathBuf,
    state: Arc<Mutex<State>>,
}

impl Hub {
    /// Starts a server that has all files itself, as a mirror does.
    pub fn mirror(tiny: &Tiny) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = State { mode: Mode::Up, requests: Vec::new(), storage: None, stalled: Vec::new() };
        let (state, source) = (Arc::new(Mutex::new(state)), tiny.source());
        let hub = Self { url, cache: tiny.cache(), state: state.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                state.lock().unwrap().answer(stream, &source);
            }
        });
        hub
    }

    /// Starts a server that redirects as huggingface.co does, and a second one that has the weights.
    pub fn with_storage(tiny: &Tiny) -> (Self, Self) {
        let (hub, storage) = (Self::mirror(tiny), Self::mirror(tiny));
        hub.state.lock().unwrap().storage = Some(storage.url.clone());
        (hub, storage)
    }

    pub fn local(&self) -> Local {
        Local::new(&self.cache).with_repo("test/tiny").with_endpoint(&self.url)
    }

    pub fn set(&self, mode: Mode) {
        self.state.lock().unwrap().mode = mode;
    }

    /// Returns the requests since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}

impl State {
    fn answer(&mut self, mut stream: TcpStream, source: &Path) {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let request = lines.collect::<Vec<_>>().join("\n").to_lowercase();
        self.requests.push(request.clone());
        if request.is_empty() || self.mode == Mode::Down {
            return;
        }
        let (status, headers, mut body) = self.reply(&request, source);
        let head =
            format!("HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n", body.len());
        if request.starts_with("head") {
            body.clear();
        } else if request.contains(".safetensors ") && status < 300 {
            let size = source.join("model.safetensors").metadata().map_or(0, |file| file.len() as usize);
            match self.mode {
                Mode::CutsWeightsShort => body.truncate(size / 2),
                Mode::SendsATenth => body.truncate(size / 10),
                Mode::Corrupts => body[size / 2] ^= 1,
                Mode::Stalls => {
                    body.truncate(if status == 200 { size / 10 } else { 0 });
                    self.stalled.push(stream.try_clone().unwrap());
                }
                _ => {}
            }
        }
        let _ = stream.write_all(&[head.into_bytes(), body].concat());
    }

    fn reply(&self, request: &str, source: &Path) -> (u16, String, Vec<u8>) {
        let path = request.split(' ').nth(1).unwrap();
        let name = path.rsplit('/').next().unwrap();
        let body = match fs::read(source.join(name)) {
            _ if self.mode == Mode::Busy => return (503, String::new(), Vec::new()),
            _ if path.starts_with("/test/gated/") => return (401, "X-Error-Code: GatedRepo\r\n".into(), Vec::new()),
            _ if !path.starts_with("/test/tiny/") => return (401, String::new(), Vec::new()),
            Ok(body) => body,
            Err(_) => return (404, String::new(), Vec::new()),
        };
        let (size, commit) = (body.len(), format!("X-Repo-Commit: {COMMIT}\r\n"));
        let redirect = |status, headers| (status, headers, b"Redirecting".to_vec());
        match &self.storage {
            Some(storage) if name.ends_with("safetensors") => {
                let sum: String = digest(&SHA256, &body).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
                let linked = format!("X-Linked-Size: {size}\r\nX-Linked-ETag: \"{sum}\"\r\n");
                return redirect(302, format!("{commit}{linked}Location: {storage}/test/tiny/moving/{name}\r\n"));
            }
            Some(_) if !path.contains("/moved/") => return redirect(307, format!("Location: ../moved/{name}\r\n")),
            None if path.contains("/moving/") => return redirect(302, format!("Location: ../moved/{name}\r\n")),
            _ => {}
        }
        let headers = format!("{commit}ETag: W/\"{name}\"\r\n");
        match range_start(request).filter(|_| self.mode != Mode::CutsWeightsShort) {
            Some(start) => {
                (206, format!("{headers}Content-Range: bytes {start}-{}/{size}\r\n", size - 1), body[start..].to_vec())
            }
            None => (200, headers, body),
        }
    }
}

pub fn range_start(request: &str) -> Option<usize> {
    request.lines().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok())
}
