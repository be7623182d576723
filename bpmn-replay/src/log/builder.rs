//! Collects the events of a log as they are read, whatever its format.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::time::{Readings, Times};
use super::{Case, Log, LogError, LogReader};

/// One event as the file spells it.
#[derive(Default)]
pub(super) struct Event<'t> {
    pub(super) line: u64,
    pub(super) activity: &'t str,
    pub(super) time: Option<&'t str>,
    pub(super) lifecycle: &'t str,
}

pub(super) struct Builder<'r> {
    reader: &'r LogReader,
    activities: IndexSet<Box<str>, FxBuildHasher>,
    pub(super) cases: Vec<Case>,
    times: Times<'r>,
    /// The case, the place and the time of each event whose time is another if dates start with the month.
    month_first: Vec<(usize, usize, Option<i64>)>,
    lifecycles: IndexSet<String>,
    pub(super) notes: Vec<String>,
}

impl<'r> Builder<'r> {
    pub(super) fn new(reader: &'r LogReader) -> Self {
        let (activities, cases, month_first, lifecycles, notes) = Default::default();
        Self { reader, activities, cases, times: Times::new(reader), month_first, lifecycles, notes }
    }

    pub(super) fn new_case(&mut self, id: &str) -> usize {
        self.cases.push(Case { id: id.into(), trace: Vec::new(), times: Vec::new() });
        self.cases.len() - 1
    }

    pub(super) fn add(
        &mut self,
        case: usize,
        Event { line, activity, time, lifecycle }: Event<'_>,
    ) -> Result<(), LogError> {
        if !lifecycle.is_empty() {
            if !self.lifecycles.iter().any(|known| known.eq_ignore_ascii_case(lifecycle)) && self.lifecycles.len() < 8 {
                self.lifecycles.insert(lifecycle.to_owned());
            }
            if self.reader.lifecycle.as_ref().is_some_and(|wanted| !wanted.eq_ignore_ascii_case(lifecycle)) {
                return Ok(());
            }
        }
        let time = time.filter(|_| !self.reader.ignores_times);
        let Readings { day_first, month_first } =
            time.map(|it| self.times.read(it, line)).transpose()?.unwrap_or_default();
        if month_first != day_first {
            self.month_first.push((case, self.cases[case].trace.len(), month_first));
        }
        self.push(case, activity, day_first);
        Ok(())
    }

    pub(super) fn push(&mut self, case: usize, activity: &str, time: Option<i64>) {
        let known = self.activities.get_index_of(activity);
        let activity = known.unwrap_or_else(|| self.activities.insert_full(crate::matching::key(activity).into()).0);
        self.cases[case].trace.push(activity as u32);
        self.cases[case].times.push(time);
    }

    /// Settles what only the whole file can tell.
    pub(super) fn finish(mut self) -> Result<Log, LogError> {
        if self.times.starts_with_month()? {
            for &(case, event, time) in &self.month_first {
                self.cases[case].times[event] = time;
            }
        }
        self.notes
            .extend(self.times.assumption.take().map(|it| format!("{it}; if that is wrong, set the time format")));
        let has_times = self.cases.iter().any(|case| case.times.iter().any(Option::is_some));
        if let Some(name) = self
            .reader
            .time_column
            .as_ref()
            .filter(|_| !has_times && !self.activities.is_empty() && !self.reader.ignores_times)
        {
            return Err(LogError::new(format!("no event has the time `{name}`")));
        }
        let lifecycles = self.lifecycles.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        match &self.reader.lifecycle {
            None if self.lifecycles.len() > 1 => self.notes.push(format!(
                "events have the lifecycle transitions {lifecycles}, and each counts as a step; set the lifecycle to keep one kind"
            )),
            Some(_) if lifecycles.is_empty() => {
                return Err(LogError::new("no event has a `lifecycle:transition`, so none can be picked by it"));
            }
            Some(wanted) if self.activities.is_empty() => {
                return Err(LogError::new(format!("no event has the lifecycle transition `{wanted}`; there are {lifecycles}")));
            }
            _ => {}
        }
        Ok(self.into_log())
    }

    pub(super) fn into_log(self) -> Log {
        Log { activities: self.activities.into_iter().collect(), cases: self.cases, notes: self.notes }
    }
}
