//! A whole host: each line of standard input is a request, and each line of standard output its response.

use std::io::{self, Write};

use bpmn::api::{Options, Session};

fn main() -> io::Result<()> {
    let mut session = Session::new(Options::new());
    for request in io::stdin().lines() {
        writeln!(io::stdout(), "{}", session.call(&request?))?;
    }
    Ok(())
}
