package dev.castellan.core.backup;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The operator's calls to the workers. Each is a POST of JSON. A failure has a status other than
 * 200, and a sentence as its body.
 */
public final class WorkerApi {
  /** {@link StateRequest} to {@link State}, from memory. Any worker answers. */
  public static final String STATE = "/v1/state";

  /**
   * {@link VerifyRequest} to {@link Outcomes}, at once; repeat it with the same offsets. Worker 0
   * reads the objects back meanwhile, and copies again what is missing or damaged.
   */
  public static final String VERIFY = "/v1/verify";

  /** {@link EraseRequest} to {@link Outcomes}, at once; repeat it until done. Worker 0 answers. */
  public static final String ERASE = "/v1/erase";

  /** {@link CatalogRequest} to {@link Catalog}, read from the store. Any worker answers. */
  public static final String CATALOG = "/v1/catalog";

  private WorkerApi() {}

  /**
   * @param external null for a managed cluster, or if nothing is new
   */
  public record StateRequest(@Nullable ExternalTopics external) {}

  /**
   * What the workers of a managed cluster read from its markers.
   *
   * @param owners the namespace of each managed topic, by topic name. A topic keeps its last owner.
   * @param markers those of restores, which know the settings beneath the temporary ones
   */
  public record ExternalTopics(Map<String, String> owners, Set<MarkerText> markers) {}

  /** The two texts of a stored marker. */
  public record MarkerText(String resourceName, String principal) {}

  /**
   * Only worker 0 fills more than {@code problems}.
   *
   * @param recoverableUntil every record written before this is in the store, or in a gap; null
   *     until the first copy of every topic is complete
   * @param behind the topics that hold {@code recoverableUntil} back, the furthest first; ten at
   *     most
   * @param lag how many offsets the store lacked at the last checkpoint
   * @param bytes about how much this cluster's archive holds
   * @param gaps the latest hundred within the retention
   * @param gapOffsets the size of all gaps within the retention
   * @param problems what fails now, each as a sentence
   */
  public record State(
      @Nullable Instant recoverableUntil,
      List<String> behind,
      long lag,
      int topics,
      long bytes,
      List<TopicGap> gaps,
      long gapOffsets,
      List<String> problems) {
    public static State of(List<String> problems) {
      return new State(null, List.of(), 0, 0, 0, List.of(), 0, problems);
    }
  }

  public record TopicGap(String topic, Gap gap) {}

  public record VerifyRequest(List<TopicEnd> topics) {}

  /**
   * @param endOffsets high watermarks, by partition
   */
  public record TopicEnd(String topic, String topicId, Map<Integer, Long> endOffsets) {}

  /** Only the archive of a topic that Kafka no longer has is erased. */
  public record EraseRequest(List<String> topicIds) {}

  public record Outcomes(Map<String, Outcome> byTopicId) {}

  /**
   * @param detail what is waited for, as a sentence; empty when done
   */
  public record Outcome(boolean done, String detail) {
    public static final Outcome DONE = new Outcome(true, "");

    public static Outcome waiting(String detail) {
      return new Outcome(false, detail);
    }
  }

  /**
   * @param topic a name or a glob; null for all
   */
  public record CatalogRequest(@Nullable String topic) {}

  /**
   * Of every cluster in the destination.
   *
   * @param problems a sentence for each cluster whose archive cannot be read
   */
  public record Catalog(List<CatalogEntry> topics, List<String> problems) {}
}
