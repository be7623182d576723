//! Renders BPMN 2.0 diagrams in the standard notation: as SVG, and as PNG with the feature `png`.
//!
//! ```
//! use bpmn_ir::{Bounds, Kind, Model};
//! use bpmn_render::{Color, Highlight, Renderer};
//!
//! let mut model = Model::new();
//! let mut tx = model.transaction();
//! let process = tx.add(tx.model().root().handle(), Kind::Process)?;
//! let task = tx.add(process, Kind::UserTask)?;
//! tx.rename_id(task, "pack")?;
//! tx.set_label(task, "Pack & ship")?;
//! let diagram = tx.add_diagram(process)?;
//! tx.add_shape(diagram, task, Bounds::new(100.0, 80.0, 100.0, 80.0))?;
//! tx.commit();
//!
//! let running = Highlight::tint(Color::BLUE).with_legend("Running");
//! let picture = Renderer::new().with_highlight(["pack"], running).render(&model)?;
//!
//! let svg = picture.svg();
//! assert!(svg.contains(r#"data-element-id="pack""#) && svg.contains(">Pack &amp; ship</text>"));
//! assert!(picture.notes().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This crate renders the shapes and edges (DI) that a model already has. `bpmn::picture` also lays out a model that
//! has none. Elements that cannot be drawn are left out, each with a [`Note`].

mod caption;
mod color;
mod draw;
mod error;
#[cfg(feature = "png")]
mod fonts;
mod geometry;
mod highlight;
mod label_style;
mod note;
mod pen;
mod picture;
#[cfg(feature = "png")]
mod png;
mod renderer;
mod scene;

pub use bpmn_ir as ir;
pub use color::Color;
pub use error::RenderError;
pub use highlight::Highlight;
pub use note::Note;
pub use picture::Picture;
pub use renderer::Renderer;
#[cfg(feature = "png")]
pub use {fonts::Fonts, png::Png};

const _: () = {
    const fn shareable<T: Send + Sync + Clone + 'static>() {}
    shareable::<Picture>();
};
