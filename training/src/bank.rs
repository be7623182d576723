//! The examples to train on. In their files, `@` starts the outline of a diagram, `>` a request, and `<` the right reply.

use std::path::Path;

use bpmn::api::Options;
use bpmn::assistant::Assistant;
use bpmn::ir::outline::Outline;
use bpmn::ir::{Brief, Model};
use bpmn::llm::{Capabilities, Request, Scripted};

use crate::Fallible;

pub struct Diagram {
    pub model: Model,
    pub examples: Vec<Example>,
}

pub struct Example {
    pub request: String,
    pub reply: String,
}

pub fn read(path: &Path) -> Fallible<Vec<Diagram>> {
    let text = std::fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    let (options, mut diagrams, mut request) = (Options::new(), Vec::<Diagram>::new(), None);
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.is_empty()) {
        let fault = |cause: &dyn std::fmt::Display| format!("{}:{number}: {cause}", path.display());
        match (line.split_once(' '), diagrams.last_mut(), request.take()) {
            (Some(("@", outline)), _, None) => {
                let outline = Outline::parse(outline, options.extensions()).map_err(|cause| fault(&cause))?;
                let model = outline.to_model(options.extensions()).map_err(|cause| fault(&cause))?;
                diagrams.push(Diagram { model, examples: Vec::new() });
            }
            (Some((">", text)), Some(_), None) => request = Some(text.to_owned()),
            (Some(("<", reply)), Some(diagram), Some(request)) => {
                diagram.examples.push(Example { request, reply: reply.to_owned() });
            }
            _ => return Err(fault(&"expected a diagram, and then requests and replies in turn").into()),
        }
    }
    Ok(diagrams)
}

impl Diagram {
    pub fn brief(&self) -> Fallible<String> {
        Ok(Brief::by_labels(&self.model, Options::new().extensions())?.to_string())
    }

    /// Gives the assistant an example's reply. Returns what it asked the language model, and what came of the reply.
    pub fn play(&self, example: &Example) -> Fallible<(Request, String)> {
        let capabilities = Capabilities::default().with_schema(true).with_grammar(true).with_small_model(true);
        let new_process = r#"{"process": {"title": "", "start": "", "steps": [{"do": "Anew"}], "end": ""}}"#;
        let script = Scripted::new().with_capabilities(capabilities).with_text(&example.reply).with_text(new_process);
        let (assistant, mut editor) = (Assistant::new(script.clone()), Options::new().editor(self.model.clone()));
        let answer = pollster::block_on(assistant.with_attempts(1).request(&mut editor, &example.request).send())?;
        let outcome = match answer.proposal() {
            Some(proposal) => proposal.report().to_string(),
            None if example.reply.starts_with("Answer: ") || example.reply.contains("\"Missing: ") => {
                format!("{}\n", answer.text())
            }
            None => return Err(format!("nothing changed: {}", answer.text()).into()),
        };
        Ok((script.requests().remove(0), outcome))
    }
}

#[cfg(test)]
mod tests {
    use llguidance::api::TopLevelGrammar;
    use llguidance::toktrie::ApproximateTokEnv;
    use llguidance::{Matcher, ParserFactory};

    use super::*;

    fn bank() -> Vec<Diagram> {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/bank")).unwrap();
        let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        paths.sort();
        paths.iter().flat_map(|path| read(path).unwrap()).collect()
    }

    #[test]
    fn every_reply_in_the_bank_can_be_carried_out_and_the_first_of_each_diagram_fits_its_grammar() {
        let (diagrams, grammars) =
            (bank(), ParserFactory::new(&ApproximateTokEnv::single_byte_env(), Default::default(), &[]).unwrap());
        assert!(!diagrams.is_empty());
        for diagram in &diagrams {
            for (index, example) in diagram.examples.iter().enumerate() {
                let (request, _) = diagram.play(example).unwrap_or_else(|fault| panic!("{}: {fault}", example.request));
                if index == 0 {
                    let lark = TopLevelGrammar::from_lark(request.grammar().unwrap().lark().to_owned());
                    let mut matcher = Matcher::new(grammars.create_parser(lark));
                    let bytes: Vec<_> = example.reply.bytes().map(u32::from).collect();
                    assert!(
                        matcher.consume_tokens(&bytes).is_ok() && matcher.is_accepting().unwrap(),
                        "{}",
                        example.reply
                    );
                }
            }
        }
    }

    #[test]
    fn the_prompt_is_the_one_that_the_adapter_was_trained_on() {
        let diagram = bank().remove(0);
        let (request, _) = diagram.play(&diagram.examples[0]).unwrap();
        let fixed = request.messages()[..request.fixed_messages()].iter().map(|message| message.text());
        let prompt: String = request.system().map(str::to_owned).into_iter().chain(fixed).collect();
        assert_eq!(
            crc32fast::hash(prompt.as_bytes()),
            404_739_200,
            "train the adapter again, and then put the new number here"
        );
    }
}
