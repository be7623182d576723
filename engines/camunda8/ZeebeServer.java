package engines;

import com.fasterxml.jackson.core.type.TypeReference;
import io.camunda.zeebe.process.test.api.ZeebeTestEngine;
import io.camunda.zeebe.process.test.engine.EngineFactory;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Zeebe with its gRPC gateway on loopback. The gateway answers no queries, so those come on stdin. */
@SuppressWarnings({"deprecation", "removal"}) // Its makers have deprecated the whole test engine.
final class ZeebeServer {
    private static final Map<Long, List<String>> TRACES = new HashMap<>();

    private ZeebeServer() {}

    record Request(long instance, Long complete, Map<String, Object> variables, long seconds) {}

    record State(boolean ended, List<String> trace, Map<String, Object> variables, Map<Long, String> userTasks,
            List<String> incidents) {}

    public static void main(String[] arguments) {
        int status = 0;
        try {
            LocalTransport.useLoopback();
            ZeebeTestEngine engine = EngineFactory.create(Integer.parseInt(arguments[0]));
            engine.start();
            System.out.println("http://127.0.0.1:" + arguments[0]);
            Log log = new Log((instance, element) -> TRACES.computeIfAbsent(instance, key -> new ArrayList<>()).add(element));
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().forEach(line ->
                    System.out.println(Json.print(answer(engine, log, Json.parse(line, new TypeReference<Request>() {})))));
        } catch (RuntimeException e) {
            System.err.println("engines/serve: " + Reason.of(e));
            status = 2;
        }
        System.exit(status);
    }

    private static State answer(ZeebeTestEngine engine, Log log, Request request) {
        if (request.complete() != null) {
            new Internals(engine).completeUserTask(request.complete(), request.variables());
        }
        if (request.seconds() > 0) {
            engine.increaseTime(Duration.ofSeconds(request.seconds()));
        }
        log.read(engine.getRecordStreamSource().getRecords());
        long instance = request.instance();
        Map<Long, String> userTasks = new HashMap<>();
        log.userTasks.forEach((key, task) -> {
            if (task.getProcessInstanceKey() == instance) {
                userTasks.put(key, task.getElementId());
            }
        });
        List<String> incidents = log.incidents.values().stream()
                .filter(incident -> incident.getProcessInstanceKey() == instance)
                .map(incident -> incident.getErrorMessage())
                .toList();
        List<String> trace = TRACES.getOrDefault(instance, List.of());
        boolean ended = !trace.isEmpty() && !log.elements.containsKey(instance);
        return new State(ended, trace, log.variables(instance), userTasks, incidents);
    }
}
