//! The requests that a session takes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::options::OpenOptions;
#[cfg(feature = "project-requests")]
use super::project::{MergeSides, ProjectFiles};
#[cfg(feature = "project-requests")]
use crate::project::{Change, Query};

/// A call to a session. `diagram` is the name under which the caller opened a diagram.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "method", deny_unknown_fields, rename_all = "camelCase")]
pub(super) enum Request {
    /// Reads BPMN XML, in place of any open diagram with that name. The response is `done`.
    Open { diagram: String, xml: String, options: Option<OpenOptions> },
    /// Opens a new diagram, built from an outline and drawn. If the options name an engine, it is made executable there,
    /// with placeholders for the settings that it lacks. The response is `done`.
    Create { diagram: String, outline: OutlineJson, options: Option<OpenOptions> },
    /// Drops a diagram and its undo history. The response is `done`, even if it was not open.
    Close { diagram: String },
    /// Returns the file as text, in the response `xml`.
    Xml { diagram: String },
    /// Returns the file as text that a strict canvas such as bpmn-js can read, in the response `xml`.
    CanvasXml { diagram: String },
    /// Takes over edits from a canvas, as one undo step: what differs between the XML that it wrote `before` and `after`
    /// them. `renamed` has the new id under each old one. The response is `changes`.
    Carry { diagram: String, before: String, after: String, renamed: Option<BTreeMap<String, String>> },
    /// Returns the engine that the options name or the file is for, in the response `engine`, which is null if there is none.
    Engine { diagram: String },
    /// Returns whether the file has a drawing, in the response `hasDrawing`.
    HasDrawing { diagram: String },
    /// Returns the diagram as nested JSON, in the response `outline`.
    Outline { diagram: String },
    /// Returns the diagram as compact text, in the response `brief`: all of it, or an excerpt of `budget` bytes
    /// around some elements. With `settings`, it shows what the engine reads from each element.
    Brief { diagram: String, around: Option<Vec<String>>, budget: Option<usize>, settings: Option<bool> },
    /// Applies a batch of operations as one undo step, all or nothing. With a proposal's `basis`, it fails as stale
    /// if the diagram has changed since. The response is `outcome`.
    Apply { diagram: String, operations: BatchJson, basis: Option<String> },
    /// Tries a batch of operations and keeps nothing. The response is `proposal`.
    Propose { diagram: String, operations: BatchJson },
    /// Takes back the last step. The response is `changes`, which is null if there was no step.
    Undo { diagram: String },
    /// Makes the last undone step again. The response is `changes`, which is null if there was no step.
    Redo { diagram: String },
    /// Returns all problems, in the response `problems`. Each has its fixes, unless `fixes` is false.
    Check { diagram: String, fixes: Option<bool> },
    /// Applies, as one undo step, each fix that has no alternative and needs no consent. The response is `outcome`.
    FixAll { diagram: String },
    /// Replaces the drawing with a new one, as one undo step. `only` limits that to one `BPMNDiagram`, given by its id or by
    /// that of what it shows. The response is `outcome`.
    Layout { diagram: String, only: Option<String> },
    /// Returns how the open diagram `later` differs from `diagram`, in the response `diff`.
    Diff { diagram: String, later: String },
    /// Returns the same as a section of Markdown, with the picture at the path `picture`, in the response `markdown`.
    #[cfg(feature = "project-requests")]
    DiffMarkdown { diagram: String, later: String, picture: Option<String> },
    /// Merges three open diagrams, and opens the result under the name `diagram`, with the options of ours. The response is
    /// `merge`.
    #[cfg(feature = "project-requests")]
    Merge { diagram: String, sides: MergeSides },
    /// Returns the problems of a project, but for those in the text of a `baseline`, in the response `projectCheck`.
    #[cfg(feature = "project-requests")]
    CheckProject { project: ProjectFiles, baseline: Option<String> },
    /// Returns the elements of a project that fit a query, in the response `found`.
    #[cfg(feature = "project-requests")]
    Find { project: ProjectFiles, query: Query },
    /// Works out a change across a project, and keeps nothing. The response is `plan`, with the text of each file to store.
    #[cfg(feature = "project-requests")]
    Refactor { project: ProjectFiles, change: Change },
    /// Returns a project's pages in HTML by their paths, in the response `pages`.
    #[cfg(all(feature = "project-requests", feature = "render"))]
    Pages { project: ProjectFiles },
    /// Draws the three sides of a merge with its conflicts marked, in the response `svg`.
    #[cfg(all(feature = "project-requests", feature = "render"))]
    MergeSvg { sides: MergeSides },
    /// Starts a run and takes `moves`: each a number from 1 among the moves possible then, or the id of a node or flow. The
    /// response is `state`.
    #[cfg(feature = "run-requests")]
    Step { diagram: String, moves: Option<Vec<String>> },
    /// Returns what can come before, after and beside the step with this id or label, in the response `neighbours`.
    #[cfg(feature = "run-requests")]
    Neighbours { diagram: String, step: String },
    /// Returns what is possible between two steps, in the response `relation`.
    #[cfg(feature = "run-requests")]
    Relation { diagram: String, first: String, second: String },
    /// Returns runs that together take every flow, in the response `paths`.
    #[cfg(feature = "run-requests")]
    Paths { diagram: String },
    /// Draws where a run stands after `moves`, in the response `svg`.
    #[cfg(all(feature = "run-requests", feature = "render"))]
    StepSvg { diagram: String, moves: Option<Vec<String>> },
    /// Draws the path with this number, counted from 1, in the response `svg`.
    #[cfg(all(feature = "run-requests", feature = "render"))]
    PathSvg { diagram: String, number: usize },
    /// Aligns the text of an event log in XES or CSV with the diagram. The response is `replay`, which has the painted
    /// diagram too if `picture` is true.
    #[cfg(feature = "replay")]
    Replay { diagram: String, log: String, options: Option<super::ReplayOptions>, picture: Option<bool> },
    /// Returns the extensions' markers, for a host that draws on its own canvas, in the response `markers`.
    Markers { diagram: String },
    /// Returns the JSON Schemas and the tool definitions, in the response `schemas`. `options` may add extensions.
    Schemas { options: Option<OpenOptions> },
    /// Draws the diagram, in the response `svg`: whole or around some elements, and with some highlighted. `only`
    /// picks a `BPMNDiagram`, as for `layout`.
    #[cfg(feature = "render")]
    Svg { diagram: String, around: Option<Vec<String>>, highlight: Option<Vec<String>>, only: Option<String> },
    /// Draws `diagram` above the open diagram `later` with the differences marked, in the response `svg`.
    #[cfg(feature = "render")]
    DiffSvg { diagram: String, later: String },
    /// Returns an element's agentic settings, in the response `profile`, which is null if it has none.
    #[cfg(feature = "agentic")]
    Profile { diagram: String, id: String },
    /// Returns how far the work of agents can be trusted at each node, in the response `trust`.
    #[cfg(feature = "agentic")]
    Trust { diagram: String },
    /// Turns an agentic diagram into plain executable BPMN, in the response `compiled`.
    #[cfg(feature = "agentic")]
    Compile { diagram: String, options: Option<super::agentic::CompileOptions> },
    /// Starts a request to the assistant under the name `turn`, on a copy of the diagram. The response is `events`.
    #[cfg(feature = "assistant")]
    Ask { diagram: String, turn: String, question: super::assistant::Question },
    /// Hands a waiting turn what its language model said. The response is `events`.
    #[cfg(feature = "assistant")]
    Resume { turn: String, input: super::assistant::ModelOutput },
    /// Drops a turn. The response is `done`, even if the turn had ended.
    Cancel {
        #[cfg_attr(not(feature = "assistant"), expect(dead_code, reason = "there are no turns to look it up in"))]
        turn: String,
    },
}

