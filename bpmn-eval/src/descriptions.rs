//! Suites of process descriptions, each with diagrams that people made of it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use bpmn_ir::{Check, FlowNode, Model, Severity};
use bpmn_llm::Provider;
use bpmn_validate::{Rules, Soundness, Verdict};
use serde::Serialize;

use crate::files::Reader;
use crate::{Comparison, EvalError, Record, Runner, Scores, Selection, Similarity, Summary};

const DESCRIPTION: &str = "description.txt";

/// A benchmark of how well a language model creates diagrams from text. Each test case is a description of a process,
/// with reference diagrams to score the result against.
#[derive(Debug)]
pub struct DescriptionSuite {
    cases: Vec<Case>,
    fingerprint: String,
}

#[derive(Debug)]
struct Case {
    id: String,
    description: String,
    references: Vec<Model>,
}

/// How similar the reference diagrams for the same process description in a [`DescriptionSuite`] are to one another, as
/// a baseline for a language model's scores. `Display` prints one line for each description, and one for the mean.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    cases: BTreeMap<String, Scores>,
    mean: Option<Scores>,
}

impl DescriptionSuite {
    /// Reads a benchmark of process descriptions from the folder `path`. Each subfolder that has a `description.txt` is
    /// a test case, and the `.bpmn` files in it are its reference diagrams. Test cases are sorted by name.
    ///
    /// # Errors
    /// [`EvalError::File`] if `path` has no such subfolder, or a file cannot be read.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, EvalError> {
        let (path, mut reader, mut cases) = (path.as_ref(), Reader::new(), Vec::new());
        for folder in entries(path)?.into_iter().filter(|folder| folder.join(DESCRIPTION).is_file()) {
            let description = reader.text(&folder.join(DESCRIPTION))?;
            let files = entries(&folder)?.into_iter().filter(|file| file.extension().is_some_and(|it| it == "bpmn"));
            let references = files.map(|file| reader.diagram(&file)).collect::<Result<_, _>>()?;
            cases.push(Case {
                id: folder.file_name().unwrap_or_default().to_string_lossy().into(),
                description,
                references,
            });
        }
        if cases.is_empty() {
            return Err(EvalError::file(path, format_args!("has no cases; give each a folder with a `{DESCRIPTION}`")));
        }
        Ok(Self { cases, fingerprint: reader.fingerprint() })
    }

    /// Scores the reference diagrams of each process description in `selection` against one another, matching labels by
    /// their word stems. This gives a baseline for a language model's scores on the same descriptions.
    ///
    /// # Errors
    /// [`EvalError::UnknownCase`] if the selection names a test case that this benchmark does not have.
    pub fn agreement(&self, selection: &Selection) -> Result<Agreement, EvalError> {
        let scored = selection.of(&self.cases, |case| &case.id)?.into_iter().filter_map(|case| {
            let pairs = case
                .pairs()
                .map(|(one, other)| Comparison::new(&case.references[one], &case.references[other]).score());
            Some((case.id.clone(), case.agreement(&pairs.collect::<Vec<_>>())?))
        });
        let cases: BTreeMap<_, _> = scored.collect();
        Ok(Agreement { mean: Scores::mean(cases.values().copied()), cases })
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, EvalError> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(|error| EvalError::file(folder, error))?;
    paths.sort();
    Ok(paths)
}

impl Case {
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.references.len()).flat_map(|one| (0..one).map(move |other| (one, other)))
    }

    /// Summarises the similarities of the [pairs](Self::pairs), as if each reference in turn were the model's result.
    fn agreement(&self, similarities: &[Similarity]) -> Option<Scores> {
        Scores::mean((0..self.references.len()).filter_map(|index| {
            let own = self.pairs().zip(similarities).filter(|((one, other), _)| [one, other].contains(&&index));
            Scores::of(&own.map(|(_, similarity)| *similarity).collect::<Vec<_>>())
        }))
        .map(Scores::mutual)
    }
}

impl Runner {
    /// Asks the language model for a diagram of each process description in `suite` that the runner's [`Selection`]
    /// includes, and scores it against that description's reference diagrams. A test case succeeds if its diagram has
    /// no validation errors and is sound (free of deadlocks and similar faults).
    ///
    /// Each result is appended to `results.jsonl` in `folder` and passed to `listener`. Cases that this file already
    /// has are not run again, but count in the summary.
    ///
    /// # Errors
    /// As for [`Runner::edits`], and [`EvalError::Matching`] if a language model that matches labels gives an unusable
    /// reply.
    pub async fn descriptions(
        &self,
        suite: &DescriptionSuite,
        folder: impl AsRef<Path>,
        mut listener: impl FnMut(&Record),
    ) -> Result<Summary, EvalError> {
        let cases = self.selection.of(&suite.cases, |case| &case.id)?;
        let mut journal = self.journal(folder.as_ref(), &suite.fingerprint)?;
        let matcher = self.matcher();
        let matcher = matcher.as_ref().map(|provider| provider as &dyn Provider);
        for case in &cases {
            if journal.has(&case.id) {
                continue;
            }
            let (mut record, result) = self.attempt(&case.id, &Model::new(), &case.description).await?;
            let result = result.filter(|result| result.all::<FlowNode>().next().is_some());
            judge(result.as_ref(), &mut record);
            if let Some(result) = &result {
                let pairs = case.references.iter().map(|reference| (result, reference));
                record.scores = Scores::of(&similarities(matcher, pairs.collect()).await?);
            }
            let pairs = case.pairs().map(|(one, other)| (&case.references[one], &case.references[other]));
            record.references = case.agreement(&similarities(matcher, pairs.collect()).await?);
            listener(journal.add(record, result.as_ref())?);
        }
        Ok(journal.summary(cases.iter().map(|case| case.id.as_str())))
    }
}

async fn similarities(
    matcher: Option<&dyn Provider>,
    pairs: Vec<(&Model, &Model)>,
) -> Result<Vec<Similarity>, EvalError> {
    let mut similarities = Vec::new();
    for (one, other) in pairs {
        similarities.push(match matcher {
            Some(provider) => Comparison::matched_by(provider, one, other).await?.score(),
            None => Comparison::new(one, other).score(),
        });
    }
    Ok(similarities)
}

fn judge(result: Option<&Model>, record: &mut Record) {
    let Some(result) = result else {
        (record.valid, record.sound) = (Some(false), Some(false));
        return record.conclude(Some("it made no diagram".into()));
    };
    let error = Rules::new().check(result).into_iter().find(|problem| problem.severity() == Severity::Error);
    let analysis = Soundness::new().analyze(result);
    let is_sound = analysis.verdict() == Verdict::Sound;
    (record.valid, record.sound) = (Some(error.is_none()), Some(is_sound));
    let fault = error.as_ref().or(analysis.problems().first()).map(|problem| problem.message().to_owned());
    record.conclude(fault.or_else(|| (!is_sound).then(|| "it is not known to be sound".into())));
}

impl Agreement {
    /// Returns how similar the reference diagrams for the same process description are to one another, averaged over
    /// the descriptions that have at least two. It is `None` if none has.
    pub fn mean(&self) -> Option<Scores> {
        self.mean
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cases.iter().try_for_each(|(id, scores)| writeln!(out, "{id}: {scores}"))?;
        match self.mean {
            Some(mean) => writeln!(out, "mean of {}: {mean}", self.cases.len()),
            None => writeln!(out, "no case has more than one reference"),
        }
    }
}
