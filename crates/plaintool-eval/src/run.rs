//! Puts each case to the model.

use serde_json::value::RawValue;

use crate::parallel::{self, Progress};
use crate::provider::Conversation;
use crate::{Case, Client, Outcome, Toolset, Turn, score};

/// What the model did with some cases, given one version of the tools.
#[non_exhaustive]
pub struct Run<'a> {
    /// The tools that were offered.
    pub tools: &'a Toolset,
    /// One outcome for each case, in order.
    pub outcomes: Vec<Outcome<'a>>,
}

/// Sends each case and scores the reply. The cases should be free of [`crate::Problem`]s.
pub fn evaluate<'a>(
    client: &Client,
    tools: &'a Toolset,
    cases: impl IntoIterator<Item = &'a Case>,
    progress: Progress,
) -> Run<'a> {
    let model = client.model();
    let declarations: Vec<Option<Box<RawValue>>> = (tools.entries().iter())
        .map(|entry| entry.sent.as_ref().map(|tool| model.declare(tool)))
        .collect();
    // Clients put a server's instructions in the system prompt.
    let system = [model.settings().system.as_deref(), tools.instructions()];
    let system: Vec<&str> = (system.into_iter().flatten())
        .filter(|text| !text.trim().is_empty())
        .collect();
    let system = (!system.is_empty()).then(|| system.join("\n\n"));

    let cases: Vec<&Case> = cases.into_iter().collect();
    let outcomes = parallel::map(&cases, client.concurrency(), progress, |&case| {
        let offered = tools.offered(case.among.as_deref());
        let declared: Vec<&RawValue> = (offered.iter())
            .filter_map(|&at| declarations[at].as_deref())
            .collect();
        let conversation = Conversation {
            system: system.as_deref(),
            turns: &turns(case, tools),
        };
        let answer = client.ask(model.request(&conversation, &declared));
        score::outcome(case, tools, &offered, answer)
    });
    Run { tools, outcomes }
}

/// The whole conversation, with tools called by the names that the model knows.
fn turns(case: &Case, tools: &Toolset) -> Vec<Turn> {
    let mut turns = case.history.clone();
    for turn in &mut turns {
        if let Turn::Call { tool, .. } = turn {
            *tool = tools.sent_name(tool).to_owned();
        }
    }
    let user = case.prompt.clone();
    turns.push(Turn::User { user });
    turns
}
