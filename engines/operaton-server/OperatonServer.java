package engines;

import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.servlet.ServletContainer;
import org.operaton.bpm.engine.impl.cfg.StandaloneProcessEngineConfiguration;
import org.operaton.bpm.engine.rest.impl.FetchAndLockContextListener;
import org.operaton.bpm.engine.rest.impl.OperatonRestResources;

/** Operaton with its REST API on loopback. Arguments: the port, and the folder of its database. */
final class OperatonServer {
    private OperatonServer() {}

    public static void main(String[] arguments) {
        // Otherwise each worker that dies during a call leaves pages of stack traces.
        Logger.getLogger("").setLevel(Level.OFF);
        int status = 0;
        try {
            Path folder = Path.of(arguments[1]).toAbsolutePath();
            startEngine(folder);
            System.out.println("http://127.0.0.1:" + listen(Integer.parseInt(arguments[0]), folder) + "/engine-rest");
            System.in.readAllBytes();
        } catch (Exception e) {
            System.err.println("engines/serve: " + Reason.of(e));
            status = 2;
        }
        System.exit(status);
    }

    private static void startEngine(Path folder) {
        StandaloneProcessEngineConfiguration configuration = new StandaloneProcessEngineConfiguration();
        // By default H2 writes a commit up to a second later, and would lose it if it is killed.
        configuration.setJdbcUrl("jdbc:h2:file:" + folder.resolve("operaton") + ";WRITE_DELAY=0;LOCK_TIMEOUT=10000");
        configuration.setDatabaseSchemaUpdate("true");
        configuration.setJobExecutorActivate(true);
        configuration.setCustomPostVariableSerializers(List.of(new JsonObjects()));
        configuration.buildProcessEngine();
    }

    private static int listen(int port, Path folder) throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(folder.toString());
        Connector connector = tomcat.getConnector();
        connector.setPort(port);
        connector.setProperty("address", "127.0.0.1");
        connector.setThrowOnFailure(true);
        ResourceConfig api = new ResourceConfig()
                .registerClasses(OperatonRestResources.getResourceClasses())
                .registerClasses(OperatonRestResources.getConfigurationClasses());
        Context context = tomcat.addContext("/engine-rest", null);
        context.addApplicationListener(FetchAndLockContextListener.class.getName());
        Wrapper servlet = Tomcat.addServlet(context, "api", new ServletContainer(api));
        servlet.setLoadOnStartup(1);
        servlet.setAsyncSupported(true);
        context.addServletMapping("/*", "api");
        tomcat.start();
        return connector.getLocalPort();
    }
}
