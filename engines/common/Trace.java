package engines;

import java.util.ArrayList;
import java.util.List;

/** The flow nodes that have completed. Its bound is all that ends a loop with no wait state, which is one endless move. */
final class Trace {
    private static final int LIMIT = 5000;

    private final List<String> elements = new ArrayList<>();

    void add(String element) {
        if (elements.size() == LIMIT) {
            throw new Stop("stopped after " + LIMIT + " flow nodes");
        }
        elements.add(element);
    }

    List<String> elements() {
        return List.copyOf(elements);
    }

    void clear() {
        elements.clear();
    }
}
