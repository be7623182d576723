//! The forms in which engines take a timer's date, duration or cycle.

use bpmn_ir::{Element, Kind};

use super::cron;
use crate::Engine;

const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// Returns whether an element is a timer's date, duration or cycle that is meant for an engine, and that none can read.
pub fn is_unreadable(time: Element<'_>) -> bool {
    let is_valid = match time.kind() {
        Kind::TimeDate => is_date,
        Kind::TimeDuration => is_any_duration,
        Kind::TimeCycle => is_any_cycle,
        _ => return false,
    };
    let text = time.text();
    let text = text.trim();
    // BPMN lets an informal expression be prose, as long as nothing is to run it.
    let is_formal = time.attribute_in(SCHEMA_INSTANCE, "type").is_some_and(|name| name.ends_with("FormalExpression"))
        || time.ancestors().any(|outer| outer.flag("isExecutable") == Some(true));
    let is_computed = text.starts_with('=') || ["${", "#{", "{{"].iter().any(|opening| text.contains(opening));
    is_formal && !text.is_empty() && !is_computed && !is_valid(text)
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

/// Returns whether `text` is a duration in ISO 8601.
pub(crate) fn is_duration(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('-').unwrap_or(text).strip_prefix('P') else { return false };
    let (days, time) = rest.split_once('T').unwrap_or((rest, ""));
    !rest.is_empty()
        && !rest.ends_with('T')
        && has_units(days, &["Y", "M", "W", "D"])
        && has_units(time, &["H", "M", "S"])
}

/// Returns whether some engine takes `text` as a duration. jBPM takes milliseconds, or `1h 30m`.
pub fn is_any_duration(text: &str) -> bool {
    let has_jbpm_units = !text.is_empty() && has_units(&text.replace(' ', ""), &["d", "h", "m", "s", "ms"]);
    is_duration(text) || is_number(text) || has_jbpm_units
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

/// Splits a date into its day, its time and its offset. Java's dates may end in a zone's name: `+01:00[Europe/Berlin]`.
fn date_parts(text: &str) -> (&str, Option<&str>, Option<&str>) {
    let text = text.split_once('[').filter(|_| text.ends_with(']')).map_or(text, |(date, _)| date);
    let Some((day, time)) = text.split_once('T') else { return (text, None, None) };
    match time.split_once(['+', '-']).or(time.strip_suffix('Z').map(|time| (time, "00:00"))) {
        Some((time, offset)) => (day, Some(time), Some(offset)),
        None => (day, Some(time), None),
    }
}

/// Returns whether `text` has the form of a date in ISO 8601, with or without a time.
fn has_date_form(text: &str) -> bool {
    let (day, time, offset) = date_parts(text);
    let time = time.unwrap_or("00");
    let (time, fraction) = time.split_once(['.', ',']).unwrap_or((time, "0"));
    day.get(..4).is_some_and(is_number)
        && has_fields(day, '-', &[(0, 99), (0, 99), (1, 12), (1, 31)])
        && has_fields(time, ':', &[(0, 24), (0, 59), (0, 60)])
        && has_fields(offset.unwrap_or("00"), ':', &[(0, 23), (0, 59)])
        && is_number(fraction)
}

/// Returns whether `text` is a date in ISO 8601, with or without a time, that the calendar and the clock have.
pub fn is_date(text: &str) -> bool {
    let (day, time, _) = date_parts(text);
    let digits = day.replace('-', "");
    let field = |range| digits.get(range).and_then(|field: &str| field.parse::<u32>().ok());
    let day_exists = match (field(0..4), field(4..6), field(6..8)) {
        (Some(year), Some(month), Some(day)) => {
            day <= days_in(month, year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)))
        }
        _ => true,
    };
    // The hour 24 has only its first instant, which is the end of the day.
    let is_past_midnight = time.and_then(|time| time.strip_prefix("24")).is_some_and(|rest| rest.contains(is_nonzero));
    has_date_form(text) && day_exists && !is_past_midnight
}

fn is_nonzero(digit: char) -> bool {
    ('1'..='9').contains(&digit)
}

pub(super) fn days_in(month: u32, is_leap_year: bool) -> u32 {
    match month {
        2 => 28 + u32::from(is_leap_year),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Returns whether `text` is a date that `engine` can read. Camunda 8 needs a time and an offset.
pub(crate) fn is_date_for(engine: Engine, text: &str) -> bool {
    let (day, time, offset) = date_parts(text);
    let is_full = day.len() == 10 && time.is_some_and(|time| time.contains(':')) && offset.is_some();
    is_date(text) && (is_full || engine != Engine::Camunda8)
}

/// Splits `R3/START/PERIOD` into its parts after the count, if it has that form.
fn repeated(text: &str) -> Option<Vec<String>> {
    let (count, interval) = text.strip_prefix('R')?.split_once('/')?;
    // The name of a zone has a slash of its own.
    let bare: String = interval.split(['[', ']']).step_by(2).collect();
    (count.is_empty() || count == "-1" || is_number(count)).then(|| bare.split('/').map(str::to_owned).collect())
}

/// Says why `text`, which no engine takes as a time, is wrong although it has the form of a date or a cron expression.
pub fn impossibility(text: &str) -> Option<String> {
    let parts = repeated(text).unwrap_or_else(|| vec![text.to_owned()]);
    let date = parts.iter().any(|part| has_date_form(part) && !is_date(part));
    date.then(|| "names a day or a time that does not exist".to_owned()).or_else(|| cron::fault(text))
}

/// Returns whether some engine takes `text` as a cycle. jBPM writes a delay and a period as `5s###1m`.
pub fn is_any_cycle(text: &str) -> bool {
    match repeated(text) {
        Some(parts) => parts.len() <= 3 && parts.iter().all(|part| is_any_duration(part) || is_date(part)),
        None => {
            cron::fields(text).is_some()
                || cron::is_macro(text)
                || text.split("###").all(|part| part.is_empty() || is_any_duration(part))
        }
    }
}

/// Returns whether `engine` takes `text` as a cycle: a repeating interval, or a cron expression with seconds.
pub(crate) fn is_cycle_for(engine: Engine, text: &str) -> bool {
    let is_camunda8 = engine == Engine::Camunda8;
    match repeated(text).as_deref() {
        Some([period]) => is_duration(period),
        Some([start, period]) if is_camunda8 => is_date_for(engine, start) && is_duration(period),
        Some(parts) => !is_camunda8 && parts.len() <= 3 && parts.iter().all(|it| is_duration(it) || is_date(it)),
        None => match cron::fields(text) {
            Some(count) => count == 6 || !is_camunda8,
            None => cron::is_macro(text) && engine != Engine::Flowable,
        },
    }
}
