package dev.castellan.backup.restore;

import dev.castellan.backup.archive.DamagedArchiveException;
import dev.castellan.backup.archive.DataObject;
import dev.castellan.backup.archive.TopicArchive;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoreException;
import dev.castellan.backup.store.StoredObject;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** A plan's objects in order, with their checksums verified, downloaded ahead of their use. */
final class ObjectDownloader {
  private static final long BYTES_AHEAD = 24 << 20;

  private record Download(TopicArchive archive, StoredObject object) {
    DataObject get() {
      return archive.object(object.name());
    }

    /**
     * The workers copy a lost object's records again under another name, which takes a new plan.
     */
    boolean isWorthRepeating(RuntimeException failure) {
      return !(failure instanceof DamagedArchiveException) || archive.has(object.name());
    }
  }

  private final Iterator<Supplier<DataObject>> objects;

  ObjectDownloader(RestorePlan plan, RestoreRetrier retries) {
    List<Download> downloads =
        plan.topics().stream()
            .flatMap(
                topic ->
                    topic.read().objects().stream().map(one -> new Download(topic.archive(), one)))
            .toList();
    long largest = downloads.stream().mapToLong(one -> one.object().size()).max().orElse(1);
    int ahead = (int) Math.max(2, Math.min(ParallelRequests.REQUESTS, BYTES_AHEAD / largest));
    objects =
        ParallelRequests.map(downloads, ahead, download -> attempt(download, retries)).iterator();
  }

  /** Waits for as long as the store is down, or the object is damaged. */
  DataObject next() {
    return objects.next().get();
  }

  /** A failed download is repeated only when its turn has come. */
  private static Supplier<DataObject> attempt(Download download, RestoreRetrier retries) {
    try {
      DataObject object = download.get();
      return () -> object;
    } catch (StoreException | DamagedArchiveException failure) {
      return () -> retries.repeat(download::get, download::isWorthRepeating);
    }
  }
}
