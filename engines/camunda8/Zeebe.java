package engines;

import com.fasterxml.jackson.core.type.TypeReference;
import com.google.protobuf.ByteString;
import io.camunda.zeebe.gateway.protocol.GatewayGrpc;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass.ActivateJobsRequest;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass.ActivatedJob;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass.CompleteJobRequest;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass.CreateProcessInstanceRequest;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass.DeployResourceRequest;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass.PublishMessageRequest;
import io.camunda.zeebe.gateway.protocol.GatewayOuterClass.ThrowErrorRequest;
import io.camunda.zeebe.process.test.api.ZeebeTestEngine;
import io.camunda.zeebe.process.test.engine.EngineFactory;
import io.camunda.zeebe.protocol.record.value.JobKind;
import io.camunda.zeebe.protocol.record.value.JobRecordValue;
import io.camunda.zeebe.protocol.record.value.UserTaskRecordValue;
import io.grpc.ManagedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Camunda 8's engine on storage in memory, driven through its gRPC gateway. */
@SuppressWarnings({"deprecation", "removal"}) // Its makers have deprecated the whole test engine.
final class Zeebe implements Engine {
    private static final String USER_TASK = "io.camunda.zeebe:userTask";
    private static final int RECORDS_PER_MOVE = 50_000;

    private final ZeebeTestEngine engine;
    private final Internals internals;
    private final ManagedChannel channel;
    private final Trace trace = new Trace();
    private final Log log = new Log((ignored, element) -> trace.add(element));
    private final Set<Long> handedOut = new HashSet<>();
    private long instance;

    Zeebe() {
        int port = LocalTransport.newPort();
        engine = EngineFactory.create(port);
        internals = new Internals(engine);
        // Zeebe fires timers by itself, so with a running clock a slow machine would change the outcome.
        internals.clock().pinCurrentTime();
        engine.start();
        channel = LocalTransport.connect(port);
    }

    private GatewayGrpc.GatewayBlockingStub gateway() {
        return GatewayGrpc.newBlockingStub(channel).withDeadlineAfter(60, TimeUnit.SECONDS);
    }

    @Override
    public void deploy(List<Resource> resources) {
        DeployResourceRequest.Builder request = DeployResourceRequest.newBuilder();
        for (Resource resource : resources) {
            request.addResources(GatewayOuterClass.Resource.newBuilder()
                    .setName(resource.name())
                    .setContent(ByteString.copyFrom(resource.bytes())));
        }
        gateway().deployResource(request.build());
    }

    @Override
    public void start(String process, Map<String, Object> variables) {
        instance = gateway().createProcessInstance(CreateProcessInstanceRequest.newBuilder()
                .setBpmnProcessId(process)
                .setVersion(-1)
                .setVariables(Json.print(variables))
                .build()).getProcessInstanceKey();
        settle();
    }

    /**
     * Waits until the engine is idle. It takes commands in order, so it is idle once a request that does nothing
     * leaves no records but its own two.
     */
    private void settle() {
        int total = 0;
        int count;
        do {
            activate("engines:none");
            count = log.read(engine.getRecordStreamSource().getRecords());
            total += count;
            if (total > RECORDS_PER_MOVE) {
                throw new Stop("stopped after " + RECORDS_PER_MOVE + " records with no wait state");
            }
        } while (count > 2);
    }

    private List<ActivatedJob> activate(String type) {
        List<ActivatedJob> jobs = new ArrayList<>();
        gateway().activateJobs(ActivateJobsRequest.newBuilder()
                .setType(type)
                .setWorker(Job.WORKER)
                .setTimeout(Job.LOCK.toMillis())
                .setMaxJobsToActivate(1)
                .build()).forEachRemaining(response -> jobs.addAll(response.getJobsList()));
        return jobs;
    }

    @Override
    public boolean runAsync() {
        return false;
    }

    @Override
    public Optional<Job> nextJob() {
        return Stream.concat(log.jobs.keySet().stream(), log.userTasks.keySet().stream())
                .sorted()
                .filter(handedOut::add)
                .findFirst()
                .map(key -> log.jobs.containsKey(key) ? describe(log.jobs.get(key)) : describe(log.userTasks.get(key)));
    }

    private Job describe(JobRecordValue oldest) {
        ActivatedJob job = activate(oldest.getType()).stream().findFirst()
                .orElseThrow(() -> new Stop("cannot activate the job of " + oldest.getElementId()));
        Map<String, String> headers = new TreeMap<>(oldest.getCustomHeaders());
        Job.Kind kind = oldest.getJobKind() == JobKind.EXECUTION_LISTENER || oldest.getJobKind() == JobKind.TASK_LISTENER
                ? Job.Kind.LISTENER
                : job.getType().equals(USER_TASK) ? Job.Kind.USER_TASK : Job.Kind.JOB;
        Job.User user = kind != Job.Kind.USER_TASK ? null : new Job.User(
                headers.get("io.camunda.zeebe:assignee"),
                names(headers.get("io.camunda.zeebe:candidateGroups")),
                names(headers.get("io.camunda.zeebe:candidateUsers")),
                form(headers.get("io.camunda.zeebe:formKey")));
        return new Job(Long.toString(job.getKey()), job.getElementId(), kind, job.getType(), headers,
                Json.plain(Json.parse(job.getVariables(), new TypeReference<Map<String, Object>>() {})), user);
    }

