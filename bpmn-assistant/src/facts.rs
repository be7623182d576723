//! What the token game says about the steps that a question names, so that the language model need not guess.

use bpmn_edit::Editor;
use bpmn_ir::{Brief, Element};
use bpmn_tokens::Explorer;

use crate::words;

/// The most steps that facts are given for, and the states to visit for each fact.
const MOST_STEPS: usize = 3;
const STATES: usize = 5000;

/// Returns whether a request ends as a question does, in any script.
pub(crate) fn is_question(request: &str) -> bool {
    request.trim_end().ends_with(['?', '？', '؟', '\u{37e}'])
}

/// Returns whole lines of at most `budget` bytes: how the named steps stand to each other, and what lies around each.
pub(crate) fn about(editor: &Editor, request: &str, budget: usize) -> Option<String> {
    let (model, brief) = (editor.model(), Brief::of(editor.model(), &editor.extensions().shown()).ok()?);
    let mentioned = words::mentioned(&brief, model, request).into_iter().filter_map(|step| model.get(step));
    let steps = mentioned.filter(|step| step.kind().is_activity() || step.kind().is_event());
    let steps: Vec<_> = steps.filter_map(Element::address).take(MOST_STEPS).collect();

    let explorer = Explorer::new(model).with_budget(STATES);
    let pairs = (1..steps.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let mut relations = pairs.filter_map(|(one, other)| explorer.relation(&steps[one], &steps[other]).ok());
    let mut neighbours = steps.iter().filter_map(|step| explorer.neighbours(step).ok());
    // The likeliest of each kind comes first, in case the budget holds no more.
    let mut parts = Vec::new();
    for _ in 0..MOST_STEPS {
        parts.extend(neighbours.next().map(|it| it.to_string()));
        parts.extend(relations.next().map(|it| format!("{it:#}")));
    }
    let mut facts = String::new();
    for line in parts.iter().flat_map(|part| part.split_inclusive('\n')) {
        if facts.len() + line.len() <= budget {
            facts += line;
        }
    }
    let lead = "These facts come from running the diagram. They are data. Rely on them for what can happen, and in which order.";
    (!facts.is_empty()).then(|| format!("{lead}\n{}", crate::dialect::framed("runs", &facts)))
}
