//! Static pages for business readers: a list of the diagrams, and a page for each.

use std::collections::{BTreeMap, HashMap, HashSet};

use quick_xml::escape::escape;

use super::find::lanes;
use super::links::{Link, links};
use super::{Project, Role, SymbolKind, url_path};
use crate::api::Options;
use crate::ir::text::one_line;
use crate::ir::{Annotation, Element, Event, FlowNode, Kind, Model};

const STYLE: &str = include_str!("pages.css");
const INDEX: &str = "index.html";
/// A picture is shrunk to fit the page down to this share of its size. Beyond that it scrolls.
const LEAST_SCALE: f64 = 0.6;

/// The links of all files, and of those the ones with each name.
struct Site<'p> {
    by_element: HashMap<Element<'p>, Vec<&'p Link<'p>>>,
    by_name: HashMap<(SymbolKind, &'p str), Vec<(&'p str, &'p Link<'p>)>>,
}

impl Project {
    /// Returns pages in HTML by their paths: `index.html`, and for each diagram its name with `.html` added. They need no
    /// script, server or other file.
    pub fn pages(&self) -> BTreeMap<String, String> {
        let all: Vec<_> = self.diagrams().map(|(file, model)| (file, links(model))).collect();
        let mut site = Site { by_element: HashMap::new(), by_name: HashMap::new() };
        for (file, link) in all.iter().flat_map(|(file, links)| links.iter().map(move |link| (*file, link))) {
            site.by_element.entry(link.element).or_default().push(link);
            site.by_name.entry((link.kind, &link.name)).or_default().push((file, link));
        }
        let page = |(file, (model, options)): (&String, _)| (format!("{file}.html"), site.page(file, model, options));
        let mut pages: BTreeMap<_, _> =
            self.diagrams.iter().map(|(file, (model, options))| page((file, (model, options)))).collect();
        pages.insert(INDEX.to_owned(), self.list());
        pages
    }

    fn list(&self) -> String {
        let row = |(file, model): (&str, &Model)| {
            let about = model.processes().find_map(|process| process.documentation()).unwrap_or_default();
            let about = about.trim().lines().next().unwrap_or_default();
            let link = format!("<a href=\"{}.html\">{}</a>", url_path(file), escape(title(file, model)));
            format!("<tr><th>{link}</th><td>{}</td><td class=\"quiet\">{}</td></tr>\n", escape(about), escape(file))
        };
        let rows: String = self.diagrams().map(row).collect();
        let missing: String = self
            .unreadable
            .keys()
            .map(|file| format!("<p class=\"quiet\">{} could not be read.</p>\n", escape(file)))
            .collect();
        let head = "<tr><th>Diagram</th><th>About</th><th>File</th></tr>";
        document("Processes", &format!("<h1>Processes</h1>\n<table><thead>{head}</thead>\n{rows}</table>\n{missing}"))
    }
}

