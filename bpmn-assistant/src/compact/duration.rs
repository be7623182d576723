//! Lengths of time, which the language model writes as a number and a unit, whatever the request's language.

use bpmn_ir::TimerKind;
use bpmn_ir::outline::Timer;

/// What the language model may write for a length of time.
pub(super) const PATTERN: &str = r"[0-9]{1,4}(\.[0-9]{1,2})? (second|minute|hour|day|week|month|year)s?";

/// Each part of an ISO 8601 duration, with how many of it make the part before it.
const PARTS: [(char, u64); 6] = [('Y', 1), ('M', 12), ('D', 30), ('H', 24), ('M', 60), ('S', 60)];
const FIRST_OF_TIME: usize = 3;
/// Each unit, with the index of its part and how many of that it is.
const UNITS: [(&str, usize, u64); 7] = [
    ("year", 0, 1),
    ("month", 1, 1),
    ("week", 2, 7),
    ("day", 2, 1),
    ("hour", 3, 1),
    ("minute", 4, 1),
    ("second", 5, 1),
];

/// The timer for a text that is just a length of time: "1.5 hours", or a duration in ISO 8601.
pub(super) fn timer(text: &str) -> Option<Timer> {
    let is_iso = text.starts_with('P')
        && text.contains(|letter: char| letter.is_ascii_digit())
        && text[1..].chars().all(|letter| letter.is_ascii_digit() || "YMWDTHS".contains(letter));
    let value = if is_iso { text.to_owned() } else { iso(text)? };
    Some(Timer::default().with_kind(TimerKind::Duration).with_value(value))
}

/// The timer for the first length of time among a label's words.
pub(super) fn within(label: &str) -> Option<Timer> {
    label.split_whitespace().collect::<Vec<_>>().windows(2).find_map(|pair| timer(&pair.join(" ")))
}

/// The timer that goes with a new label, if `old` stated the duration `time` and the new one states another.
pub(super) fn renamed(old: &str, time: &str, new: &str) -> Option<Timer> {
    // In any language, a label that changes only its number keeps its unit.
    let same_unit = || {
        let (from, to) = (number(old)?, number(new)?);
        let has_unit = !old.trim_end().ends_with(from);
        let has_only_that = has_unit && time.matches(char::is_numeric).collect::<String>() == from;
        timer(&time.replacen(from, to, 1)).filter(|_| has_only_that && old.replacen(from, to, 1) == new)
    };
    let stated = within(old).filter(|stated| stated.value.as_deref() == Some(time));
    stated.and_then(|stated| within(new).filter(|timer| *timer != stated)).or_else(same_unit)
}

/// The label for a timer that now waits for `new`, if `label` states the duration `time` that it had.
pub(super) fn relabelled(label: &str, time: &str, new: &str) -> Option<String> {
    let (from, (to, unit)) = (number(label)?, new.split_once(' ')?);
    let means_time = |unit: &str| iso(&format!("{from} {unit}")).as_deref() == Some(time);
    let mut after = label.split_whitespace().skip_while(|word| *word != from).skip(1);
    let old_unit = after.next()?;
    if means_time(unit) {
        return Some(label.replacen(from, to, 1));
    }
    // In a longer label the unit may be several words, as in "3 business days".
    let is_time = means_time(old_unit) || after.next().is_none() && UNITS.iter().any(|(unit, ..)| means_time(unit));
    is_time.then(|| label.replacen(&format!("{from} {old_unit}"), new, 1))
}

fn number(label: &str) -> Option<&str> {
    label
        .split_whitespace()
        .find(|word| word.starts_with(|it: char| it.is_ascii_digit()) && word.parse::<f64>().is_ok())
}

/// Engines refuse fractions and some refuse weeks, so those become whole numbers of smaller units.
fn iso(text: &str) -> Option<String> {
    let (number, unit) = text.trim().split_once(' ')?;
    let number = number.parse::<f64>().ok().filter(|number| (0.0..1e9).contains(number))?;
    let (_, first, factor) = UNITS.into_iter().find(|(name, ..)| *name == unit.trim_end_matches('s'))?;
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

    #[test]
    fn a_label_and_its_timer_stay_in_step() {
        let renamed = |old, new| super::renamed(old, "P3D", new).and_then(|timer| timer.value);
        assert_eq!(renamed("3 Tage", "5 Tage").as_deref(), Some("P5D"));
        assert_eq!(renamed("Wait 3 days", "Wait 2 hours").as_deref(), Some("PT2H"));
        assert_eq!([renamed("Reminder 3", "Reminder 4"), renamed("3 Tage", "Frist")], [None, None]);
        assert_eq!(renamed("Late", "Wait 2 hours"), None);

        let relabelled = |label, new| super::relabelled(label, "P3D", new);
        assert_eq!(relabelled("nach 3 Tagen", "5 days").as_deref(), Some("nach 5 Tagen"));
        assert_eq!(relabelled("Wait 3 days", "2 hours").as_deref(), Some("Wait 2 hours"));
        assert_eq!([relabelled("Reminder 3", "5 days"), relabelled("Wait 3 business days", "2 hours")], [None, None]);
    }
}
