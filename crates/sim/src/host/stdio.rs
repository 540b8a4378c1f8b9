//! The three standard streams. Opening any other file fails as if it did not exist.

use super::{Answer, Body, Call, Errno, integer};
use crate::Cause;
use std::collections::VecDeque;

const STDIN: u64 = 1;
pub const STDOUT: u64 = 2;
const STDERR: u64 = 3;
const EOF: i32 = -1;

#[derive(Default)]
pub struct Streams {
    stdin: VecDeque<u8>,
    /// Whether a read has found nothing left.
    at_end: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Streams {
    pub fn new(stdin: Vec<u8>) -> Streams {
        Streams { stdin: stdin.into(), ..Streams::default() }
    }
}

pub(super) fn find(name: &str) -> Option<Body> {
    Some(match name {
        "putchar" => |call| call.int().and_then(|byte| put_byte(call, byte, STDOUT)),
        "fputc" | "putc" => |call| {
            let (byte, stream) = (call.int()?, call.word()?);
            put_byte(call, byte, stream)
        },
        "puts" => |call| call.string().and_then(|text| put_line(call, STDOUT, text)),
        "perror" => |call| call.string().and_then(|text| put_line(call, STDERR, text)),
        "fputs" => |call| {
            let (text, stream) = (call.string()?, call.word()?);
            put(call, stream, &text).and(integer(1))
        },
        "fwrite" => |call| transfer_items(call, write),
        "fread" => |call| transfer_items(call, read),
        "write" => |call| transfer_bytes(call, write),
        "read" => |call| transfer_bytes(call, read),
        "getchar" => |call| get_byte(call, STDIN),
        "fgetc" | "getc" => |call| call.word().and_then(|stream| get_byte(call, stream)),
        "ungetc" => ungetc,
        "fgets" => fgets,
        "feof" => |call| integer(call.word()? == STDIN && call.host.streams.at_end),
        "clearerr" => |call| {
            call.host.streams.at_end &= call.word()? != STDIN;
            integer(0)
        },
        "fileno" => |call| integer(call.word()?.wrapping_sub(STDIN)),
        "fflush" | "fclose" | "ferror" | "setbuf" | "setvbuf" => |_| integer(0),
        "fopen" | "freopen" | "tmpfile" => |call| call.set_errno(Errno::NoEntry).and(integer(0)),
        "open" | "remove" | "rename" => |call| call.set_errno(Errno::NoEntry).and(integer(-1)),
        _ => return None,
    })
}

pub(super) fn put(call: &mut Call, stream: u64, bytes: &[u8]) -> Result<(), Cause> {
    let streams = &mut call.host.streams;
    if (streams.stdout.len() + streams.stderr.len() + bytes.len()) as u64 > call.memory.limit() {
        return Err(Cause::MemoryLimit(call.memory.limit()));
    }
    match stream {
        STDOUT => streams.stdout.extend_from_slice(bytes),
        STDERR => streams.stderr.extend_from_slice(bytes),
        _ => return Err(Cause::Misuse("output to a stream other than stdout and stderr".into())),
    }
    Ok(())
}

fn put_byte(call: &mut Call, byte: i32, stream: u64) -> Answer {
    put(call, stream, &[byte as u8]).and(integer(byte as u8))
}

fn put_line(call: &mut Call, stream: u64, mut text: Vec<u8>) -> Answer {
    text.push(b'\n');
    put(call, stream, &text).and(integer(text.len() as u64))
}

fn input<'a>(call: &'a mut Call, stream: u64) -> Result<&'a mut Streams, Cause> {
    match stream {
        STDIN => Ok(&mut call.host.streams),
        _ => Err(Cause::Misuse("input from a stream other than stdin".into())),
    }
}

/// Reads `most` bytes, or fewer if the input ends or `last` is among them.
fn take(call: &mut Call, stream: u64, most: u64, last: Option<u8>) -> Result<Vec<u8>, Cause> {
    let streams = input(call, stream)?;
    let mut wanted = streams.stdin.iter().take(most as usize);
    let found = last.and_then(|last| wanted.position(|&byte| byte == last));
    let count = found.map_or(most as usize, |at| at + 1);
    streams.at_end |= count > streams.stdin.len();
    let mut bytes = vec![0; count.min(streams.stdin.len())];
    std::io::Read::read_exact(&mut streams.stdin, &mut bytes).expect("that many are left");
    Ok(bytes)
}

fn get_byte(call: &mut Call, stream: u64) -> Answer {
    integer(take(call, stream, 1, None)?.first().map_or(EOF, |&byte| byte.into()))
}

fn ungetc(call: &mut Call) -> Answer {
    let (byte, stream, limit) = (call.int()?, call.word()?, call.memory.limit());
    let streams = input(call, stream)?;
    if byte == EOF || streams.stdin.len() as u64 >= limit {
        return integer(EOF);
    }
    streams.stdin.push_front(byte as u8);
    streams.at_end = false;
    integer(byte as u8)
}

fn fgets(call: &mut Call) -> Answer {
    let (buffer, size, stream) = (call.word()?, call.int()?, call.word()?);
    let mut line = take(call, stream, size.max(1) as u64 - 1, Some(b'\n'))?;
    if line.is_empty() && size != 1 {
        return integer(0);
    }
    line.push(0);
    call.memory.write(buffer, &line).and(integer(buffer))
}

/// Moves up to a number of bytes between a stream and an address, and returns how many it moved.
type Transfer = fn(&mut Call, u64, u64, u64) -> Result<u64, Cause>;

fn write(call: &mut Call, stream: u64, address: u64, count: u64) -> Result<u64, Cause> {
    let bytes = call.memory.bytes(address, count)?.to_vec();
    put(call, stream, &bytes).and(Ok(count))
}

fn read(call: &mut Call, stream: u64, address: u64, count: u64) -> Result<u64, Cause> {
    let bytes = take(call, stream, count, None)?;
    call.memory.write(address, &bytes).and(Ok(bytes.len() as u64))
}

fn transfer_items(call: &mut Call, transfer: Transfer) -> Answer {
    let (address, size, count, stream) = (call.word()?, call.word()?, call.word()?, call.word()?);
    integer(transfer(call, stream, address, size.saturating_mul(count))? / size.max(1))
}

fn transfer_bytes(call: &mut Call, transfer: Transfer) -> Answer {
    let (descriptor, address, count) = (call.next(vliw_ir::Type::I32)?, call.word()?, call.word()?);
    integer(transfer(call, descriptor + STDIN, address, count)?)
}
