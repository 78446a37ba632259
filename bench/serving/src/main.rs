//! Runs plaintool beside other MCP SDKs, on Linux. `docs/benchmarks/serving.md` has the method.

mod contender;
mod link;
mod report;
mod work;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sched::{CpuSet, sched_getcpu, sched_setaffinity};
use nix::unistd::Pid;

use contender::{Contender, Load};
use link::Link;
use report::{Row, Unit};
use work::{LISTED_TOOLS, Work};

const USAGE: &str = "options: --write, --no-build, --clean-build, --only SERVER,…, --rows TEXT, --skip TEXT, --beside PROGRAM";
const ROUNDS: usize = 15;
const JIT_WARM_UP: Duration = Duration::from_millis(1500);
const SAMPLE: Duration = Duration::from_millis(100);

const ASYNC: Work = Work::Forecast("get_forecast");
const SYNC: Work = Work::Forecast("get_forecast_sync");

/// Each timed row: its label, work, requests in flight and unit.
#[rustfmt::skip]
const TIMED: [(&str, Work, usize, Unit); 12] = [
    ("stdio, small serial call", ASYNC, 1, Unit::CpuMicros),
    ("stdio, small serial call, sync tool", SYNC, 1, Unit::CpuMicros),
    ("stdio, 64 in flight", ASYNC, 64, Unit::CallsPerSecond),
    ("stdio, 64 in flight, sync tool", SYNC, 64, Unit::CallsPerSecond),
    ("stdio, 100 rows", Work::Rows(100), 1, Unit::CpuMicros),
    ("stdio, 10,000 rows", Work::Rows(10_000), 1, Unit::CpuMicros),
    ("stdio, list of 200 tools", Work::List, 1, Unit::CpuMicros),
    ("HTTP, 16 connections", ASYNC, 16, Unit::CpuMicros),
    ("HTTP, 16 connections, sync tool", SYNC, 16, Unit::CpuMicros),
    ("stdio, 64 in flight, audited", ASYNC, 64, Unit::CallsPerSecond),
    ("HTTP, 16 connections, audited", ASYNC, 16, Unit::CpuMicros),
    ("HTTP, 16 connections, sync tool, audited", SYNC, 16, Unit::CpuMicros),
];
const START_UP: &str = "Start-up to handshake";
const MEMORY: &str = "Idle memory";

fn main() -> Result<()> {
    let (mut write, mut build, mut clean_build) = (false, true, false);
    let mut contenders = Contender::ALL.to_vec();
    let mut builds = Vec::new();
    let mut chosen = Vec::new();
    let mut skipped = Vec::new();
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--write" => write = true,
            "--no-build" => build = false,
            "--clean-build" => clean_build = true,
            "--rows" => chosen.push(arguments.next().context(USAGE)?),
            "--skip" => skipped.push(arguments.next().context(USAGE)?),
            "--beside" => builds.push(Path::new(arguments.next().context(USAGE)?.leak())),
            "--only" => {
                let names = arguments.next().context(USAGE)?;
                contenders.retain(|one| {
                    names
                        .split(',')
                        .any(|name| name.eq_ignore_ascii_case(one.name()))
                });
            }
            _ => bail!(USAGE),
        }
    }
    contenders.extend(builds.into_iter().map(Contender::Beside));
    let wanted = |label: &str| {
        let has_any = |texts: &[String]| texts.iter().any(|text| label.contains(text));
        (chosen.is_empty() || has_any(&chosen)) && !has_any(&skipped)
    };

    let (section, rows) = if clean_build {
        contenders.retain(|one| matches!(one, Contender::Plaintool | Contender::Rmcp));
        let mut row = Row::new("Clean debug build, stdio only", Unit::CpuSeconds);
        for &contender in &contenders {
            row.record(contender, contender.clean_build()?.as_secs_f64());
        }
        ("build", vec![row])
    } else {
        if build {
            contenders
                .iter()
                .try_for_each(|contender| contender.build())?;
        }
        let mut rows = timed_rows(&contenders, wanted)?;
        if wanted(START_UP) || wanted(MEMORY) {
            rows.extend(starting_rows(&contenders)?);
        }
        if write {
            report::write_chart(&contenders, &rows)?;
        }
        publish("serving", &contenders, &rows, write)?;

        share_one_core()?;
        let is_serial = |label: &str| label.ends_with("serial call") || label.ends_with("100 rows");
        let rows = timed_rows(&contenders, |label| wanted(label) && is_serial(label))?;
        ("one-core", rows)
    };
    publish(section, &contenders, &rows, write)
}

