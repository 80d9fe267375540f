//! Gives every run the same standard input.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Context;
use rustix::process::{Resource, getrlimit};
use trimtab_tune::process::Signals;

use crate::streams::say;

const MAX_BYTES: u64 = 256 << 20;
const MAX_SILENCE: Duration = Duration::from_secs(2);
const MAX_TIME: Duration = Duration::from_secs(10);

pub enum Input {
    Empty,
    /// A file, and where the input starts in it.
    Replay(File, u64),
}

impl Input {
    pub fn from_stdin(signals: &Signals) -> anyhow::Result<Input> {
        let mut stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let kind = stdin.metadata()?.file_type();
        if kind.is_file() {
            let start = stdin.stream_position()?;
            return Ok(Input::Replay(stdin, start));
        }
        if !kind.is_fifo() && !kind.is_socket() {
            return Ok(Input::Empty);
        }
        let copy = copy_to_end(stdin, signals).context("cannot keep a copy of standard input")?;
        if copy.is_none() {
            say("standard input did not end soon enough, so each run gets none; redirect it from a file to replay it");
        }
        Ok(copy.map_or(Input::Empty, |copy| Input::Replay(copy, 0)))
    }

    pub fn open(&self) -> io::Result<Stdio> {
        let Input::Replay(file, start) = self else { return Ok(Stdio::null()) };
        let mut file = file.try_clone()?;
        file.seek(SeekFrom::Start(*start))?;
        Ok(file.into())
    }
}

/// Gives up on a pipe that is endless, or that whoever started us merely left open.
fn copy_to_end(mut pipe: File, signals: &Signals) -> anyhow::Result<Option<File>> {
    let mut copy = tempfile::tempfile()?;
    let mut room = getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX).min(MAX_BYTES);
    let mut buffer = vec![0; 64 << 10];
    let (began, mut heard) = (Instant::now(), Instant::now());
    while heard.elapsed() < MAX_SILENCE && began.elapsed() < MAX_TIME {
        signals.check()?;
        if signals.wait(&[pipe.as_fd()], MAX_SILENCE)[0] {
            match pipe.read(&mut buffer)? {
                0 => return Ok(Some(copy)),
                length if length as u64 > room => break,
                length => {
                    copy.write_all(&buffer[..length])?;
                    (room, heard) = (room - length as u64, Instant::now());
                }
            }
        }
    }
    Ok(None)
}
