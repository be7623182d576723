//! What the wording of an English request rules out. A small model errs less when it has less to choose from.
//! A request in another language rules out nothing but starting over.

use crate::words::{padded, quoted};

/// For a command, a place or a field: word prefixes, one of which a request must contain for it to be offered.
const NEEDS: [(&str, &str); 9] = [
    ("set_type", "task|gateway|type|activity|manual|automat|service|script|user|rule|person|human|hand|system"),
    ("type", "user task|service|manual|script|rule|send task|receive task|automat|wait|timer|delay|event"),
    (
        "parallel",
        "parallel|same time|concurren|simultan|while|whilst|meanwhile|alongside|at once|side by|together|independ|wait|any order|either order|during",
    ),
    ("add_timer", "second|minute|hour|day|week|month|year|time|deadline|late|long|overdue"),
    ("add_error", "error|fail|exception|fault|wrong|crash|break|problem|cannot|can t"),
    ("optional", "only|option|skip|unless|if |when|necessar|need|bypass|sometimes|may "),
    ("repeat", "repeat|again|until|loop|back|redo|retr|rework|as long|over|iterat"),
    (
        "add_decision",
        "if |whether|deci|check|gateway|otherwise|unless|either|choice|choose|case|depend|when|ask|question|until|branch|alternativ|or ",
    ),
    ("end", "end|stop|finish|terminat|abort|cancel|done|over|clos|that s it|no further|nothing"),
];
const AFTER: &str = "after|follow|once |as soon|behind|then |later|when |next";
const BEFORE: &str = "before|prior|ahead|preced|earl|first|front|start|begin|last|end |final|finish|until|between";

pub(super) struct Cues {
    /// The request without what it quotes, with a space before each word.
    words: String,
    has_quotes: bool,
    ends_in_question_mark: bool,
}

impl Cues {
    pub(super) fn of(request: &str) -> Self {
        let quotes = quoted(request);
        let unquoted = quotes.iter().fold(request.to_owned(), |text, quote| text.replace(quote, " "));
        let ends_in_question_mark = unquoted.trim_end().ends_with('?');
        Self { words: padded(&unquoted), has_quotes: !quotes.is_empty(), ends_in_question_mark }
    }

    pub(super) fn has(&self, starts: &str) -> bool {
        starts.split('|').any(|start| self.words.contains(&format!(" {start}")))
    }

    pub(super) fn is_english(&self) -> bool {
        self.has("the |and |to |should |with |it |is |we |after |before |add |remove |delete |rename |move |make ")
    }

    /// Whether it asks for information, as opposed to "could you…?".
    pub(super) fn is_question(&self) -> bool {
        let opens_with = |starts: &str| starts.split('|').any(|start| self.words.starts_with(&format!(" {start} ")));
        self.ends_in_question_mark
            && opens_with("who|what|which|where|why|how|is|are|does|do|can the|could the|will the")
            && !self.has("about |possible|why don t|why not|mind |please")
    }

    fn is_about_skipping(&self) -> bool {
        (self.has("optional") || self.has("only") && self.has("if |when |skip")) && !self.has("after|back|end |stop")
    }

    fn names_a_type(&self) -> bool {
        self.has("user task|service task|manual task|script task|send task|receive task|rule task")
    }

    /// The minimum number of changes that the request lists, as in "add…, drop… and rename…". The parts of one
    /// condition do not count.
    pub(super) fn least_edits(&self) -> usize {
        const VERBS: [&str; 8] = ["add ", "insert ", "remove ", "delete ", "drop ", "rename ", "relabel ", "change "];
        let is_joined = |verb: &&str| self.has(&format!("and {verb}|also {verb}"));
        let is_one_thing = self.has("if |when |case|gateway|decision|outcome|option|lane|instead|replac");
        1 + usize::from(
            !is_one_thing && VERBS.iter().filter(|verb| self.has(verb)).count() > 1 && VERBS.iter().any(is_joined),
        )
    }

    pub(super) fn allows(&self, name: &str) -> bool {
        match name {
            "start_over" => self.has("start over|start again|scratch|new process|new diagram|redraw|everything with"),
            _ if !self.is_english() => true,
            "before" => self.has(BEFORE) || !self.has(AFTER),
            "after" => self.has(AFTER) || !self.has("before|prior|ahead of|in front") || self.has("between|and "),
            "add_decision" if self.is_about_skipping() || self.has("until") && !self.has("if ") => false,
            "add" if self.words.starts_with(" split ") => self.has("add |insert"),
            "rename" | "rename_branch" if self.is_about_skipping() || self.names_a_type() && !self.has_quotes => self.has("renam|relabel"),
            "rename" | "rename_branch" => self.has_quotes || self.has("renam|name|label|called|call it|call the|word|titl|say|read|chang|replac|instead|text|spell|typo|translat|relabel"),
            "parallel_to" => self.allows("parallel"),
            _ => NEEDS.iter().find(|(needing, _)| *needing == name).is_none_or(|(_, starts)| self.has(starts)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Cues;

    #[test]
    fn only_the_unquoted_words_of_an_english_request_rule_things_out() {
        let cues = Cues::of("After the visit, add \"Check before leaving\"");
        assert!(cues.allows("after") && !cues.allows("before") && !cues.allows("add_decision"));
        assert!(Cues::of("Nach dem Besuch kommt \"Abrechnen\"").allows("before"));
        assert_eq!(
            ["Drop the fax and add \"Mail\"", "Add \"Mail\" and \"Post\""].map(|it| Cues::of(it).least_edits()),
            [2, 1]
        );
        assert!(Cues::of("Who signs?").is_question() && !Cues::of("Could you add a step?").is_question());
    }
}
