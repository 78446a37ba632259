//! Runs the rules over one or more servers.

use foldhash::HashMap;

use crate::mask::Mask;
use crate::model::Server;
use crate::rules::{self, Check, exposed_secret};
use crate::{
    Baseline, ConfigSecret, Evidence, Finding, Input, Overrides, Report, Rule, ServerSummary,
    standard,
};

/// Which rules run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Only what would make an agent choose or call wrongly, or a client drop a tool.
    #[default]
    Default,
    /// That, and the whole description standard.
    Strict,
}

/// The settings of a check.
#[derive(Debug, Default)]
pub struct Checker {
    /// Which rules run.
    pub profile: Profile,
    /// Rules that are allowed or denied.
    pub overrides: Overrides,
    /// With this, a stable tool needs a record of a live call.
    pub evidence: Option<Evidence>,
    /// Findings that are not reported again.
    pub baseline: Option<Baseline>,
}

impl Checker {
    /// Checks each server, the servers against each other, and reports the config's `secrets`.
    pub fn check<'a>(&self, servers: &'a [Input], secrets: &[ConfigSecret]) -> Report<'a> {
        let mut report = Report::new(servers);
        let mut findings = Vec::new();
        for (origin, input) in servers.iter().enumerate() {
            let server = Server::new(input, self.evidence.as_ref());
            let own = self.check_server(&server).into_iter();
            findings.extend(own.map(|finding| Finding {
                origin: Some(origin),
                ..finding
            }));
            report.servers.push(ServerSummary::new(input, &server));
        }
        for rule in rules::OWN {
            if let Check::Config(check) = rule.check {
                as_rule(rule.id, &mut findings, |findings| {
                    check(servers, secrets, findings)
                });
            }
        }

        // Secrets are masked even where their rule is allowed.
        let exposed = findings
            .iter()
            .filter(|finding| finding.rule == exposed_secret::RULE.id);
        let exposed: Vec<&str> = exposed
            .filter_map(|finding| report.quoted(finding))
            .filter_map(|(text, bytes)| text.get(bytes))
            .collect();
        report.mask = Mask::new(&exposed);

        let rules: HashMap<&str, (usize, Rule)> = Rule::all()
            .enumerate()
            .map(|(rank, rule)| (rule.id(), (rank, rule)))
            .collect();
        findings.retain_mut(|finding| {
            if let Some(input) = finding.origin.map(|origin| &servers[origin]) {
                finding.server.clone_from(&input.key);
                finding.tool = finding
                    .position
                    .map(|position| input.catalog.tools[position].name().to_owned());
            }
            report.mask.apply_to(finding);
            self.overrides.apply(
                finding,
                self.profile == Profile::Strict || rules[finding.rule].1.is_default(),
            )
        });
        if let Some(baseline) = &self.baseline {
            (report.accepted, report.fixed) = baseline.subtract(&mut findings);
        }
        findings.sort_by_cached_key(|finding| {
            (
                finding.severity,
                rules[finding.rule].0,
                finding.origin,
                finding.position,
            )
        });
        report.findings = findings;
        report
    }

    fn check_server(&self, server: &Server<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        // Tool by tool, so that each is read from memory once.
        for tool in &server.tools {
            let first = findings.len();
            for rule in rules::OWN {
                as_rule(rule.id, &mut findings, |findings| match rule.check {
                    Check::Tool(check) => check(server, tool, findings),
                    Check::Parameter(check) => findings.extend(
                        tool.parameters
                            .iter()
                            .filter_map(|each| check(server, tool, each)),
                    ),
                    Check::Texts(check, _) => check(tool, findings),
                    Check::Server(_) | Check::Config(_) => {}
                });
            }
            findings[first..]
                .iter_mut()
                .for_each(|finding| finding.position = Some(tool.position));
        }
        for rule in rules::OWN {
            as_rule(rule.id, &mut findings, |findings| match rule.check {
                Check::Server(check) => check(server, findings),
                Check::Texts(_, check) => check(server.instructions(), findings),
                _ => {}
            });
        }
        let is_strict = self.profile == Profile::Strict;
        let denies_strict_rule = self
            .overrides
            .denies_any(|id| Rule::named(id).is_ok_and(|rule| !rule.is_default()));
        if is_strict || denies_strict_rule {
            standard::check_all(server, is_strict, &mut findings);
        } else {
            standard::check_basics(server, &mut findings);
        }
        findings
    }
}

/// Runs a rule's check, and gives what it adds the rule's id.
fn as_rule(id: &'static str, findings: &mut Vec<Finding>, check: impl FnOnce(&mut Vec<Finding>)) {
    let first = findings.len();
    check(findings);
    findings[first..]
        .iter_mut()
        .for_each(|finding| finding.rule = id);
}
