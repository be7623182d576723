//! The icons and markers of the notation. Coordinates are in pixels at the element's default size, relative to the
//! glyph's centre.

use bpmn_ir::Kind;

use crate::pen::{Glyph, Style};

const HOLLOW: Style = Style::hollow(1.2);
const LINE: Style = Style::line(1.2);
const SOLID: Style = Style::solid(1.2);

const LETTER: &str = "M-9 -6.5h18v13h-18z";
const FLAP: &str = "M-9 -6.5L0 1L9 -6.5";
pub(super) const ENVELOPE: Glyph<'_> = &[(LETTER, HOLLOW), (FLAP, LINE)];
pub(super) const SHADED_ENVELOPE: Glyph<'_> = &[(LETTER, Style::shaded(1.2)), (FLAP, LINE)];
const SENT_ENVELOPE: Glyph<'_> = &[(LETTER, SOLID), (FLAP, Style::reversed(1.3))];

const CLOCK: Glyph<'_> = &[
    ("M-11 0a11 11 0 1 0 22 0a11 11 0 1 0 -22 0z", Style::hollow(1.6)),
    (
        "M0 -11v2.5M0 11v-2.5M-11 0h2.5M11 0h-2.5M5.5 -9.5l-1.2 2.1M9.5 -5.5l-2.1 1.2M9.5 5.5l-2.1 -1.2M5.5 9.5l-1.2 -2.1\
         M-5.5 -9.5l1.2 2.1M-9.5 -5.5l2.1 1.2M-9.5 5.5l2.1 -1.2M-5.5 9.5l1.2 -2.1",
        Style::line(0.9),
    ),
    ("M2 -6.5L0 0H5", Style::line(1.5)),
];
const CONDITION: Glyph<'_> = &[("M-7 -9h14v18h-14z", HOLLOW), ("M-4.5 -5.4h9M-4.5 -1.8h9M-4.5 1.8h9M-4.5 5.4h9", LINE)];
const PENTAGON: &str = "M0 -10.5L10 -3.2L6.2 8.5H-6.2L-10 -3.2z";
const PLUS: &str = "M-3 -10h6v7h7v6h-7v7h-6v-7h-7v-6h7z";
pub(super) const MULTIPLE: Glyph<'_> = &[(PENTAGON, HOLLOW)];
pub(super) const THROWN_MULTIPLE: Glyph<'_> = &[(PENTAGON, SOLID)];
pub(super) const PARALLEL_MULTIPLE: Glyph<'_> = &[(PLUS, HOLLOW)];

/// Returns the name and icon of an event definition. The icon is filled for a throwing event.
pub(super) fn trigger(kind: Kind, thrown: bool) -> Option<(&'static str, Glyph<'static>)> {
    macro_rules! outline {
        ($data:literal) => {
            if thrown { &[($data, SOLID)] } else { &[($data, HOLLOW)] }
        };
    }
    Some(match kind {
        Kind::MessageEventDefinition => ("message", if thrown { SENT_ENVELOPE } else { ENVELOPE }),
        Kind::TimerEventDefinition => ("timer", CLOCK),
        Kind::ConditionalEventDefinition => ("conditional", CONDITION),
        Kind::SignalEventDefinition => ("signal", outline!("M0 -10.5L9.3 6H-9.3z")),
        Kind::ErrorEventDefinition => ("error", outline!("M-8 8.5L-3.5 -8.5L2.8 0.5L8 -8.5L3.5 8.5L-2.8 -0.5z")),
        Kind::EscalationEventDefinition => ("escalation", outline!("M0 -10L7.5 8.5L0 2L-7.5 8.5z")),
        Kind::CompensateEventDefinition => ("compensation", outline!("M-11 0L-2 -6.5V6.5zM-2 0L7 -6.5V6.5z")),
        Kind::CancelEventDefinition => {
            ("cancel", outline!("M0 -3.6l5 -5l3.6 3.6l-5 5l5 5l-3.6 3.6l-5 -5l-5 5l-3.6 -3.6l5 -5l-5 -5l3.6 -3.6z"))
        }
        Kind::LinkEventDefinition => ("link", outline!("M-8.5 -3.5H2V-8L10 0L2 8V3.5H-8.5z")),
        Kind::TerminateEventDefinition => ("terminate", &[("M-10 0a10 10 0 1 0 20 0a10 10 0 1 0 -20 0z", SOLID)]),
        _ => return None,
    })
}

