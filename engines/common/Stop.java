package engines;

/** Ends a scenario for a reason of ours. */
final class Stop extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Stop(String message) {
        super(message);
    }

    Stop(String message, Throwable cause) {
        super(message, cause);
    }
}
