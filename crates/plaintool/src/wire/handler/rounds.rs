//! Questions under 2026-07-28, where the client carries a call's earlier answers in `requestState`.

use rmcp::{
    ErrorData,
    model::{InputRequiredResult, InputResponses},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Reply;
use crate::{
    Error, Result,
    engine::{
        CONFIRM_KEY,
        seal::{Binding, Opened, Seals},
    },
    stake::Question,
};

/// One request in a call's rounds of questions.
pub(super) struct Rounds {
    binding: Binding,
    pub progress: Progress,
    /// The request's state, if that can let a write run.
    pub spent: Option<Opened>,
}

/// What a `requestState` holds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The key of the latest question.
    asked: String,
    /// The client's response to each question, by its key.
    pub answers: Map<String, Value>,
    /// The fingerprint of what the user was last asked to confirm.
    pub stakes: Option<String>,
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
        let mut progress = Progress::default();
        let mut spent = None;
        if let Some(state) = state {
            let opened = seals.open(&binding, &state).map_err(|why| {
                ErrorData::invalid_params(format!("The requestState {why}."), None)
            })?;
            progress = serde_json::from_slice(&opened.payload).map_err(super::malformed)?;
            if progress.stakes.is_some() {
                match seals.spend(&opened).await {
                    Ok(true) => spent = Some(opened),
                    Ok(false) => {
                        let why = seals.history(&opened);
                        let message = format!("This call changed nothing: its confirmation {why}.");
                        return Ok(Err(Error::not_confirmed(message)));
                    }
                    Err(error) => return Ok(Err(error)),
                }
            }
        }
        for (key, response) in responses.into_iter().flatten() {
            // A write is confirmed only in answer to this server's own question.
            if response["action"].is_string()
                && (key != CONFIRM_KEY || progress.asked == CONFIRM_KEY)
            {
                progress.answers.entry(key).or_insert(response);
            }
        }
        Ok(Ok(Self {
            binding,
            progress,
            spent,
        }))
    }

    /// The result that puts the next question, or why it cannot be put.
    pub async fn ask(self, seals: &Seals, question: &Question) -> Result<InputRequiredResult> {
        let mut progress = self.progress;
        progress.asked.clone_from(&question.key);
        progress.answers.shift_remove(&question.key);
        progress.stakes = question.stakes.clone().or(progress.stakes);
        let payload = serde_json::to_vec(&progress)?;
        // A state that can let a write run must work only once.
        let state = match progress.stakes {
            Some(_) => seals.issue(&self.binding, &payload).await?,
            None => seals.seal(&self.binding, &payload)?,
        };
        Ok(serde_json::from_value(json!({
            "resultType": "input_required",
            "inputRequests": {&question.key: {"method": "elicitation/create", "params": question.elicitation()}},
            "requestState": state,
        }))?)
    }
}