const PERSON: Glyph<'_> = &[
    ("M-8 9V5.5Q-8 1.5 -3 0.5h6Q8 1.5 8 5.5V9z", HOLLOW),
    ("M-4.2 -4.2a4.2 4.6 0 1 0 8.4 0a4.2 4.6 0 1 0 -8.4 0z", HOLLOW),
    ("M-4.2 -4.6a4.2 4.2 0 0 1 8.4 0Q0 -7.5 -4.2 -4.6z", SOLID),
    ("M-4.5 9V5.5M4.5 9V5.5", LINE),
];
const GEAR: Glyph<'_> = &[
    (
        "M-1.5 -9h3l0.4 2.6l1.3 0.5l2.1 -1.5l2.1 2.1l-1.5 2.1l0.5 1.3l2.6 0.4v3l-2.6 0.4l-0.5 1.3l1.5 2.1l-2.1 2.1\
         l-2.1 -1.5l-1.3 0.5l-0.4 2.6h-3l-0.4 -2.6l-1.3 -0.5l-2.1 1.5l-2.1 -2.1l1.5 -2.1l-0.5 -1.3l-2.6 -0.4v-3l2.6 -0.4\
         l0.5 -1.3l-1.5 -2.1l2.1 -2.1l2.1 1.5l1.3 -0.5z",
        HOLLOW,
    ),
    ("M-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0z", LINE),
];
const HAND: Glyph<'_> = &[
    (
        "M-9 -2.5L-4 -7.3q1.2 -0.9 2.4 -0.2t0 2.2L-3 -4H8.5a1.4 1.4 0 0 1 0 2.8H7.5a1.4 1.4 0 0 1 0 2.8H6.5\
         a1.4 1.4 0 0 1 0 2.8H4.5a1.3 1.3 0 0 1 0 2.6H-6q-3 0 -3 -3z",
        HOLLOW,
    ),
    ("M7.5 -1.2H0.5M6.5 1.6H0.5M4.5 4.4H0.5", Style::line(1.0)),
];
const SCROLL: Glyph<'_> = &[
    ("M-4 -8.5H8C0 -3 12 3 4 8.5H-8C0 3 -12 -3 -4 -8.5z", HOLLOW),
    ("M-3.8 -4.2h6.5M-3.2 0h6.5M-2.7 4.2h6.5", Style::line(1.0)),
];
const TABLE: Glyph<'_> =
    &[("M-9 -7h18v14h-18z", HOLLOW), ("M-9 -7h18v4h-18z", Style::shaded(1.2)), ("M-9 2h18M-4 -3v10", LINE)];

/// Returns the name and icon of a type of task.
pub(super) fn task(kind: Kind) -> Option<(&'static str, Glyph<'static>)> {
    Some(match kind {
        Kind::UserTask | Kind::GlobalUserTask => ("user", PERSON),
        Kind::ServiceTask => ("service", GEAR),
        Kind::SendTask => ("send", SENT_ENVELOPE),
        Kind::ReceiveTask => ("receive", ENVELOPE),
        Kind::ManualTask | Kind::GlobalManualTask => ("manual", HAND),
        Kind::ScriptTask | Kind::GlobalScriptTask => ("script", SCROLL),
        Kind::BusinessRuleTask | Kind::GlobalBusinessRuleTask => ("business-rule", TABLE),
        _ => return None,
    })
}

/// A named glyph for the row of markers at the bottom of a shape, 14 pixels square.
pub(super) type Marker = (&'static str, Glyph<'static>);

pub(super) const LOOP: Marker =
    ("loop", &[("M2.5 5.2A5.8 5.8 0 1 0 -3.6 4.6M-7 5L-3.4 4.9L-3.2 1.2", Style::line(1.5))]);
