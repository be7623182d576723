//! Commands about decisions, their branches, and the handlers of boundary events.

use bpmn_ir::{Element, FlowNode, Kind, SequenceFlow};
use serde_json::{Value, json};

use super::{Lowered, Lowering, address, flow, refusal};
use crate::compact::command::{Then, Way};
use crate::compact::cues::Cues;
use crate::words::{plain, quoted};

impl Lowering<'_> {
    /// The id of the flow with this label out of a gateway, or of the one that leads to the step with this name.
    pub(super) fn branch(&self, gateway: &str, branch: &str) -> Lowered<String> {
        let has_label = |flow: &SequenceFlow<'_>| flow.label().is_some_and(|label| plain(label) == plain(branch));
        let own = self.node(gateway).map(FlowNode::outgoing).unwrap_or_default();
        let anywhere: Vec<_> = self.model().all::<SequenceFlow<'_>>().filter(has_label).collect();
        let by_step = || {
            let step = self.node(branch).ok()?;
            let distance = |flow: &SequenceFlow<'_>| {
                flow::rings(flow.target()?, flow::successors).iter().position(|ring| ring.contains(&step))
            };
            own.iter().copied().filter(|flow| distance(flow).is_some()).min_by_key(distance)
        };
        let found = own.iter().copied().find(has_label).or_else(|| (anywhere.len() == 1).then(|| anywhere[0]));
        let found = found.or_else(by_step).map(address);
        found.ok_or_else(|| refusal(format!("\"{gateway}\" has no branch \"{branch}\"")))
    }

    pub(super) fn delete_branch(&mut self, gateway: &str, branch: &str) -> Lowered {
        self.call("remove_branch", json!({"branch_condition": self.branch(gateway, branch)?}))
    }

    /// Redirects the flow after a step to another node.
    pub(super) fn jump(&mut self, after: &str, to: &str) -> Lowered {
        let node = self.node(after)?;
        let [flow] = node.outgoing()[..] else { return Err(refusal(format!("\"{after}\" has no single way on"))) };
        let is_last = flow.target().is_some_and(|next| next.kind() == Kind::EndEvent);
        let is_on_branch =
            flow::predecessors(flow::sequence_around(node)[0]).iter().any(|split| split.outgoing().len() > 1);
        // Passing the node redirects its whole branch, which also removes the end event that only this branch reached.
        let way = if is_last && is_on_branch { address(node) } else { address(flow) };
        self.call("redirect_branch", json!({"branch_condition": way, "next_id": self.id(to)?}))
    }

    /// A branch ends the process only if the request says so, and needs no end of its own where one follows anyway.
    fn ending(&self, then: &Then, next: Option<FlowNode<'_>>) -> Then {
        let ends_anyway = next.is_some_and(|next| {
            next.kind() == Kind::EndEvent
                && next.cast().is_some_and(|end: bpmn_ir::Event<'_>| end.triggers().next().is_none())
        });
        let is_idle = ends_anyway || !Cues::of(self.request).allows("end");
        if *then == Then::End && is_idle { Then::Continue } else { then.clone() }
    }

    pub(super) fn add_branch(&mut self, gateway: &str, way: &Way) -> Lowered {
        let split = self.node(gateway)?;
        let then = if split.kind() == Kind::ParallelGateway { Then::Continue } else { self.ending(&way.then, None) };
        let mut branch = self.path(&way.new, &then)?;
        if split.kind() != Kind::ParallelGateway {
            branch["condition"] = json!(way.when);
        }
        self.call("add_branch", json!({"gateway_id": address(split), "branch": branch}))
    }

    pub(super) fn add_decision(&mut self, after: &str, question: &str, ways: &[Way]) -> Lowered {
        let gap = self.gap_after(after)?;
        let anchor = self.model().find(&gap).ok();
        let next = anchor.and_then(|anchor| match anchor.cast::<SequenceFlow<'_>>() {
            Some(flow) => flow.target(),
            None => flow::successors(anchor.cast()?).first().copied(),
        });
        let mut ways: Vec<_> =
            ways.iter().map(|way| Way { then: self.ending(&way.then, next), ..way.clone() }).collect();
        if ways.iter().all(|way| way.new.is_empty() && way.then == Then::Continue) {
            return Err(refusal(
                "all branches do the same; to skip a step use \"optional\", to go back use \"repeat\"".to_owned(),
            ));
        }
        let mut branches = self.branches(&mut ways, next)?;
        let next_id = next.map(address);
        let carries_on = |branch: &&Value| {
            let ends =
                branch["path"].as_array().and_then(|path| path.last()).is_some_and(|it| it["type"] == "endEvent");
            !ends && branch.get("next").is_none_or(|id| id.as_str() == next_id.as_deref())
        };
        let has_join = branches.iter().filter(carries_on).filter(|branch| branch.get("next").is_none()).count() > 1;
        // What follows must not be cut off, so a branch that only ends was meant to carry on.
        if !branches.iter().any(|branch| carries_on(&branch)) && next.is_some_and(|next| next.incoming().len() == 1) {
            let only_ends = |branch: &&mut Value| branch["path"][0]["type"] == "endEvent";
            if let Some(branch) = branches.iter_mut().find(only_ends) {
                branch["path"] = json!([]);
            }
        }
        let element =
            json!({"type": "exclusiveGateway", "label": question, "has_join": has_join, "branches": branches});
        self.call("add_element", json!({"element": element, "after_id": gap}))
    }

    /// The outline branches of a new decision that comes before `next`.
    ///
    /// A language model often repeats in one branch the steps that follow anyway. Those stay where they are, and the
    /// other branches bypass them.
    fn branches(&self, ways: &mut [Way], next: Option<FlowNode<'_>>) -> Lowered<Vec<Value>> {
        let mut restated = None;
        for (at, Way { new, then, .. }) in ways.iter_mut().enumerate() {
            let is_next = |name: &String| self.node(name).ok() == next;
            if let Some(own) = new.iter().position(is_next) {
                restated = Some((at, new[own..].iter().map_while(|name| self.node(name).ok()).last()));
                new.truncate(own);
                *then = Then::Continue;
            }
        }
        let beyond = restated.and_then(|(_, last)| flow::successors(last?).first().copied());
        let mut branches = Vec::new();
        for (at, Way { when, new, then }) in ways.iter().enumerate() {
            let mut branch = self.path(new, then)?;
            let goes_around = restated.is_some_and(|(own, _)| own != at) && *then == Then::Continue;
            if let Some(beyond) = beyond.filter(|_| goes_around && branch.get("next").is_none()) {
                branch["next"] = json!(address(beyond));
            }
            branch["condition"] = json!(when);
            branches.push(branch);
        }
        Ok(branches)
    }

    pub(super) fn attach(&mut self, host: &str, event: Value, new: &[String], then: &Then) -> Lowered {
        let host = self.node(host)?;
        // The handler of a non-interrupting event must end, or everything after the step would run twice.
        let then = if event["cancel_activity"] == false { &Then::End } else { then };
        let mut handler = self.path(new, then)?;
        if *then == Then::Continue && handler.get("next").is_none() {
            handler["next"] = json!(flow::successors(host).first().copied().map(address));
        }
        for (key, value) in event.as_object().into_iter().flatten() {
            handler[key] = value.clone();
        }
        self.call("attach_event", json!({"host_id": address(host), "event": handler}))
    }

    fn is_called_an_end(&self, name: &str) -> bool {
        let before = self.request.split_once(name).map(|(before, _)| plain(before)).unwrap_or_default();
        before.rsplit(' ').take(3).any(|word| ["end", "ends", "finish", "finishes"].contains(&word))
    }

    /// The `path` and `next` of a branch. A step that exists is not made again: the branch leads to it.
    fn path(&self, new: &[String], then: &Then) -> Lowered<Value> {
        let existing = |name: &String| self.node(name).ok().filter(|node| node.can_be_entered()).map(Element::from);
        let quotes = quoted(self.request);
        // "Cancel the task" and "go back" say how the flow runs, and are no steps.
        let is_step = |name: &&String| {
            quotes.contains(name)
                || !["cancel", "abort", "stop", "end", "continue", "go", "carry"]
                    .contains(&plain(name).split(' ').next().unwrap_or_default())
        };
        let mut new: Vec<_> = new.iter().filter(is_step).cloned().collect();
        let mut then = then.clone();
        // A quoted name to go to that is not there is one more step, unless the request calls it an end.
        if let Then::Goto(name) = &then
            && existing(name).is_none()
            && quotes.contains(name)
            && !self.is_called_an_end(name)
        {
            if !new.contains(name) {
                new.push(name.clone());
            }
            then = Then::End;
        }
        let then = &then;
        let made = new.iter().take_while(|name| existing(name).is_none());
        let mut path: Vec<_> = made.map(|name| json!({"type": "task", "label": name})).collect();
        let goal = if let Then::Goto(name) = then { Some(name) } else { None };
        if let Some(late) = new[path.len()..].iter().find(|name| existing(name).is_none()) {
            return Err(refusal(format!(
                "\"{late}\" comes after a step that exists; give only new steps under \"new\""
            )));
        }
        match new.iter().chain(goal).find_map(existing) {
            Some(next) => Ok(json!({"path": path, "next": address(next)})),
            None => {
                path.extend((*then != Then::Continue).then(|| json!({"type": "endEvent", "label": goal})));
                Ok(json!({"path": path}))
            }
        }
    }
}
