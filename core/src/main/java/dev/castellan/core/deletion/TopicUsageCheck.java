package dev.castellan.core.deletion;

import static dev.castellan.core.marker.ClientText.quote;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.UseReport;
import dev.castellan.core.model.GroupMember;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.cluster.TopicRules.InUseIgnore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says whether a topic is in use, and by whom. What cannot be found out counts as use. */
public final class TopicUsageCheck {
  private static final int MAX_NAMED = 5;

  /** A client silent for this long has stopped, and the end of the wait can be told. */
  private static final Duration PAUSE = Duration.ofSeconds(3);

  /** A node stops serving some time before its guard notes that it has stopped. */
  private static final Duration SHUTDOWN = Duration.ofSeconds(30);

  /**
   * What is known of a cluster's clients.
   *
   * @param guards null on a cluster without the guard
   * @param downSince for each broker that is down, since when at least
   * @param histories without the guard: by topic, what readings have shown so far
   * @param neverWritten without the guard: the topics that have nothing to lose
   */
  public record Observations(
      ObservedGroups groups,
      @Nullable ClusterUse guards,
      Map<Integer, Instant> downSince,
      Map<String, TopicUsageHistory> histories,
      Set<String> neverWritten) {}

  /** The text is made late, since naming a pod costs a call. A use that goes on has no time. */
  private record Finding(String order, Supplier<String> text, @Nullable Instant at) {}

  private record Client(String id, String address) {}

  private final InUseIgnore ignore;
  private final Observations observed;
  private final Function<String, Optional<String>> podAt;
  private final Instant now;
  private final Set<Client> ignored = new HashSet<>();
  private final GroupUsageCheck groups;

  public TopicUsageCheck(
      InUseIgnore ignore,
      Observations observed,
      Function<String, Optional<String>> podAt,
      Instant now) {
    this.ignore = ignore;
    this.observed = observed;
    this.podAt = podAt;
    this.now = now;
    groups = new GroupUsageCheck(ignore, observed.groups());
    // A fetch names no group, and a member no principal: the client id and address join the two.
    for (GroupMember member : observed.groups().members()) {
      if (Globs.anyMatches(ignore.groups(), member.group())) {
        ignored.add(new Client(ClientText.truncate(member.clientId()), member.address()));
      }
    }
  }

  public Optional<TopicInUse> check(TopicState topic, Duration window) {
    List<Finding> findings = new ArrayList<>();
    TopicUsageHistory history = observed.histories().get(topic.name());
    findGroups(topic, history == null ? Map.of() : history.readAt(), findings);
    if (observed.guards() == null) {
      if (!observed.neverWritten().contains(topic.name())) {
        findUnseen(history, findings);
      }
    } else {
      findClients(topic, observed.guards(), window, findings);
      findGaps(topic, observed.guards(), findings);
    }
    if (topic.offlinePartitions() > 0) {
      findings.add(doubt("Some partitions are offline, so clients may be waiting for them.", null));
    }
    findings.removeIf(found -> found.at() != null && !found.at().plus(window).isAfter(now));
    return findings.isEmpty() ? Optional.empty() : Optional.of(summarise(findings, window));
  }

  private void findGroups(TopicState topic, Map<String, Instant> readAt, List<Finding> findings) {
    Map<String, Finding> byGroup = new HashMap<>();
    readAt.forEach((group, at) -> byGroup.put(group, group(group, "read it lately", at)));
    for (String group : groups.rebalancing(topic.name(), readAt.keySet())) {
      byGroup.put(group, group(group, "is rebalancing, and may read it", null));
    }
    for (GroupMember member : groups.members(topic.name())) {
      if (!hasIgnoredPrincipal(member, topic)) {
        byGroup.put(member.group(), group(member.group(), "has members on it", null));
      }
    }
    findings.addAll(byGroup.values());
    if (!groups.complete()) {
      findings.add(doubt("Not every group could be read.", null));
    }
  }

  /** What a guard would have seen, and the Admin API may not show. */
  private void findUnseen(@Nullable TopicUsageHistory history, List<Finding> findings) {
    // First, so that a long list of clients never hides what only a person can put right.
    groups
        .missingPermissions()
        .forEach(text -> findings.add(new Finding("0" + text, () -> text, null)));
    for (String group : groups.rebalancingWithNoTopic()) {
      if (history == null || !history.readAt().containsKey(group)) {
        findings.add(group(group, "is rebalancing, and Kafka does not say what it reads", null));
      }
    }
    if (history != null) {
      if (history.writtenAt() != null) {
        findings.add(
            doubt(
                "A producer wrote to it lately: its end offsets have moved.", history.writtenAt()));
      }
      findings.add(
          doubt(
              "Without the guard, use shows only in its groups and end offsets, which have not been"
                  + " watched for long enough.",
              history.watchedSince()));
    }
  }

