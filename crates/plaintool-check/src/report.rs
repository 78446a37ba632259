//! The outcome of a check. It serialises to the document that `--format json` prints.

use std::ops::Range;

use plaintool_catalog::clients::{Evidence, Limit};
use plaintool_catalog::{Client, Verdict};
use serde::Serialize;
use serde_json::Value;

use crate::mask::Mask;
use crate::model::Server;
use crate::{Finding, Input, Severity};

/// Everything that a check found.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report<'a> {
    /// Every occurrence, worst first.
    pub findings: Vec<Finding>,
    /// Each server's size and its verdict in each client.
    pub servers: Vec<ServerSummary<'a>>,
    /// How many findings the baseline held back.
    pub accepted: usize,
    /// How many of the baseline's findings no longer occur.
    pub fixed: usize,
    #[serde(skip)]
    pub(crate) inputs: &'a [Input],
    #[serde(skip)]
    pub(crate) mask: Mask,
}

/// One server's size, and how it fares in each client.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ServerSummary<'a> {
    /// The name that clients know it by.
    pub name: &'a str,
    /// Its version.
    pub version: Option<&'a str>,
    /// The estimated tokens of all its tools.
    pub tokens: usize,
    /// Its verdict in each client.
    pub clients: Vec<ClientVerdict>,
    /// Its tools, in the order listed.
    pub tools: Vec<ToolCost<'a>>,
}

/// What one tool costs on every turn.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ToolCost<'a> {
    /// Its name.
    pub name: &'a str,
    /// The bytes of its name, description and input schema, divided by four.
    pub tokens: usize,
}

/// How a server fares in one client.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ClientVerdict {
    /// The client.
    pub client: Client,
    /// The worst confirmed effect.
    pub verdict: Verdict,
    /// The limits that the server runs into, worst first and unconfirmed last.
    pub reasons: Vec<Reason>,
}

/// One limit that a server runs into.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// What sets it off, and what the client does.
    pub message: String,
    /// How many tools set it off; 0 when the server as a whole does.
    pub tools: usize,
    /// How well the limit is known.
    pub evidence: Evidence,
    /// Where it is stated.
    pub source: &'static str,
    /// The month of that source.
    pub date: &'static str,
    #[serde(skip)]
    pub(crate) limit: &'static Limit,
}

impl<'a> Report<'a> {
    pub(crate) fn new(inputs: &'a [Input]) -> Self {
        Report {
            findings: Vec::new(),
            servers: Vec::new(),
            accepted: 0,
            fixed: 0,
            inputs,
            mask: Mask::default(),
        }
    }

    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    /// The value at a pointer within a finding's tool.
    pub(crate) fn value_at(&self, finding: &Finding, pointer: &str) -> Option<&'a Value> {
        self.inputs[finding.origin?].catalog.tools[finding.position?]
            .json()
            .pointer(pointer)
    }

    /// The text that a finding quotes, unmasked, and the bytes that it underlines.
    pub(crate) fn quoted(&self, finding: &Finding) -> Option<(&'a str, Range<usize>)> {
        let quote = finding.quote.as_ref()?;
        let text = match finding.position {
            Some(_) => self.value_at(finding, &quote.pointer)?.as_str(),
            None => self.inputs[finding.origin?].catalog.instructions.as_deref(),
        };
        Some((text?, quote.bytes.clone()))
    }
}

impl<'a> ServerSummary<'a> {
    pub(crate) fn new(input: &'a Input, server: &Server<'_>) -> Self {
        let hits = &server.hits;
        let mut limits: Vec<(&'static Limit, usize)> = Vec::new();
        for run in hits
            .chunk_by(|(a, first), (b, second)| a == b && std::ptr::eq(first.limit, second.limit))
        {
            let (tools, limit) = (usize::from(run[0].0.is_some()), run[0].1.limit);
            match limits
                .iter_mut()
                .find(|(known, _)| std::ptr::eq(*known, limit))
            {
                Some((_, count)) => *count += tools,
                None => limits.push((limit, tools)),
            }
        }
        limits.sort_by_key(|(limit, _)| (!limit.is_confirmed(), std::cmp::Reverse(limit.verdict)));
        let verdict = |client: Client| {
            let own = limits
                .iter()
                .filter(|(limit, _)| limit.clients.contains(&client));
            let reason = |&(limit, tools): &(&'static Limit, usize)| Reason {
                message: limit.summary(),
                tools,
                evidence: limit.evidence,
                source: limit.source,
                date: limit.date,
                limit,
            };
            ClientVerdict {
                client,
                verdict: Verdict::of(client, own.clone().map(|(limit, _)| *limit)),
                reasons: own.map(reason).collect(),
            }
        };
        let tools = input.catalog.tools.iter().zip(&server.tools);
        let tools: Vec<_> = tools
            .map(|(tool, subject)| ToolCost {
                name: tool.name(),
                tokens: subject.tokens,
            })
            .collect();
        ServerSummary {
            name: input.name(),
            version: input.catalog.version.as_deref(),
            tokens: tools.iter().map(|tool| tool.tokens).sum(),
            clients: Client::ALL.map(verdict).into(),
            tools,
        }
    }
}
