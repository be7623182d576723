//! Writes the XML of a process, quickly and without any check, so that it may be as faulty as a shape needs.

/// The body of a process. Each method that adds a node returns its id.
#[derive(Default)]
pub(crate) struct Sketch {
    lanes: String,
    body: String,
    artifacts: String,
}

impl Sketch {
    /// Begins a process with the start event `start` and the task `first`.
    pub(crate) fn begun() -> Self {
        let mut sketch = Self::default();
        let steps = [sketch.node("startEvent", "start"), sketch.task("first")];
        sketch.sequence(&steps);
        sketch
    }

    pub(crate) fn element(&mut self, kind: &str, id: &str, attributes: &str, children: &str) -> String {
        let part = if ["textAnnotation", "association"].contains(&kind) { &mut self.artifacts } else { &mut self.body };
        *part += &format!("<{kind} id='{id}' {attributes}>{children}</{kind}>\n");
        id.to_owned()
    }

    pub(crate) fn node(&mut self, kind: &str, id: &str) -> String {
        self.element(kind, id, "", "")
    }

    pub(crate) fn task(&mut self, id: &str) -> String {
        self.task_with(id, "")
    }

    pub(crate) fn task_with(&mut self, id: &str, children: &str) -> String {
        self.element("task", id, &format!("name='Step {id}'"), children)
    }

    pub(crate) fn tasks(&mut self, count: usize, children: &str) -> Vec<String> {
        (0..count).map(|at| self.task_with(&format!("t{at}"), children)).collect()
    }

    /// Adds a sequence flow. An empty label is left out.
    pub(crate) fn flow(&mut self, source: &str, target: &str, label: &str) {
        let name = if label.is_empty() { String::new() } else { format!("name='{label}' ") };
        let id = format!("from_{source}_{}", self.body.len());
        self.element("sequenceFlow", &id, &format!("{name}sourceRef='{source}' targetRef='{target}'"), "");
    }

    pub(crate) fn sequence(&mut self, steps: &[String]) {
        for pair in steps.windows(2) {
            self.flow(&pair[0], &pair[1], "");
        }
    }

    /// Leads from `first` through `steps` to a new end event `end`.
    pub(crate) fn finish(&mut self, steps: &[String]) {
        let end = self.node("endEvent", "end");
        self.sequence(&[&["first".to_owned()], steps, &[end]].concat());
    }

    /// Adds `count` lanes that begin with `children`, and deals out the steps. The first lane also gets the ends.
    pub(crate) fn lanes(
        &mut self,
        count: usize,
        children: &str,
        steps: &[String],
        mut lane_of: impl FnMut(usize) -> usize,
    ) {
        let mut entries = vec![String::new(); count];
        let ends = ["start", "first", "end"].map(|id| (0, id));
        for (lane, id) in ends.into_iter().chain(steps.iter().enumerate().map(|(at, id)| (lane_of(at), id.as_str()))) {
            entries[lane] += &format!("<flowNodeRef>{id}</flowNodeRef>");
        }
        let lane = |(at, entries)| format!("<lane id='lane{at}' name='Lane {at}'>{children}{entries}</lane>\n");
        self.lanes =
            format!("<laneSet id='lanes'>{}</laneSet>", entries.iter().enumerate().map(lane).collect::<String>());
    }

    pub(crate) fn contents(&self) -> String {
        [self.lanes.as_str(), &self.body, &self.artifacts].concat()
    }

    /// Returns a file with only this process.
    pub(crate) fn file(&self) -> String {
        file(&format!("<process id='process'>{}</process>", self.contents()))
    }
}

/// Returns a file with a pool for each process, and a message flow for each pair of ids.
pub(crate) fn collaboration(processes: &[Sketch], messages: &[(String, String)]) -> String {
    let (mut pools, mut bodies) = (String::new(), String::new());
    for (at, process) in processes.iter().enumerate() {
        pools += &format!("<participant id='pool{at}' name='Pool {at}' processRef='process{at}'/>\n");
        bodies += &format!("<process id='process{at}'>{}</process>\n", process.contents());
    }
    for (at, (source, target)) in messages.iter().enumerate() {
        pools += &format!("<messageFlow id='message{at}' sourceRef='{source}' targetRef='{target}'/>\n");
    }
    file(&format!("<collaboration id='all'>{pools}</collaboration>{bodies}"))
}

fn file(body: &str) -> String {
    format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:agentic='{}' id='file' \
         targetNamespace='urn:growth'>\n{body}</definitions>",
        bpmn::agentic::NAMESPACE
    )
}
