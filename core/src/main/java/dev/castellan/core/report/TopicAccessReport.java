package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who may use one topic.
 *
 * @param principalCount of which {@code principals} holds the first
 * @param knownSince how far back the brokers have watched it; null where they do not
 * @param notes what holds for every principal
 * @param gaps what could not be found out, and why
 */
public record TopicAccessReport(
    String topic,
    ClusterRef cluster,
    List<Principal> principals,
    int principalCount,
    @Nullable String knownSince,
    List<String> notes,
    List<String> gaps) {

  /**
   * What one principal may do. A client has the entry of its own principal and host; or else that
   * of its principal and {@code *}; or else those of {@code User:*}, in the same order.
   *
   * @param principal such as {@code User:billing}
   * @param operations in the words of a KafkaUser's access, and after all that denies them
   */
  public record Principal(
      String principal,
      String host,
      List<String> operations,
      List<Rule> allowedBy,
      List<Rule> deniedBy,
      @Nullable String lastRead,
      @Nullable String lastWrite) {}

  /**
   * Something that allows or denies.
   *
   * @param kind KafkaUser, KafkaConnect, KafkaTopic, KafkaCluster, or ACL for one that no resource
   *     declares
   * @param resource as namespace/name; null for an ACL
   * @param text such as {@code read topic order.*}
   */
  public record Rule(String kind, @Nullable String resource, String text) {
    public static final String HAND_MADE = "ACL";
  }
}
