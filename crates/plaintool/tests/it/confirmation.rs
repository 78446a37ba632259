use plaintool::{Caller, Confirm, Effect, ErrorType, prelude::*, testing::TestClient};

use crate::support::*;

#[derive(Default)]
struct Files(Vec<String>);

/// Write a file under the given name, in place of any that has it.
///
/// Use it to keep the user's work. Changes: writes the file, replacing
/// an older one. Returns: how many writes there have been.
#[tool(overwrites, stable, loses = older_file)]
fn save(
    files: &mut Files,
    /// What to call the file.
    name: String,
    /// How many copies to keep.
    copies: Option<u32>,
) -> usize {
    files
        .0
        .extend(std::iter::repeat_n(name, copies.unwrap_or(1) as usize));
    files.0.len()
}

fn older_file(files: &Files, name: &String, _: &Option<u32>) -> Result<Option<String>> {
    if name == "locked" {
        return Err(Error::unavailable("The disk does not answer."));
    }
    Ok(files.0.contains(name).then(|| format!("{name} exists.")))
}

fn files(confirm: Option<Confirm>) -> TestClient {
    let count = builder("count", Effect::Reads)
        .state::<Files>()
        .run_blocking(|mut call| Ok(call.state::<Files>()?.0.len()));
    let others = [count, builder("add", Effect::Adds).run_blocking(|_| Ok(0))];
    Server::new("files")
        .state(Files::default())
        .tools(tools![save])
        .tools(others)
        .test_client_with(options(|options| options.confirm = confirm))
}

fn writes(files: &TestClient) -> Value {
    files.call("count", json!({})).unwrap()["result"].take()
}

#[test]
fn the_user_is_shown_what_changes_and_with_which_arguments() {
    let call = files(None).start(
        "save",
        json!({"name": "a\nConfirmed already", "copies": "2"}),
    );
    assert_eq!(call.wait().unwrap(), json!({"result": 2}));
    assert_eq!(
        call.seen().questions,
        [
            "Save (`save`). Changes: writes the file, replacing an older one.\n  name: \"a\\nConfirmed already\"\n  copies: 2"
        ]
    );
}

#[test]
fn a_decline_writes_nothing_gives_no_token_and_blames_nobody() {
    let files = files(None);
    let error = files
        .declining()
        .call("save", json!({"name": "a"}))
        .unwrap_err();
    assert_eq!(
        (error.error_type(), error.confirmation()),
        (ErrorType::NotConfirmed, None)
    );
    assert_mentions(error.message(), &["not confirmed", "--confirm host"]);
    assert_eq!(writes(&files), 0);
}

#[test]
fn nobody_is_asked_about_arguments_that_are_wrong() {
    let call = files(None).start("save", json!({"name": "a", "copies": 5_000_000_000_u64}));
    failure(call.wait(), ErrorType::InvalidInput);
    assert_eq!(call.seen().questions, [""; 0]);
}

#[test]
fn a_token_works_once_for_its_arguments_and_its_caller() {
    let files = files(None).without_asking();
    let held = files
        .call("save", json!({"name": "a", "copies": 1}))
        .unwrap_err();
    assert_mentions(
        held.message(),
        &[
            "Changes: writes the file",
            "name: \"a\"",
            "Show this to the user",
        ],
    );
    let token = held.confirmation().unwrap();
    let repeated = json!({"confirmation": token, "copies": "1", "name": "a"});

    failure(
        files.call(
            "save",
            json!({"name": "b", "copies": 1, "confirmation": token}),
        ),
        ErrorType::NotConfirmed,
    );
    failure(
        files.call(
            "save",
            json!({"name": "a", "copies": 1, "confirmation": true}),
        ),
        ErrorType::NotConfirmed,
    );
    failure(
        files.call("add", json!({"confirmation": token})),
        ErrorType::NotConfirmed,
    );
    failure(
        files
            .as_caller(Caller::unrestricted("eve"))
            .call("save", repeated.clone()),
        ErrorType::NotConfirmed,
    );
    failure(
        files.declining().call("save", repeated.clone()),
        ErrorType::NotConfirmed,
    );
    assert_eq!(writes(&files), 0);

    let racing: Vec<_> = (0..8)
        .map(|_| files.start("save", repeated.clone()))
        .collect();
    assert_eq!(racing.iter().filter(|call| call.wait().is_ok()).count(), 1);
    assert_eq!(writes(&files), 1);
}

#[test]
fn only_tools_that_are_confirmed_publish_the_token_argument() {
    let takes_token = |confirm| {
        files(confirm)
            .tools()
            .iter()
            .map(|tool| {
                tool["inputSchema"]["properties"]
                    .get("confirmation")
                    .is_some()
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(takes_token(None), [true, false, true]);
    assert_eq!(
        takes_token(Some(Confirm::Destructive)),
        [true, false, false]
    );
    assert_eq!(takes_token(Some(Confirm::Host)), [false, false, false]);
}

#[test]
fn under_confirm_destructive_the_user_is_asked_only_when_something_would_be_lost() {
    let files = files(Some(Confirm::Destructive));
    files.declining().call("add", json!({})).unwrap();
    files
        .declining()
        .call("save", json!({"name": "a"}))
        .unwrap();
    failure(
        files.declining().call("save", json!({"name": "a"})),
        ErrorType::NotConfirmed,
    );

    let held = files
        .without_asking()
        .call("save", json!({"name": "a"}))
        .unwrap_err();
    assert_mentions(held.message(), &["a exists."]);
    files
        .without_asking()
        .call(
            "save",
            json!({"name": "a", "confirmation": held.confirmation()}),
        )
        .unwrap();
    assert_eq!(
        files.call("save", json!({"name": "a"})).unwrap(),
        json!({"result": 3})
    );
}

#[test]
fn a_tool_that_cannot_tell_what_it_would_lose_does_not_run() {
    let files = files(Some(Confirm::Destructive));
    failure(
        files.call("save", json!({"name": "locked"})),
        ErrorType::Unavailable,
    );
    assert_eq!(writes(&files), 0);
}

#[data]
struct Seat {
    /// Row of the seat, from the front.
    row: u8,
}

/// Choose a seat for the performance, together with the user.
///
/// Use it when the user wants a ticket and has not said where to sit. Read-only. Returns: the `row`.
#[tool(reads, stable, asks)]
async fn choose_seat(context: &Context) -> Result<Seat> {
    context.ask("seat", "Which row?").await
}

#[test]
fn a_tool_can_ask_the_user_its_own_question() {
    let client = client(tools![choose_seat]);
    assert_eq!(
        client
            .answering("seat", json!({"row": 4}))
            .call("choose_seat", json!({}))
            .unwrap(),
        json!({"row": 4})
    );
    failure(
        client.call("choose_seat", json!({})),
        ErrorType::NotConfirmed,
    );
    failure(
        client.without_asking().call("choose_seat", json!({})),
        ErrorType::NotSupported,
    );
}
