//! Tools that run as tasks.

use std::time::Duration;

use plaintool::{Tool, prelude::*};

pub fn tools() -> Vec<Tool> {
    let mut tools = tools![
        slow_compute,
        failing_job,
        protocol_error_job,
        confirm_delete,
        multi_input,
        test_tool_with_task
    ];
    tools.push(greet());
    tools
}

#[data]
struct Person {
    /// Your name.
    name: String,
}

#[data]
struct Consent {
    /// Whether to go on.
    confirm: bool,
}

/// The suite wants plain text, where a tool of our own answers with JSON.
fn greet() -> Tool {
    let listing = json!({
        "name": "greet",
        "description": "Greet someone by name, at once.",
        "inputSchema": {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]},
    });
    let listing = listing.as_object().cloned().unwrap_or_default();
    Tool::imported(listing, plaintool::Effect::Reads).run_blocking(|call| {
        let text = format!(
            "Hello, {}!",
            call.arguments()["name"].as_str().unwrap_or_default()
        );
        Ok(json!({"content": [{"type": "text", "text": text}]}))
    })
}

/// Wait for some seconds, as a long computation would.
///
/// Use it to test a task from its start to its end. Read-only. Returns: `result`, the label.
#[tool(reads, stable, task)]
async fn slow_compute(
    /// How long to wait, in seconds.
    seconds: u32,
    /// Any text, which comes back as the result.
    label: Option<String>,
) -> String {
    tokio::time::sleep(Duration::from_secs(seconds.into())).await;
    label.unwrap_or_default()
}

/// Work for a second, and then report an error.
///
/// Use it to test a task that ends with a tool's error. Read-only. Returns: nothing but that error.
#[tool(reads, stable, task_required)]
async fn failing_job() -> Result<String> {
    tokio::time::sleep(Duration::from_secs(1)).await;
    Err(Error::unavailable("This job always fails."))
}

/// Panic as soon as the work has started.
///
/// Use it to test a task that fails inside the server. Read-only. Returns: nothing but that failure.
#[tool(reads, stable, task)]
async fn protocol_error_job() -> String {
    panic!("this job always panics")
}

/// Ask the user about a file in the middle of a task, and leave the file alone.
///
/// Use it to test a task that waits for an answer. Read-only. Returns: `result`, whether the user agreed.
#[tool(reads, stable, task, asks)]
async fn confirm_delete(
    context: &Context,
    /// The file to ask about, such as "notes.txt".
    filename: String,
) -> Result<bool> {
    context.progress(0.0, None, "Asking");
    let consent: Consent = context
        .ask("consent", &format!("Delete {filename}?"))
        .await?;
    Ok(consent.confirm)
}

/// Ask the user two questions at once, in the middle of a task.
///
/// Use it to test answers that come one at a time. Read-only. Returns: `result`, both answers.
#[tool(reads, stable, task, asks)]
async fn multi_input(context: &Context) -> Result<String> {
    context.progress(0.0, None, "Asking");
    let (person, consent) = tokio::try_join!(
        context.ask::<Person>("user_name", "What is your name?"),
        context.ask::<Consent>("consent", "Go on?"),
    )?;
    Ok(format!("{}: {}", person.name, consent.confirm))
}

/// Ask for the user's name, and only then start a task that greets them.
///
/// Use it to test a question that comes before a task. Read-only. Returns: `result`, the greeting.
#[tool(reads, stable, task_required, asks)]
async fn test_tool_with_task(context: &Context) -> Result<String> {
    let person: Person = context.ask("user_name", "What is your name?").await?;
    Ok(format!("Hello, {}!", person.name))
}
