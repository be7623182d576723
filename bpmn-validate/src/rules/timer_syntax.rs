//! A timer that is meant for an engine gives its time in ISO 8601, or in a form that some engine takes.

use bpmn_ir::{Element, Kind};

use super::support::{Edit, Findings, Rule, is_true, near};

pub(super) const RULE: Rule = Rule::error("timer-syntax", check, suspects);

const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let timers = near(edit).into_iter().filter(|element| element.kind().is_event()).flat_map(Element::descendants);
    timers.chain(edit.changes.iter().map(|&(element, _)| element)).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let (is_valid, what, example): (fn(&str) -> bool, _, _) = match element.kind() {
        Kind::TimeDate => (is_date, "date", "write it like `2027-01-31T09:00:00Z`"),
        Kind::TimeDuration => (is_duration, "duration", "write it like `PT15M` or `P3D`"),
        Kind::TimeCycle => (is_cycle, "cycle", "write it like `R3/PT1H`, or as a cron expression"),
        _ => return,
    };
    let text = element.text();
    let text = text.trim();
    // BPMN lets an informal expression be prose, as long as nothing is to run it.
    let is_formal =
        element.attribute_in(SCHEMA_INSTANCE, "type").is_some_and(|name| name.ends_with("FormalExpression"))
            || element.ancestors().any(|outer| is_true(outer, "isExecutable"));
    let is_computed = text.starts_with('=') || ["${", "#{", "{{"].iter().any(|opening| text.contains(opening));
    if is_formal && !text.is_empty() && !is_computed && !is_valid(text) {
        let owner = element.ancestors().find(|outer| outer.kind().is_event()).or(element.parent()).unwrap_or(element);
        let cause = format!("{owner} has the timer `{text}`, which is not an ISO 8601 {what}");
        findings.report(element, &[], cause, example);
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether `text` is numbers that are each followed by one of `units`, in their order.
fn has_units(mut text: &str, units: &[&str]) -> bool {
    for unit in units {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
        let is_other = *unit == "m" && rest.starts_with("ms");
        if text.starts_with(|c: char| c.is_ascii_digit()) && !is_other {
            text = rest.strip_prefix(unit).unwrap_or(text);
        }
    }
    text.is_empty()
}

fn is_duration(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('-').unwrap_or(text).strip_prefix('P') else {
        // jBPM takes milliseconds, or `1h 30m`.
        return is_number(text) || !text.is_empty() && has_units(&text.replace(' ', ""), &["d", "h", "m", "s", "ms"]);
    };
    let (days, time) = rest.split_once('T').unwrap_or((rest, ""));
    !rest.is_empty()
        && !rest.ends_with('T')
        && has_units(days, &["Y", "M", "W", "D"])
        && has_units(time, &["H", "M", "S"])
}

/// Returns whether `text` is one or more fields of two digits, with or without `separator`, each within its limits.
fn has_fields(text: &str, separator: char, limits: &[(u8, u8)]) -> bool {
    let digits = text.replace(separator, "");
    let fits =
        |(pair, &(least, most)): (&[u8], &(u8, u8))| (least..=most).contains(&((pair[0] - b'0') * 10 + pair[1] - b'0'));
    is_number(&digits)
        && digits.len().is_multiple_of(2)
        && digits.len() <= 2 * limits.len()
        && digits.as_bytes().chunks(2).zip(limits).all(fits)
}

fn is_date(text: &str) -> bool {
    // Java's dates may end in a zone's name: `+01:00[Europe/Berlin]`.
    let text = text.split_once('[').filter(|_| text.ends_with(']')).map_or(text, |(date, _)| date);
    let (day, time) = text.split_once('T').unwrap_or((text, "00"));
    let (time, offset) = time.split_once(['+', '-']).unwrap_or((time.strip_suffix('Z').unwrap_or(time), "00"));
    let (time, fraction) = time.split_once(['.', ',']).unwrap_or((time, "0"));
    day.get(..4).is_some_and(is_number)
        && has_fields(day, '-', &[(0, 99), (0, 99), (1, 12), (1, 31)])
        && has_fields(time, ':', &[(0, 24), (0, 59), (0, 60)])
        && has_fields(offset, ':', &[(0, 23), (0, 59)])
        && is_number(fraction)
}

fn is_cycle(text: &str) -> bool {
    let fields: Vec<_> = text.split_whitespace().collect();
    let is_cron = (5..=7).contains(&fields.len())
        && fields[..2].iter().all(|field| field.chars().all(|c| c.is_ascii_digit() || "*/,-?".contains(c)));
    let Some((count, interval)) = text.strip_prefix('R').and_then(|rest| rest.split_once('/')) else {
        // jBPM writes a delay and a period as `5s###1m`.
        return is_cron || text.starts_with('@') || text.split("###").all(|part| part.is_empty() || is_duration(part));
    };
    // The name of a zone has a slash of its own.
    let bare: String = interval.split(['[', ']']).step_by(2).collect();
    (count.is_empty() || count == "-1" || is_number(count))
        && bare.split('/').count() <= 3
        && bare.split('/').all(|part| is_duration(part) || is_date(part))
}