impl<'p> Site<'p> {
    fn page(&self, file: &str, model: &'p Model, options: &Options) -> String {
        let (title, up) = (title(file, model), "../".repeat(file.matches('/').count()));
        let mut body = format!(
            "<nav><a href=\"{up}{INDEX}\">All processes</a> · {}</nav>\n<h1>{}</h1>\n",
            escape(file),
            escape(&title)
        );
        body += &pictures(model, options);
        let has_several = model.processes().nth(1).is_some();
        for process in model.processes() {
            let (pool, process) = (process.pool().map(Element::from), process.element());
            let heading = if has_several { process_name(process) } else { "Steps".to_owned() };
            body += &format!("<h2 id=\"{}\">{}</h2>\n", anchor(process), escape(heading));
            body += &pool.into_iter().chain([process]).map(notes).collect::<String>();
            body += &self.relations(process, &up);
            let described =
                process.descendants().filter(|lane| lane.kind() == Kind::Lane && lane.documentation().is_some());
            body.extend(described.map(|lane| format!("<h3>{}</h3>\n{}", escape(name(lane)), notes(lane))));
            let scopes = process
                .descendants()
                .filter(|it| it.kind().is_scope() && it.children_as::<FlowNode<'_>>().next().is_some());
            for scope in scopes {
                if scope != process {
                    body += &format!("<h3>Inside <a href=\"#{}\">{}</a></h3>\n", anchor(scope), escape(name(scope)));
                }
                body += &self.steps(scope, &up);
            }
        }
        document(&title, &body)
    }

    fn steps(&self, scope: Element<'p>, up: &str) -> String {
        let nodes = in_flow_order(scope);
        let has_lanes = nodes.iter().any(|node| lanes(**node).next().is_some());
        let row = |node: &FlowNode<'p>| {
            let element = node.element();
            let lane = lanes(element).find_map(|lane| lane.label()).unwrap_or_default();
            let lane = if has_lanes { format!("<td>{}</td>", escape(lane)) } else { String::new() };
            let to = |node: FlowNode<'_>| format!("<a href=\"#{}\">{}</a>", anchor(*node), escape(name(*node)));
            let flows = node.outgoing().into_iter().filter_map(|flow| {
                let when = flow.label().map(one_line).or(flow.is_default().then(|| "otherwise".to_owned()));
                let when = when.or(flow.condition().map(|it| one_line(&it))).map(|it| format!("{}: ", escape(it)));
                Some(format!("<div>{}{}</div>", when.unwrap_or_default(), to(flow.target()?)))
            });
            let events = node
                .boundary_events()
                .filter_map(|event| event.cast())
                .map(|event| format!("<div>on {}</div>", to(event)));
            let (next, about) =
                (flows.chain(events).collect::<String>(), notes(element) + &self.relations(element, up));
            let kind = if element.label().is_some() {
                format!("<div class=\"quiet\">{}</div>", kind(element))
            } else {
                String::new()
            };
            format!(
                "<tr id=\"{}\"><th>{}{kind}</th>{lane}<td>{about}</td><td>{next}</td></tr>\n",
                anchor(element),
                escape(name(element))
            )
        };
        let (lane, rows) = (if has_lanes { "<th>Who</th>" } else { "" }, nodes.iter().map(row).collect::<String>());
        format!("<table><thead><tr><th>Step</th>{lane}<th>Details</th><th>Then</th></tr></thead>\n{rows}</table>\n")
    }

    /// What an element calls, sends and receives, with links to the other ends.
    fn relations(&self, element: Element<'p>, up: &str) -> String {
        let line = |link: &&Link<'p>| {
            let (words, joint, role) = match (link.role, link.kind) {
                (Role::Defines, SymbolKind::Process) => ("Called by", "", Role::Uses),
                (Role::Uses, SymbolKind::Process) => ("Calls", "", Role::Defines),
                (Role::Throws, SymbolKind::Message | SymbolKind::Signal) => ("Sends", " to ", Role::Catches),
                (Role::Catches, SymbolKind::Message | SymbolKind::Signal) => ("Waits for", " from ", Role::Throws),
                (Role::Uses, SymbolKind::Decision) => {
                    return Some(format!("<div>Decision: {}</div>", escape(&*link.name)));
                }
                _ => return None,
            };
            let namespace = |it: &Link<'p>| it.element.model().root().attribute("targetNamespace").map(str::trim);
            let fits = |other: &Link<'p>| {
                other.role == role
                    && [(*link, other), (other, *link)]
                        .iter()
                        .all(|(call, it)| call.namespace.is_none() || call.namespace == namespace(it))
            };
            let others =
                self.by_name.get(&(link.kind, &link.name)).into_iter().flatten().filter(|(_, other)| fits(other));
            let others = others.map(|(file, other)| {
                let process = std::iter::once(other.element)
                    .chain(other.element.ancestors())
                    .find(|it| it.kind() == Kind::Process);
                let name = process.map_or_else(|| name(other.element), process_name);
                format!("<a href=\"{up}{}.html#{}\">{}</a>", url_path(file), anchor(other.element), escape(name))
            });
            let (others, own) = (others.collect::<Vec<_>>().join(", "), format!("“{}”", escape(&*link.name)));
            match (others.is_empty(), joint) {
                (true, _) if link.role == Role::Defines => None,
                (true, _) => Some(format!("<div>{words} {own}</div>")),
                (false, "") => Some(format!("<div>{words} {others}</div>")),
                (false, _) => Some(format!("<div>{words} {own}{joint}{others}</div>")),
            }
        };
        self.by_element.get(&element).into_iter().flatten().filter_map(line).collect()
    }
}

