//! `--allow` and `--deny`: a rule's severity, for every tool or for some.

use std::str::FromStr;

use wildmatch::WildMatch;

use crate::{Finding, Rule, Severity, UnknownRule};

/// Rules of earlier releases. A script may still name one, which then selects nothing.
const RETIRED: [&str; 1] = ["input-data-line"];

/// A rule, and the tools that it is meant for: `RULE` or `RULE:TOOL`, where `*` in `TOOL` matches
/// any characters.
#[derive(Debug, Clone)]
pub struct Selector {
    rule: &'static str,
    tools: Option<WildMatch>,
}

impl FromStr for Selector {
    type Err = UnknownRule;

    fn from_str(text: &str) -> Result<Self, UnknownRule> {
        let (rule, tools) = text
            .split_once(':')
            .map_or((text, None), |(rule, tools)| (rule, Some(tools)));
        let rule = match RETIRED.into_iter().find(|id| *id == rule.trim()) {
            Some(retired) => retired,
            None => Rule::named(rule.trim())?.id(),
        };
        Ok(Selector {
            rule,
            tools: tools.map(WildMatch::new),
        })
    }
}

impl Selector {
    /// How closely it selects a finding: not at all, by its rule, or by its rule and tool.
    fn closeness(&self, finding: &Finding) -> u8 {
        match (&self.tools, &finding.tool) {
            _ if self.rule != finding.rule => 0,
            (None, _) => 1,
            (Some(tools), Some(tool)) if tools.matches(tool) => 2,
            _ => 0,
        }
    }
}

/// Rules that are switched off or made errors. One that names tools wins over one that does not,
/// and otherwise `deny` wins.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    /// Not reported.
    pub allow: Vec<Selector>,
    /// Reported as errors, even where the profile lacks the rule.
    pub deny: Vec<Selector>,
}

impl Overrides {
    pub(crate) fn denies_any(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.deny.iter().any(|selector| is_wanted(selector.rule))
    }

    /// Raises the finding's severity if it is denied, and says whether it is to be reported.
    pub(crate) fn apply(&self, finding: &mut Finding, is_in_profile: bool) -> bool {
        let closest = |selectors: &[Selector]| {
            selectors
                .iter()
                .map(|each| each.closeness(finding))
                .max()
                .unwrap_or(0)
        };
        let (allowed, denied) = (closest(&self.allow), closest(&self.deny));
        if denied > 0 && denied >= allowed {
            finding.severity = if finding.unconfirmed {
                Severity::Warning
            } else {
                Severity::Error
            };
            return true;
        }
        allowed == 0 && is_in_profile
    }
}
