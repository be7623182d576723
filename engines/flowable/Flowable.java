package engines;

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
import org.flowable.bpmn.model.BoundaryEvent;
import org.flowable.bpmn.model.FlowElement;
import org.flowable.bpmn.model.StartEvent;
import org.flowable.common.engine.api.FlowableException;
import org.flowable.dmn.engine.configurator.DmnEngineConfigurator;
import org.flowable.engine.ProcessEngine;
import org.flowable.engine.RuntimeService;
import org.flowable.engine.impl.cfg.ProcessEngineConfigurationImpl;
import org.flowable.engine.impl.cfg.StandaloneInMemProcessEngineConfiguration;
import org.flowable.engine.impl.cmd.ClearProcessInstanceLockTimesCmd;
import org.flowable.engine.impl.persistence.entity.ExecutionEntity;
import org.flowable.engine.repository.Deployment;
import org.flowable.engine.repository.DeploymentBuilder;
import org.flowable.engine.runtime.ActivityInstance;
import org.flowable.engine.runtime.Execution;
import org.flowable.eventsubscription.api.EventSubscription;
import org.flowable.identitylink.api.IdentityLink;
import org.flowable.job.api.AcquiredExternalWorkerJob;
import org.flowable.job.api.ExternalWorkerJob;
import org.flowable.task.api.Task;
import org.flowable.variable.api.history.HistoricVariableInstance;

/** Flowable's process engine, with its DMN engine. */
final class Flowable implements Engine {
    private final ProcessEngineConfigurationImpl configuration = new StandaloneInMemProcessEngineConfiguration();
    private final ProcessEngine engine;
    private final RuntimeService runtime;
    private final Trace trace = new Trace();
    private final Set<String> handedOut = new HashSet<>();
    private final Map<String, AcquiredExternalWorkerJob> locked = new HashMap<>();
    private String instance;
    private List<Resource> deployed;
    private Models models;

    Flowable() {
        configuration.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
        configuration.setAsyncExecutorActivate(false);
        configuration.addConfigurator(new DmnEngineConfigurator());
        // A failed job ends the scenario. Booking its retry can hang on a row that the failed transaction still locks.
        configuration.setFailedJobCommandFactory((job, failure) -> context -> null);
        configuration.setEventListeners(List.of(new Tracer(trace)));
        engine = configuration.buildProcessEngine();
        runtime = engine.getRuntimeService();
    }

    @Override
    public void deploy(List<Resource> resources) {
        // It would store a form unread, which is no verdict.
        if (resources.stream().allMatch(resource -> resource.kind() == Resource.Kind.FORM)) {
            throw new FlowableException("Flowable has no form engine");
        }
        DeploymentBuilder builder = engine.getRepositoryService().createDeployment();
        resources.forEach(resource -> builder.addBytes(resource.name(), resource.bytes()));
        builder.deploy();
        deployed = resources;
    }

