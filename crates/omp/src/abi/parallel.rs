//! `parallel` and its combined forms, `teams`, and `error`.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::entry_points;
use super::loops::{dynamic, guided, nonmonotonic, static_};
use super::routines::{MAX_TEAMS, TEAMS_THREAD_LIMIT};
use crate::icv::{Icvs, change_icvs, icvs};
use crate::member::Member;
use crate::message::{fatal, say};
use crate::nest::{Nest, Request};
use crate::team::Body;
use crate::workshare::{Bounds, Clause, Loop};

#[inline(always)]
fn request(body: Body, data: *mut c_void, threads: u32, flags: u32, first: Option<Loop>) -> Request {
    Request { body, data, threads, flags, first, reductions: ptr::null_mut() }
}

#[inline(always)]
unsafe fn run(request: Request) -> u32 {
    let (body, data) = (request.body, request.data);
    // SAFETY: the program's own region.
    unsafe {
        let member = Nest::open(request);
        body(data);
        Nest::close(member);
        member.members.get()
    }
}

// Only the plain construct is worth a copy of its own.
#[inline(never)]
unsafe fn run_combined(request: Request) -> u32 {
    // SAFETY: passed on from the caller.
    unsafe { run(request) }
}

/// Before version 4.9, GCC's code ran member 0 itself.
#[inline(never)]
unsafe fn start(request: Request) {
    // SAFETY: the program goes on to call `GOMP_parallel_end`.
    unsafe { Nest::open(request) };
}

fn first_loop(start: i64, end: i64, step: i64, clause: Clause) -> Option<Loop> {
    Some(Loop { bounds: Bounds::signed(start, end, step), clause, ordered: false })
}

macro_rules! parallel_loops {
    ($($name:ident $(/ $old:ident)?: $chunk:tt => $clause:expr;)*) => {$(
        parallel_loops!(@one $name $chunk (flags) run_combined, flags, $clause);
        $(parallel_loops!(@one $old $chunk () start, 0, $clause);)?
    )*};
    (@one $name:ident ($($chunk:ident)?) ($($flags:ident)?) $launch:ident, $given:expr, $clause:expr) => {
        entry_points! {
            fn $name(body: Body, data: *mut c_void, threads: u32, from: i64, to: i64, step: i64 $(, $chunk: i64)? $(, $flags: u32)?) {
                $launch(request(body, data, threads, $given, first_loop(from, to, step, $clause)));
            }
        }
    };
}

parallel_loops! {
    GOMP_parallel_loop_static / GOMP_parallel_loop_static_start: (chunk) => static_(chunk);
    GOMP_parallel_loop_dynamic / GOMP_parallel_loop_dynamic_start: (chunk) => dynamic(chunk);
    GOMP_parallel_loop_guided / GOMP_parallel_loop_guided_start: (chunk) => guided(chunk);
    GOMP_parallel_loop_runtime / GOMP_parallel_loop_runtime_start: () => Clause::Runtime { monotonic: true };
    GOMP_parallel_loop_nonmonotonic_dynamic: (chunk) => nonmonotonic(chunk);
    GOMP_parallel_loop_nonmonotonic_guided: (chunk) => guided(chunk);
    GOMP_parallel_loop_nonmonotonic_runtime: () => Clause::Runtime { monotonic: false };
    GOMP_parallel_loop_maybe_nonmonotonic_runtime: () => Clause::Runtime { monotonic: false };
}

/// The text of an `error` directive. A length of all ones stands for a C string.
unsafe fn directive(text: *const c_char, length: usize) -> String {
    // SAFETY: the program's own string.
    let text = unsafe {
        match length {
            _ if text.is_null() => return "error directive encountered".into(),
            usize::MAX => CStr::from_ptr(text).to_bytes(),
            _ => std::slice::from_raw_parts(text.cast(), length),
        }
    };
    format!("error directive encountered: {}", String::from_utf8_lossy(text))
}

entry_points! {
    fn GOMP_parallel(body: Body, data: *mut c_void, threads: u32, flags: u32) {
        run(request(body, data, threads, flags, None));
    }
    fn GOMP_parallel_reductions(body: Body, data: *mut c_void, threads: u32, flags: u32) -> u32 {
        run_combined(Request { reductions: *data.cast(), ..request(body, data, threads, flags, None) })
    }
    fn GOMP_parallel_sections(body: Body, data: *mut c_void, threads: u32, count: u32, flags: u32) {
        run_combined(request(body, data, threads, flags, Some(Loop::sections(count))));
    }
    fn GOMP_parallel_start(body: Body, data: *mut c_void, threads: u32) {
        start(request(body, data, threads, 0, None));
    }
    fn GOMP_parallel_sections_start(body: Body, data: *mut c_void, threads: u32, count: u32) {
        start(request(body, data, threads, 0, Some(Loop::sections(count))));
    }
    fn GOMP_parallel_end() {
        Nest::close(Member::current());
    }

    fn GOMP_teams_reg(body: Body, data: *mut c_void, teams: u32, thread_limit: u32, _flags: u32) {
        // Programs have only ever seen libgomp's default, and their reductions depend on it.
        const DEFAULT_TEAMS: u32 = 3;
        trimtab_pool::go_home();
        let (outer, own) = (icvs(), trimtab_pool::word());
        let first_set = |values: [u32; 3]| values.into_iter().find(|&value| value != 0).unwrap_or(0);
        let num_teams = first_set([teams, MAX_TEAMS.get().load(Relaxed), DEFAULT_TEAMS]);
        let thread_limit = first_set([thread_limit, TEAMS_THREAD_LIMIT.get().load(Relaxed), outer.thread_limit]);
        for team_num in 0..num_teams {
            change_icvs(|icvs| *icvs = Icvs { team_num, num_teams, thread_limit, ..outer });
            body(data);
            // The body may have left another domain's member current.
            trimtab_pool::set_word(own);
        }
        change_icvs(|icvs| *icvs = outer);
    }

    fn GOMP_warning(text: *const c_char, length: usize) {
        say(directive(text, length));
    }
    fn GOMP_error(text: *const c_char, length: usize) {
        fatal(format_args!("fatal error: {}", directive(text, length)));
    }
}
