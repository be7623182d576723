package engines;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An embedded engine. It does nothing unasked, and throws an unchecked exception for what it refuses. */
interface Engine {
    /** An element that waits for a message. The name is null on a receive task that names none. */
    record Subscription(String id, String element, String name) {}

    /** Deploys the resources together. */
    void deploy(List<Resource> resources);

    /** Starts the instance that {@link #ended} and {@link #variables} are about. */
    void start(String process, Map<String, Object> variables);

    /** Runs one asynchronous continuation. False if there is none. */
    boolean runAsync();

    /** The oldest job or user task that was not handed out yet. */
    Optional<Job> nextJob();

    void complete(Job job, Map<String, Object> variables);

    void throwError(Job job, String code, Map<String, Object> variables);

    /** What waits for a message in running instances, oldest first. */
    List<Subscription> subscriptions();

    /** False if the message did not reach the subscription, as with a wrong key. The key may be null. */
    boolean deliver(Subscription subscription, String correlationKey, Map<String, Object> variables);

    /** False if nothing waits for the message and the engine cannot keep it. */
    boolean publish(Action.Message message);

    /** Moves the clock to the next timer of a running instance, and fires it. False if there is none. */
    boolean fireNextTimer();

    boolean ended();

    /** The ids of the flow nodes that have completed, in all instances. */
    List<String> trace();

    Map<String, Object> variables();

    List<String> incidents();

    /** The ids of the elements at which instances stand. */
    List<String> waiting();

    /** Forgets everything. False if it cannot, and a new engine must take its place. */
    boolean clear();

    void close();
}
