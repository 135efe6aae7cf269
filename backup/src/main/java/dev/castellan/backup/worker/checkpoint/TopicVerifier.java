package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.DamagedArchiveException;
import dev.castellan.backup.archive.TopicArchive;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.backup.worker.copy.RangeCopier;
import dev.castellan.core.backup.ArchiveGrowth;
import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.MissingOffsets;
import dev.castellan.core.backup.ObjectHeader;
import dev.castellan.core.backup.OffsetRange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a topic's objects back, and has what is missing or damaged copied again. */
record TopicVerifier(ClusterArchive archive, RangeCopier copier, CheckpointWriter checkpoints) {
  private static final Logger LOG = LoggerFactory.getLogger(TopicVerifier.class);

  /**
   * Returns once the store holds these offsets. An object is read whole if Kafka still has records
   * of it, which are what a deletion would destroy. Of older ones, only the header is.
   */
  void verify(ArchivedTopic topic, List<OffsetRange> wanted, Consumer<String> progress) {
    MissingOffsets missing = new MissingOffsets(wanted);
    Set<String> seen = new HashSet<>();
    scan(topic, missing, seen, progress);
    while (!missing.isEmpty()) {
      progress.accept("Objects were missing or damaged, and their records are being copied again.");
      RangeCopier.Copied copied = copier.copy(topic, missing.first());
      checkpoints.edit(topic.id(), now -> repaired(now, copied));
      scan(topic, missing, seen, progress);
      copied
          .positions()
          .forEach(
              (partition, position) -> {
                if (missing.overlaps(partition, position.offset() - 1, position.offset())) {
                  throw new IllegalStateException(
                      "The store does not give back "
                          + archive.topic(topic.id()).url(String.valueOf(position.object()))
                          + ".");
                }
              });
    }
  }

  private void scan(
      ArchivedTopic topic, MissingOffsets missing, Set<String> seen, Consumer<String> progress) {
    if (missing.isEmpty()) {
      return;
    }
    List<String> names =
        archive.topic(topic.id()).objects("").stream()
            .map(StoredObject::name)
            .filter(seen::add)
            .toList();
    ProgressReader reader = new ProgressReader(archive);
    int read = 0;
    for (Optional<ObjectHeader> header :
        ParallelRequests.map(
            names, ParallelRequests.REQUESTS, name -> reader.header(topic.id(), name))) {
      progress.accept("%d of its %d objects are verified.".formatted(read++, names.size()));
      if (header.isPresent() && isUsable(topic, header.get(), missing)) {
        header
            .get()
            .ranges()
            .forEach(range -> missing.remove(range.partition(), range.from(), range.to()));
      }
      if (missing.isEmpty()) {
        return;
      }
    }
  }

  private boolean isUsable(ArchivedTopic topic, ObjectHeader header, MissingOffsets missing) {
    boolean inKafka =
        header.ranges().stream()
            .filter(range -> range.partition() < topic.partitions().size())
            .anyMatch(
                range ->
                    missing.overlaps(
                        range.partition(),
                        Math.max(
                            range.from(), topic.partitions().get(range.partition()).logStart()),
                        range.to()));
    TopicArchive objects = archive.topic(topic.id());
    try {
      if (inKafka) {
        objects.object(header.name());
      }
      return true;
    } catch (DamagedArchiveException damaged) {
      LOG.warn("{}", damaged.getMessage());
      objects.setAside(header.name());
      // It may hold more than was asked about, and all of that has to be replaced.
      header.ranges().stream()
          .filter(range -> range.partition() < topic.partitions().size())
          .forEach(
              range ->
                  missing.add(
                      range.partition(),
                      Math.max(range.from(), topic.partitions().get(range.partition()).start()),
                      range.to()));
      return false;
    }
  }

  private static ArchivedTopic repaired(ArchivedTopic topic, RangeCopier.Copied copied) {
    List<ArchivedPartition> partitions = new ArrayList<>(topic.partitions());
    copied
        .positions()
        .forEach(
            (number, position) -> {
              if (partitions.get(number).archived() == position.offset()) {
                partitions.set(
                    number,
                    partitions.get(number).withArchived(position.offset(), position.object()));
              }
            });
    return topic.withContent(
        partitions,
        ArchiveGrowth.merged(topic.gaps(), copied.gaps()),
        topic.records(),
        topic.bytes());
  }
}
