package dev.castellan.core.restore;

import dev.castellan.core.backup.BackupAccessValidation;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.text.PrintableText;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.Reason;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreSpec;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A checked KafkaRestore.
 *
 * @param until null for everything
 */
public record DesiredRestore(
    List<RestoreRequest.Selector> topics, @Nullable Instant until, boolean groups) {

  /**
   * Checks what needs no cluster.
   *
   * @throws SpecRefusedException for the first field that is wrong
   */
  public static DesiredRestore of(KafkaRestoreSpec spec) {
    if (spec.source() != null) {
      BackupAccessValidation.check(spec.source(), "spec.source");
    }
    List<RestoreRequest.Selector> topics =
        spec.topics().stream()
            .map(topic -> new RestoreRequest.Selector(topic.name(), topic.as(), topic.topicId()))
            .toList();
    Set<String> targets = new HashSet<>();
    for (RestoreRequest.Selector topic : topics) {
      check(topic);
      if (!topic.glob() && !targets.add(TopicNames.collisionKey(target(topic)))) {
        throw invalid(
            topic,
            "restores into %s, as an earlier entry does; Kafka takes '.' and '_' for the same. Give one of them another name with as."
                .formatted(target(topic)));
      }
    }
    return new DesiredRestore(topics, until(spec.until()), !Boolean.FALSE.equals(spec.groups()));
  }

  /**
   * The limits under which a namespace restores; null for the cluster's own.
   *
   * @param tenancy null if no rule admits the namespace
   * @throws SpecRefusedException if the restore goes beyond them
   */
  public RestoreRequest.@Nullable Tenant admit(KafkaRestore restore, @Nullable Tenancy tenancy) {
    String namespace = restore.getMetadata().getNamespace();
    if (tenancy == null) {
      throw notAllowed(
          "Namespace %s may not use that KafkaCluster. Ask its owner to admit it in spec.tenants."
              .formatted(namespace));
    }
    if (tenancy.home()) {
      return null;
    }
    if (restore.spec().source() != null) {
      throw notAllowed(
          "spec.source is for the cluster's own namespace, where the restore's pod runs. Remove it to read the cluster's backup, or ask the cluster's owner to restore.");
    }
    if (tenancy.overlaps()) {
      throw notAllowed(
          "The prefix %s could also begin another namespace's names. Ask the cluster's owner to put '.' or '_' after {namespace}, and to keep it apart from the other rules' prefixes."
              .formatted(tenancy.prefix()));
    }
    for (RestoreRequest.Selector topic : topics) {
      if (!topic.glob() && !tenancy.covers(target(topic))) {
        throw notAllowed(
            "spec.topics restores into %s, but the topics of namespace %s must start with %s. Restore a topic of your own, into that prefix."
                .formatted(target(topic), namespace, PrintableText.quote(tenancy.prefix())));
      }
    }
    return new RestoreRequest.Tenant(namespace, tenancy.prefix());
  }

  private static void check(RestoreRequest.Selector topic) {
    if (!topic.name().matches("[-\\w.*?]+")) {
      throw invalid(
          topic,
          "is neither a topic's name nor a glob, in which * is any text and ? is one character. Correct it.");
    }
    if (topic.glob()) {
      if (topic.as() != null || topic.topicId() != null) {
        throw invalid(
            topic,
            "is a glob, so it cannot have as or topicId. Name each such topic in an entry of its own.");
      }
      return;
    }
    String target = target(topic);
    if (!target.matches("(?!\\.\\.?$)[-\\w.]+") || TopicNames.isInternal(target)) {
      throw invalid(
          topic,
          "restores into %s, which Kafka does not allow or keeps for itself. Choose a name of ASCII letters, digits, '.', '_' and '-'."
              .formatted(PrintableText.quote(target)));
    }
    if (topic.topicId() != null && !topic.topicId().matches("[-\\w]{22}(\\.\\d+)?")) {
      throw invalid(
          topic, "has a topicId that is none of Kafka's. Copy one from kubectl castellan backups.");
    }
  }

  private static @Nullable Instant until(@Nullable String text) {
    try {
      return text == null ? null : OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeParseException unreadable) {
      throw new SpecRefusedException(
          "spec.until is %s, which is no time with a zone. Write it like 2030-01-01T12:00:00Z, in a new KafkaRestore."
              .formatted(PrintableText.quote(String.valueOf(text))));
    }
  }

  private static String target(RestoreRequest.Selector topic) {
    return Objects.requireNonNullElse(topic.as(), topic.name());
  }

  private static SpecRefusedException invalid(RestoreRequest.Selector topic, String problem) {
    return new SpecRefusedException(
        "The entry %s of spec.topics %s".formatted(PrintableText.quote(topic.name()), problem));
  }

  private static SpecRefusedException notAllowed(String message) {
    return new SpecRefusedException(Reason.NOT_ALLOWED, message);
  }
}
