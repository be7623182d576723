package engines;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** The text of an exception with all its causes. */
final class Reason {
    private Reason() {}

    static String of(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
            // The message of one of Java's own exceptions is often a bare name, which needs the class to make sense.
            boolean bare = cause.getMessage() == null || cause.getClass().getName().startsWith("java.");
            String part = (bare ? cause.toString() : cause.getMessage()).strip();
            if (text.indexOf(part) < 0) {
                text.append(text.isEmpty() ? "" : "\ncaused by: ").append(part);
            }
        }
        return text.toString();
    }
}
