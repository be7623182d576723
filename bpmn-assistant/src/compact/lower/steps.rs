//! Commands that add, remove, change and rearrange steps.

use bpmn_ir::paths::walk;
use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, SequenceFlow};
use serde_json::{Value, json};

use super::{Lowered, Lowering, address, flow, refusal};
use crate::compact::command::Place;
use crate::compact::create::timer;
use crate::words::{padded, plain, shares_word};

impl Lowering<'_> {
    pub(super) fn add(&mut self, new: &[String], place: &Place, kind: Option<&str>, lane: Option<&str>) -> Lowered {
        let Some((first, others)) = new.split_first() else { return Ok(()) };
        let mut element = match kind {
            Some("timerEvent") => json!({"type": "intermediateCatchEvent", "eventDefinition": "timerEventDefinition"}),
            Some("messageEvent") => {
                json!({"type": "intermediateCatchEvent", "eventDefinition": "messageEventDefinition"})
            }
            Some("endEvent") if !others.is_empty() => json!({"type": "task"}),
            _ => json!({"type": kind.unwrap_or("task")}),
        };
        element["label"] = json!(first);
        if let Some(timer) = timer(&format!("{first} {}", self.request)).filter(|_| kind == Some("timerEvent")) {
            element["timer"] = timer;
        }
        match self.split_beside(place) {
            Some(split) => self.call("add_branch", json!({"gateway_id": split, "branch": {"path": [element]}}))?,
            None => self.put("add_element", json!({"element": element}), first, place)?,
        }
        if let Some(lane) = lane {
            self.set_lane(std::slice::from_ref(first), lane)?;
        }
        let kind = kind.filter(|kind| !["timerEvent", "messageEvent"].contains(kind));
        self.add(others, &Place::After(first.clone()), kind, lane)
    }

    /// The existing parallel split to add a branch to, if the new step is to run in parallel with one whole branch of
    /// it, or with several branches.
    fn split_beside(&self, place: &Place) -> Option<String> {
        let Place::ParallelTo(anchor) = place else { return None };
        let anchor = self.node(anchor).ok()?;
        let own = flow::sequence_around(anchor);
        let [split] = flow::predecessors(own[0])[..] else { return None };
        let is_mentioned = |node: &FlowNode<'_>| node.label().is_some_and(|label| shares_word(self.request, label));
        let mut others =
            flow::successors(split).into_iter().filter(|first| *first != own[0]).flat_map(flow::sequence_around);
        let is_split = split.kind() == Kind::ParallelGateway && split.outgoing().len() > 1;
        let ends_in_join =
            own.last().is_some_and(|&last| flow::successors(last).first().copied() == flow::join_of_all(split));
        (is_split && (own.len() == 1 && ends_in_join || others.any(|node| is_mentioned(&node)))).then(|| address(split))
    }

    pub(super) fn move_step(&mut self, step: &str, place: &Place) -> Lowered {
        self.put("move_element", json!({"element_id": self.id(step)?}), step, place)
    }

    /// Calls an operation that takes anchors, and that leaves the step `name` at `place`.
    pub(super) fn put(&mut self, function: &str, mut arguments: Value, name: &str, place: &Place) -> Lowered {
        let mut other_incoming = Vec::new();
        match place {
            Place::OnBranch { gateway, branch } => arguments["branch_condition"] = json!(self.branch(gateway, branch)?),
            Place::After(anchor) | Place::ParallelTo(anchor) => arguments["after_id"] = json!(self.gap_after(anchor)?),
            Place::Before(anchor) if self.named_flow_into(anchor).is_some() => {
                arguments["after_id"] = json!(self.named_flow_into(anchor));
            }
            Place::Before(anchor) => match &self.node(anchor)?.incoming()[..] {
                [first, others @ ..] if !others.is_empty() => {
                    arguments["after_id"] = json!(address(*first));
                    other_incoming = others.iter().map(|&flow| address(flow)).collect();
                }
                _ => arguments["before_id"] = json!(self.id(anchor)?),
            },
        }
        // The anchor may have the same label as what is added.
        let anchor = if let Place::ParallelTo(anchor) = place { Some(self.id(anchor)?) } else { None };
        self.call(function, arguments)?;
        for flow in other_incoming {
            self.call("redirect_branch", json!({"branch_condition": flow, "next_id": self.id(name)?}))?;
        }
        let Some(anchor) = anchor else { return Ok(()) };
        self.call("make_parallel", json!({"first_id": anchor, "last_id": self.id(name)?}))
    }

    fn names_branch(&self, flow: SequenceFlow<'_>) -> bool {
        let request = padded(self.request);
        flow.label().is_some_and(|label| request.contains(&padded(label)))
    }

    /// Among the branches that meet at a node or just before it, finds the only one that the request names, and returns
    /// the id of its last flow.
    fn named_flow_into(&self, name: &str) -> Option<String> {
        let node = self.node(name).ok()?;
        let ways = match flow::predecessors(node)[..] {
            [join] if join.kind() == Kind::ExclusiveGateway && join.outgoing().len() == 1 => join.incoming(),
            _ => node.incoming(),
        };
        let is_named = |way: &&SequenceFlow<'_>| {
            let start =
                way.source().filter(|last| !last.kind().is_gateway()).map(|last| flow::sequence_around(last)[0]);
            start.map_or(vec![**way], FlowNode::incoming).into_iter().any(|branch| self.names_branch(branch))
        };
        let named: Vec<_> = ways.iter().filter(is_named).collect();
        (ways.len() > 1 && named.len() == 1).then(|| address(*named[0]))
    }

    /// The `after_id` for inserting after a node. For a split, that is the branch that the request names, or else the
    /// join.
    pub(super) fn gap_after(&self, name: &str) -> Lowered<String> {
        let node = self.node(name)?;
        let flows = node.outgoing();
        if let ([only], Kind::EndEvent) = (&node.incoming()[..], node.kind()) {
            return Ok(address(*only));
        } else if flows.len() < 2 {
            return Ok(address(node));
        }
        let named: Vec<_> = flows.iter().filter(|&&flow| self.names_branch(flow)).collect();
        let join = flow::join_of_all(node).filter(|join| join.kind().is_gateway() && join.outgoing().len() == 1);
        match (&named[..], join) {
            ([only], _) => Ok(address(**only)),
            (_, Some(join)) => Ok(address(join)),
            _ => Err(refusal(format!("\"{name}\" has several branches; say which, with \"on_branch\""))),
        }
    }

    pub(super) fn delete(&mut self, steps: &[String]) -> Lowered {
        let handles = steps.iter().map(|step| self.element(step).map(Element::handle)).collect::<Lowered<Vec<_>>>()?;
        for handle in handles {
            // Deleting an earlier element may have removed this one too.
            let Ok(element) = self.tx.element(handle) else { continue };
            let activity = element.cast::<FlowNode<'_>>().filter(|node| node.kind().is_activity());
            let before = activity.and_then(|node| Some(flow::predecessors(node).first()?.handle()));
            // A parallel branch that would be left empty goes too.
            if activity.is_some_and(flow::is_whole_parallel_branch) {
                self.call("remove_branch", json!({"branch_condition": address(element)}))?;
            } else {
                self.call("delete_element", json!({"element_id": address(element)}))?;
            }
            if let Some(before) = before {
                self.delete_if_idle(before)?;
            }
        }
        Ok(())
    }

    /// Deletes a decision whose branches have all become empty, or a non-interrupting boundary event that now leads
    /// straight to an end event.
    fn delete_if_idle(&mut self, handle: Handle) -> Lowered {
        let Ok(node) = self.tx.view::<FlowNode<'_>>(handle) else { return Ok(()) };
        let is_idle = match (node.cast::<Event<'_>>(), &flow::successors(node)[..]) {
            (Some(event), [next]) => {
                !event.is_interrupting() && event.host().is_some() && next.kind() == Kind::EndEvent
            }
            (None, [first, others @ ..]) => {
                node.kind() == Kind::ExclusiveGateway && !others.is_empty() && others.iter().all(|next| next == first)
            }
            _ => false,
        };
        if is_idle { self.call("delete_element", json!({"element_id": address(node)})) } else { Ok(()) }
    }

    pub(super) fn rename(&mut self, name: &str, to: &str) -> Lowered {
        match self.element(name) {
            Ok(element) => {
                // A timer that is called "3 days" must not go on waiting for two.
                let timer = element.child(Kind::TimerEventDefinition).and_then(|_| timer(to));
                self.update(json!({"id": address(element), "label": to, "timer": timer}))
            }
            Err(_) => self.call("update_branch", json!({"branch_condition": name, "condition": to})),
        }
    }

    /// Changes a node's type. The join of a split changes too, or the two would no longer match.
    pub(super) fn retype(&mut self, step: &str, kind: &str) -> Lowered {
        let node = self.node(step)?;
        let splits = node.kind().is_gateway() && node.outgoing().len() > 1;
        let join =
            flow::join_of_all(node).filter(|join| splits && join.kind() == node.kind() && join.outgoing().len() < 2);
        let ids: Vec<_> = [node].into_iter().chain(join).map(address).collect();
        ids.into_iter().try_for_each(|id| self.update(json!({"id": id, "type": kind})))
    }

    pub(super) fn set_lane(&mut self, steps: &[String], lane: &str) -> Lowered {
        let lane = self.lane(lane, steps.first().map(String::as_str))?;
        self.call("move_to_lane", json!({"element_ids": self.in_flow_order(steps)?, "lane_id": lane}))
    }

    /// The id of the lane with this name, which is added beside `step` if there is none.
    pub(super) fn lane(&mut self, name: &str, step: Option<&str>) -> Lowered<String> {
        let find = |this: &Self| {
            let lanes =
                || this.model().all::<bpmn_ir::Lane<'_>>().filter_map(|lane| Some((plain(lane.label()?), lane)));
            let wanted = plain(name);
            let near = || lanes().find(|(label, _)| wanted.strip_suffix(" lane") == Some(label));
            lanes().find(|(label, _)| *label == wanted).or_else(near).map(|(_, lane)| address(lane))
        };
        if find(self).is_none() {
            let process = step.map(|step| self.node(step)).transpose()?.and_then(FlowNode::process);
            let process = process.or_else(|| self.model().processes().max_by_key(|process| process.nodes().count()));
            let (pool, has_lanes) =
                (process.and_then(|it| it.pool()).map(address), process.is_some_and(|it| it.lanes().next().is_some()));
            // The first lane of a process takes all its nodes, so an unnamed lane is added first to hold the other
            // nodes.
            if !has_lanes && step.is_some() {
                self.call("add_element", json!({"element": {"type": "lane"}, "parent_id": pool}))?;
            }
            self.call("add_element", json!({"element": {"type": "lane", "label": name}, "parent_id": pool}))?;
        }
        find(self).ok_or_else(|| refusal(format!("the diagram has no lane \"{name}\"")))
    }

    pub(super) fn parallel(&mut self, steps: &[String]) -> Lowered {
        let (known, new): (Vec<_>, Vec<_>) = steps.iter().cloned().partition(|step| self.node(step).is_ok());
        let anchor =
            known.last().ok_or_else(|| refusal(format!("the diagram has no \"{}\"", steps.join("\" or \""))))?;
        self.add(&new, &Place::After(anchor.clone()), None, None)?;
        let nodes = steps.iter().map(|step| self.node(step)).collect::<Lowered<Vec<_>>>()?;
        let mut firsts: Vec<_> = nodes.iter().map(|&node| flow::sequence_around(node)[0]).collect();
        firsts.dedup();
        let is_so_already = firsts.len() == nodes.len() && firsts.iter().all(|&first| {
            matches!(flow::predecessors(first)[..], [split] if split.kind() == Kind::ParallelGateway && flow::predecessors(firsts[0]) == [split])
        });
        if is_so_already {
            return Ok(());
        }
        let ids = self.in_flow_order(steps)?;
        self.line_up(&ids)?;
        self.call("make_parallel", json!({"first_id": ids.first(), "last_id": ids.last()}))
    }

    pub(super) fn sequence(&mut self, steps: &[String]) -> Lowered {
        let ids = steps.iter().map(|step| self.id(step)).collect::<Lowered<Vec<_>>>()?;
        let nodes = steps.iter().map(|step| self.node(step)).collect::<Lowered<Vec<_>>>()?;
        let separates_them = |split: &FlowNode<'_>| {
            let join = flow::join_of_all(*split);
            let onward = |node| if Some(node) == join { Vec::new() } else { flow::successors(node) };
            let firsts = flow::successors(*split).into_iter();
            let used = firsts.filter(|&first| walk([first], onward).any(|node| nodes.contains(&node)));
            split.kind() == Kind::ParallelGateway && used.count() > 1
        };
        let split = walk(nodes.first().copied(), flow::predecessors).find(separates_them);
        match split.map(address) {
            Some(split) => self.call("make_sequential", json!({"gateway_id": split, "order": ids})),
            None => self.line_up(&ids),
        }
    }

    /// Moves steps so that each comes straight after the one before it.
    fn line_up(&mut self, ids: &[String]) -> Lowered {
        for pair in ids.windows(2) {
            let node = |id: &str| self.model().find(id).ok().and_then(Element::cast::<FlowNode<'_>>);
            let Some((one, next)) = node(&pair[0]).zip(node(&pair[1])) else { continue };
            if flow::successors(one) == [next] {
                continue;
            } else if !flow::sequence_around(one).contains(&next) {
                return Err(refusal(format!("a gateway lies between {one} and {next}")));
            }
            self.call("move_element", json!({"element_id": pair[1], "after_id": pair[0]}))?;
        }
        Ok(())
    }
}