/// Keeps this process, and the servers that it starts from now on, on the core that it is on.
fn share_one_core() -> Result<()> {
    let mut core = CpuSet::new();
    core.set(sched_getcpu()?)?;
    Ok(sched_setaffinity(Pid::this(), &core)?)
}

fn publish(section: &str, contenders: &[Contender], rows: &[Row], write: bool) -> Result<()> {
    let table = report::table(contenders, rows);
    println!("{table}");
    if write {
        report::write_section(section, &table)?;
    }
    Ok(())
}

fn timed_rows(contenders: &[Contender], wanted: impl Fn(&str) -> bool) -> Result<Vec<Row>> {
    let (mut rows, mut replies) = (Vec::new(), Vec::new());
    // Rows that use the same kind of server share its process, so that a JIT compiler stays warm.
    let (mut links, mut kind) = (Vec::new(), None);
    for (label, work, in_flight, unit) in TIMED.into_iter().filter(|row| wanted(row.0)) {
        eprintln!("{label}");
        let (http, list) = (label.starts_with("HTTP"), work == Work::List);
        let load = Load {
            copies: if list { LISTED_TOOLS - 3 } else { 0 },
            audit: label.ends_with("audited"),
        };
        if kind.replace((http, load)) != Some((http, load)) {
            links.clear();
            // The floor has no tools to list.
            for &contender in contenders
                .iter()
                .filter(|&&one| !list || one != Contender::Floor)
            {
                let link = if http {
                    Link::http(contender, load)
                } else {
                    Link::stdio(contender, Some(load))
                };
                links.push((contender, link?));
            }
        }
        let mut row = Row::new(label, unit);
        for round in 0..=ROUNDS {
            for (contender, link) in &mut links {
                // Round 0 only warms up.
                let warming_jit = round == 0 && *contender == Contender::TypeScript;
                let length = if warming_jit { JIT_WARM_UP } else { SAMPLE };
                let sample = link
                    .sample(work, in_flight, length, &mut replies)
                    .context(contender.name())?;
                let calls = sample.calls as f64;
                let figure = match unit {
                    Unit::CallsPerSecond => calls / sample.wall.as_secs_f64(),
                    _ => sample.cpu.as_secs_f64() * 1e6 / calls,
                };
                if round > 0 {
                    row.record(*contender, figure);
                }
            }
            links.rotate_left(1);
        }
        links.iter().try_for_each(|(_, link)| link.verify_audit())?;
        rows.push(row);
    }
    Ok(rows)
}

fn starting_rows(contenders: &[Contender]) -> Result<[Row; 2]> {
    let mut start = Row::new(START_UP, Unit::Millis);
    let mut memory = Row::new(MEMORY, Unit::Megabytes);
    for &contender in (0..ROUNDS).flat_map(|_| contenders) {
        // A start of a few milliseconds varies a lot, so each is repeated for a sample's length.
        let sample = Instant::now();
        while sample.elapsed() < SAMPLE {
            let began = Instant::now();
            let mut link = Link::stdio(contender, None)?;
            start.record(contender, began.elapsed().as_secs_f64() * 1e3);
            link.sample(ASYNC, 1, Duration::ZERO, &mut Vec::new())?;
            memory.record(contender, link.process.resident_megabytes()?);
        }
    }
    Ok([start, memory])
}
