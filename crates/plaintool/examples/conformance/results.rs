//! Tools that show each kind of result.

use std::time::Duration;

use plaintool::{Tool, prelude::*};

use crate::PIXEL;

/// A WAV file of two silent samples.
const SILENCE: &[u8] = b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\
    \x01\0\x08\0data\x02\0\0\0\x80\x80";

pub fn tools() -> Vec<Tool> {
    tools![
        test_simple_text,
        test_image_content,
        test_audio_content,
        test_embedded_resource,
        test_multiple_content_types,
        test_error_handling,
        test_tool_with_progress,
        test_logging_tool
    ]
}

/// Answer with one fixed sentence.
///
/// Use it only when the conformance suite checks plain results. Read-only. Returns: `result`, a
/// short sentence about what happened.
#[tool(reads, stable)]
fn test_simple_text() -> String {
    "This is a simple text response for testing.".into()
}

/// Draw a picture of a single pixel.
///
/// Use it only when the conformance suite checks images in results. Read-only. Returns: `result`, a
/// short sentence about what happened.
#[tool(reads, stable)]
fn test_image_content() -> WithContent<String> {
    WithContent::new("Drew a pixel.".into()).with(Content::image(PIXEL, "image/png"))
}

/// Record a moment of silence.
///
/// Use it only when the conformance suite checks sound in results. Read-only. Returns: `result`, a
/// short sentence about what happened.
#[tool(reads, stable)]
fn test_audio_content() -> WithContent<String> {
    WithContent::new("Recorded silence.".into()).with(Content::audio(SILENCE, "audio/wav"))
}

/// Attach a short document to the answer.
///
/// Use it only when the conformance suite checks documents in results. Read-only. Returns:
/// `result`, a short sentence about what happened.
#[tool(reads, stable)]
fn test_embedded_resource() -> WithContent<String> {
    let note = Content::resource("test://embedded-resource", "text/plain", "A short note.");
    WithContent::new("Attached a note.".into()).with(note)
}

/// Attach both a picture and a document to the answer.
///
/// Use it only when the conformance suite checks mixed results. Read-only. Returns: `result`, a
/// short sentence about what happened.
#[tool(reads, stable)]
fn test_multiple_content_types() -> WithContent<String> {
    test_embedded_resource().with(Content::image(PIXEL, "image/png"))
}

/// Fail on purpose, every time.
///
/// Use it only when the conformance suite checks how a tool reports a failure. Read-only. Returns:
/// an error that says so.
#[tool(reads, stable)]
fn test_error_handling() -> Result<String> {
    Err(Error::precondition("This tool always fails."))
}

/// Count to a hundred in three slow steps.
///
/// Use it only when the conformance suite checks progress notifications. Read-only. Returns:
/// `result`, a short sentence about what happened.
#[tool(reads, stable)]
async fn test_tool_with_progress(context: &Context) -> String {
    for done in [0.0, 50.0, 100.0] {
        context.progress(done, Some(100.0), "Counting");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    "Counted to a hundred.".into()
}

/// Write a line to the server's own log.
///
/// Use it only when the conformance suite checks that no log message reaches the client. Read-only.
/// Returns: `result`, a short sentence about what happened.
#[tool(reads, stable)]
fn test_logging_tool() -> String {
    tracing::info!("the logging tool was called");
    "Logged a line.".into()
}