/// The methods that this build leaves out, with the features that bring them.
pub(super) const LEFT_OUT: &[(&str, &[&str])] = &[
    #[cfg(not(feature = "project-requests"))]
    ("project-requests", &["diffMarkdown", "merge", "mergeSvg", "checkProject", "find", "refactor", "pages"]),
    #[cfg(not(feature = "render"))]
    ("render", &["svg", "diffSvg", "mergeSvg", "pages", "stepSvg", "pathSvg"]),
    #[cfg(not(feature = "run-requests"))]
    ("run-requests", &["step", "neighbours", "relation", "paths", "stepSvg", "pathSvg"]),
    #[cfg(not(feature = "replay"))]
    ("replay", &["replay"]),
    #[cfg(not(feature = "agentic"))]
    ("agentic", &["profile", "trust", "compile"]),
    #[cfg(not(feature = "assistant"))]
    ("assistant", &["ask", "resume"]),
];

// The keys of these two depend on a diagram's extensions, so they are checked once the diagram is known. Only
// `api::schema` has the definitions that they refer to.

#[derive(Deserialize, JsonSchema)]
#[schemars(inline, extend("anyOf" = [{"$ref": "#/$defs/Outline"}, {"$ref": "#/$defs/Steps"}]))]
pub(super) struct OutlineJson(pub(super) Value);

#[derive(Deserialize, JsonSchema)]
#[schemars(inline, extend("$ref" = "#/$defs/Batch"))]
pub(super) struct BatchJson(pub(super) Value);
