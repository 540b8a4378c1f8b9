//! What a run of another program costs.

use anyhow::{Context, Result, ensure};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Usage {
    /// User and system time, in seconds.
    pub cpu: f64,
    pub wall: f64,
    /// The peak of resident memory, in MB.
    pub memory: f64,
}

impl Usage {
    /// The least of each figure in `runs` runs, all of which must succeed.
    pub fn best_of(runs: u32, command: &mut Command) -> Result<Usage> {
        (1..runs).try_fold(Usage::of(command)?, |best, _| {
            let Usage { cpu, wall, memory } = Usage::of(command)?;
            Ok(Usage {
                cpu: cpu.min(best.cpu),
                wall: wall.min(best.wall),
                memory: memory.min(best.memory),
            })
        })
    }

    fn of(command: &mut Command) -> Result<Usage> {
        let start = Instant::now();
        let child = command.stdout(Stdio::null()).spawn();
        let done =
            child.and_then(Wait4::wait4).with_context(|| format!("cannot run {command:?}"))?;
        ensure!(done.status.success(), "{command:?} failed: {}", done.status);
        Ok(Usage {
            cpu: (done.rusage.utime + done.rusage.stime).as_secs_f64(),
            wall: start.elapsed().as_secs_f64(),
            memory: done.rusage.maxrss as f64 / 1e6,
        })
    }
}
