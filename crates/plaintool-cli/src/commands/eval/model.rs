//! The options that say which model to ask, and how.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use plaintool_eval::{Client, ClientOptions, Model, ModelId, Replies, Settings};
use serde_json::{Map, Value};

use crate::target::seconds;

#[derive(clap::Args)]
#[command(next_help_heading = "Asking the model")]
pub struct ModelOptions {
    /// openai/NAME (also for Ollama, llama.cpp and the like), anthropic/NAME or gemini/NAME
    #[arg(long, value_name = "PROVIDER/NAME")]
    model: ModelId,
    /// Where the model is served, such as http://localhost:11434/v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// A system prompt. The server's instructions are sent after it
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,
    /// The sampling temperature; by default the provider's own
    #[arg(long, value_name = "NUMBER", value_parser = temperature)]
    temperature: Option<f64>,
    /// The longest reply, hidden reasoning included
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().max_tokens, value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// A JSON object to lay over each request, such as '{"reasoning_effort": "low"}'
    #[arg(long, value_name = "JSON", value_parser = extra)]
    extra: Option<Map<String, Value>>,
    /// How many requests may be in flight
    #[arg(long, short = 'j', value_name = "COUNT", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,
    /// How often to try a failed request again
    #[arg(long, value_name = "COUNT", default_value_t = ClientOptions::default().retries)]
    retries: u32,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    model_timeout: Duration,
    /// Where replies are kept
    #[arg(long, value_name = "FOLDER", default_value = ".plaintool/replies")]
    cache: PathBuf,
    /// Neither read nor write the cache
    #[arg(long, conflicts_with_all = ["cache", "offline"])]
    no_cache: bool,
    /// Send nothing, and replay the cache
    #[arg(long)]
    offline: bool,
}

impl ModelOptions {
    pub fn model(&self) -> Result<Model> {
        let settings = Settings {
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            system: self.system.clone(),
            extra: self.extra.clone().unwrap_or_default(),
        };
        let variable = |name: &str| std::env::var(name).ok();
        Ok(Model::new(
            self.model.clone(),
            self.base_url.as_deref(),
            settings,
            variable,
        )?)
    }

    pub fn connect(&self, model: Model) -> Result<Client> {
        let replies = match (self.no_cache, self.offline) {
            (true, _) => Replies::Live,
            (_, true) => Replies::Offline(self.cache.clone()),
            _ => Replies::Cached(self.cache.clone()),
        };
        let options = ClientOptions {
            replies,
            concurrency: self.concurrency.into(),
            retries: self.retries,
            timeout: self.model_timeout,
            ..ClientOptions::default()
        };
        Ok(Client::new(model, options)?)
    }
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (0.0..=2.0).contains(number));
    number.ok_or("expected a number from 0 to 2")
}

fn extra(text: &str) -> Result<Map<String, Value>, String> {
    let members: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    match ["tools", "stream"]
        .into_iter()
        .find(|key| members.contains_key(*key))
    {
        Some(key) => Err(format!("`{key}` cannot be set")),
        None => Ok(members),
    }
}
