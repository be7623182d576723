//! The templates of sentences: `{key:form}` is a value, and what stands in `[]` may be left out.

pub(super) enum Part {
    Words(String),
    Field { key: String, form: String },
    Optional(Vec<Part>),
}

pub(super) fn parts(mut template: &str) -> Vec<Part> {
    let mut found = Vec::new();
    while !template.is_empty() {
        let enclosed = |open, close| template.strip_prefix(open)?.split_once(close);
        let (part, rest) = if let Some((inside, rest)) = enclosed('[', ']') {
            (Part::Optional(parts(inside)), rest)
        } else if let Some((inside, rest)) = enclosed('{', '}') {
            let (key, form) = inside.rsplit_once(':').unwrap_or((inside, inside));
            (Part::Field { key: key.to_owned(), form: form.to_owned() }, rest)
        } else {
            let end = template.find(['[', '{']).filter(|&end| end > 0).unwrap_or(template.len());
            (Part::Words(template[..end].to_owned()), &template[end..])
        };
        found.push(part);
        template = rest;
    }
    found
}
