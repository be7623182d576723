//! An agent's result is reviewed, and redone until it is approved.

use super::asking::{Answer, framed};
use super::{Crew, Entry, Record, Review, ReviewRequest};
use crate::trust::formulas::{any, catch_rate, chance, score};
use crate::{Agent, Reflection, Reviewer};

impl Crew {
    /// Asks `agent` to do `task` and has `reviewer` approve or reject the result. After a rejection the agent tries
    /// again, up to the limit set with [`Crew::with_rounds`].
    ///
    /// Approval raises the result's trust and rejection lowers it. If the reviewer abstains, the result stands.
    pub async fn reflect(&self, agent: &Agent, reviewer: &Reviewer, task: &str) -> Record {
        let crew = self.metered();
        let (mut record, material, mut rejected) = (Record::default(), framed("task", task), None);
        for round in 1..=self.rounds {
            let result = match crew.attempt(agent, &material, rejected.as_ref(), round, &mut record).await {
                Ok(result) => result,
                // Another attempt would meet the same limit on output tokens.
                Err(abstention) if abstention.is_cut_off => break,
                Err(_) => continue,
            };
            match crew.review(agent, reviewer, (task, &material), &result, &mut record).await {
                Some(Review { approved: false, feedback }) => rejected = Some((result, feedback)),
                _ => break,
            }
        }
        crew.signed(record)
    }

    /// One attempt at a task. `rejected` holds the previous result and the feedback on it.
    pub(super) async fn attempt(
        &self,
        agent: &Agent,
        material: &str,
        rejected: Option<&(String, String)>,
        round: u32,
        record: &mut Record,
    ) -> Answer<String> {
        let (again, order) = match rejected {
            Some(rejected) => (sent_back(rejected), "Do the task again, and heed the feedback."),
            None => (String::new(), "Do the task."),
        };
        let answer = self.work(agent, &format!("{material}{again}"), order).await;
        if let Some(result) = record.proposed(agent.name(), round, answer.clone()) {
            (record.result, record.trust) = (Some(result), agent.trust());
        }
        answer
    }

    pub(super) async fn review(
        &self,
        author: &Agent,
        reviewer: &Reviewer,
        (task, material): (&str, &str),
        result: &str,
        record: &mut Record,
    ) -> Option<Review> {
        let (judge, reflection) = match reviewer {
            Reviewer::Own => (author, Reflection::Own),
            Reviewer::Agent(other) => (other, Reflection::Cross),
            Reviewer::Human => (author, Reflection::Human),
        };
        let (by, answer) = match (reviewer, &self.human) {
            (Reviewer::Human, Some(human)) => (
                "human",
                human.review(&ReviewRequest { agent: author, task, result }).await.ok_or("no verdict was given".into()),
            ),
            (Reviewer::Human, None) => ("human", Err("no human is there to ask".into())),
            _ => (judge.name(), self.judge(judge, material, result).await),
        };
        let review = record.heard(by, answer)?;
        let (own, caught) = (chance(author.trust()), catch_rate(reflection, chance(judge.trust())));
        record.trust = score(if review.approved { any([own, caught]) } else { own * (1.0 - caught) });
        record.entries.push(Entry::Reviewed { by: by.to_owned(), review: review.clone() });
        Some(review)
    }
}

/// Frames a rejected result and the feedback on it for the next prompt.
pub(super) fn sent_back((result, feedback): &(String, String)) -> String {
    framed("rejected", result) + &framed("feedback", feedback)
}
