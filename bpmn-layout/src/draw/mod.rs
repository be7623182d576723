//! Makes a new drawing. Each phase has a module and an output type of its own.

mod flows;
mod groups;
mod index;
mod labels;
mod measure;
mod place;
mod sheet;
mod subjects;
mod survey;
mod write;

use bpmn_ir::{ModelError, Transaction};

pub(crate) fn draw(tx: &mut Transaction<'_>, spacing: f64) -> Result<(), ModelError> {
    let plans = subjects::choose(tx);
    let mut drawings = Vec::new();
    for plan in &plans {
        let sheet = survey::survey(tx.model(), plan);
        let sizes = measure::measure(tx, &sheet);
        let mut shapes = place::place(&sheet, &sizes, spacing);
        groups::enclose(&sheet, &mut shapes);
        let routes = flows::route(&sheet, &shapes);
        let labels = labels::place(&sheet, &sizes, &shapes, &routes);
        drawings.push(write::Drawing { plan, sheet, shapes, routes, labels });
    }
    write::write(tx, &drawings)
}