    @Override
    public void start(String process, Map<String, Object> variables) {
        models = new Models(deployed);
        // This stops the clock, so that a slow machine changes no order of timers.
        configuration.getClock().setCurrentTime(Date.from(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
        instance = runtime.startProcessInstanceByKey(process, variables).getId();
    }

    @Override
    public boolean runAsync() {
        Optional<String> next = engine.getManagementService().createJobQuery().list().stream()
                .map(job -> job.getId())
                .min(Job.OLDEST_FIRST);
        next.ifPresent(engine.getManagementService()::executeJob);
        return next.isPresent();
    }

    @Override
    public Optional<Job> nextJob() {
        Map<String, Supplier<Job>> open = new HashMap<>();
        for (ExternalWorkerJob job : engine.getManagementService().createExternalWorkerJobQuery().list()) {
            open.put(job.getId(), () -> acquire(job));
        }
        for (Task task : engine.getTaskService().createTaskQuery().list()) {
            open.put(task.getId(), () -> describe(task));
        }
        return open.keySet().stream().sorted(Job.OLDEST_FIRST).filter(handedOut::add).findFirst().map(id -> open.get(id).get());
    }

    private Job acquire(ExternalWorkerJob wanted) {
        String topic = wanted.getJobHandlerConfiguration();
        // A worker cannot ask for one job, only for a topic.
        while (!locked.containsKey(wanted.getId())) {
            AcquiredExternalWorkerJob next = engine.getManagementService().createExternalWorkerJobAcquireBuilder()
                    .topic(topic, Job.LOCK)
                    .acquireAndLock(1, Job.WORKER).stream().findFirst()
                    .orElseThrow(() -> new Stop("cannot acquire the job of " + wanted.getElementId()));
            locked.put(next.getId(), next);
            // An exclusive job locks its whole instance, so one that is left alone would starve the others.
            engine.getManagementService().executeCommand(new ClearProcessInstanceLockTimesCmd(Job.WORKER));
        }
        AcquiredExternalWorkerJob job = locked.remove(wanted.getId());
        return new Job(job.getId(), job.getElementId(), Job.Kind.JOB, topic, Map.of(), Json.plain(job.getVariables()), null);
    }

    private Job describe(Task task) {
        Job.User user = new Job.User(task.getAssignee(), candidates(task, IdentityLink::getGroupId),
                candidates(task, IdentityLink::getUserId), task.getFormKey());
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
            engine.getManagementService().createExternalWorkerCompletionBuilder(job.id(), Job.WORKER).variables(variables).complete();
        }
    }

    @Override
    public void throwError(Job job, String code, Map<String, Object> variables) {
        if (job.kind() == Job.Kind.USER_TASK) {
            throw new Stop("Flowable has no way for the user task " + job.element() + " to throw an error");
        }
        engine.getManagementService().createExternalWorkerCompletionBuilder(job.id(), Job.WORKER).variables(variables).bpmnError(code);
    }

    @Override
    public List<Subscription> subscriptions() {
        List<Subscription> all = new ArrayList<>();
        for (EventSubscription event : runtime.createEventSubscriptionQuery().eventType("message").list()) {
            if (event.getExecutionId() != null) {
                all.add(new Subscription(event.getId(), event.getActivityId(), event.getEventName()));
            }
        }
        // A receive task has no subscription, even if it names a message: its execution waits to be triggered.
        for (ActivityInstance task : runtime.createActivityInstanceQuery().activityType("receiveTask").unfinished().list()) {
            all.add(new Subscription(task.getId(), task.getActivityId(), models.messageOf(task.getActivityId())));
        }
        all.sort(Comparator.comparing(Subscription::id, Job.OLDEST_FIRST));
        return all;
    }

    @Override
    public boolean deliver(Subscription subscription, String correlationKey, Map<String, Object> variables) {
        EventSubscription event = runtime.createEventSubscriptionQuery().id(subscription.id()).singleResult();
        if (event == null) {
            ActivityInstance task = runtime.createActivityInstanceQuery().activityInstanceId(subscription.id()).singleResult();
            runtime.trigger(task.getExecutionId(), variables);
        } else {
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
        var next = engine.getManagementService().createTimerJobQuery().list().stream()
                .filter(timer -> timer.getProcessInstanceId() != null)
                .sorted(Comparator.comparing(timer -> timer.getId(), Job.OLDEST_FIRST))
                .min(Comparator.comparing(timer -> timer.getDuedate()));
        next.ifPresent(timer -> {
            // Just past it: at the very moment, a cycle would work out the same date as its next.
            Date past = new Date(timer.getDuedate().getTime() + 1);
            if (past.after(configuration.getClock().getCurrentTime())) {
                configuration.getClock().setCurrentTime(past);
            }
            engine.getManagementService().moveTimerToExecutableJob(timer.getId());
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
                : engine.getHistoryService().createHistoricVariableInstanceQuery().executionId(instance).excludeTaskVariables().list()) {
            variables.put(variable.getVariableName(), variable.getValue());
        }
        return variables;
    }

    @Override
    public List<String> incidents() {
        return engine.getManagementService().createDeadLetterJobQuery().list().stream()
                .map(job -> "incident at " + job.getElementId() + ": " + job.getExceptionMessage())
                .toList();
    }

    @Override
    public List<String> waiting() {
        List<Execution> executions = runtime.createExecutionQuery().onlyChildExecutions().list();
        return executions.stream()
                .filter(outer -> executions.stream().noneMatch(inner -> outer.getId().equals(inner.getParentId()) && !isArmed(inner)))
                .filter(execution -> execution.getActivityId() != null && !isArmed(execution))
                .map(Execution::getActivityId)
                .toList();
    }

    /** Boundary events and the starts of event sub-processes have executions, though no token is on them. */
    private boolean isArmed(Execution execution) {
        String definition = ((ExecutionEntity) execution).getProcessDefinitionId();
        FlowElement element = engine.getRepositoryService().getBpmnModel(definition).getFlowElement(execution.getActivityId());
        return element instanceof BoundaryEvent || element instanceof StartEvent && element.getSubProcess() != null;
    }

    @Override
    public boolean clear() {
        configuration.getClock().reset();
        try {
            for (Deployment deployment : engine.getRepositoryService().createDeploymentQuery().list()) {
                engine.getRepositoryService().deleteDeployment(deployment.getId(), true);
            }
        } catch (RuntimeException e) {
            return false;
        }
        configuration.getProcessDefinitionCache().clear();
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
