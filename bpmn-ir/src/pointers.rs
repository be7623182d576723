//! Implements `Check`, `Layout` and `Extension` for `Box` and `Arc`, so that an application can choose them at run
//! time.

use std::sync::Arc;

use serde_json::Value;

use crate::outline::Step;
use crate::{
    Changes, Check, Decoration, Element, Example, Extension, Fix, Handle, Layout, Model, ModelError, Problem,
    Transaction,
};

macro_rules! forward {
    ($trait:ident $methods:tt) => {
        forward!(Box, $trait $methods);
        forward!(Arc, $trait $methods);
    };
    ($pointer:ident, $trait:ident { $(fn $method:ident($($argument:ident: $type:ty),*) -> $result:ty;)* }) => {
        #[warn(clippy::missing_trait_methods)]
        impl<T: $trait + ?Sized> $trait for $pointer<T> {
            $(fn $method(&self, $($argument: $type),*) -> $result {
                (**self).$method($($argument),*)
            })*
        }
    };
}

forward!(Check {
    fn check(model: &Model) -> Vec<Problem>;
    fn rules() -> Vec<&str>;
    fn check_changes(model: &Model, changes: &Changes) -> Vec<Problem>;
    fn recheck(model: &Model, problems: &[Problem]) -> Vec<Problem>;
    fn excuses(before: &Model, problem: &Problem) -> bool;
    fn fixes(model: &Model, problem: &Problem) -> Vec<Fix>;
    fn fixes_for_each(model: &Model, problems: &[Problem]) -> Vec<Vec<Fix>>;
    fn effort(model: &Model) -> usize;
    fn check_with_effort(model: &Model) -> (Vec<Problem>, usize);
    fn failure() -> Option<ModelError>;
});

forward!(Layout {
    fn adjust(tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError>;
    fn mend(tx: &mut Transaction<'_>, sources: &[&Model]) -> Result<(), ModelError>;
});

forward!(Extension {
    fn namespace() -> &str;
    fn key() -> &str;
    fn schema() -> Value;
    fn read(element: Element<'_>) -> Option<Value>;
    fn write(tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError>;
    fn brief(element: Element<'_>) -> Option<String>;
    fn checks() -> Vec<Box<dyn Check>>;
    fn decorations(element: Element<'_>) -> Vec<Decoration>;
    fn keywords() -> Vec<String>;
    fn examples() -> Vec<Example>;
    fn covers_flows_and_file() -> bool;
    fn keeps_unmentioned() -> bool;
    fn is_shown_on_request() -> bool;
    fn show_fields(element: Element<'_>, step: &mut Step) -> ();
    fn take_fields(element: Element<'_>, step: &mut Step) -> ();
    fn prepare(tx: &mut Transaction<'_>, element: Handle) -> Result<(), ModelError>;
    fn follow_edit(tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError>;
    fn accepts(culprit: Element<'_>, problem: &Problem) -> bool;
});
