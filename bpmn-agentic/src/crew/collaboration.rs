//! Several agents make proposals, and a strategy merges them into one result.

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::asking::framed;
use super::{Crew, Entry, Record};
use crate::decide::{self, Ballot, Proposal, Voting};
use crate::{Agent, Mode, Panel, Strategy};

impl Crew {
    /// Asks a group of AI agents to do `task` concurrently, and merges their answers by the group's [`Strategy`], such
    /// as a majority vote. With [`Strategy::Fastest`], the other calls are cancelled when the first answer arrives.
    pub async fn collaborate(&self, panel: &Panel, task: &str) -> Record {
        let (mut record, material) = (Record::default(), framed("task", task));
        let order = match (panel.mode, panel.strategy) {
            (_, Strategy::Composed) => "Do your role's part of the task. Others do the rest.",
            (Mode::Role, _) => "Do the task as your role sees it.",
            (_, Strategy::MostComplete) => "Do the task. The most complete result wins.",
            _ => "Do the task.",
        };
        let material = &material;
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
        self.settle(panel, material, proposals, (self.rounds, &self.voting), &mut record).await;
        record
    }

    /// Runs any debate and vote on the initial proposals, one for each agent of the panel, and records the decision.
    pub(super) async fn settle(
        &self,
        panel: &Panel,
        material: &str,
        mut proposals: Vec<Proposal>,
        (rounds, voting): (u32, &Voting),
        record: &mut Record,
    ) {
        if panel.mode == Mode::Debate {
            self.debate(&panel.agents, material, &mut proposals, rounds, record).await;
        }
        let (voters, question) = match panel.strategy {
            Strategy::Composed | Strategy::Fastest => (&[][..], ""),
            Strategy::LeaderDriven => (panel.leader.as_slice(), "Pick the best proposal."),
            Strategy::MostComplete => (panel.leader.as_slice(), "Pick the most complete proposal."),
            _ => (&panel.agents[..], "Vote for the best proposal."),
        };
        let ballots = self.poll(voters, material, question, &proposals, record).await;
        let of_leader = ballots.first().copied().unwrap_or(Ballot::new(0, None));
        let decision = match panel.strategy {
            Strategy::Majority => decide::majority(&proposals, &ballots, voting),
            Strategy::AbsoluteMajority => decide::absolute_majority(&proposals, &ballots, voting),
            Strategy::Minority => decide::minority(&proposals, &ballots, voting),
            Strategy::LeaderDriven => decide::leader_driven(&proposals, of_leader),
            Strategy::Composed => decide::composed(&proposals),
            Strategy::Fastest => decide::fastest(&proposals),
            Strategy::MostComplete => {
                if let Some(at) = of_leader.choice {
                    proposals[at] = proposals[at].clone().with_completeness(1);
                }
                decide::most_complete(&proposals)
            }
        };
        (record.result, record.trust) = (decision.text().map(str::to_owned), decision.trust());
        record.entries.push(Entry::Decided { strategy: panel.strategy, decision });
    }

    /// Lets the agents revise their proposals in rounds, until all agree or none changes. An agent that fails keeps its
    /// last proposal.
    async fn debate(
        &self,
        agents: &[Agent],
        material: &str,
        proposals: &mut [Proposal],
        rounds: u32,
        record: &mut Record,
    ) {
        for round in 2..=rounds {
            let mut texts = proposals.iter().filter_map(|proposal| proposal.text.as_ref());
            if texts.next().is_none_or(|first| texts.all(|text| text == first)) {
                return;
            }
            let material = format!("{material}{}", listed(proposals));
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

    async fn poll(
        &self,
        voters: &[Agent],
        material: &str,
        question: &str,
        proposals: &[Proposal],
        record: &mut Record,
    ) -> Vec<Ballot> {
        let on_offer = on_offer(proposals);
        if on_offer.is_empty() {
            return Vec::new();
        }
        let numbers: Vec<_> = (1..=on_offer.len()).map(|number| number.to_string()).collect();
        let prompt = format!("{material}{}{question}", listed(proposals));
        let answers = join_all(voters.iter().map(|voter| self.pick(voter, &prompt, &numbers, false))).await;
        let ballot = |(voter, answer): (&Agent, Result<Vec<usize>, _>)| {
            let choice = record.heard(voter.name(), answer).map(|picked| on_offer[picked[0]].0);
            let voted =
                |at: usize| Entry::Voted { by: voter.name().to_owned(), proposal: at, of: proposals[at].agent.clone() };
            record.entries.extend(choice.map(voted));
            Ballot::new(voter.trust(), choice)
        };
        voters.iter().zip(answers).map(ballot).collect()
    }
}

/// Each distinct text with its first position, so that agents who agree do not split their own vote.
fn on_offer(proposals: &[Proposal]) -> Vec<(usize, &str)> {
    let texts = proposals.iter().enumerate().filter_map(|(at, proposal)| Some((at, proposal.text.as_deref()?)));
    texts.filter(|&(at, text)| proposals[..at].iter().all(|earlier| earlier.text.as_deref() != Some(text))).collect()
}

/// Formats the proposals for a prompt, without their authors, so that nobody votes by name.
fn listed(proposals: &[Proposal]) -> String {
    on_offer(proposals)
        .iter()
        .zip(1..)
        .map(|((_, text), number)| format!("Proposal {number}:\n{}", framed("proposal", text)))
        .collect()
}
