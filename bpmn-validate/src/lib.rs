//! Finds problems in a BPMN model. [`Rules`] is a [`Check`], so an editor can run it after every edit.
//!
//! ```
//! use bpmn_ir::Check;
//!
//! let model = bpmn_xml::read_str(
//!     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
//!          <process id="order"><task id="1st"/></process>
//!        </definitions>"#,
//! )?;
//! let problems = bpmn_validate::Rules::new().check(&model);
//! assert_eq!(problems[0].rule(), "illegal-id");
//! # Ok::<(), bpmn_xml::ReadError>(())
//! ```

#[cfg(feature = "config")]
mod config;
mod rules;
mod soundness;

use std::collections::BTreeSet;

use bpmn_ir::{Changes, Check, Element, Kind, Model, Problem};
#[cfg(feature = "config")]
pub use config::{Config, ConfigError};
use rules::{Findings, RULES, Rule};
pub use soundness::{Analysis, Soundness, Verdict};

/// The built-in rules.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rules {}

impl Rules {
    /// All rules, each with its usual severity.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Check for Rules {
    fn check(&self, model: &Model) -> Vec<Problem> {
        RULES.iter().flat_map(|rule| run(rule, model.root().descendants())).collect()
    }

    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        let on_suspects = |rule: &Rule| {
            let changed = changes.iter().filter_map(|change| Some((model.get(change.handle())?, change)));
            let suspects: BTreeSet<_> =
                changed.flat_map(|(element, change)| (rule.suspects)(element, change)).map(Element::handle).collect();
            run(
                rule,
                suspects.into_iter().filter_map(|handle| model.get(handle)).filter(|element| !element.is_removed()),
            )
        };
        RULES.iter().flat_map(on_suspects).collect()
    }
}

fn run<'m>(rule: &Rule, elements: impl Iterator<Item = Element<'m>>) -> Vec<Problem> {
    let mut findings = Findings::of(rule);
    elements.filter(|element| element.kind() != Kind::Foreign).for_each(|element| (rule.check)(element, &mut findings));
    findings.problems
}
