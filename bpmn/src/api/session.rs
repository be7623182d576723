//! Open diagrams by name, and the dispatch of requests to them.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::host::Line;
use super::options::OpenOptions;
#[cfg(feature = "project-requests")]
use super::project::ProjectCheck;
use super::request::{LEFT_OUT, Request};
use super::response::{Changes, Outcome, Proposal, Response};
use super::{Document, Error, ErrorKind, Host, Options, markers};
use crate::edit::{self, EditError, Editor, Operation, SchemaStyle, Tool};
use crate::engines::Engine;
use crate::ir::outline::Outline;
use crate::ir::{self, Extensions, json};
#[cfg(feature = "project-requests")]
use crate::project::FileDiff;
#[cfg(feature = "run-requests")]
use crate::tokens::Explorer;

/// Holds open diagrams under names that the caller picks, and answers JSON requests about them.
///
/// It is synchronous and does no input or output. For requests that need a language model, the application calls that
/// model itself and passes the replies in.
#[derive(Debug, Default)]
pub struct Session {
    options: Options,
    documents: HashMap<String, Document>,
    #[cfg(feature = "assistant")]
    turns: super::assistant::Turns,
}

impl Session {
    /// Creates a handler of JSON requests, with no diagram open yet. `options` are the default settings for each
    /// diagram, which the request that opens it may override.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Sets the `host` that runs the rules and extensions which a request names as `customRules` and `customExtensions`.
    #[must_use]
    pub fn with_host(mut self, host: impl Host + 'static) -> Self {
        self.options.host = Some(Line::new(host));
        self
    }

    /// Carries out one JSON `request`, such as to open or edit a diagram, and returns the JSON response;
    /// [`schema`](super::schema) describes both. A failure gives `{"error": …}` with the fields of an [`Error`], and
    /// leaves every diagram as it was.
    pub fn call(&mut self, request: &str) -> String {
        static SCHEMA: LazyLock<Value> = LazyLock::new(json::schema_of::<Request>);
        let response = json::parse(request).map_err(Error::from).and_then(|request| {
            ensure_built_in(request["method"].as_str().unwrap_or_default())?;
            self.respond(json::decode(&request, &SCHEMA)?)
        });
        let failure = self.options.host.as_ref().and_then(|host| host.failure().take());
        to_json(failure.map_or(response, |failure| Err(Error::new(ErrorKind::Refused, failure))))
    }

    /// Opens the BPMN file in `bytes` under the name `diagram`, keeping its character encoding for when it is saved,
    /// and returns a JSON response. `options` is a JSON object of settings for this diagram, as in the `open` request
    /// of [`call`](Self::call).
    pub fn open(&mut self, diagram: &str, bytes: &[u8], options: &str) -> String {
        let given = json::parse(options).and_then(|given| json::decode(&given, &json::schema_of::<OpenOptions>()));
        let read = |options: &Options| Ok(options.reader().read(bytes)?);
        to_json(given.map_err(Error::from).and_then(|given| self.insert(diagram, Some(given), read)))
    }

    /// Answers the request `replay` for a log in bytes, which may be gzipped or in another encoding than UTF-8. `options`
    /// is the request's `options` as JSON.
    #[cfg_attr(not(feature = "replay"), expect(unused_variables, reason = "the answer is that it is left out"))]
    pub fn replay(&self, diagram: &str, log: &[u8], options: &str, picture: bool) -> String {
        #[cfg(not(feature = "replay"))]
        return to_json(ensure_built_in("replay").map(|()| Response::Done {}));
        #[cfg(feature = "replay")]
        {
            let given =
                json::parse(options).and_then(|it| json::decode(&it, &json::schema_of::<super::ReplayOptions>()));
            let document = self.documents.get(diagram).ok_or_else(|| not_open(diagram));
            to_json(document.and_then(|document| super::replay::respond(document, log, given?, picture)))
        }
    }

