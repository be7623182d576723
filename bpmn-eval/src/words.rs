//! Labels without their case and punctuation.

use bpmn_ir::Element;

/// Returns the words of a text in lower case, one space apart. Comparison signs stay, to tell `< 5` from `> 5`.
pub(crate) fn plain(text: &str) -> String {
    let spaced = ['<', '>', '=', '≤', '≥']
        .iter()
        .fold(text.to_lowercase(), |text, &sign| text.replace(sign, &format!(" {sign} ")));
    let words = spaced.split(|c: char| !c.is_alphanumeric() && !"<>=≤≥".contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Returns the [`plain`] form of an element's label, which is empty if it has none.
pub(crate) fn label<'m>(element: impl Into<Element<'m>>) -> String {
    plain(element.into().label().unwrap_or_default())
}
