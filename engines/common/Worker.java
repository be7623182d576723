package engines;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A scenario's "command": a program that reads a job and prints an action. */
record Worker(List<String> command, Path folder) {
    private static final int SECONDS = 120;

    Action ask(Job job) {
        try {
            // Files, since with pipes a program that reads or writes out of turn would block us past the time limit.
            Path input = Files.createTempFile("job", ".json");
            Path output = Files.createTempFile("action", ".json");
            try {
                Files.writeString(input, Json.MAPPER.writeValueAsString(job) + "\n");
                run(input, output);
                Action action = Json.MAPPER.readValue(Files.readAllBytes(output), Action.class);
                if (action == null) {
                    throw new IOException("it printed null");
                }
                return action;
            } finally {
                Files.delete(input);
                Files.delete(output);
            }
        } catch (IOException | InterruptedException e) {
            throw new Stop("the command failed on " + job.element(), e);
        }
    }

    private void run(Path input, Path output) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(input.toFile())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        if (!process.waitFor(SECONDS, TimeUnit.SECONDS)) {
            process.destroyForcibly();
            throw new IOException("no answer in " + SECONDS + " seconds");
        }
        if (process.exitValue() != 0) {
            throw new IOException("exit status " + process.exitValue());
        }
    }
}
