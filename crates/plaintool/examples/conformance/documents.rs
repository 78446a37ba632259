//! Resources and prompts.

use plaintool::{Message, Prompt, Resource, prelude::*};

use crate::PIXEL;

pub fn resources() -> Vec<Resource> {
    resources![static_text, static_binary, watched, record]
}

pub fn prompts() -> Vec<Prompt> {
    prompts![
        test_simple_prompt,
        test_prompt_with_arguments,
        test_prompt_with_embedded_resource,
        test_prompt_with_image,
        test_input_required_result_prompt
    ]
}

/// A sentence that never changes.
#[resource(uri = "test://static-text")]
fn static_text() -> String {
    "This is the content of the static text resource.".into()
}

/// A picture of a single pixel.
#[resource(uri = "test://static-binary", mime_type = "image/png")]
fn static_binary() -> Vec<u8> {
    PIXEL.into()
}

/// A sentence that clients can subscribe to.
#[resource(uri = "test://watched-resource")]
fn watched() -> String {
    "Nothing has changed.".into()
}

/// The record with a given id.
#[resource(uri = "test://template/{id}/data", mime_type = "application/json")]
fn record(
    /// Any id, such as 123.
    id: String,
) -> String {
    json!({"id": id}).to_string()
}

/// Start with a fixed greeting.
#[prompt]
fn test_simple_prompt() -> String {
    "This is a simple prompt for testing.".into()
}

/// Ask for a comparison of two things.
#[prompt]
fn test_prompt_with_arguments(
    /// The first thing to compare.
    arg1: String,
    /// The second thing to compare.
    arg2: String,
) -> String {
    format!("Compare {arg1} with {arg2}.")
}

#[data]
#[serde(rename_all = "camelCase")]
struct Attachment {
    /// The address to give the document.
    resource_uri: String,
}

/// Ask for a summary of an attached document.
#[prompt]
fn test_prompt_with_embedded_resource(#[arg(flatten)] attachment: Attachment) -> Vec<Message> {
    let document = Content::resource(attachment.resource_uri, "text/plain", "A short note.");
    vec![
        Message::user(document),
        Message::user("Summarise the document above."),
    ]
}

/// Ask for a description of an attached picture.
#[prompt]
fn test_prompt_with_image() -> Vec<Message> {
    let picture = Content::image(PIXEL, "image/png");
    vec![
        Message::user(picture),
        Message::user("Describe the picture above."),
    ]
}

#[data]
struct Topic {
    /// What the conversation is about.
    context: String,
}

/// Start a conversation about a topic that the user is asked for.
#[prompt]
async fn test_input_required_result_prompt(context: &Context) -> Result<String> {
    let topic: Topic = context.ask("user_context", "What is this about?").await?;
    Ok(format!("Let us talk about {}.", topic.context))
}
