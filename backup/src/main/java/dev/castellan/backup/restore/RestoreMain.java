package dev.castellan.backup.restore;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.pod.ApiServer;
import dev.castellan.backup.pod.PodFiles;
import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.restore.RestoreRequest;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Serves one restore until the operator deletes the Job. */
public final class RestoreMain {
  private RestoreMain() {}

  public static void run(PodFiles files) throws IOException {
    // The SDK loads its classes while the operator finds the pod.
    Future<ObjectStore> store = CompletableFuture.supplyAsync(files::store);
    Supplier<Archives> archives = () -> new Archives(Threads.await(store));
    WarmUp.clients(archives, files.kafka());
    Restore restore = new Restore(archives, files.kafka());
    new ApiServer(new InetSocketAddress(BackupPod.API_PORT), files.apiTls())
        .on(RestoreRequest.PATH, RestoreRequest.class, restore::handle)
        .start();
  }
}
