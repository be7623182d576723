//! The tools that show what a process does.

use std::fmt::Display;
use std::path::Path;

use bpmn::api::Document;
use bpmn::render::{Picture, RenderError};
use bpmn::tokens::Explorer;
use rmcp::model::ContentBlock;

use super::folders::Folders;
use super::project::decode;
use super::tools::{Arguments, BUDGET, image};
use crate::commands::replay::replay;
use crate::failure::Failure;
use crate::limits::options;

pub(super) fn call(
    folders: &Folders,
    tool: &str,
    (path, document): (&Path, &Document),
    arguments: &Arguments,
) -> Result<ContentBlock, Failure> {
    let (model, renderer) = (document.model(), options().renderer());
    let answer = |text: &dyn Display, draw: &dyn Fn() -> Result<Picture, RenderError>| match arguments.picture {
        Some(true) => image(&draw().map_err(Failure::input)?),
        _ => Ok(words(text)),
    };
    match tool {
        "step" => {
            let state = document.step(arguments.moves.as_deref().unwrap_or_default())?;
            answer(&state, &|| bpmn::state_picture(model, &state, &renderer))
        }
        "order" => {
            let (explorer, step) = (Explorer::new(model), arguments.step.as_deref().unwrap_or_default());
            Ok(match &arguments.other {
                Some(other) => words(&explorer.relation(step, other).map_err(Failure::input)?),
                None => words(&explorer.neighbours(step).map_err(Failure::input)?),
            })
        }
        "paths" => {
            let paths = Explorer::new(model).paths();
            let Some(number) = arguments.draw else { return Ok(words(&paths)) };
            let path = paths.numbered(number).map_err(Failure::input)?;
            image(&bpmn::path_picture(model, path, &format!("Path {number}"), &renderer).map_err(Failure::input)?)
        }
        _ => {
            let log = folders.log(arguments.log.as_deref().unwrap_or_default())?;
            let given = if arguments.options.is_null() { Default::default() } else { decode(&arguments.options)? };
            let conformance = replay(document, path, &log, given)?;
            answer(&conformance, &|| bpmn::replay_picture(model, &conformance, &renderer))
        }
    }
}

fn words(text: &dyn Display) -> ContentBlock {
    let mut text = text.to_string();
    if text.len() > BUDGET {
        text.truncate(text.floor_char_boundary(BUDGET));
        text += "…\nThe rest is left out.";
    }
    ContentBlock::text(text)
}
