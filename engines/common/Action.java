package engines;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;

/** What a scripted worker does on one visit to an element. */
record Action(Map<String, Object> variables, String error, @JsonProperty("wait") boolean waits, String correlationKey,
        List<Message> publish) {
    static final Action COMPLETE = new Action(null, null, false, null, null);

    record Message(String name, String correlationKey, Map<String, Object> variables) {
        Message {
            if (name == null) {
                throw new IllegalArgumentException("a message to publish needs a \"name\"");
            }
            variables = variables == null ? Map.of() : variables;
        }
    }

    Action {
        if (waits && (error != null || variables != null)) {
            throw new IllegalArgumentException("\"wait\" goes with neither \"error\" nor \"variables\"");
        }
        variables = variables == null ? Map.of() : variables;
        publish = publish == null ? List.of() : List.copyOf(publish);
    }
}
