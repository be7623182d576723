package engines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plays one scenario, by the same rules on every engine. */
final class Player {
    private static final int MOVES = 1000;
    private static final int TIMERS = 100;

    record Outcome(String scenario, boolean ended, List<String> trace, Map<String, Object> variables, List<Job> jobs,
            String message) {}

    private final Engine engine;
    private final Scenario scenario;
    private final Path folder;
    private final Map<String, Integer> visits = new HashMap<>();
    private final Set<String> leftAlone = new HashSet<>();
    private final List<Action.Message> undelivered = new ArrayList<>();
    private final List<Job> jobs = new ArrayList<>();
    private List<String> trace = List.of();
    private int timers;

    private Player(Engine engine, Scenario scenario, Path folder) {
        this.engine = engine;
        this.scenario = scenario;
        this.folder = folder;
    }

    static Outcome play(Engine engine, String file) {
        Path path = Path.of(file).toAbsolutePath();
        Player player;
        try {
            Scenario scenario = Json.MAPPER.readValue(path.toFile(), Scenario.class);
            if (scenario == null) {
                throw new IOException("it is null");
            }
            player = new Player(engine, scenario, path.getParent());
            player.start();
        } catch (IOException e) {
            return notStarted(file, "cannot read the scenario: " + Reason.of(e));
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            return notStarted(file, Reason.of(e));
        }
        String message = player.finish();
        return new Outcome(file, engine.ended(), player.trace, Json.plain(engine.variables()), player.jobs, message);
    }

    private static Outcome notStarted(String file, String message) {
        return new Outcome(file, false, List.of(), Map.of(), List.of(), message);
    }

    private void start() throws IOException {
        List<Resource> resources = new ArrayList<>();
        for (String file : scenario.files()) {
            resources.add(Resource.read(folder.resolve(file), Resource.Kind.OTHER));
        }
        try {
            engine.deploy(resources);
        } catch (RuntimeException e) {
            throw new Stop("deployment refused", e);
        }
        String process = scenario.process() == null ? new Models(resources).defaultProcess() : scenario.process();
        engine.start(process, scenario.variables());
    }

    /** Moves until nothing can, and says what is amiss. */
    private String finish() {
        List<String> faults = new ArrayList<>();
        try {
            int moves = 0;
            do {
                // Taken between moves, because a move that fails is rolled back.
                trace = engine.trace();
                if (++moves > MOVES || timers > TIMERS) {
                    throw new Stop(moves > MOVES ? "stopped after " + MOVES + " moves" : "stopped after " + TIMERS + " timers");
                }
            } while (engine.runAsync() || undelivered.removeIf(engine::publish) || work() || deliver() || passTime());
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            faults.add(Reason.of(e));
        }
        faults.addAll(engine.incidents());
        List<String> waiting = engine.waiting().stream().distinct().sorted().toList();
        if (!waiting.isEmpty()) {
            faults.add("waiting at " + String.join(", ", waiting));
            undelivered.forEach(message -> faults.add("nothing took the message " + message.name()));
        }
        return String.join("\n", faults);
    }

    private boolean work() {
        Optional<Job> next = engine.nextJob();
        if (next.isEmpty()) {
            return false;
        }
        Job job = next.get();
        jobs.add(job);
        // A listener has its element's id, and must not use up that element's steps.
        Optional<Action> step = job.kind() == Job.Kind.LISTENER ? Optional.empty() : visit(job.element());
        Action action = step.orElseGet(
                () -> scenario.command().isEmpty() ? Action.COMPLETE : new Worker(scenario.command(), folder).ask(job));
        if (action.error() != null) {
            engine.throwError(job, action.error(), action.variables());
        } else if (!action.waits()) {
            engine.complete(job, action.variables());
        }
        undelivered.addAll(action.publish());
        return true;
    }

    private boolean deliver() {
        for (Engine.Subscription subscription : engine.subscriptions()) {
            if (leftAlone.contains(subscription.id()) || !scenario.steps().containsKey(subscription.element())) {
                continue;
            }
            Action action = visit(subscription.element()).orElseThrow();
            if (action.error() != null) {
                throw new Stop(subscription.element() + " waits for a message, and cannot throw an error");
            }
            if (action.waits() || !engine.deliver(subscription, action.correlationKey(), action.variables())) {
                leftAlone.add(subscription.id());
            }
            undelivered.addAll(action.publish());
            return true;
        }
        return false;
    }

    private boolean passTime() {
        timers++;
        // An incident is the result. A timer that led the instance away from it would hide it.
        return engine.incidents().isEmpty() && engine.fireNextTimer();
    }

    private Optional<Action> visit(String element) {
        int visit = visits.merge(element, 1, Integer::sum);
        return Optional.ofNullable(scenario.steps().get(element)).map(actions -> actions.get(Math.min(visit, actions.size()) - 1));
    }
}
