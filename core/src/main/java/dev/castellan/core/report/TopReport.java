package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The traffic and size of a cluster's topics, or of one topic and its partitions. Rates leave out
 * replication, sizes are of one copy, and a figure that is not known is null.
 *
 * @param partitions empty unless one topic was asked for
 * @param gaps what could not be found out, and why
 */
public record TopReport(
    ClusterRef cluster, List<TopicLoad> topics, List<PartitionLoad> partitions, List<String> gaps) {

  /** The figures that a topic and a partition both have. */
  public interface Load {
    @Nullable Long bytesInPerSecond();

    @Nullable Long bytesOutPerSecond();

    @Nullable Long bytes();

    /** The sum of one figure where it is known; null if it is known nowhere. */
    static @Nullable Long sum(List<? extends Load> loads, Function<Load, @Nullable Long> figure) {
      return loads.stream().map(figure).filter(Objects::nonNull).reduce(Long::sum).orElse(null);
    }
  }

  /**
   * One topic.
   *
   * @param seconds the time over which its rates are averaged
   */
  public record TopicLoad(
      String topic,
      @Nullable Long bytesInPerSecond,
      @Nullable Long bytesOutPerSecond,
      @Nullable Long bytes,
      List<PartitionSkew> skew,
      long seconds)
      implements Load {

    public static TopicLoad of(String topic, List<PartitionLoad> partitions, long seconds) {
      return new TopicLoad(
          topic,
          Load.sum(partitions, Load::bytesInPerSecond),
          Load.sum(partitions, Load::bytesOutPerSecond),
          Load.sum(partitions, Load::bytes),
          PartitionSkew.among(partitions, seconds),
          seconds);
    }
  }

  /**
   * One partition.
   *
   * @param leader null when it is offline
   * @param bytesOutPerSecond its estimated share of what Kafka counts for the topic
   */
  public record PartitionLoad(
      int partition,
      @Nullable Integer leader,
      @Nullable Long bytesInPerSecond,
      @Nullable Long bytesOutPerSecond,
      @Nullable Long bytes)
      implements Load {

    public PartitionLoad ledBy(@Nullable Integer broker) {
      return new PartitionLoad(partition, broker, bytesInPerSecond, bytesOutPerSecond, bytes);
    }
  }
}
