//! `Option<Option<T>>` tells a null from an argument that was left out.

use plaintool::prelude::*;

use crate::support::*;

#[data]
#[derive(Debug)]
enum Stage {
    Open,
}

#[data]
#[derive(Debug, Default)]
struct Patch {
    /// Days until it is due.
    #[arg(range = 1..=9)]
    days: Option<Option<u8>>,
    /// How far it has come.
    stage: Option<Option<Stage>>,
}

#[data]
#[derive(Debug)]
#[serde(tag = "kind")]
enum Step {
    /// A change of owner.
    Assign {
        /// Who gets it.
        to: Option<Option<String>>,
    },
}

#[data]
#[derive(Debug)]
struct Wrapper<T> {
    /// The new value.
    inner: Option<Option<T>>,
}

type Clearable<T> = Option<Option<T>>;

/// Show how the arguments of an update have been read.
///
/// Use it only from the tests of the library itself, to see its arguments. Read-only. Returns: them, as text.
#[tool(reads, stable)]
fn update(
    /// Who works on it.
    assignee: Clearable<String>,
    /// Changes to its other fields.
    #[arg(default)]
    patch: Patch,
    /// Further changes, in order.
    #[arg(default)]
    steps: Vec<Step>,
    #[arg(flatten)] rest: Wrapper<u8>,
) -> String {
    format!(
        "{assignee:?} {:?} {:?} {steps:?} {:?}",
        patch.days, patch.stage, rest.inner
    )
}

#[test]
fn null_is_some_none_at_any_depth_and_the_schema_allows_it() {
    let client = client(tools![update]);
    let schema = jsonschema::validator_for(&client.tools()[0]["inputSchema"]).unwrap();
    for (arguments, read) in [
        (json!({}), "None None None [] None"),
        (
            json!({"patch": {}, "steps": [{"kind": "Assign"}]}),
            "None None None [Assign { to: None }] None",
        ),
        (
            json!({"assignee": null, "patch": {"days": null, "stage": null}, "steps": [{"kind": "Assign", "to": null}], "inner": null}),
            "Some(None) Some(None) Some(None) [Assign { to: Some(None) }] Some(None)",
        ),
        (
            json!({"assignee": "", "patch": {"days": 2, "stage": "Open"}, "inner": 3}),
            "Some(Some(\"\")) Some(Some(2)) Some(Some(Open)) [] Some(Some(3))",
        ),
    ] {
        assert!(schema.is_valid(&arguments), "{arguments}");
        assert_eq!(client.call("update", arguments).unwrap()["result"], read);
    }
    assert!(
        client
            .call("update", json!({"patch": {"days": 10}}))
            .is_err()
    );
}
