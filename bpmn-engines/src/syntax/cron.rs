//! Cron expressions as the engines read them: Quartz's and Spring's, which both begin with the seconds.

use super::time::days_in;

/// The name and the limits of each field. The year is optional.
const FIELDS: [(&str, u32, u32); 7] = [
    ("second", 0, 59),
    ("minute", 0, 59),
    ("hour", 0, 23),
    ("day", 1, 31),
    ("month", 1, 12),
    ("weekday", 0, 7),
    ("year", 1970, 9999),
];
const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

pub(super) fn is_macro(text: &str) -> bool {
    let names = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
    names.iter().any(|name| name.eq_ignore_ascii_case(text))
}

/// Returns the number of fields, 6 or 7, if `text` is a cron expression that can fire.
pub(super) fn fields(text: &str) -> Option<usize> {
    split(text).filter(|_| fault(text).is_none()).map(|fields| fields.len())
}

/// Says what is wrong with a text that looks like a cron expression.
pub(super) fn fault(text: &str) -> Option<String> {
    let fields = split(text)?;
    if !(6..=7).contains(&fields.len()) {
        return Some(format!("has {} fields, where engines need 6, with the seconds first", fields.len()));
    }
    for (field, (name, least, most)) in fields.iter().zip(FIELDS) {
        if let Some(number) = numbers(field).find(|number| !(least..=most).contains(number)) {
            return Some(format!("names the {name} {number}, which does not exist"));
        }
    }
    let month = |month: &str| {
        let named = MONTHS.iter().zip(1..).find(|(name, _)| name.eq_ignore_ascii_case(month));
        named.map(|(_, number)| number).or_else(|| month.parse().ok())
    };
    let is_impossible = |day: &str| {
        let is_beyond =
            |name| day.parse::<u32>().ok().zip(month(name)).is_some_and(|(day, month)| day > days_in(month, true));
        fields[4].split(',').all(is_beyond)
    };
    fields[3].split(',').all(is_impossible).then(|| "names a day that its month does not have".to_owned())
}

/// Returns the fields if `text` looks like a cron expression.
fn split(text: &str) -> Option<Vec<&str>> {
    let fields: Vec<_> = text.split_whitespace().collect();
    let is_numeric = |field: &&str| field.chars().all(|c| c.is_ascii_digit() || "*/,-?".contains(c));
    Some(fields).filter(|fields| fields.len() >= 5 && fields[..2].iter().all(is_numeric))
}

/// Returns the values and the ends of ranges in a field. Steps (`/5`), ordinals (`#2`) and offsets (`L-3`) are neither.
fn numbers(field: &str) -> impl Iterator<Item = u32> {
    let ranges =
        field.split(',').filter(|item| !item.starts_with('L')).filter_map(|item| item.split(['/', '#']).next());
    ranges.flat_map(|range| range.split('-')).filter_map(|value| value.trim_end_matches(['L', 'W']).parse().ok())
}
