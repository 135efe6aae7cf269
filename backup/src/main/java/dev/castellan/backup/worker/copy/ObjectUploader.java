package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.DataObject;
import dev.castellan.backup.pod.Threads;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ObjectHeader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts objects into the store, and tries each until it is there. */
public final class ObjectUploader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectUploader.class);
  private static final int THREADS = 8;

  /** About what a waiting object takes on the heap for each of its partitions. */
  private static final int RANGE_BYTES = 300;

  private final WorkerContext context;
  private final ExecutorService threads = Threads.pool("upload", THREADS);
  private final AtomicLong memory = new AtomicLong();

  public ObjectUploader(WorkerContext context) {
    this.context = context;
  }

  /** How many bytes wait for the store. */
  long memory() {
    return memory.get();
  }

  /** Gives false if the object had to be dropped. */
  Future<Boolean> upload(TopicBuffer.Finished finished) {
    DataObject object = finished.object();
    Future<String> idNow =
        finished.confirmed()
            ? CompletableFuture.completedFuture(ArchivedTopic.topicId(object.header().topicId()))
            : context.kafka().topicId(object.header().topic());
    long size = object.size() + (long) RANGE_BYTES * (1 + finished.positions().size());
    memory.addAndGet(size);
    return threads.submit(
        () -> {
          try {
            if (isReplaced(object.header(), idNow)) {
              return false;
            }
            while (!context.problems().attempt("upload", () -> put(object))) {
              Thread.sleep(context.settings().listingInterval().toMillis());
            }
            return true;
          } finally {
            memory.addAndGet(-size);
          }
        });
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  /** A consumer knows topics only by name, so it may have read on into a new one of that name. */
  private static boolean isReplaced(ObjectHeader header, Future<String> idNow) {
    try {
      if (Threads.await(idNow).equals(ArchivedTopic.topicId(header.topicId()))) {
        return false;
      }
      LOG.warn(
          "The topic {} was deleted and created again. The last {} records read could be of either, and stay out of the old one's archive.",
          header.topic(),
          header.records());
      return true;
    } catch (KafkaException gone) {
      // With the topic or the cluster gone, these records exist nowhere else.
      return false;
    }
  }

  private void put(DataObject object) {
    ObjectHeader header = object.header();
    ClusterArchive archive = context.archive();
    String topicId = ArchivedTopic.topicId(header.topicId());
    boolean exists = header.topicId().equals(context.topics().listing().ids().get(header.topic()));
    if (exists || !archive.isErased(topicId)) {
      archive.topic(header.topicId()).write(object);
    }
    if (archive.isErased(topicId)) {
      archive.erase(topicId);
    }
  }
}
