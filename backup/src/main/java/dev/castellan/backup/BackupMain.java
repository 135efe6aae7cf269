package dev.castellan.backup;

import dev.castellan.backup.pod.ApiServer;
import dev.castellan.backup.pod.PodFiles;
import dev.castellan.backup.restore.RestoreMain;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.worker.Worker;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.WorkerSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Runs a worker or a restore, as {@link BackupPod} describes. */
public final class BackupMain {
  private BackupMain() {}

  public static void main(String[] arguments) throws IOException {
    String pod = System.getenv(BackupPod.POD_NAME_VARIABLE);
    if (arguments.length == 2 && arguments[0].equals(BackupPod.RESTORE)) {
      RestoreMain.run(new PodFiles(Path.of(arguments[1])));
    } else if (arguments.length == 2 && arguments[0].equals(BackupPod.WORKER) && pod != null) {
      runWorker(new PodFiles(Path.of(arguments[1])), pod);
    } else {
      System.err.printf(
          "Give %s or %s, and the directory of the settings. A worker also needs its pod's name in %s.%n",
          BackupPod.WORKER, BackupPod.RESTORE, BackupPod.POD_NAME_VARIABLE);
      System.exit(2);
    }
  }

  private static void runWorker(PodFiles files, String pod) throws IOException {
    Future<ObjectStore> store = CompletableFuture.supplyAsync(files::store);
    WorkerSettings settings = files.json(BackupPod.WORKER_SETTINGS, WorkerSettings.class);
    Worker worker = new Worker(settings, pod, files.kafka(), store).start();
    worker.serve(new ApiServer(new InetSocketAddress(BackupPod.API_PORT), files.apiTls())).start();
    Runtime.getRuntime().addShutdownHook(new Thread(worker::close));
  }
}
