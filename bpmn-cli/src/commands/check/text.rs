//! A finding for people, in the style of a compiler's message.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use bpmn::ir::{Model, Problem, Severity};

use super::excerpt::Excerpt;
use crate::files;

pub(super) fn message(file: &Path, model: &Model, problem: &Problem, has_color: bool) -> String {
    let level = if problem.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(harmless(problem.message())).id(problem.rule());
    let path = harmless(&file.display().to_string());
    let steps: Vec<_> =
        problem.run().iter().zip(1..).map(|(step, number)| format!("{number}. {}", harmless(step.text()))).collect();
    let run = (!steps.is_empty()).then(|| Level::NOTE.with_name("run").message(steps.join("\n")));
    let hint = problem.hint().map(|hint| Level::HELP.message(harmless(hint)));
    let fixes = problem.fixes().iter().enumerate().map(|(index, fix)| {
        Level::HELP.with_name(if index == 0 { "fix" } else { "or" }).message(harmless(fix.title()))
    });
    let renderer = if has_color { Renderer::styled() } else { Renderer::plain() };
    let render = |group| renderer.render(&[Group::elements(group, run).elements(hint).elements(fixes)]);
    let Some((at, line)) = problem.position().and_then(|at| Some((at, model.source_line(at.line())?))) else {
        return render(title.element(Origin::path(&path)));
    };
    let Excerpt { text, tag } = Excerpt::of(line, at.column());
    let shown_column = text[..tag.start].chars().count() + 1;
    let snippet = Snippet::source(text).path(&path).line_start(at.line()).annotation(AnnotationKind::Primary.span(tag));
    // The renderer counts the column in the excerpt, which is not the file's once the line is cut.
    let place = |column: usize| format!("{path}:{}:{column}", at.line());
    render(title.element(snippet)).replacen(&place(shown_column), &place(at.column()), 1)
}

/// One line that cannot drive a terminal.
pub(super) fn harmless(text: &str) -> String {
    text.chars().map(files::harmless).collect()
}

#[cfg(test)]
mod tests {
    use bpmn::ir::{Fix, RunStep};

    use super::*;

    #[test]
    fn a_message_tells_the_run_and_each_alternative() {
        let xml =
            "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>\n\t<process id='p'/></definitions>";
        let model = bpmn::xml::read_str(xml).unwrap();
        let problem = Problem::new("own", Severity::Warning, model.find("p").unwrap(), "it is\nstuck")
            .with_hint("free it")
            .with_run(vec![RunStep::new("it starts", []), RunStep::new("it \u{1B}waits", [])])
            .with_fixes(vec![Fix::new("push"), Fix::new("pull")]);
        let expected = "warning[own]: it is stuck
 --> a.bpmn:2:2
  |
2 |  <process id='p'/></definitions>
  |  ^^^^^^^^^^^^^^^^^
  |
  = run: 1. it starts
         2. it \u{FFFD}waits
  = help: free it
  = fix: push
  = or: pull";
        assert_eq!(message(Path::new("a.bpmn"), &model, &problem, false), expected);
    }
}
