package engines;

import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.camunda.bpm.engine.ProcessEngine;
import org.camunda.bpm.engine.RuntimeService;
import org.camunda.bpm.engine.externaltask.ExternalTask;
import org.camunda.bpm.engine.externaltask.LockedExternalTask;
import org.camunda.bpm.engine.history.HistoricVariableInstance;
import org.camunda.bpm.engine.impl.cfg.ProcessEngineConfigurationImpl;
import org.camunda.bpm.engine.impl.cfg.StandaloneInMemProcessEngineConfiguration;
import org.camunda.bpm.engine.impl.util.ClockUtil;
import org.camunda.bpm.engine.repository.Deployment;
import org.camunda.bpm.engine.repository.DeploymentBuilder;
import org.camunda.bpm.engine.runtime.ActivityInstance;
import org.camunda.bpm.engine.runtime.EventSubscription;
import org.camunda.bpm.engine.task.IdentityLink;
import org.camunda.bpm.engine.task.Task;
import org.camunda.connect.plugin.impl.ConnectProcessEnginePlugin;

/** Camunda 7, and Operaton once `launch` has renamed the packages. Neither version has telemetry to turn off. */
final class Camunda7 implements Engine {
    private final ProcessEngineConfigurationImpl configuration = new StandaloneInMemProcessEngineConfiguration();
    private final ProcessEngine engine;
    private final RuntimeService runtime;
    private final Trace trace = new Trace();
    private final Set<String> handedOut = new HashSet<>();
    private final Map<String, LockedExternalTask> locked = new HashMap<>();
    private String instance;

    Camunda7() {
        configuration.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
        configuration.setJobExecutorActivate(false);
        // The distributions have this plugin, and without it a task with a connector is refused.
        configuration.getProcessEnginePlugins().add(new ConnectProcessEnginePlugin());
        configuration.setCustomHistoryEventHandlers(List.of(new Tracer(trace)));
        engine = configuration.buildProcessEngine();
        runtime = engine.getRuntimeService();
    }

    @Override
    public void deploy(List<Resource> resources) {
        DeploymentBuilder builder = engine.getRepositoryService().createDeployment();
        resources.forEach(resource -> builder.addInputStream(resource.name(), new ByteArrayInputStream(resource.bytes())));
        builder.deploy();
    }