    /// Returns the diagram that was opened under the name `diagram`, to work on it through Rust calls instead of JSON.
    ///
    /// # Errors
    /// If no open diagram has the name.
    pub fn document(&mut self, diagram: &str) -> Result<&mut Document, Error> {
        self.documents.get_mut(diagram).ok_or_else(|| not_open(diagram))
    }

    fn respond(&mut self, request: Request) -> Result<Response, Error> {
        let get = |diagram: &str| self.documents.get(diagram).ok_or_else(|| not_open(diagram));
        Ok(match request {
            Request::Open { diagram, xml, options } => {
                self.insert(&diagram, options, |options| Ok(options.reader().read_str(&xml)?))?
            }
            Request::Create { diagram, outline, options } => {
                let done = self.insert(&diagram, options, |options| {
                    let extensions = options.extensions();
                    Ok(crate::drawn(Outline::decode(outline.0, extensions)?.to_model(extensions)?, extensions)?)
                })?;
                let document = self.document(&diagram)?;
                if document.options.engine().is_some() {
                    document.finish()?;
                }
                done
            }
            Request::Close { diagram } => {
                self.documents.remove(&diagram);
                Response::Done {}
            }
            Request::Xml { diagram } => Response::Xml(crate::xml::write_string(get(&diagram)?.model())),
            Request::CanvasXml { diagram } => Response::Xml(get(&diagram)?.canvas_xml()?),
            Request::Carry { diagram, before, after, renamed } => {
                let renamed: Vec<_> = renamed.iter().flatten().map(|(old, new)| (old.as_str(), new.as_str())).collect();
                let document = self.document(&diagram)?;
                Response::Changes(Some(Changes::of(&document.carry(&before, &after, &renamed)?, document.model())))
            }
            Request::Engine { diagram } => {
                let document = get(&diagram)?;
                Response::Engine(document.options.engine().or_else(|| Engine::of(document.model())).map(Engine::name))
            }
            Request::HasDrawing { diagram } => Response::HasDrawing(get(&diagram)?.model().has_drawing()),
            Request::Outline { diagram } => {
                let (outline, notes) = get(&diagram)?.outline()?;
                Response::Outline { outline: Box::new(outline), notes }
            }
            Request::Brief { diagram, around, budget, settings } => {
                let brief = if settings == Some(true) { Document::brief_with_settings } else { Document::brief };
                let (text, notes) = brief(get(&diagram)?, &around.unwrap_or_default(), budget)?;
                Response::Brief { text, notes }
            }
            Request::Apply { diagram, operations, basis } => self.edit(&diagram, |document| {
                if basis.is_some_and(|basis| !document.has_basis(&basis)) {
                    return Err(EditError::Stale.into());
                }
                let batch = Operation::decode_batch(&operations.0, document.options.extensions())?;
                Ok(document.editor().apply(&batch)?)
            })?,
            Request::Propose { diagram, operations } => {
                let document = self.document(&diagram)?;
                let batch = Operation::decode_batch(&operations.0, document.options.extensions())?;
                Response::Proposal(Proposal::of(&document.editor().propose(batch)?))
            }
            Request::Undo { diagram } => self.step(&diagram, Editor::undo)?,
            Request::Redo { diagram } => self.step(&diagram, Editor::redo)?,
            Request::Check { diagram, fixes } => {
                let editor = self.document(&diagram)?.editor();
                Response::Problems(if fixes == Some(false) { editor.check() } else { editor.check_with_fixes() })
            }
            Request::FixAll { diagram } => self.edit(&diagram, |document| Ok(document.editor().fix_all()?.1))?,
            Request::Layout { diagram, only: None } => self.edit(&diagram, Document::lay_out)?,
            Request::Layout { diagram, only: Some(id) } => self.edit(&diagram, |it| it.lay_out_diagram(&id))?,
            Request::Diff { diagram, later } => {
                Response::Diff(edit::diff(get(&diagram)?.model(), get(&later)?.model()))
            }
            #[cfg(feature = "project-requests")]
            Request::DiffMarkdown { diagram, later, picture } => {
                let diff = FileDiff::of(&later, Some(get(&diagram)?.model()), Some(get(&later)?.model()));
                Response::Markdown(diff.markdown("", picture.as_deref()))
            }
            #[cfg(feature = "project-requests")]
            Request::Merge { diagram, sides } => {
                let (merge, options) = (sides.merge(&self.documents)?, get(&sides.ours)?.options.clone());
                // Read again, so that its problems have their positions.
                let model = options.reader().read(&crate::xml::write(merge.model()))?;
                self.documents.insert(diagram, Document::new(model, options));
                Response::Merge(Box::new(merge))
            }
            #[cfg(feature = "project-requests")]
            Request::CheckProject { project, baseline } => {
                Response::ProjectCheck(ProjectCheck::of(&project.project(&self.documents)?, baseline.as_deref())?)
            }
            #[cfg(feature = "project-requests")]
            Request::Find { project, query } => Response::Found(project.project(&self.documents)?.find(&query)?),
            #[cfg(feature = "project-requests")]
            Request::Refactor { project, change } => Response::Plan(project.project(&self.documents)?.plan(&change)?),
            #[cfg(all(feature = "project-requests", feature = "render"))]
            Request::Pages { project } => Response::Pages(project.project(&self.documents)?.pages()),
            #[cfg(all(feature = "project-requests", feature = "render"))]
            Request::MergeSvg { sides } => {
                let (merge, models) =
                    (sides.merge(&self.documents)?, sides.documents(&self.documents)?.map(Document::model));
                Response::Svg(crate::merge_picture(models, &merge, &get(&sides.ours)?.options.renderer())?.svg())
            }
            #[cfg(feature = "run-requests")]
            Request::Step { diagram, moves } => Response::State(get(&diagram)?.step(&moves.unwrap_or_default())?),
            #[cfg(feature = "run-requests")]
            Request::Neighbours { diagram, step } => {
                Response::Neighbours(Explorer::new(get(&diagram)?.model()).neighbours(&step)?)
            }
            #[cfg(feature = "run-requests")]
            Request::Relation { diagram, first, second } => {
                Response::Relation(Box::new(Explorer::new(get(&diagram)?.model()).relation(&first, &second)?))
            }
            #[cfg(feature = "run-requests")]
            Request::Paths { diagram } => Response::Paths(Explorer::new(get(&diagram)?.model()).paths()),
            #[cfg(all(feature = "run-requests", feature = "render"))]
            Request::StepSvg { diagram, moves } => {
                let document = get(&diagram)?;
                let state = document.step(&moves.unwrap_or_default())?;
                Response::Svg(crate::state_picture(document.model(), &state, &document.options.renderer())?.svg())
            }
            #[cfg(all(feature = "run-requests", feature = "render"))]
            Request::PathSvg { diagram, number } => {
                let (model, renderer) = (get(&diagram)?.model(), get(&diagram)?.options.renderer());
                let (paths, title) = (Explorer::new(model).paths(), format!("Path {number}"));
                Response::Svg(crate::path_picture(model, paths.numbered(number)?, &title, &renderer)?.svg())
            }
            #[cfg(feature = "replay")]
            Request::Replay { diagram, log, options, picture } => super::replay::respond(
                get(&diagram)?,
                log.as_bytes(),
                options.unwrap_or_default(),
                picture == Some(true),
            )?,
            Request::Markers { diagram } => Response::Markers(markers::of(get(&diagram)?)),
            Request::Schemas { options } => {
                Response::Schemas(schemas(self.options.clone().with_given(options.unwrap_or_default())?.extensions()))
            }
            #[cfg(feature = "render")]
            Request::Svg { diagram, around, highlight, only } => {
                let (around, highlight) = (around.unwrap_or_default(), highlight.unwrap_or_default());
                Response::Svg(get(&diagram)?.picture_of(only.as_deref(), &around, &highlight)?.svg())
            }
            #[cfg(feature = "render")]
            Request::DiffSvg { diagram, later } => {
                let (document, new) = (get(&diagram)?, get(&later)?.model());
                let diff = edit::diff(document.model(), new);
                Response::Svg(crate::diff_picture(document.model(), new, &diff, &document.options.renderer())?.svg())
            }
            #[cfg(feature = "agentic")]
            Request::Profile { diagram, id } => {
                Response::Profile(crate::agentic::AgenticElement::profile(&get(&diagram)?.model().find(&id)?))
            }
            #[cfg(feature = "agentic")]
            Request::Trust { diagram } => Response::Trust(super::agentic::trust(get(&diagram)?.model())),
            #[cfg(feature = "agentic")]
            Request::Compile { diagram, options } => {
                Response::Compiled(options.unwrap_or_default().compile(get(&diagram)?)?)
            }
            #[cfg(feature = "assistant")]
            Request::Ask { diagram, turn, question } => {
                Response::Events(self.turns.ask(turn, get(&diagram)?, question)?)
            }
            #[cfg(feature = "assistant")]
            Request::Resume { turn, input } => Response::Events(self.turns.resume(&turn, Some(input))?),
            #[cfg(feature = "assistant")]
            Request::Cancel { turn } => {
                self.turns.cancel(&turn);
                Response::Done {}
            }
            #[cfg(not(feature = "assistant"))]
            Request::Cancel { .. } => Response::Done {},
        })
    }

