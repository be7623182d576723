package engines;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Arguments: the engine's class, the command, and files. Prints a line of JSON for each file. */
final class Main {
    private Main() {}

    record Verdict(String file, boolean deploys, String message) {}

    public static void main(String[] arguments) {
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        // Scripts in a model may print, and stdout is for our lines alone.
        System.setOut(System.err);
        String command = arguments[1];
        int status = 0;
        try {
            Engine engine = open(arguments[0]);
            for (String file : List.of(arguments).subList(2, arguments.length)) {
                out.println(Json.print(command.equals("run") ? Player.play(engine, file) : deploy(engine, file)));
                if (!engine.clear()) {
                    engine.close();
                    engine = open(arguments[0]);
                }
            }
        } catch (Exception | LinkageError e) {
            System.err.println("engines/" + command + ": " + Reason.of(e));
            status = 2;
        }
        // The engines leave threads behind that would keep the JVM alive.
        System.exit(status);
    }

    private static Engine open(String name) throws ReflectiveOperationException {
        return Class.forName(name).asSubclass(Engine.class).getDeclaredConstructor().newInstance();
    }

    private static Verdict deploy(Engine engine, String file) throws IOException {
        Resource resource = Resource.read(Path.of(file), Resource.Kind.BPMN);
        try {
            engine.deploy(List.of(resource));
            return new Verdict(file, true, "");
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            return new Verdict(file, false, Reason.of(e));
        }
    }
}