  private void findClients(
      TopicState topic, ClusterUse guards, Duration window, List<Finding> findings) {
    List<UseReport> reports =
        topic.brokers().stream().map(guards.reports()::get).filter(Objects::nonNull).toList();
    for (ClientUse use : guards.clients(topic.name())) {
      if (!isIgnored(use)) {
        // A group only reads. A producer beside it may well have the same default client id.
        Instant written = use.lastWrite();
        Instant last = written != null && isOfIgnoredGroup(use) ? written : use.lastUse();
        Instant at = last;
        for (UseReport report : reports) {
          // While a broker is down its clients cannot show themselves, so that time is not idle.
          Instant stopped = report.stoppedAt();
          if (stopped != null
              && last.plus(window).plus(SHUTDOWN).isAfter(stopped)
              && report.startedAt().isAfter(at)) {
            at = report.startedAt();
          }
        }
        findings.add(new Finding("2" + use.clientId() + use.address(), () -> describe(use), at));
      }
    }
  }

  private void findGaps(TopicState topic, ClusterUse guards, List<Finding> findings) {
    for (int broker : topic.brokers()) {
      UseReport report = guards.reports().get(broker);
      Instant down = observed.downSince().get(broker);
      // Brokers and topics are read apart, so a leader may still be listed as down.
      if (down != null && !leads(broker, topic)) {
        findings.add(doubt("Broker " + broker + " is down, and may have served clients.", down));
      } else if (report == null) {
        findings.add(doubt("The guard of broker " + broker + " does not answer.", null));
      } else if (report.blindUntil() != null) {
        findings.add(
            doubt(
                "Broker " + broker + " lost part of its record of use, as in a crash.",
                report.blindUntil()));
      }
    }
  }

  /** Whether {@code inUseIgnore} covers this client, by its group, client id or principal. */
  public boolean isIgnored(ClientUse use) {
    return use.identified()
        && ((use.lastWrite() == null && isOfIgnoredGroup(use))
            || Globs.anyMatches(ignore.clientIds(), use.clientId())
            || isIgnoredPrincipal(use.principal()));
  }

  private boolean hasIgnoredPrincipal(GroupMember member, TopicState topic) {
    ClusterUse guards = observed.guards();
    return guards != null
        && guards.clients(topic.name()).stream()
            .filter(use -> use.clientId().equals(ClientText.truncate(member.clientId())))
            .filter(use -> use.address().equals(member.address()))
            .anyMatch(use -> isIgnoredPrincipal(use.principal()));
  }

  private boolean isOfIgnoredGroup(ClientUse use) {
    return ignored.contains(new Client(use.clientId(), use.address()));
  }

  private boolean isIgnoredPrincipal(String principal) {
    return Globs.anyMatches(ignore.principals(), principal)
        || Globs.anyMatches(ignore.principals(), principal.substring(principal.indexOf(':') + 1));
  }

  private String describe(ClientUse use) {
    String verb = use.lastRead() == null ? "wrote to it" : "read it";
    if (use.lastRead() != null && use.lastWrite() != null) {
      verb = "read and wrote it";
    }
    if (!use.identified()) {
      return "More clients than the guard can name " + verb + " lately.";
    }
    String pod = podAt.apply(use.address()).map(name -> " (pod " + name + ")").orElse("");
    return "Client %s at %s%s %s lately."
        .formatted(quote(use.clientId()), use.address(), pod, verb);
  }

  private TopicInUse summarise(List<Finding> findings, Duration window) {
    findings.sort(Comparator.comparing(Finding::order));
    List<String> sentences = new ArrayList<>();
    findings.stream().limit(MAX_NAMED).forEach(found -> sentences.add(found.text().get()));
    if (findings.size() > MAX_NAMED) {
      sentences.add("There are " + (findings.size() - MAX_NAMED) + " more.");
    }
    Instant last = Instant.EPOCH;
    for (Finding found : findings) {
      Instant at = found.at() == null ? now : found.at();
      last = at.isAfter(last) ? at : last;
    }
    return new TopicInUse(
        String.join(" ", sentences), last.plus(PAUSE).isAfter(now) ? null : last.plus(window));
  }

  private static Finding group(String name, String does, @Nullable Instant at) {
    return new Finding(
        "1" + name, () -> "Group " + PrintableText.quote(name) + " " + does + ".", at);
  }

  private static Finding doubt(String text, @Nullable Instant at) {
    return new Finding("3" + text, () -> text, at);
  }

  private static boolean leads(int broker, TopicState topic) {
    return topic.partitions().stream().anyMatch(one -> Objects.equals(one.leader(), broker));
  }
}
