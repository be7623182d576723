package engines;

import com.fasterxml.jackson.core.type.TypeReference;
import io.camunda.zeebe.protocol.record.Record;
import io.camunda.zeebe.protocol.record.RecordType;
import io.camunda.zeebe.protocol.record.intent.IncidentIntent;
import io.camunda.zeebe.protocol.record.intent.JobIntent;
import io.camunda.zeebe.protocol.record.intent.ProcessInstanceIntent;
import io.camunda.zeebe.protocol.record.intent.ProcessMessageSubscriptionIntent;
import io.camunda.zeebe.protocol.record.intent.TimerIntent;
import io.camunda.zeebe.protocol.record.intent.UserTaskIntent;
import io.camunda.zeebe.protocol.record.value.BpmnElementType;
import io.camunda.zeebe.protocol.record.value.IncidentRecordValue;
import io.camunda.zeebe.protocol.record.value.JobRecordValue;
import io.camunda.zeebe.protocol.record.value.ProcessInstanceRecordValue;
import io.camunda.zeebe.protocol.record.value.ProcessMessageSubscriptionRecordValue;
import io.camunda.zeebe.protocol.record.value.TimerRecordValue;
import io.camunda.zeebe.protocol.record.value.UserTaskRecordValue;
import io.camunda.zeebe.protocol.record.value.VariableRecordValue;
import io.camunda.zeebe.protocol.record.value.deployment.Form;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Zeebe answers no queries, so its state is folded from its records. Each map holds what is open, by key. */
final class Log {
    private static final Set<BpmnElementType> NO_FLOW_NODES =
            Set.of(BpmnElementType.PROCESS, BpmnElementType.MULTI_INSTANCE_BODY);

    /** Told the key of the instance and the id of each flow node that completes. */
    private final BiConsumer<Long, String> tracer;
    final SortedMap<Long, ProcessInstanceRecordValue> elements = new TreeMap<>();
    final SortedMap<Long, JobRecordValue> jobs = new TreeMap<>();
    final SortedMap<Long, UserTaskRecordValue> userTasks = new TreeMap<>();
    final SortedMap<Long, ProcessMessageSubscriptionRecordValue> subscriptions = new TreeMap<>();
    final SortedMap<Long, TimerRecordValue> timers = new TreeMap<>();
    final SortedMap<Long, IncidentRecordValue> incidents = new TreeMap<>();
    final Map<Long, String> forms = new HashMap<>();
    private final Map<Long, Map<String, Object>> scopes = new HashMap<>();
    private long position = -1;
    int correlations;

    Log(BiConsumer<Long, String> tracer) {
        this.tracer = tracer;
    }

    /** Takes in the records that are new, and counts them. */
    int read(Iterable<Record<?>> records) {
        int count = 0;
        for (Record<?> record : records) {
            if (record.getPosition() > position) {
                position = record.getPosition();
                count++;
                if (record.getRecordType() == RecordType.EVENT) {
                    apply(record);
                }
            }
        }
        return count;
    }

    /** The variables that a scope sees, where an inner one hides an outer one. */
    Map<String, Object> variables(long scope) {
        ProcessInstanceRecordValue element = elements.get(scope);
        Map<String, Object> visible = element == null ? new TreeMap<>() : variables(element.getFlowScopeKey());
        visible.putAll(scopes.getOrDefault(scope, Map.of()));
        return visible;
    }

    /** The active elements that hold no other. */
    List<String> waiting() {
        return elements.entrySet().stream()
                .filter(outer -> elements.values().stream().noneMatch(inner -> inner.getFlowScopeKey() == outer.getKey()))
                .map(element -> element.getValue().getElementId())
                .toList();
    }

    private void apply(Record<?> record) {
        long key = record.getKey();
        var intent = record.getIntent();
        switch (record.getValue()) {
            case ProcessInstanceRecordValue element -> {
                if (intent == ProcessInstanceIntent.ELEMENT_ACTIVATING) {
                    elements.put(key, element);
                } else if (intent == ProcessInstanceIntent.ELEMENT_TERMINATED) {
                    elements.remove(key);
                } else if (intent == ProcessInstanceIntent.ELEMENT_COMPLETED) {
                    elements.remove(key);
                    if (!NO_FLOW_NODES.contains(element.getBpmnElementType())) {
                        tracer.accept(element.getProcessInstanceKey(), element.getElementId());
                    }
                }
            }
            case JobRecordValue job -> keep(jobs, key, job, intent == JobIntent.CREATED);
            case UserTaskRecordValue task ->
                    keep(userTasks, key, task, intent == UserTaskIntent.CREATED || intent == UserTaskIntent.ASSIGNED);
            case TimerRecordValue timer ->
                    keep(timers, key, timer, intent == TimerIntent.CREATED && timer.getProcessInstanceKey() > 0);
            case IncidentRecordValue incident -> keep(incidents, key, incident, intent == IncidentIntent.CREATED);
            case ProcessMessageSubscriptionRecordValue subscription -> {
                boolean correlated = intent == ProcessMessageSubscriptionIntent.CORRELATED;
                correlations += correlated ? 1 : 0;
                keep(subscriptions, key, subscription,
                        intent == ProcessMessageSubscriptionIntent.CREATED || correlated && !subscription.isInterrupting());
            }
            case VariableRecordValue variable -> scopes.computeIfAbsent(variable.getScopeKey(), scope -> new HashMap<>())
                    .put(variable.getName(), Json.parse(variable.getValue(), new TypeReference<Object>() {}));
            case Form form -> forms.put(form.getFormKey(), form.getFormId());
            default -> { }
        }
    }

    private static <T> void keep(Map<Long, T> open, long key, T value, boolean isOpen) {
        if (isOpen) {
            open.put(key, value);
        } else {
            open.remove(key);
        }
    }
}
