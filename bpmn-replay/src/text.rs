//! A conformance as a report for a person.

use std::fmt;

use indexmap::IndexSet;

use crate::{Conformance, Waiting};

const MOST_DEVIATIONS: usize = 10;
const MOST_WAITS: usize = 5;
const MOST_UNMATCHED: usize = 20;

impl Conformance {
    /// Returns one line that says how many cases fit, deviate and are undecided.
    pub fn headline(&self) -> String {
        let mut line = format!("{} of {} fit", self.fitting_cases, counted(self.cases, "case"));
        let deviating = self.cases - self.fitting_cases - self.undecided_cases;
        if deviating > 0 {
            line += &format!("; {} in {}", counted(self.deviations, "deviation"), counted(deviating, "case"));
        }
        if self.undecided_cases > 0 {
            line += &format!("; {} undecided", self.undecided_cases);
        }
        line
    }
}

impl fmt::Display for Conformance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "{} ({}, {})",
            self.headline(),
            counted(self.events, "event"),
            counted(self.variants, "variant")
        )?;

        let deviations = self.commonest_deviations.iter().map(|it| {
            let (times, cases) = (counted(it.count, "time"), counted(it.cases, "case"));
            let how = if it.cases > it.examples.len() { ", such as" } else { ":" };
            format!("{}: {times}, in {cases}{how} {}", it.text, it.examples.join(", "))
        });
        section(out, "Deviations", deviations, MOST_DEVIATIONS)?;

        let unmatched = self.unmatched.iter().map(|it| {
            let nearest: Vec<_> = it.nearest.iter().map(|label| format!("\"{label}\"")).collect();
            let nearest = if nearest.is_empty() { String::new() } else { format!("; nearest: {}", nearest.join(", ")) };
            format!("\"{}\", {}{nearest}", bpmn_ir::text::one_line(&it.activity), counted(it.events, "event"))
        });
        section(out, "Activities that match no step, and can be mapped or ignored", unmatched, MOST_UNMATCHED)?;

        let mut waits: Vec<_> =
            self.flows.iter().filter_map(|flow| Some((flow.waiting.as_ref()?, flow.count))).collect();
        waits.sort_by(|one, other| other.0.median_seconds.total_cmp(&one.0.median_seconds));
        // The flows through a row of gateways all lie between the same two steps.
        let mut told = IndexSet::new();
        waits.retain(|(waiting, _)| waiting.median_seconds > 0.0 && told.insert(&waiting.between));
        let waits = waits
            .iter()
            .take(MOST_WAITS)
            .map(|(it, count)| format!("{it} {}, {}", it.between, counted(*count, "time")));
        section(out, "Longest waits, by their medians", waits, MOST_WAITS)?;

        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [("d", 86_400.0), ("h", 3600.0), ("min", 60.0)];
        let (unit, seconds) =
            units.into_iter().find(|(_, seconds)| self.median_seconds >= *seconds).unwrap_or(("s", 1.0));
        let amount = self.median_seconds / seconds;
        write!(out, "{} {unit}", if amount < 10.0 { (amount * 10.0).round() / 10.0 } else { amount.round() })
    }
}

fn section(
    out: &mut fmt::Formatter<'_>,
    title: &str,
    lines: impl ExactSizeIterator<Item = String>,
    most: usize,
) -> fmt::Result {
    let count = lines.len();
    if count > 0 {
        writeln!(out, "\n{title}:")?;
    }
    lines.take(most).try_for_each(|line| writeln!(out, "  {line}"))?;
    if count > most { writeln!(out, "  and {} more", count - most) } else { Ok(()) }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