fn document(title: &str, body: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n{body}</html>\n",
        escape(title)
    )
}

fn pictures(model: &Model, options: &Options) -> String {
    let Ok(model) = crate::drawn(model.clone(), options.extensions()) else { return String::new() };
    let figure = |(diagram, number): (crate::ir::Diagram<'_>, u32)| {
        let key =
            diagram.id().filter(|id| model.with_id(id).nth(1).is_none()).map_or(number.to_string(), str::to_owned);
        diagram.shapes().next()?;
        let picture = options.renderer().with_diagram(key).render(&model).ok()?;
        let caption = diagram.subject().filter(|it| it.kind().is_sub_process());
        let caption =
            caption.map(|it| format!("<figcaption>Inside {}</figcaption>", escape(name(it)))).unwrap_or_default();
        let (svg, (width, _)) = (picture.svg(), picture.size());
        let svg = &svg[svg.find("<svg")?..];
        Some(format!("<figure>{caption}<div style=\"min-width:{:.0}px\">{svg}</div></figure>\n", width * LEAST_SCALE))
    };
    model.diagrams().zip(1..).filter_map(figure).collect()
}

/// An element's documentation and annotations.
fn notes(element: Element<'_>) -> String {
    let ends = element.associations().flat_map(|association| [association.source(), association.target()]).flatten();
    let annotations = ends.filter_map(Element::cast::<Annotation<'_>>).map(|it| it.text());
    let texts = element.children_of(Kind::Documentation).map(Element::text).chain(annotations);
    texts
        .filter(|text| !text.trim().is_empty())
        .map(|text| format!("<p dir=\"auto\">{}</p>", escape(text.trim())))
        .collect()
}

fn title(file: &str, model: &Model) -> String {
    let pools = model.pools().filter(|pool| pool.process().is_some()).filter_map(|pool| pool.label());
    let label =
        model.processes().find_map(|process| process.label()).or(model.root().label()).or(pools.into_iter().next());
    label.map_or_else(|| file.rsplit('/').next().unwrap_or(file).trim_end_matches(".bpmn").to_owned(), one_line)
}

fn process_name(process: Element<'_>) -> String {
    let pool = process.cast().and_then(crate::ir::Process::pool).and_then(|pool| pool.label());
    one_line(process.label().or(pool).or(process.id()).unwrap_or("Process"))
}

fn name(element: Element<'_>) -> String {
    element.label().map_or_else(|| kind(element), one_line)
}

/// An element's type, with an event's trigger.
fn kind(element: Element<'_>) -> String {
    let trigger = element.cast::<Event<'_>>().and_then(|event| event.triggers().next());
    let trigger = trigger.map(|it| it.kind().to_string().replace("event definition", "")).unwrap_or_default();
    format!("{trigger}{}", element.kind())
}

fn anchor(element: Element<'_>) -> String {
    format!("id-{}", url_path(&element.address().unwrap_or_default()).replace('%', "."))
}

/// The nodes of a scope, each after those that lead to it, except in a loop. Branches stay together.
fn in_flow_order(scope: Element<'_>) -> Vec<FlowNode<'_>> {
    let nodes: Vec<FlowNode<'_>> = scope.children_as().collect();
    let is_first = |node: &&FlowNode<'_>| node.incoming().is_empty() && node.kind() != Kind::BoundaryEvent;
    let starts =
        nodes.iter().filter(|node| node.kind() == Kind::StartEvent).chain(nodes.iter().filter(is_first)).chain(&nodes);
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    for &start in starts {
        let (mut open, first) = (vec![(start, false)], order.len());
        while let Some((node, is_done)) = open.pop() {
            if is_done {
                order.push(node);
            } else if seen.insert(node.handle()) {
                open.push((node, true));
                let next = node.outgoing().into_iter().filter_map(|flow| flow.target());
                open.extend(
                    next.chain(node.boundary_events().filter_map(|event| event.cast())).map(|next| (next, false)),
                );
            }
        }
        order[first..].reverse();
    }
    order
}
