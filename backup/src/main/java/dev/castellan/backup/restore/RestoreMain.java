package dev.castellan.backup.restore;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.pod.ApiServer;
import dev.castellan.backup.pod.PodFiles;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.restore.RestoreRequest;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Serves one restore until the operator deletes the Job. */
public final class RestoreMain {
  private RestoreMain() {}

  public static void run(PodFiles files) throws IOException {
    Restore restore = new Restore(() -> new Archives(files.store()), files.kafka());
    new ApiServer(new InetSocketAddress(BackupPod.API_PORT), files.apiTls())
        .on(RestoreRequest.PATH, RestoreRequest.class, restore::handle)
        .start();
  }
}