const UPRIGHT_BARS: Glyph<'_> = &[("M-5.5 -6h2v12h-2zM-1 -6h2v12h-2zM3.5 -6h2v12h-2z", Style::solid(0.0))];
pub(super) const PARALLEL: Marker = ("parallel", UPRIGHT_BARS);
pub(super) const COLLECTION: Marker = ("collection", UPRIGHT_BARS);
pub(super) const MULTIPLICITY: Marker = ("multiplicity", UPRIGHT_BARS);
pub(super) const SEQUENTIAL: Marker =
    ("sequential", &[("M-6 -5.5v2h12v-2zM-6 -1v2h12v-2zM-6 3.5v2h12v-2z", Style::solid(0.0))]);
pub(super) const COMPENSATION: Marker = ("compensation", &[("M-7 0L0 -5V5zM0 0L7 -5V5z", HOLLOW)]);
pub(super) const AD_HOC: Marker = ("ad-hoc", &[("M-6.5 2C-4 -5.5 -1.5 -1.5 0 0S4 5.5 6.5 -2", Style::line(2.0))]);
pub(super) const COLLAPSED: Marker =
    ("collapsed", &[("M-7 -7h14v14h-14z", HOLLOW), ("M-4 0h8M0 -4v8", Style::line(1.5))]);

const RING: &str = "M-14 0a14 14 0 1 0 28 0a14 14 0 1 0 -28 0z";
const INNER_RING: &str = "M-11.3 0a11.3 11.3 0 1 0 22.6 0a11.3 11.3 0 1 0 -22.6 0z";
const SMALL_PENTAGON: &str = "M0 -8L7.6 -2.5L4.7 6.5H-4.7L-7.6 -2.5z";
pub(super) const CROSS: Glyph<'_> = &[("M-7.5 -8.5L7.5 8.5M7.5 -8.5L-7.5 8.5", Style::line(4.0))];
pub(super) const BOLD_PLUS: Glyph<'_> = &[("M-12 0H12M0 -12V12", Style::line(4.5))];
pub(super) const BOLD_RING: Glyph<'_> = &[(INNER_RING, Style::line(2.8))];
pub(super) const ASTERISK: Glyph<'_> = &[("M-12 0H12M0 -12V12M-8.5 -8.5L8.5 8.5M8.5 -8.5L-8.5 8.5", Style::line(3.2))];
pub(super) const EVENT_CHOICE: Glyph<'_> =
    &[(RING, Style::line(1.0)), (INNER_RING, Style::line(1.0)), (SMALL_PENTAGON, Style::line(1.5))];
pub(super) const STARTING_CHOICE: Glyph<'_> = &[(RING, LINE), (PENTAGON, Style::line(1.5))];
pub(super) const STARTING_ALL: Glyph<'_> = &[(RING, LINE), (PLUS, LINE)];

const BLOCK_ARROW: &str = "M-6 -2.2H0.5V-5.5L6 0L0.5 5.5V2.2H-6z";
pub(super) const INPUT: Glyph<'_> = &[(BLOCK_ARROW, Style::hollow(1.0))];
pub(super) const OUTPUT: Glyph<'_> = &[(BLOCK_ARROW, Style::solid(1.0))];

// Glyphs for the ends of an edge have their origin at the end point, with the edge running to the right.
pub(super) const SOLID_HEAD: Glyph<'_> = &[("M-1 0L-11 -4.5V4.5z", SOLID)];
pub(super) const HOLLOW_HEAD: Glyph<'_> = &[("M-1 0L-11 -5V5z", HOLLOW)];
pub(super) const OPEN_HEAD: Glyph<'_> = &[("M-10 -5L-1 0L-10 5", Style::line(1.5))];
pub(super) const DOT: Glyph<'_> = &[("M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0z", HOLLOW)];
pub(super) const DIAMOND: Glyph<'_> = &[("M0 0L8 -4.5L16 0L8 4.5z", HOLLOW)];
pub(super) const SLASH: Glyph<'_> = &[("M7 -5L13 5", Style::line(1.6))];
