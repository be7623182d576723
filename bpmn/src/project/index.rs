//! What the files of a project define and catch, apart from their models.

use std::collections::{BTreeSet, HashMap};

use quick_xml::events::Event;

use super::links::{Link, file_name, links};
use super::{Role, SymbolKind};
use crate::api::{Error, ErrorKind};
use crate::ir::{Model, json};

/// What one file offers to the others: the processes, decisions and forms that it defines, and the messages, signals and
/// errors that it catches. It is small, so a host need not keep every model to build an [`Index`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exports {
    namespace: Option<String>,
    /// Each name, and whether it is a process that is marked as executable.
    names: BTreeSet<(SymbolKind, String, bool)>,
}

/// For each name, the files that define or catch it. Collect one from pairs of a file's name and its [`Exports`].
#[derive(Clone, Debug, Default)]
pub struct Index(HashMap<SymbolKind, HashMap<String, Vec<Provider>>>);

#[derive(Clone, Debug)]
pub(super) struct Provider {
    pub(super) file: String,
    namespace: Option<String>,
    pub(super) is_executable: bool,
}

impl Exports {
    /// Returns what a diagram offers.
    pub fn of(model: &Model) -> Self {
        let offers = |link: &Link<'_>| {
            link.role == Role::Catches || (link.role, link.kind) == (Role::Defines, SymbolKind::Process)
        };
        let name =
            |link: Link<'_>| (link.kind, link.name.into_owned(), link.element.flag("isExecutable") == Some(true));
        let namespace = model.root().attribute("targetNamespace").map(|namespace| namespace.trim().to_owned());
        Self { namespace, names: links(model).into_iter().filter(offers).map(name).collect() }
    }

    /// Returns what a decision or form file offers. A name that ends in `.form` is a form in JSON, with its id under `id` or
    /// `key`. Any other is DMN.
    ///
    /// # Errors
    /// If the bytes are not JSON or XML.
    pub fn of_resource(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let unreadable = |cause: &dyn std::fmt::Display| Error::new(ErrorKind::Unreadable, cause);
        let text = crate::xml::decode(bytes)?;
        let mut names = BTreeSet::new();
        if file.to_lowercase().ends_with(".form") {
            let form = json::parse(&text).map_err(|error| unreadable(&error))?;
            let id = form["id"].as_str().or(form["key"].as_str());
            // A form key names a form by its file.
            names
                .extend(id.into_iter().chain([file_name(file)]).map(|name| (SymbolKind::Form, name.to_owned(), false)));
            return Ok(Self { namespace: None, names });
        }
        let (mut reader, mut open, mut has_root) = (quick_xml::Reader::from_str(&text), 0, false);
        loop {
            let event = reader.read_event().map_err(|error| unreadable(&error))?;
            open += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
            match event {
                Event::Start(tag) | Event::Empty(tag) => {
                    has_root = true;
                    if ["decision", "decisionService"].contains(&tag.local_name().as_ref()) {
                        let id = tag.try_get_attribute("id").map_err(|error| unreadable(&error))?;
                        names.extend(id.map(|id| (SymbolKind::Decision, id.value.into_owned(), false)));
                    }
                }
                Event::Eof if has_root && open == 0 => return Ok(Self { namespace: None, names }),
                Event::Eof => return Err(unreadable(&"this is not XML, or it is cut off")),
                _ => {}
            }
        }
    }
}

impl Index {
    /// Iterates over the files that define a process, decision or form, or that catch a message, signal or error.
    pub fn files(&self, kind: SymbolKind, name: &str) -> impl Iterator<Item = &str> {
        self.providers(kind, name).iter().map(|provider| provider.file.as_str())
    }

    pub(super) fn providers(&self, kind: SymbolKind, name: &str) -> &[Provider] {
        self.0.get(&kind).and_then(|names| names.get(name)).map_or(&[], Vec::as_slice)
    }

    /// The files that a link in `file` leads to. A prefixed one leads only to another file of that namespace.
    pub(super) fn targets<'i>(&'i self, file: &'i str, link: &Link<'i>) -> impl Iterator<Item = &'i str> + use<'i> {
        let namespace = link.namespace;
        let fits = move |it: &&Provider| namespace.is_none() || it.namespace.as_deref() == namespace && it.file != file;
        self.providers(link.kind, &link.name).iter().filter(fits).map(|provider| provider.file.as_str())
    }

    /// The known name that a misspelt one most likely means.
    pub(super) fn nearest(&self, kind: SymbolKind, name: &str) -> Option<&str> {
        let names = self.0.get(&kind)?.keys().filter(|known| known.len().abs_diff(name.len()) < 3 && *known != name);
        let distances = names.map(|known| (strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase()), known));
        distances.filter(|(distance, _)| *distance <= (name.len() / 4).min(2)).min().map(|(_, known)| known.as_str())
    }
}

impl FromIterator<(String, Exports)> for Index {
    fn from_iter<I: IntoIterator<Item = (String, Exports)>>(files: I) -> Self {
        let mut index = Self::default();
        for (file, Exports { namespace, names }) in files {
            for (kind, name, is_executable) in names {
                let provider = Provider { file: file.clone(), namespace: namespace.clone(), is_executable };
                index.0.entry(kind).or_default().entry(name).or_default().push(provider);
            }
        }
        index
    }
}