    private Job describe(UserTaskRecordValue task) {
        Job.User user = new Job.User(task.getAssignee(), task.getCandidateGroupsList().stream().sorted().toList(),
                task.getCandidateUsersList().stream().sorted().toList(),
                log.forms.getOrDefault(task.getFormKey(), task.getExternalFormReference()));
        return new Job(Long.toString(task.getUserTaskKey()), task.getElementId(), Job.Kind.USER_TASK, null,
                task.getCustomHeaders(), log.variables(task.getElementInstanceKey()), user);
    }

    private static List<String> names(String json) {
        return json == null ? List.of() : Json.parse(json, new TypeReference<List<String>>() {}).stream().sorted().toList();
    }

    /** A job names a deployed form by its key, which differs from run to run. */
    private String form(String key) {
        return key != null && key.matches("\\d{1,18}") ? log.forms.getOrDefault(Long.valueOf(key), key) : key;
    }

    @Override
    public void complete(Job job, Map<String, Object> variables) {
        long key = Long.parseLong(job.id());
        if (log.userTasks.containsKey(key)) {
            internals.completeUserTask(key, variables);
        } else {
            gateway().completeJob(CompleteJobRequest.newBuilder().setJobKey(key).setVariables(Json.print(variables)).build());
        }
        settle();
    }

    @Override
    public void throwError(Job job, String code, Map<String, Object> variables) {
        long key = Long.parseLong(job.id());
        if (log.userTasks.containsKey(key)) {
            throw new Stop("Zeebe has no way for the native user task " + job.element() + " to throw an error");
        }
        gateway().throwError(ThrowErrorRequest.newBuilder().setJobKey(key).setErrorCode(code).setVariables(Json.print(variables)).build());
        settle();
    }

    @Override
    public List<Subscription> subscriptions() {
        return log.subscriptions.entrySet().stream()
                .map(open -> new Subscription(open.getKey().toString(), open.getValue().getElementId(), open.getValue().getMessageName()))
                .toList();
    }

    @Override
    public boolean deliver(Subscription subscription, String correlationKey, Map<String, Object> variables) {
        String expected = log.subscriptions.get(Long.valueOf(subscription.id())).getCorrelationKey();
        int before = log.correlations;
        send(new Action.Message(subscription.name(), Objects.requireNonNullElse(correlationKey, expected), variables), Duration.ZERO);
        return log.correlations > before;
    }

    @Override
    public boolean publish(Action.Message message) {
        send(message, Job.LOCK);
        return true;
    }

    private void send(Action.Message message, Duration timeToLive) {
        gateway().publishMessage(PublishMessageRequest.newBuilder()
                .setName(message.name())
                .setCorrelationKey(Objects.requireNonNullElse(message.correlationKey(), ""))
                .setVariables(Json.print(message.variables()))
                .setTimeToLive(timeToLive.toMillis())
                .build());
        settle();
    }

    @Override
    public boolean fireNextTimer() {
        var next = log.timers.entrySet().stream().min(Comparator.comparingLong(timer -> timer.getValue().getDueDate()));
        if (next.isEmpty()) {
            return false;
        }
        long key = next.get().getKey();
        long due = next.get().getValue().getDueDate();
        engine.increaseTime(Duration.ofMillis(Math.max(0, due - internals.clock().getTimeMillis())));
        // Zeebe looks for due timers only now and then, by the same clock, so that must creep on until it has.
        for (int tries = 0; log.timers.containsKey(key); tries++) {
            if (tries == 2000) {
                throw new Stop("the timer of " + log.timers.get(key).getTargetElementId() + " did not fire");
            }
            engine.increaseTime(Duration.ofMillis(10));
            LockSupport.parkNanos(5_000_000);
            settle();
        }
        return true;
    }

    @Override
    public boolean ended() {
        return !log.elements.containsKey(instance);
    }

    @Override
    public List<String> trace() {
        return trace.elements();
    }

    @Override
    public Map<String, Object> variables() {
        return log.variables(instance);
    }

    @Override
    public List<String> incidents() {
        return log.incidents.values().stream()
                .map(incident -> "incident at " + incident.getElementId() + ": " + incident.getErrorMessage())
                .toList();
    }

    @Override
    public List<String> waiting() {
        return log.waiting();
    }

    @Override
    public boolean clear() {
        return false;
    }

    @Override
    public void close() {
        channel.shutdownNow();
        engine.stop();
    }
}
