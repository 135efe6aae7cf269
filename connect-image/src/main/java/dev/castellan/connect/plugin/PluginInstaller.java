package dev.castellan.connect.plugin;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** An init container's program. {@link WorkerPodLayout} writes its command lines. */
public final class PluginInstaller {
  private static final int LIMIT_MINUTES = 15;

  private PluginInstaller() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments[0].equals("tools")) {
      PortableJre.copyTo(Path.of(arguments[1]));
      return;
    }
    String name = arguments[1];
    // A download that stalls would otherwise hold the roll for ever, with nothing in status.
    FutureTask<Integer> installation = new FutureTask<>(() -> install(arguments));
    new Thread(installation, "install").start();
    try {
      int jars = installation.get(LIMIT_MINUTES, TimeUnit.MINUTES);
      System.out.printf("Installed plugin %s: %d jars%n", name, jars);
      System.exit(0);
    } catch (ExecutionException failure) {
      Throwable cause = failure.getCause();
      fail(name, cause instanceof PluginException known ? known.getMessage() : cause);
    } catch (TimeoutException slow) {
      fail(name, "it took more than " + LIMIT_MINUTES + " minutes. Serve it from nearer by.");
    }
  }

  private static int install(String[] arguments) throws IOException, InterruptedException {
    PluginDirectory plugin =
        new PluginDirectory(Path.of(arguments[2]), arguments[1], PluginDirectory.MAX_BYTES);
    // Init containers run again after their Kubernetes node restarts, when the server may be down.
    if (!plugin.isInstalled()) {
      plugin.begin();
      if (arguments[0].equals("download")) {
        PluginArchive.unpack(PluginDownload.fetch(arguments[3], arguments[4], plugin), plugin);
      } else {
        PluginImage.copyJars(Path.of(arguments[3]), plugin);
      }
      plugin.finish();
    }
    return plugin.jars().size();
  }

  private static void fail(String name, @Nullable Object cause) {
    String message = "Plugin " + name + " was not installed: " + cause;
    System.err.println(message);
    TerminationMessage.write(message);
    System.exit(WorkerPodLayout.EXIT_PLUGIN_FAILED);
  }
}
