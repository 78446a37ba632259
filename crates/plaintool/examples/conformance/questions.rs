//! Tools that ask the user.

use plaintool::{Tool, prelude::*};

pub fn tools() -> Vec<Tool> {
    tools![
        test_elicitation,
        test_elicitation_sep1034_defaults,
        test_elicitation_sep1330_enums,
        test_input_required_result_elicitation,
        test_input_required_result_multi_round,
        test_input_required_result_request_state,
        test_input_required_result_tampered_state,
        test_streaming_elicitation
    ]
}

#[data]
struct Person {
    /// Your name.
    name: String,
}

#[data]
struct Login {
    /// Your user name.
    username: String,
    /// Your email address.
    email: String,
}

#[data]
struct Taste {
    /// Your favourite colour.
    color: String,
}

#[data]
struct Consent {
    /// Whether to go on.
    ok: bool,
}

#[data]
#[serde(rename_all = "lowercase")]
enum Status {
    Active,
    Inactive,
    Pending,
}

#[data]
struct Profile {
    /// Your name.
    #[arg(default = "John Doe")]
    name: String,
    /// Your age, in years.
    #[arg(default = 30)]
    age: u8,
    /// Your score, out of 100.
    #[arg(default = 95.5)]
    score: f64,
    /// The state of your account.
    #[arg(default = Status::Active)]
    status: Status,
    /// Whether your address is verified.
    #[arg(default = true)]
    verified: bool,
}

/// Ask the user for their login.
///
/// Use it only when the conformance suite checks a question in the middle of a call. Read-only.
/// Returns: `result`, a short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_elicitation(
    context: &Context,
    /// The question to show to the user.
    message: String,
) -> Result<String> {
    let login: Login = context.ask("login", &message).await?;
    Ok(format!(
        "{} can be reached at {}.",
        login.username, login.email
    ))
}

/// Ask the user for a profile whose fields are already filled in.
///
/// Use it only when the conformance suite checks a form's defaults. Read-only. Returns: `result`, a
/// short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_elicitation_sep1034_defaults(context: &Context) -> Result<String> {
    let profile: Profile = context.ask("profile", "Check your profile.").await?;
    Ok(format!("{} is {} years old.", profile.name, profile.age))
}

/// Ask the user to choose from lists, written in each way that a form allows.
///
/// Use it only when the conformance suite checks a form's choices. Read-only. Returns: `result`, a
/// short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_elicitation_sep1330_enums(context: &Context) -> Result<String> {
    let plain = json!({"type": "string", "enum": ["option1", "option2"]});
    let titled = json!([{"const": "value1", "title": "One"}, {"const": "value2", "title": "Two"}]);
    let form = json!({"type": "object", "properties": {
        "untitledSingle": plain,
        "titledSingle": {"type": "string", "oneOf": titled},
        "legacyEnum": {"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
        "untitledMulti": {"type": "array", "items": plain},
        "titledMulti": {"type": "array", "items": {"anyOf": titled}},
    }});
    let choices = context
        .ask_with_schema("choices", "Make your choices.", form)
        .await?;
    Ok(format!("The user chose {choices}."))
}

/// Ask the user for their name, and greet them.
///
/// Use it only when the conformance suite checks a call that is repeated with an answer. Read-only.
/// Returns: `result`, a short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_input_required_result_elicitation(context: &Context) -> Result<String> {
    let person: Person = context.ask("user_name", "What is your name?").await?;
    Ok(format!("Hello, {}!", person.name))
}

/// Ask the user for their name, and then for a colour.
///
/// Use it only when the conformance suite checks two questions in a row. Read-only. Returns:
/// `result`, a short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_input_required_result_multi_round(context: &Context) -> Result<String> {
    let person: Person = context.ask("step1", "What is your name?").await?;
    let taste: Taste = context
        .ask("step2", "What is your favourite colour?")
        .await?;
    Ok(format!("{} likes {}.", person.name, taste.color))
}

/// Ask the user whether to go on.
///
/// Use it only when the conformance suite checks state that comes back intact. Read-only. Returns:
/// `result`, a short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_input_required_result_request_state(context: &Context) -> Result<String> {
    let consent: Consent = context.ask("confirm", "Go on?").await?;
    Ok(format!("state-ok: the user answered {}.", consent.ok))
}

/// Ask the user whether to go on.
///
/// Use it only when the conformance suite checks state that comes back altered. Read-only. Returns:
/// `result`, a short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_input_required_result_tampered_state(context: &Context) -> Result<String> {
    test_input_required_result_request_state(context).await
}

/// Ask the user for their name, and greet them.
///
/// Use it only when the conformance suite checks that a response stream carries no request.
/// Read-only. Returns: `result`, a short sentence about what happened.
#[tool(reads, stable, asks)]
async fn test_streaming_elicitation(context: &Context) -> Result<String> {
    test_input_required_result_elicitation(context).await
}
