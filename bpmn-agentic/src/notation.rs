//! The markers drawn on agentic elements, after section 4.4 of Ait et al.

use bpmn_ir::{Anchor, Decoration, Element, Kind, Point, text};

use crate::paths::mode_of_split;
use crate::team::{is_request, message_flows};
use crate::{Mode, Profile, Reflection, Role, Strategy};

const FONT: f64 = 10.0;

/// The height of a line of letters under a marker.
const LETTERS: f64 = 12.0;

pub(crate) fn decorations(element: Element<'_>, profile: &Profile) -> Vec<Decoration> {
    let mut marks = Vec::new();
    if element.kind() == Kind::Lane {
        let letters = match profile.role.clone().unwrap_or_default() {
            Role::Worker => "w".to_owned(),
            Role::Manager => "m".to_owned(),
            Role::Custom(role) => role.chars().take(5).collect(),
        };
        marks.extend(profile.trust.map(|trust| score(Anchor::Header, trust)));
        marks.push(lettered(Anchor::Header, (20.0, 20.0), &letters, |left| robot(left, 20.0)));
        return marks;
    }
    marks.push(Decoration::new(Anchor::TopLeft, 16.0, 16.0).with_path(robot(0.0, 16.0)));
    marks.extend(profile.trust.map(|trust| score(Anchor::TopRight, trust)));
    let merges = match element.cast() {
        Some(flow) => !is_request(flow, &message_flows(element.model())),
        None => profile.merges(),
    };
    if element.kind().is_activity() {
        marks.extend(profile.reflection.map(reflection));
        marks.extend(profile.mode.map(|mode| collaboration(Anchor::Bottom, mode)));
    } else if merges {
        let mode = || profile.mode.or_else(|| mode_of_split(element.cast()?));
        marks.push(merging(profile.strategy.unwrap_or_else(|| mode().unwrap_or(Mode::Voting).strategies()[0])));
    } else if element.kind().is_gateway() || element.kind() == Kind::MessageFlow {
        marks.push(collaboration(Anchor::BottomRight, profile.mode.unwrap_or(Mode::Voting)));
    }
    marks
}

fn score(anchor: Anchor, trust: u8) -> Decoration {
    let digits = trust.to_string();
    Decoration::new(anchor, text::width(&digits, FONT).ceil() + 2.0, LETTERS).with_text(digits)
}

/// A figure with letters under it. `figure` gets the x coordinate of its left side, and returns an SVG path.
fn lettered(anchor: Anchor, (width, height): (f64, f64), letters: &str, figure: impl Fn(f64) -> String) -> Decoration {
    let whole = width.max(text::width(letters, FONT).ceil());
    let middle = Point::new(whole / 2.0, height + LETTERS / 2.0);
    Decoration::new(anchor, whole, height + LETTERS)
        .with_path(figure((whole - width) / 2.0))
        .with_text_at(letters, middle)
}

fn circle(x: f64, y: f64, radius: f64) -> String {
    let across = 2.0 * radius;
    format!("M{:.2} {y}a{radius} {radius} 0 1 0 {across} 0a{radius} {radius} 0 1 0 -{across} 0", x - radius)
}

/// A rounded head with two eyes and an antenna, in a square.
fn robot(left: f64, size: f64) -> String {
    let (middle, brow) = (left + size / 2.0, size * 0.3125);
    let (wide, high) = (size - 6.0, size - brow - 5.0);
    let head = format!("M{} {brow}h{wide}q2 0 2 2v{high}q0 2 -2 2h-{wide}q-2 0 -2 -2v-{high}q0 -2 2 -2z", left + 3.0);
    let eyes = [-1.0, 1.0].map(|side| circle(middle + side * size * 0.1875, size * 0.59375, 0.625)).concat();
    format!("{head}M{middle} {brow}V2.5{}{eyes}", circle(middle, 1.75, 0.75))
}

/// Two mirrored trapezoids, with the letter in the left one.
fn reflection(reflection: Reflection) -> Decoration {
    let mirrors =
        Decoration::new(Anchor::Bottom, 26.0, 18.0).with_path("M1 0.5l10.5 4v9l-10.5 4zM25 0.5l-10.5 4v9l10.5 4z");
    mirrors.with_text_at(reflection.code(), Point::new(6.0, 8.5))
}

/// Three circles in a ring.
fn collaboration(anchor: Anchor, mode: Mode) -> Decoration {
    lettered(anchor, (20.0, 18.0), mode.code(), |left| {
        let heads = [(10.0, 3.5), (3.5, 14.0), (16.5, 14.0)].map(|(x, y)| circle(left + x, y, 2.75)).concat();
        format!("{heads}M{left} 0m6.8 4.6q-3.6 1.8 -3.6 6.2m13.6 0q0 -4.4 -3.6 -6.2m-7.2 11.4q4 2 8 0")
    })
}

/// Two arrows that point at each other, between two bars.
fn merging(strategy: Strategy) -> Decoration {
    lettered(Anchor::BottomRight, (22.0, 14.0), strategy.code(), |left| {
        format!("M{left} 0m1 1v12m0 -6h8.5m-3 -3l3 3l-3 3M{left} 0m21 1v12m0 -6h-8.5m3 -3l-3 3l3 3")
    })
}
