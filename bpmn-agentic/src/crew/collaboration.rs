//! Several agents make proposals, and a strategy merges them into one result.

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::asking::framed;
use super::deciding::Deliberation;
use super::{Crew, Record};
use crate::decide::{self, Proposal, Voting};
use crate::policy::Policy;
use crate::{Mode, Panel, Strategy};

impl Crew {
    /// Asks a group of AI agents to do `task` concurrently, and merges their answers by the group's [`Strategy`], such
    /// as a majority vote. With [`Strategy::Fastest`], the other calls are cancelled when the first answer arrives.
    pub async fn collaborate(&self, panel: &Panel, task: &str) -> Record {
        let (crew, mut record) = (self.metered(), Record::default());
        crew.work_together(panel, &framed("task", task), (self.rounds, &self.voting), &mut record).await;
        crew.signed(record)
    }

    pub(super) async fn work_together(
        &self,
        panel: &Panel,
        material: &str,
        (rounds, voting): (u32, &Voting),
        record: &mut Record,
    ) {
        let order = match (panel.mode, panel.strategy) {
            (_, Strategy::Composed) => "Do your role's part of the task. Others do the rest.",
            (Mode::Role, _) => "Do the task as your role sees it.",
            (_, Strategy::MostComplete) => "Do the task. The most complete result wins.",
            _ => "Do the task.",
        };
        let mut proposals: Vec<_> = panel.agents.iter().map(|agent| Proposal::abstention(agent.name())).collect();
        let calls = panel
            .agents
            .iter()
            .enumerate()
            .map(|(at, agent)| async move { (at, self.work(agent, material, order).await) });
        let mut calls: FuturesUnordered<_> = calls.collect();
        while let Some((at, answer)) = calls.next().await {
            let agent = &panel.agents[at];
            if let Some(text) = record.proposed(agent.name(), 1, answer) {
                proposals[at] = Proposal::new(agent.name(), agent.trust(), text);
                if panel.strategy == Strategy::Fastest {
                    break;
                }
            }
        }
        drop(calls);
        self.debate(panel, material, &mut proposals, rounds, record).await;
        let policy = Policy::of_strategy(panel, voting);
        self.decide((&policy, Some(panel.strategy)), material, &mut Deliberation::of(proposals), record).await;
    }

    /// In a debate, lets the agents revise their proposals in rounds, until all agree or none changes. An agent that fails keeps its
    /// last proposal.
    pub(super) async fn debate(
        &self,
        panel: &Panel,
        material: &str,
        proposals: &mut [Proposal],
        rounds: u32,
        record: &mut Record,
    ) {
        let (agents, rounds) = (&panel.agents, if panel.mode == Mode::Debate { rounds } else { 1 });
        for round in 2..=rounds {
            let mut texts = proposals.iter().filter_map(|proposal| proposal.text.as_ref());
            if texts.next().is_none_or(|first| texts.all(|text| text == first)) {
                return;
            }
            let material = format!("{material}{}", listed(proposals, &decide::distinct(proposals)));
            let order = "Weigh the proposals against each other, and give your improved one.";
            let answers = join_all(agents.iter().map(|agent| self.work(agent, &material, order))).await;
            let before = proposals.to_vec();
            for ((agent, proposal), answer) in agents.iter().zip(&mut *proposals).zip(answers) {
                if let Some(text) = record.proposed(agent.name(), round, answer) {
                    let trust = if proposal.text.is_some() { proposal.trust } else { agent.trust() };
                    *proposal = Proposal::new(agent.name(), trust, text);
                }
            }
            if before == proposals {
                return;
            }
        }
    }
}

/// Formats the proposals at the places `offer` for a prompt, without their authors, so that nobody votes by name.
pub(super) fn listed(proposals: &[Proposal], offer: &[usize]) -> String {
    let texts = offer.iter().filter_map(|&at| proposals[at].text.as_deref());
    texts.zip(1..).map(|(text, number)| format!("Proposal {number}:\n{}", framed("proposal", text))).collect()
}