    @Override
    public void start(String process, Map<String, Object> variables) {
        // This stops the clock, so that a slow machine changes no order of timers.
        ClockUtil.setCurrentTime(Date.from(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
        instance = runtime.startProcessInstanceByKey(process, variables).getId();
    }

    @Override
    public boolean runAsync() {
        Optional<String> next = engine.getManagementService().createJobQuery().messages().list().stream()
                .map(job -> job.getId())
                .min(Job.OLDEST_FIRST);
        next.ifPresent(engine.getManagementService()::executeJob);
        return next.isPresent();
    }

    @Override
    public Optional<Job> nextJob() {
        Map<String, Supplier<Job>> open = new HashMap<>();
        for (ExternalTask task : engine.getExternalTaskService().createExternalTaskQuery().list()) {
            open.put(task.getId(), () -> fetch(task));
        }
        for (Task task : engine.getTaskService().createTaskQuery().initializeFormKeys().list()) {
            open.put(task.getId(), () -> describe(task));
        }
        return open.keySet().stream().sorted(Job.OLDEST_FIRST).filter(handedOut::add).findFirst().map(id -> open.get(id).get());
    }

    private Job fetch(ExternalTask wanted) {
        // A worker cannot ask for one task, only for a topic.
        engine.getExternalTaskService().fetchAndLock(Integer.MAX_VALUE, Job.WORKER)
                .topic(wanted.getTopicName(), Job.LOCK.toMillis())
                .enableCustomObjectDeserialization()
                .includeExtensionProperties()
                .execute()
                .forEach(task -> locked.put(task.getId(), task));
        LockedExternalTask task = locked.remove(wanted.getId());
        // The engine takes a property with no name, and JSON has no key for one.
        Map<String, String> headers = new HashMap<>(task.getExtensionProperties());
        headers.remove(null);
        return new Job(task.getId(), task.getActivityId(), Job.Kind.JOB, task.getTopicName(),
                headers, Json.plain(task.getVariables()), null);
    }

    private Job describe(Task task) {
        String form = task.getCamundaFormRef() == null ? task.getFormKey() : task.getCamundaFormRef().getKey();
        Job.User user = new Job.User(task.getAssignee(), candidates(task, IdentityLink::getGroupId),
                candidates(task, IdentityLink::getUserId), form);
        return new Job(task.getId(), task.getTaskDefinitionKey(), Job.Kind.USER_TASK, null, Map.of(),
                Json.plain(engine.getTaskService().getVariables(task.getId())), user);
    }

    private List<String> candidates(Task task, Function<IdentityLink, String> name) {
        return engine.getTaskService().getIdentityLinksForTask(task.getId()).stream()
                .filter(link -> link.getType().equals("candidate"))
                .map(name)
                .filter(Objects::nonNull)
                .sorted()
                .toList();
    }

    @Override
    public void complete(Job job, Map<String, Object> variables) {
        if (job.kind() == Job.Kind.USER_TASK) {
            engine.getTaskService().complete(job.id(), variables);
        } else {
            engine.getExternalTaskService().complete(job.id(), Job.WORKER, variables);
        }
    }

    @Override
    public void throwError(Job job, String code, Map<String, Object> variables) {
        if (job.kind() == Job.Kind.USER_TASK) {
            engine.getTaskService().handleBpmnError(job.id(), code, null, variables);
        } else {
            engine.getExternalTaskService().handleBpmnError(job.id(), Job.WORKER, code, null, variables);
        }
    }

    @Override
    public List<Subscription> subscriptions() {
        List<Subscription> all = new ArrayList<>();
        for (EventSubscription event : runtime.createEventSubscriptionQuery().eventType("message").list()) {
            if (event.getExecutionId() != null) {
                all.add(new Subscription(event.getId(), event.getActivityId(), event.getEventName()));
            }
        }
        // A receive task that names no message has no subscription: its execution waits to be signalled.
        Set<String> named = new HashSet<>(all.stream().map(Subscription::element).toList());
        leaves().filter(leaf -> leaf.getActivityType().equals("receiveTask") && !named.contains(leaf.getActivityId()))
                .forEach(leaf -> all.add(new Subscription(leaf.getExecutionIds()[0], leaf.getActivityId(), null)));
        all.sort(Comparator.comparing(Subscription::id, Job.OLDEST_FIRST));
        return all;
    }

    @Override
    public boolean deliver(Subscription subscription, String correlationKey, Map<String, Object> variables) {
        if (subscription.name() == null) {
            runtime.signal(subscription.id(), variables);
        } else {
            EventSubscription event = runtime.createEventSubscriptionQuery().eventSubscriptionId(subscription.id()).singleResult();
            runtime.messageEventReceived(subscription.name(), event.getExecutionId(), variables);
        }
        return true;
    }

    @Override
    public boolean publish(Action.Message message) {
        for (Subscription subscription : subscriptions()) {
            if (message.name().equals(subscription.name())) {
                return deliver(subscription, null, message.variables());
            }
        }
        boolean starts = runtime.createEventSubscriptionQuery().eventType("message").eventName(message.name()).count() > 0;
        if (starts) {
            runtime.startProcessInstanceByMessage(message.name(), message.variables());
        }
        return starts;
    }

    @Override
    public boolean fireNextTimer() {
        var next = engine.getManagementService().createJobQuery().timers().list().stream()
                .filter(timer -> timer.getProcessInstanceId() != null)
                .sorted(Comparator.comparing(timer -> timer.getId(), Job.OLDEST_FIRST))
                .min(Comparator.comparing(timer -> timer.getDuedate()));
        next.ifPresent(timer -> {
            // Just past it: at the very moment, a cycle would work out the same date as its next.
            Date past = new Date(timer.getDuedate().getTime() + 1);
            if (past.after(ClockUtil.getCurrentTime())) {
                ClockUtil.setCurrentTime(past);
            }
            engine.getManagementService().executeJob(timer.getId());
        });
        return next.isPresent();
    }

    @Override
    public boolean ended() {
        return runtime.createProcessInstanceQuery().processInstanceId(instance).count() == 0;
    }

    @Override
    public List<String> trace() {
        return trace.elements();
    }

    @Override
    public Map<String, Object> variables() {
        if (!ended()) {
            return runtime.getVariables(instance);
        }
        Map<String, Object> variables = new HashMap<>();
        for (HistoricVariableInstance variable
                : engine.getHistoryService().createHistoricVariableInstanceQuery().activityInstanceIdIn(instance).list()) {
            variables.put(variable.getName(), variable.getValue());
        }
        return variables;
    }

    @Override
    public List<String> incidents() {
        return runtime.createIncidentQuery().list().stream()
                .map(incident -> "incident at " + incident.getActivityId() + ": " + incident.getIncidentMessage())
                .toList();
    }

    @Override
    public List<String> waiting() {
        // An instance that stands at an asynchronous continuation is in no activity, only on the way to one.
        return leaves().flatMap(leaf -> leaf.getChildTransitionInstances().length == 0
                ? Stream.of(leaf.getActivityId())
                : Stream.of(leaf.getChildTransitionInstances()).map(transition -> transition.getActivityId())).toList();
    }

    private Stream<ActivityInstance> leaves() {
        return runtime.createProcessInstanceQuery().list().stream()
                .flatMap(running -> leaves(runtime.getActivityInstance(running.getId())));
    }

    private static Stream<ActivityInstance> leaves(ActivityInstance activity) {
        ActivityInstance[] children = activity.getChildActivityInstances();
        return children.length == 0 ? Stream.of(activity) : Stream.of(children).flatMap(Camunda7::leaves);
    }

    @Override
    public boolean clear() {
        ClockUtil.reset();
        try {
            for (Deployment deployment : engine.getRepositoryService().createDeploymentQuery().list()) {
                engine.getRepositoryService().deleteDeployment(deployment.getId(), true, true, true);
            }
        } catch (RuntimeException e) {
            return false;
        }
        configuration.getDeploymentCache().purgeCache();
        trace.clear();
        handedOut.clear();
        locked.clear();
        return true;
    }

    @Override
    public void close() {
        engine.close();
    }
}
