//! Lengths of time, which the language model writes as a number and a unit, whatever the request's language.

use bpmn_ir::TimerKind;
use bpmn_ir::outline::Timer;

/// What the language model may write for a length of time.
pub(super) const PATTERN: &str = r"[0-9]{1,4}(\.[0-9]{1,2})? (second|minute|hour|day|week|month|year)s?";

/// Each part of an ISO 8601 duration, with how many of it make the part before it.
const PARTS: [(char, u64); 6] = [('Y', 1), ('M', 12), ('D', 30), ('H', 24), ('M', 60), ('S', 60)];
const FIRST_OF_TIME: usize = 3;

/// The timer for a text that is just a length of time: "1.5 hours", or a duration in ISO 8601.
pub(super) fn timer(text: &str) -> Option<Timer> {
    let is_iso = text.starts_with('P')
        && text.contains(|letter: char| letter.is_ascii_digit())
        && text[1..].chars().all(|letter| letter.is_ascii_digit() || "YMWDTHS".contains(letter));
    let value = if is_iso { text.to_owned() } else { iso(text)? };
    Some(Timer::default().with_kind(TimerKind::Duration).with_value(value))
}

/// Engines refuse fractions and some refuse weeks, so those become whole numbers of smaller units.
fn iso(text: &str) -> Option<String> {
    let (number, unit) = text.trim().split_once(' ')?;
    let number = number.parse::<f64>().ok().filter(|number| (0.0..1e9).contains(number))?;
    let (first, factor) = match unit.trim_end_matches('s') {
        "year" => (0, 1),
        "month" => (1, 1),
        "week" => (2, 7),
        "day" => (2, 1),
        "hour" => (3, 1),
        "minute" => (4, 1),
        "second" => (5, 1),
        _ => return None,
    };
    let mut hundredths = (number * 100.0).round() as u64 * factor;
    let mut iso = "P".to_owned();
    for (at, (letter, size)) in PARTS.into_iter().enumerate().skip(first) {
        if at > first {
            hundredths = hundredths % 100 * size;
        }
        if hundredths >= 100 {
            let opens_time = at >= FIRST_OF_TIME && !iso.contains('T');
            iso += &format!("{}{}{letter}", if opens_time { "T" } else { "" }, hundredths / 100);
        }
    }
    (iso.len() > 1).then_some(iso)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_length_of_time_becomes_whole_numbers_of_iso_units() {
        let value = |text| super::timer(text).and_then(|timer| timer.value);
        for (text, iso) in [
            ("1.5 hours", "PT1H30M"),
            ("0.25 hours", "PT15M"),
            ("48 hours", "PT48H"),
            ("1 day", "P1D"),
            ("2.5 days", "P2DT12H"),
            ("2 weeks", "P14D"),
            ("1.5 years", "P1Y6M"),
            ("90 seconds", "PT90S"),
            ("PT2H", "PT2H"),
        ] {
            assert_eq!(value(text).as_deref(), Some(iso));
        }
        assert_eq!(["Payment", "0 days", "3 boxes", "none"].map(value), [None, None, None, None]);
    }
}
