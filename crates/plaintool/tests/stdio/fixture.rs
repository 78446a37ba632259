//! The server under test.

use std::{
    io::Read,
    process::Command,
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use plaintool::{Builder, Effect, Level, Param, Tool, ToolSet, ToolSpec, prelude::*};

/// How many calls have been told of their cancellation.
static CANCELLED: AtomicU32 = AtomicU32::new(0);

/// How many calls have begun to wait for it.
static BLOCKED: AtomicU32 = AtomicU32::new(0);

fn builder(name: &str, effect: Effect) -> Builder<ToolSpec> {
    let changes = if effect == Effect::Reads {
        "Read-only."
    } else {
        "Changes: counts the call."
    };
    let description = format!(
        "Stand in for a real tool on the wire. Use it only from the tests of the library's stdio transport. {changes} Returns: what the test chose."
    );
    Tool::builder(name, description, effect, Level::Stable)
}

fn pausing(name: &str) -> Builder<ToolSpec> {
    builder(name, Effect::Reads).param(Param::of::<u64>("ms", "Milliseconds to wait."))
}

fn count_cancellation(context: &Context) -> plaintool::CancelGuard {
    context.on_cancel(|| _ = CANCELLED.fetch_add(1, Ordering::SeqCst))
}

fn tools() -> Vec<Tool> {
    let echo = |name| {
        builder(name, Effect::Reads)
            .param(Param::of::<Option<Value>>("value", "Anything at all."))
            .param(Param::of::<u8>("times", "A small number.").default(1))
    };
    vec![
        echo("echo").run_blocking(|call| Ok(call.arguments().clone())),
        echo("echo_beta")
            .run(|call| async move { Ok(call.arguments().clone()) })
            .at_most(Level::Beta("It is new.".into())),
        builder("picture", Effect::Reads)
            .output::<u8>()
            .run_blocking(|_| Ok(WithContent::new(1).with(Content::image([1, 2], "image/png")))),
        builder("missing", Effect::Reads).run_blocking(|_| {
            Err::<(), _>(Error::not_found("No customer has id 7.").code("CUSTOMER_NOT_FOUND"))
        }),
        builder("panic", Effect::Reads).run_blocking(|_| -> Result<()> {
            panic!("with the key {}", Secret::new("canary-key").expose())
        }),
        builder("cancelled", Effect::Reads).run_blocking(|_| Ok(CANCELLED.load(Ordering::SeqCst))),
        builder("noisy", Effect::Reads).run_blocking(|_| {
            println!("{{\"stray\": true}}");
            let child = Command::new(std::env::current_exe()?)
                .arg("--help")
                .status()?;
            Ok(json!({"read": std::io::stdin().read(&mut [0])?, "child": child.success()}))
        }),
        pausing("sleep").run(|call| async move {
            tokio::time::sleep(Duration::from_millis(call.arg("ms")?)).await;
            Ok(())
        }),
        pausing("block").run_blocking(|call| {
            std::thread::sleep(Duration::from_millis(call.arg("ms")?));
            Ok(())
        }),
        builder("block_until_cancelled", Effect::Reads).run_blocking(|call| {
            let (interrupt, interrupted) = std::sync::mpsc::channel();
            let _guards = [
                count_cancellation(call.context()),
                call.context().on_cancel(move || _ = interrupt.send(())),
            ];
            BLOCKED.fetch_add(1, Ordering::SeqCst);
            Ok(interrupted.recv()?)
        }),
        builder("blocked", Effect::Reads).run_blocking(|_| Ok(BLOCKED.load(Ordering::SeqCst))),
        builder("write_until_cancelled", Effect::Adds).run_blocking(|call| {
            let (interrupt, interrupted) = std::sync::mpsc::channel();
            let _guard = call.context().on_cancel(move || _ = interrupt.send(()));
            BLOCKED.fetch_add(1, Ordering::SeqCst);
            interrupted.recv()?;
            Err::<(), _>(Error::timeout("Rolled back."))
        }),
        builder("write_for_ever", Effect::Adds).run(|_| {
            BLOCKED.fetch_add(1, Ordering::SeqCst);
            std::future::pending::<Result<()>>()
        }),
        builder("purge", Effect::Discards)
            .state::<Deletions>()
            .loses(|call| Ok(Some(format!("{} records", call.peek::<Deletions>()?.0))))
            .run_blocking(|call| Ok(call.peek::<Deletions>()?.0)),
        pausing("block_in_async").run(|call| async move {
            std::thread::sleep(Duration::from_millis(call.arg("ms")?));
            Ok(())
        }),
    ]
}

#[derive(Default)]
struct Deletions(u32);

/// Remove one record from the store for good.
///
/// Use it only when the user asks for a record to be removed. Changes: deletes the record. Returns: how many are gone.
#[tool(discards, stable)]
fn delete(
    deletions: &mut Deletions,
    context: &Context,
    /// Number of the record.
    id: u32,
) -> u32 {
    deletions.0 += 1;
    context.progress(1.0, Some(2.0), "found");
    context.progress(2.0, Some(2.0), "removed");
    context.resource_changed(format!("records://{id}/all"));
    deletions.0
}

/// Remove from the store every record that has been deleted.
///
/// Use it only when the user asks to free space. Changes: forgets them. Returns: how many there were.
#[tool(discards, stable, loses = deleted_records)]
fn compact(deletions: &Deletions) -> u32 {
    deletions.0
}

async fn deleted_records(deletions: &Deletions) -> Result<Option<String>> {
    tokio::task::yield_now().await;
    Ok(Some(format!("{} records", deletions.0)))
}

#[derive(Debug, thiserror::Error)]
#[error("no such row")]
struct NoRecord;

/// How many records have been deleted.
#[resource(uri = "records://deleted")]
fn deleted(deletions: &Deletions) -> String {
    deletions.0.to_string()
}

/// One part of a record.
#[resource(uri = "records://{id}/{+part}", mime_type = "application/x-record")]
async fn record(
    /// Number of the record.
    id: u8,
    /// Path of the part.
    #[arg(complete = |typed| vec![format!("{typed}ll")])]
    part: String,
) -> Result<Vec<u8>> {
    if id == 0 {
        Err(NoRecord)?
    } else {
        Ok([&[id], part.as_bytes()].concat())
    }
}

#[data]
#[serde(rename_all = "lowercase")]
enum Tone {
    Formal,
    Friendly,
    Curt,
}

/// Draft a reply about a record.
#[prompt]
fn draft_reply(
    /// Number of the record.
    id: u32,
    /// How it should sound.
    tone: Option<Tone>,
) -> anyhow::Result<Vec<Message>> {
    anyhow::ensure!(id != 0, NoRecord);
    Ok(vec![
        Message::user(format!("Reply about {id} in the tone {}.", json!(tone))),
        Message::assistant(Content::audio([0], "audio/wav")),
    ])
}

/// Serves, from inside the tokio runtime that `FIXTURE_SERVER` names, if it names one.
pub fn run() -> ExitCode {
    let mut outer = match std::env::var("FIXTURE_SERVER").as_deref() {
        Ok("multi-thread") => tokio::runtime::Builder::new_multi_thread(),
        Ok("current-thread") => tokio::runtime::Builder::new_current_thread(),
        _ => return server().run(),
    };
    outer.build().unwrap().block_on(async { server().run() })
}

fn server() -> Server {
    let set = ToolSet::default();
    let changing = set.clone();
    let grow = builder("grow", Effect::Reads).run_blocking(move |_| {
        changing.replace([builder("grown", Effect::Reads).run_blocking(|_| Ok(1))])
    });
    let server = Server::new("fixture")
        .state(Deletions::default())
        .meta("example.com/note", json!(1));
    let server = if std::env::var_os("FIXTURE_SERVER").is_some_and(|kind| kind == "changing") {
        server.tools([grow]).tool_set(&set)
    } else {
        server
    };
    server
        .tools(tools())
        .tools(tools![delete, compact])
        .map_error(|_: &NoRecord| Error::not_found("There is no record 0."))
        .resources(resources![deleted, record])
        .prompts(prompts![draft_reply])
}