    fn insert(
        &mut self,
        diagram: &str,
        given: Option<OpenOptions>,
        read: impl FnOnce(&Options) -> Result<ir::Model, Error>,
    ) -> Result<Response, Error> {
        let options = self.options.clone().with_given(given.unwrap_or_default())?;
        self.documents.insert(diagram.to_owned(), Document::new(read(&options)?, options));
        Ok(Response::Done {})
    }

    fn edit(
        &mut self,
        diagram: &str,
        edit: impl FnOnce(&mut Document) -> Result<edit::Outcome, Error>,
    ) -> Result<Response, Error> {
        let document = self.document(diagram)?;
        Ok(Response::Outcome(Outcome::of(&edit(document)?, document.model())))
    }

    fn step(&mut self, diagram: &str, step: fn(&mut Editor) -> Option<ir::Changes>) -> Result<Response, Error> {
        let editor = self.document(diagram)?.editor();
        Ok(Response::Changes(step(editor).map(|changes| Changes::of(&changes, editor.model()))))
    }
}

pub(super) fn not_open(diagram: &str) -> Error {
    Error::new(ErrorKind::Malformed, format_args!("no diagram is open under the name `{diagram}`"))
}

fn ensure_built_in(method: &str) -> Result<(), Error> {
    let Some((feature, _)) = LEFT_OUT.iter().find(|(_, methods)| methods.contains(&method)) else { return Ok(()) };
    let cause = format!("this small build has no `{method}`; use a full one, which has the feature `{feature}`");
    Err(Error::new(ErrorKind::Malformed, cause))
}

fn schemas(extensions: &Extensions) -> Value {
    json!({
        "api": super::schema(extensions),
        "outline": Outline::schema(extensions),
        "operations": Operation::batch_schema(extensions),
        "extensions": extensions.iter().map(|extension| (extension.key(), extension.schema())).collect::<Value>(),
        "tools": Tool::all(SchemaStyle::Recursive, extensions),
    })
}

fn to_json(response: Result<Response, Error>) -> String {
    // Straight to text, since a `Value` would lose the order of keys in the schema for a language model.
    serde_json::to_string(&response.unwrap_or_else(Response::Error)).expect("a response has only strings as keys")
}
