package engines;

import java.util.List;
import java.util.Map;

/** A scenario file. An unknown key is refused, so that a misspelt one cannot pass for a default. */
record Scenario(List<String> files, String process, Map<String, Object> variables, Map<String, List<Action>> steps,
        List<String> command) {
    Scenario {
        if (files == null || files.isEmpty()) {
            throw new IllegalArgumentException("\"files\" names no file");
        }
        variables = variables == null ? Map.of() : variables;
        steps = steps == null ? Map.of() : steps;
        command = command == null ? List.of() : List.copyOf(command);
        steps.forEach((element, actions) -> {
            if (actions == null || actions.isEmpty() || actions.stream().anyMatch(action -> action == null)) {
                throw new IllegalArgumentException("the step " + element + " lacks an action");
            }
        });
    }
}
