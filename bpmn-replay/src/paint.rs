//! What to write on a diagram, the same for a picture and for a canvas.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Deviation, DeviationKind, Visits};

/// What an event log shows at one flow or step of a diagram.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Paint {
    id: String,
    /// A line or two: a flow's count and median wait, or a step's deviations.
    caption: String,
    /// A flow's count as a share of the commonest flow's. A step with deviations has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    share: Option<f64>,
}

impl Paint {
    /// Returns the id of the flow or step.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns a line or two to write at the element: a flow's count and median wait, or a step's deviations.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// Returns a flow's count as a share of the commonest flow's, or `None` for a step with deviations.
    pub fn share(&self) -> Option<f64> {
        self.share
    }
}

pub(crate) fn of(flows: &[Visits], deviations: &[Deviation]) -> Vec<Paint> {
    let mut steps = IndexMap::<_, [usize; 2]>::new();
    for deviation in deviations {
        for id in &deviation.elements {
            steps.entry(id).or_default()[usize::from(deviation.kind != DeviationKind::Skipped)] += deviation.count;
        }
    }
    let steps = steps.into_iter().map(|(id, counts)| {
        let lines = counts.into_iter().zip(["skipped", "unexpected"]).filter(|(count, _)| *count > 0);
        let lines: Vec<_> = lines.map(|(count, what)| format!("{count} {what}")).collect();
        Paint { id: id.clone(), caption: lines.join("\n"), share: None }
    });
    let most = flows.iter().map(Visits::count).max().unwrap_or(1) as f64;
    let flows = flows.iter().map(|Visits { id, count, waiting }| {
        let caption = waiting.as_ref().map_or(count.to_string(), |waiting| format!("{count}\n{waiting}"));
        Paint { id: id.clone(), caption, share: Some(*count as f64 / most) }
    });
    steps.chain(flows).collect()
}
