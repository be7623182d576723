package engines;

import java.util.Optional;
import org.flowable.bpmn.model.Activity;
import org.flowable.common.engine.api.delegate.event.AbstractFlowableEventListener;
import org.flowable.common.engine.api.delegate.event.FlowableEngineEventType;
import org.flowable.common.engine.api.delegate.event.FlowableEntityEvent;
import org.flowable.common.engine.api.delegate.event.FlowableEvent;
import org.flowable.engine.delegate.event.FlowableActivityEvent;
import org.flowable.engine.history.HistoricActivityInstance;
import org.flowable.engine.impl.util.ProcessDefinitionUtil;

/** Notes flow nodes as they complete. The history tables only know the order in which they began. */
final class Tracer extends AbstractFlowableEventListener {
    private final Trace trace;

    Tracer(Trace trace) {
        this.trace = trace;
    }

    @Override
    public void onEvent(FlowableEvent event) {
        if (event.getType() == FlowableEngineEventType.ACTIVITY_COMPLETED && event instanceof FlowableActivityEvent node) {
            if (unannounced(node.getProcessDefinitionId(), node.getActivityId()).isEmpty()) {
                trace.add(node.getActivityId());
            }
        } else if (event.getType() == FlowableEngineEventType.HISTORIC_ACTIVITY_INSTANCE_ENDED
                && ((FlowableEntityEvent) event).getEntity() instanceof HistoricActivityInstance node) {
            unannounced(node.getProcessDefinitionId(), node.getActivityId())
                    .filter(activity -> completed(activity, node.getDeleteReason()))
                    .ifPresent(activity -> trace.add(activity.getId()));
        }
    }

    /** The activity, if it is one whose completions only the history tells of. */
    private static Optional<Activity> unannounced(String definition, String element) {
        return ProcessDefinitionUtil.getBpmnModel(definition).getFlowElement(element) instanceof Activity activity
                && (activity.hasMultiInstanceLoopCharacteristics() || activity.isForCompensation())
                ? Optional.of(activity)
                : Optional.empty();
    }

    private static boolean completed(Activity activity, String deleteReason) {
        // The last of a sequence is closed along with the loop, under the reason that parallel ones get when cut short.
        return deleteReason == null || deleteReason.equals("MI_END")
                && activity.hasMultiInstanceLoopCharacteristics() && activity.getLoopCharacteristics().isSequential();
    }

    @Override
    public boolean isFailOnException() {
        return true;
    }
}
