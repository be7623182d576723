package engines;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** What a worker or a user is given. {@code user} is null unless it is a user task. */
record Job(@JsonIgnore String id, String element, Kind kind, String type, Map<String, String> headers,
        Map<String, Object> variables, @JsonUnwrapped User user) {
    static final String WORKER = "referee";
    /** So long that no move of the clock hands a job out again. */
    static final Duration LOCK = Duration.ofDays(100 * 365);
    /** Every engine counts its ids up. */
    static final Comparator<String> OLDEST_FIRST = Comparator.comparingLong(Long::parseLong);

    enum Kind {
        @JsonProperty("job") JOB,
        @JsonProperty("user_task") USER_TASK,
        @JsonProperty("listener") LISTENER
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record User(String assignee, List<String> candidateGroups, List<String> candidateUsers, String form) {}
}
