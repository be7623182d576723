//! Holds an event log against a BPMN model: which cases fit, how the others deviate, and how long each flow took.
//!
//! ```
//! use bpmn_replay::{LogReader, Replayer};
//!
//! let model = bpmn_xml::read_str(
//!     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="order">
//!          <task id="pack" name="Pack"/><task id="ship" name="Ship"/>
//!          <sequenceFlow id="packed" sourceRef="pack" targetRef="ship"/>
//!        </process></definitions>"#,
//! )?;
//! let csv = "case,activity,timestamp\n1,Pack,2026-03-02 09:00\n1,Ship,2026-03-02 11:00\n2,Ship,2026-03-03 08:00\n";
//! let log = LogReader::new().read(csv.as_bytes())?;
//!
//! let conformance = Replayer::new().replay(&model, &log)?;
//! assert_eq!((conformance.cases(), conformance.fitting_cases()), (2, 1));
//! assert_eq!(conformance.commonest_deviations()[0].text(), r#""Pack" was skipped"#);
//! assert_eq!(conformance.flows()[0].waiting().unwrap().median_seconds(), 7200.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each case gets an optimal alignment: a run of the model, by the rules of `bpmn-tokens`, with the fewest deviations. A
//! deviation is an event that the run cannot follow, or a task of the run that the case skipped. With the feature
//! `parallel`, the work is spread over all cores.

mod align;
mod conformance;
mod log;
mod matching;
mod paint;
mod replayer;
mod tally;
mod text;

pub use bpmn_ir as ir;
pub use conformance::{
    AlignedMove, AlignedMoveKind, Alignment, Conformance, Deviation, DeviationKind, Unmatched, Visits, Waiting,
};
pub use log::{DateOrder, Log, LogError, LogReader};
pub use paint::Paint;
pub use replayer::Replayer;
