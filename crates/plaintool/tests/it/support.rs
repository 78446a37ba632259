use plaintool::{
    Builder, Effect, ErrorType, Level, Options, Param, Tool, ToolSpec, prelude::*,
    testing::TestClient,
};

/// A builder with a description that meets the standard.
pub fn builder(name: &str, effect: Effect) -> Builder<ToolSpec> {
    let changes = if effect == Effect::Reads {
        "Read-only."
    } else {
        "Changes: counts the call."
    };
    let description = format!(
        "Stand in for a real tool while the library is tested. Use it only from the tests of the library itself. {changes} Returns: what the test chose."
    );
    Tool::builder(name, description, effect, Level::Stable)
}

pub fn client(tools: impl IntoIterator<Item = Tool>) -> TestClient {
    Server::new("test").tools(tools).test_client()
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn capped(tool: Tool, bytes: usize) -> TestClient {
    Server::new("test")
        .tools([tool])
        .test_client_with(options(|options| options.max_result_bytes = Some(bytes)))
}

/// A tool called `echo`, which returns its arguments as its body got them.
pub fn echo(params: impl IntoIterator<Item = Param>) -> Tool {
    let builder = params
        .into_iter()
        .fold(builder("echo", Effect::Reads), Builder::param);
    builder.run_blocking(|call| Ok(call.arguments().clone()))
}

pub fn param<T: plaintool::schemars::JsonSchema + serde::de::DeserializeOwned>(
    name: &str,
) -> Param {
    Param::of::<T>(name, "Something to test with.")
}

/// The message of an error, which must be of this type.
#[track_caller]
pub fn failure(result: Result<Value>, error_type: ErrorType) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.error_type(), error_type, "{error}");
    error.message().to_owned()
}

#[track_caller]
pub fn assert_mentions(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "{piece:?} is not in: {text}");
    }
}

/// The rules that a server with these tools breaks.
pub fn broken_rules(tools: impl IntoIterator<Item = Tool>) -> Vec<&'static str> {
    Server::new("test")
        .tools(tools)
        .faults()
        .iter()
        .map(|fault| fault.rule.id())
        .collect()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}
