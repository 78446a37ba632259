//! Questions under 2026-07-28, where the client carries a call's earlier answers in `requestState`.

use rmcp::{
    ErrorData,
    model::{InputRequiredResult, InputResponses},
};
use serde_json::{Map, Value, json};

use super::{Reply, client::elicitation};
use crate::{
    Error, Result,
    context::Question,
    engine::{
        CONFIRM_KEY,
        seal::{Binding, Seals},
    },
};

/// The answers that a call has had so far.
pub(super) struct Rounds {
    binding: Binding,
    /// The client's response to each question, by its key.
    pub answers: Map<String, Value>,
}

impl Rounds {
    /// Reads a request's state and new responses. A forged state is a protocol error; one that
    /// has confirmed a write before is an error for the model.
    pub async fn resume(
        seals: &Seals,
        binding: Binding,
        state: Option<String>,
        responses: Option<InputResponses>,
    ) -> Reply<Result<Self>> {
        let (mut asked, mut answers) = (String::new(), Map::new());
        if let Some(state) = state {
            let opened = seals.open(&binding, &state).map_err(|why| {
                ErrorData::invalid_params(format!("The requestState {why}."), None)
            })?;
            (asked, answers) = serde_json::from_slice(&opened.payload).map_err(super::malformed)?;
            if confirms(&asked, &answers) {
                match seals.spend(&opened).await {
                    Ok(true) => {}
                    Ok(false) => {
                        let message = "This call changed nothing: its confirmation was already used or has lapsed, so the change may have been made before.";
                        return Ok(Err(Error::not_confirmed(message)));
                    }
                    Err(error) => return Ok(Err(error)),
                }
            }
        }
        for (key, response) in responses.into_iter().flatten() {
            // A write is confirmed only in answer to this server's own question.
            if response["action"].is_string() && (key != CONFIRM_KEY || asked == CONFIRM_KEY) {
                answers.entry(key).or_insert(response);
            }
        }
        Ok(Ok(Self { binding, answers }))
    }

    /// The result that puts the next question, or why it cannot be put.
    pub async fn ask(self, seals: &Seals, question: &Question) -> Result<InputRequiredResult> {
        let payload = json!([question.key, self.answers]).to_string();
        let state = if confirms(&question.key, &self.answers) {
            seals.issue(&self.binding, payload.as_bytes()).await?
        } else {
            seals.seal(&self.binding, payload.as_bytes())?
        };
        Ok(serde_json::from_value(json!({
            "resultType": "input_required",
            "inputRequests": {&question.key: {"method": "elicitation/create", "params": elicitation(question)}},
            "requestState": state,
        }))?)
    }
}

/// Whether a state can let a write run, and so must work only once.
fn confirms(asked: &str, answers: &Map<String, Value>) -> bool {
    asked == CONFIRM_KEY || answers.contains_key(CONFIRM_KEY)
}
