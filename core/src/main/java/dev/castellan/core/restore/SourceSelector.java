package dev.castellan.core.restore;

import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.restore.RestoreRequest.Selector;
import dev.castellan.core.restore.RestoreRequest.Tenant;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds the archived topics that a restore means, among those of every cluster in the destination.
 * Where a guess could bring back the wrong records, it asks for an id.
 *
 * @param ownClusterId that of the cluster that gets the records
 */
public record SourceSelector(
    RestoreRequest request, String ownClusterId, List<SourceCluster> clusters) {

  /** What one cluster has for one entry of {@code spec.topics}; never empty. */
  private record Match(SourceCluster cluster, List<SourceTopic> sources) {
    Instant firstSeen() {
      return Collections.min(sources.stream().map(one -> one.topic().firstSeen()).toList());
    }

    Instant lastSeen() {
      return Collections.max(sources.stream().map(SourceTopic::lastSeen).toList());
    }

    long records() {
      return sources.stream().mapToLong(one -> one.topic().records()).sum();
    }

    /** Unlike the records, these do not shrink with retention. */
    long offsets() {
      return sources.stream()
          .flatMap(one -> one.topic().partitions().stream())
          .mapToLong(ArchivedPartition::archived)
          .sum();
    }
  }

  /**
   * In the order of the targets' names. Globs leave out what another entry names. Throws {@link
   * RestoreException}.
   */
  public List<SourceTopic> select() {
    Map<String, SourceTopic> byTarget = new TreeMap<>();
    Set<String> named = request.topics().stream().map(Selector::name).collect(Collectors.toSet());
    for (Selector selector : request.topics()) {
      for (SourceTopic source : select(selector)) {
        if (!source.named() && named.contains(source.topic().name())) {
          continue;
        }
        requireWithinPrefix(source.target());
        byTarget.merge(source.target(), source, SourceSelector::either);
      }
    }
    return List.copyOf(byTarget.values());
  }

  private List<SourceTopic> select(Selector selector) {
    List<Match> matches =
        clusters.stream()
            .map(cluster -> new Match(cluster, sources(cluster, selector)))
            .filter(match -> !match.sources().isEmpty())
            .toList();
    if (matches.isEmpty()) {
      throw nothingMatches(selector);
    }
    // A new cluster's KafkaTopics have made the lost cluster's topics again, empty.
    matches =
        prefer(matches, match -> match.sources().stream().anyMatch(SourceTopic::holdsRecords));
    if (selector.glob()) {
      // The targets of the cluster's own matches are those topics themselves.
      matches = prefer(matches, match -> !isOwn(match.cluster()));
    }
    matches = prefer(matches, match -> !match.firstSeen().isAfter(until()));
    Match chosen = atUntil(prefer(matches, this::hasSameName), Match::firstSeen);
    if (matches.stream().anyMatch(other -> other != chosen && competes(other, chosen))) {
      throw RestoreException.stalled(
          "The backup has %s from several clusters: %s. Create a KafkaRestore whose spec.sourceClusterId names one.",
          PrintableText.quote(selector.name()),
          NameList.some(
              matches,
              5,
              match ->
                  "%s (%s, about %d records, until %s)"
                      .formatted(
                          match.cluster().id(),
                          match.cluster().name(),
                          match.records(),
                          match.lastSeen())));
    }
    return chosen.sources();
  }

  /** A later cluster stands for an earlier one only if it has taken over all its records. */
  private boolean competes(Match other, Match chosen) {
    if (other.firstSeen().isBefore(chosen.lastSeen())
        && chosen.firstSeen().isBefore(other.lastSeen())) {
      return !isOwn(chosen.cluster()) && hasSameName(chosen) == hasSameName(other);
    }
    return other.firstSeen().isBefore(chosen.firstSeen()) && chosen.offsets() < other.records();
  }

  private List<SourceTopic> sources(SourceCluster cluster, Selector selector) {
    Map<String, List<SourceTopic>> byName = new TreeMap<>();
    for (ArchivedTopic topic : cluster.latest().topics().values()) {
      if (fits(selector, topic)) {
        String target = Objects.requireNonNullElse(selector.as(), topic.name());
        byName
            .computeIfAbsent(topic.name(), name -> new ArrayList<>())
            .add(new SourceTopic(cluster, topic, target, !selector.glob()));
      }
    }
    return byName.values().stream().flatMap(one -> choose(one, selector).stream()).toList();
  }

  /** Among one cluster's archives of one name. A topic gets a new archive if Kafka truncates it. */
  private Optional<SourceTopic> choose(List<SourceTopic> archives, Selector selector) {
    List<SourceTopic> topics =
        archives.stream()
            .collect(Collectors.groupingBy(one -> ArchivedTopic.topicId(one.topic().id())))
            .values()
            .stream()
            .filter(ofTopic -> !selector.glob() || !ofTopic.stream().allMatch(SourceTopic::deleted))
            .flatMap(ofTopic -> prefer(ofTopic, SourceTopic::holdsRecords).stream())
            .toList();
    if (topics.isEmpty()) {
      return Optional.empty();
    }
    // The cluster's own empty topic was made to receive the records of the one before it.
    boolean own = isOwn(topics.get(0).cluster());
    SourceTopic chosen =
        atUntil(
            own ? prefer(topics, SourceTopic::holdsRecords) : topics,
            one -> one.topic().firstSeen());
    if (chosen.deleted() && request.until() == null) {
      requireNoLargerBefore(chosen, topics);
    }
    return Optional.of(chosen);
  }

  /**
   * A deleted topic that is smaller than the one before it may be what a cancelled restore left.
   */
  private static void requireNoLargerBefore(SourceTopic chosen, List<SourceTopic> ofName) {
    long offsets = new Match(chosen.cluster(), List.of(chosen)).offsets();
    if (ofName.stream().anyMatch(other -> other != chosen && other.topic().records() > offsets)) {
      throw RestoreException.stalled(
          "Several deleted topics had the name %s: %s. Create a KafkaRestore whose spec.topics[].topicId names one.",
          chosen.topic().name(),
          NameList.some(
              ofName,
              5,
              one ->
                  "%s (about %d records, until %s)"
                      .formatted(one.topic().id(), one.topic().records(), one.lastSeen())));
    }
  }

  private boolean fits(Selector selector, ArchivedTopic topic) {
    Tenant tenant = request.tenant();
    return Globs.matches(selector.name(), topic.name())
        && (tenant == null || tenant.namespace().equals(topic.settings().owner()))
        && !(selector.glob() && topic.settings().closed())
        && (selector.topicId() == null
            ? !topic.settings().restoring()
            : topic.id().equals(selector.topicId()));
  }

  /** The last that had begun by {@code until}, or else the first. */
  private <T> T atUntil(List<T> candidates, Function<T, Instant> began) {
    return candidates.stream()
        .filter(one -> !began.apply(one).isAfter(until()))
        .max(Comparator.comparing(began))
        .orElseGet(() -> Collections.min(candidates, Comparator.comparing(began)));
  }

  private static <T> List<T> prefer(List<T> all, Predicate<T> better) {
    List<T> preferred = all.stream().filter(better).toList();
    return preferred.isEmpty() ? all : preferred;
  }

  private Instant until() {
    return Objects.requireNonNullElse(request.until(), Instant.MAX);
  }

  private boolean hasSameName(Match match) {
    return match.cluster().name().equals(request.cluster());
  }

  private boolean isOwn(SourceCluster cluster) {
    return cluster.id().equals(ownClusterId);
  }

  private void requireWithinPrefix(String target) {
    Tenant tenant = request.tenant();
    if (tenant != null && !target.startsWith(tenant.prefix())) {
      throw RestoreException.stalled(
          "The namespace %s may restore only into topics that start with %s, and %s does not. Create a KafkaRestore whose spec.topics[].as does.",
          tenant.namespace(), PrintableText.quote(tenant.prefix()), PrintableText.quote(target));
    }
  }

  private static SourceTopic either(SourceTopic first, SourceTopic second) {
    if (first.named() != second.named()) {
      return first.named() ? first : second;
    }
    if (!first.topic().id().equals(second.topic().id())) {
      throw RestoreException.stalled(
          "spec.topics restores both %s (%s) and %s (%s) into %s. Create a KafkaRestore that gives each its own name in as.",
          first.topic().name(),
          first.topic().id(),
          second.topic().name(),
          second.topic().id(),
          PrintableText.quote(first.target()));
    }
    return first;
  }

  /** A tenant is not told whether someone else has such a topic. */
  private RestoreException nothingMatches(Selector selector) {
    Tenant tenant = request.tenant();
    String topicId = selector.topicId();
    return RestoreException.stalled(
        "The backup has no topic %s%s%s.%s kubectl castellan backups lists what can be restored.%s",
        PrintableText.quote(selector.name()),
        topicId == null ? "" : " with the id " + PrintableText.quote(topicId),
        tenant == null ? "" : " that belonged to the namespace " + tenant.namespace(),
        selector.glob() ? " A glob matches no deleted topic." : "",
        tenant == null && !request.sourceGiven() && request.sourceClusterId() == null
            ? " To read another cluster's backup in the same destination, set spec.sourceClusterId."
            : "");
  }
}
