//! A classifier for the kinds of edit that a request asks for: a logistic regression on its runs of letters.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::bank::Example;

const PASSES: usize = 20;
const RATE: f64 = 1.0;
/// How far the classifier is trusted beside the language model, as a power of its probability.
const TRUST: f64 = 0.5;

/// For each kind of command, the weight of each run of letters.
pub struct Classifier(BTreeMap<String, HashMap<String, f64>>);

impl Classifier {
    pub fn train(examples: &[Example]) -> Self {
        let examples: Vec<_> = examples.iter().map(|it| (features(&it.request), kinds(&it.reply))).collect();
        let all = examples.iter().flat_map(|(_, kinds)| kinds);
        let mut classifier = Self(all.map(|kind| (kind.clone(), HashMap::new())).collect());
        for (kind, weights) in &mut classifier.0 {
            for (features, kinds) in std::iter::repeat_n(&examples, PASSES).flatten() {
                let error = f64::from(kinds.contains(kind)) - probability(weights, features);
                for feature in features {
                    *weights.entry(feature.clone()).or_default() += RATE * error / (features.len() as f64).sqrt();
                }
            }
        }
        classifier
    }

    /// Goes by the probability that the request asks for just the kinds of command in the reply.
    pub fn weight(&self, request: &str, reply: &str) -> f64 {
        let (features, kinds) = (features(request), kinds(reply));
        let of_kind = |(kind, weights)| match kinds.contains(kind) {
            true => probability(weights, &features),
            false => 1.0 - probability(weights, &features),
        };
        self.0.iter().map(of_kind).product::<f64>().powf(TRUST)
    }
}

fn probability(weights: &HashMap<String, f64>, features: &BTreeSet<String>) -> f64 {
    let sum: f64 = features.iter().filter_map(|feature| weights.get(feature)).sum();
    (1.0 + (-sum / (features.len().max(1) as f64).sqrt()).exp()).recip()
}

fn features(request: &str) -> BTreeSet<String> {
    let letters: Vec<_> = format!(" {} ", request.to_lowercase()).chars().collect();
    (3..=5).flat_map(|length| letters.windows(length)).map(String::from_iter).collect()
}

/// The first word of each command.
fn kinds(reply: &str) -> BTreeSet<String> {
    let unquoted: String = reply.split('"').step_by(2).collect();
    let most = if reply.starts_with("Answer: ") { 1 } else { usize::MAX };
    unquoted.split(". ").filter_map(|command| command.split(' ').next()).take(most).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_of_the_kind_that_such_words_asked_for_weighs_more() {
        let (delete, rename) = (r#"Delete "Pay. Now"."#, r#"Rename "Pay" to "Settle"."#);
        let examples = [("drop the payment", delete), ("call it Settle", rename)];
        let classifier =
            Classifier::train(&examples.map(|(it, reply)| Example { request: it.into(), reply: reply.into() }));
        assert!(classifier.weight("drop the check", delete) > classifier.weight("drop the check", rename));
        assert!(classifier.weight("call it Check", delete) < classifier.weight("call it Check", rename));
    }
}
