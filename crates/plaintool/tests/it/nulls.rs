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

#[data]
#[derive(Debug, PartialEq)]
struct Hidden<T, U> {
    /// Behind an alias.
    alias: Clearable<u8>,
    /// All of it is a type parameter.
    whole: T,
    /// Half of it is.
    half: Option<U>,
    /// An option whose null means nothing.
    plain: Option<u8>,
}

type Concealed = Hidden<Clearable<String>, Option<bool>>;

#[data]
#[derive(Debug)]
struct Spread {
    #[serde(flatten)]
    inner: Concealed,
}

#[data]
#[derive(Debug)]
#[serde(tag = "kind")]
enum Tagged {
    Edit(Concealed),
}

#[data]
#[derive(Debug)]
enum Keyed {
    /// Changes, by the number of their row.
    Rows(std::collections::BTreeMap<u8, Vec<Concealed>>),
}

/// Checks that nulls, values and absences each come back as they were sent, inside `wrap`.
fn keeps_nulls<T>(wrap: fn(Value) -> Value)
where
    T: plaintool::schemars::JsonSchema + serde::Serialize + serde::de::DeserializeOwned,
{
    let tool = builder("echo", plaintool::Effect::Reads).param(param::<T>("it"));
    let client = client([tool
        .output::<Vec<T>>()
        .run_blocking(|call| Ok([call.arg::<T>("it")?]))]);
    let schema = |key| jsonschema::validator_for(&client.tools()[0][key]).unwrap();
    for mut fields in [
        json!({}),
        json!({"alias": null, "whole": null, "half": null}),
        json!({"alias": 1, "whole": "a", "half": null}),
    ] {
        assert!(schema("inputSchema").is_valid(&json!({"it": wrap(fields.clone())})));
        fields["plain"] = Value::Null;
        let sent = wrap(fields);
        assert!(!schema("inputSchema").is_valid(&json!({"it": sent})));
        let result = client.call("echo", json!({"it": sent})).unwrap();
        assert_eq!(result["result"][0], sent);
        assert!(schema("outputSchema").is_valid(&result), "{result}");
    }
}

#[test]
fn null_is_kept_behind_an_alias_or_a_type_parameter() {
    keeps_nulls::<Concealed>(|fields| fields);
    keeps_nulls::<Spread>(|fields| fields);
    keeps_nulls::<Keyed>(|fields| json!({"Rows": {"7": [fields]}}));
    keeps_nulls::<Tagged>(|mut fields| {
        fields["kind"] = "Edit".into();
        fields
    });
}

#[test]
fn a_type_parameter_that_is_no_option_stays_required() {
    type Plain = Hidden<u8, u8>;
    let tool = builder("echo", plaintool::Effect::Reads).param(param::<Plain>("it"));
    let client = client([tool
        .output::<Plain>()
        .run_blocking(|call| call.arg::<Plain>("it"))]);
    let tool = &client.tools()[0];
    assert_eq!(
        tool["inputSchema"]["properties"]["it"]["required"],
        json!(["whole"])
    );
    assert_eq!(
        tool["outputSchema"]["required"],
        json!(["whole", "half", "plain"])
    );
}

#[test]
fn null_is_kept_inside_a_newtype() {
    #[data]
    #[derive(Debug, Default)]
    struct Owner(Clearable<String>);

    let tool = builder("show", plaintool::Effect::Reads)
        .param(param::<Owner>("it").default(Owner::default()));
    let client = client([tool.run_blocking(|call| Ok(format!("{:?}", call.arg::<Owner>("it")?)))]);
    for (sent, read) in [
        (json!({}), "Owner(None)"),
        (json!({"it": null}), "Owner(Some(None))"),
    ] {
        assert_eq!(client.call("show", sent).unwrap()["result"], read);
    }
}
