//! The rules about a single element: illegal values, and settings on the wrong kind of element.

use bpmn_ir::{Element, Fix, Kind};
use serde_json::{Map, Value, json};

use super::{Finding, error, guess, make_ordinary};
use crate::paths::can_collaborate;
use crate::words::either;
use crate::xml::{self, FIELDS, Field, Values};

pub(super) fn check(host: Element<'_>) -> Vec<Finding> {
    let kind = host.kind();
    if !(kind.is_task() || can_collaborate(kind) || matches!(kind, Kind::Lane | Kind::MessageFlow)) {
        return vec![wrong_host(host)];
    }
    let (trust, others): (Vec<_>, Vec<_>) = xml::faults(host).partition(|(field, _)| field.key == "trust");
    [illegal("agentic-trust", host, &trust), illegal("agentic-value", host, &others), unread(host), misplaced(host)]
        .into_iter()
        .flatten()
        .collect()
}

fn wrong_host(host: Element<'_>) -> Finding {
    let mut fixes = vec![make_ordinary(host)];
    let (why, hint) = if host.kind().is_gateway() {
        let retype = json!({"new_element": {"id": host.address(), "type": "inclusiveGateway"}});
        fixes.push(
            Fix::new(format!("make {host} inclusive"))
                .with_operation("update_element", retype)
                .with_consent_needed(true),
        );
        ("agents collaborate only where several branches can run", "make it a parallel or inclusive gateway")
    } else {
        ("only lanes, tasks, gateways and message flows can be", "move the profile to one of those")
    };
    (error("agentic-host", host, format!("{host} is agentic, but {why}"), hint), fixes)
}

/// Reports a second profile, or an attribute whose name looks like a misspelling of a known one. Other unknown
/// attributes may belong to a later dialect.
fn unread(host: Element<'_>) -> Option<Finding> {
    let finding = |what: String, hint: String| {
        (error("agentic-value", host, format!("{host} has {what}, which is not read"), hint), Vec::new())
    };
    if xml::markers(host).count() > 1 {
        return Some(finding("a second `agentic` element".into(), "put all attributes on one".into()));
    }
    let names = xml::marker(host)?.attributes().map(|attribute| attribute.name());
    names.filter(|name| FIELDS.iter().all(|field| field.attribute != *name)).find_map(|name| {
        let is_near = |known: &str| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase()) <= 1;
        let field = FIELDS.iter().find(|field| is_near(field.attribute) || is_near(field.key))?;
        Some(finding(format!("the attribute `{name}`"), format!("write `{}`", field.attribute)))
    })
}

fn misplaced(host: Element<'_>) -> Option<Finding> {
    let marker = xml::marker(host)?;
    let is_split = marker.attribute("gatewayRole").is_none_or(|side| side.trim() == "diverging")
        && host.cast::<bpmn_ir::Gateway<'_>>().is_some_and(|gateway| gateway.outgoing().len() > 1);
    // A split that has no merge to take its strategy is another rule's finding.
    let has_join = || host.cast().and_then(crate::paths::join_of).is_some();
    let is_misplaced =
        |field: &&Field| !(field.suits)(host.kind()) || field.key == "strategy" && is_split && has_join();
    let fields: Vec<_> =
        FIELDS.iter().filter(|field| marker.attribute(field.attribute).is_some()).filter(is_misplaced).collect();
    let names = either(fields.iter().map(|field| field.key));
    let removal: Map<_, _> = fields.iter().map(|field| (field.key.to_owned(), Value::Null)).collect();
    let hint = "a lane has `role` and `copies`, a task `reflection`, a split `collaboration`, and a merge `strategy`";
    let problem = error("agentic-host", host, format!("{host} cannot have {names}"), hint);
    (!fields.is_empty()).then(|| (problem, vec![guess(format!("remove {names} from {host}"), host, removal.into())]))
}

fn illegal(rule: &str, host: Element<'_>, faults: &[(&Field, &str)]) -> Option<Finding> {
    let given: Vec<_> =
        faults.iter().map(|(field, value)| format!("{}={}", field.attribute, bpmn_ir::text::quoted(value))).collect();
    let legal = faults.iter().map(|(field, _)| match field.values {
        Values::Words(words) => format!("{} is {}", field.attribute, either(words)),
        Values::Range(least, u32::MAX) => format!("{} is a whole number from {least} up", field.attribute),
        Values::Range(least, most) => format!("{} is a whole number from {least} to {most}", field.attribute),
        Values::Text => String::new(),
    });
    let problem = error(
        rule,
        host,
        format!("{host} has the illegal {}", given.join(" and ")),
        legal.collect::<Vec<_>>().join(", and "),
    );
    let meant: Option<Vec<_>> = faults.iter().map(|&(field, value)| Some((field, meant(field, value)?))).collect();
    let fix = meant.map(|meant| {
        let title: Vec<_> = meant.iter().map(|(field, (word, _))| format!("{}=\"{word}\"", field.attribute)).collect();
        let profile =
            meant.iter().map(|(field, (word, _))| (field.key.to_owned(), as_json(word))).collect::<Map<_, _>>();
        let is_sure = meant.iter().all(|(_, (_, is_sure))| *is_sure);
        guess(format!("write {}", title.join(" and ")), host, profile.into()).with_consent_needed(!is_sure)
    });
    (!faults.is_empty()).then(|| (problem, fix.into_iter().collect()))
}

/// The legal value that an illegal one is near to, and whether it differs only in how it is spelt.
fn meant(field: &Field, value: &str) -> Option<(String, bool)> {
    match field.values {
        Values::Words(words) => {
            let letters = |word: &str| word.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            let likeness = |word: &&str| strsim::jaro_winkler(&letters(word), &letters(value));
            let nearest = words.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
            (likeness(&nearest) > 0.8).then(|| (nearest.to_owned(), letters(nearest) == letters(value)))
        }
        Values::Range(least, most) => {
            let number =
                value.trim().trim_end_matches('%').trim().parse::<f64>().ok().filter(|number| number.is_finite())?;
            // The authors' prototype wrote trust as 0.93 in some files, and as 80.0 in others.
            let is_share = most == 100 && number <= 1.0 && value.contains('.');
            let legal = (if is_share { number * 100.0 } else { number }).round().clamp(least.into(), most.into());
            Some((legal.to_string(), legal == number))
        }
        Values::Text => None,
    }
}

fn as_json(word: &str) -> Value {
    match word {
        "diverging" | "merging" => (word == "merging").into(),
        "none" => Value::Null,
        _ => word.parse::<u32>().map_or(word.into(), Value::from),
    }
}
