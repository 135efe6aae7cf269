package dev.castellan.operator.query;

import dev.castellan.core.deletion.ObservedGroups;
import dev.castellan.core.deletion.TopicUsageCheck;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.GroupUse;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.TopicReport.Client;
import dev.castellan.core.settings.Globs;
import dev.castellan.operator.kafka.GroupReading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who uses a cluster's topics, judged by the same check that holds a deletion.
 *
 * @param use null on a cluster without the guard
 */
record TopicClientsReader(
    QueryContext context, GroupReading groups, @Nullable ClusterUse use, TopicUsageCheck check) {
  /** Naming a pod costs a call, and a topic can have thousands of clients. */
  private static final int MOST_CLIENTS = 100;

  /** Reads the groups, and the clients of these topics or, with none given, of all. */
  static TopicClientsReader read(QueryContext context, List<String> topics) {
    return read(context, topics, Set.of());
  }

  /**
   * @param neverWritten the topics whose deletion would not wait for groups that cannot be seen
   */
  static TopicClientsReader read(
      QueryContext context, List<String> topics, Set<String> neverWritten) {
    GroupReading groups = context.groups(group -> true);
    ObservedGroups seen = groups.observed(context.source.listsAllGroups());
    ClusterUse use = context.source.use(topics);
    Instant now = context.now();
    Map<Integer, Instant> down =
        context.brokers().stream()
            .filter(broker -> !broker.alive())
            .collect(Collectors.toMap(Broker::id, broker -> now));

    TopicUsageCheck.Observations observations =
        new TopicUsageCheck.Observations(seen, use, down, Map.of(), neverWritten);
    return new TopicClientsReader(
        context,
        groups,
        use,
        new TopicUsageCheck(context.rules.inUseIgnore(), observations, context::podAt, now));
  }

  /** Broker by broker, and without the retries of denied clients, which count only as use. */
  static Stream<ClientUse> served(ClusterUse use) {
    return use.reports().values().stream().flatMap(report -> report.clients().stream());
  }

  Optional<Instant> knownSince(TopicState topic) {
    return use == null ? Optional.empty() : use.knownSince(topic.brokers());
  }

  /** The clients that count as use. */
  List<ClientUse> counted(String topic) {
    return seen(topic).stream().filter(client -> !check.isIgnored(client)).toList();
  }

  /** The members of the groups that count as use. */
  int members(String topic) {
    return groups.of(topic).stream()
        .filter(group -> !Globs.anyMatches(context.rules.inUseIgnore().groups(), group.group()))
        .mapToInt(GroupUse::members)
        .sum();
  }

  /**
   * Those who would have brought the topic back, then its readers and writers, the latest first.
   */
  List<Client> clients(String topic) {
    List<Client> clients = new ArrayList<>();
    context.markers().all(Marker.Blocked.class).stream()
        .filter(blocked -> blocked.topic().equals(topic))
        .forEach(
            blocked ->
                clients.add(
                    new Client(
                        "recreate",
                        ClientText.escape(blocked.clientId()),
                        null,
                        blocked.address(),
                        blocked.pod(),
                        null,
                        false)));
    List<ClientUse> seen = seen(topic);
    if (seen.size() > MOST_CLIENTS) {
      context.gap((seen.size() - MOST_CLIENTS) + " earlier clients, which are left out.");
    }
    for (ClientUse client : seen.subList(0, Math.min(seen.size(), MOST_CLIENTS))) {
      client(client, "write", client.lastWrite()).ifPresent(clients::add);
      client(client, "read", client.lastRead()).ifPresent(clients::add);
    }
    return clients;
  }

  private Optional<Client> client(ClientUse client, String action, @Nullable Instant last) {
    if (last == null) {
      return Optional.empty();
    }
    return Optional.of(
        client.identified()
            ? new Client(
                action,
                ClientText.escape(client.clientId()),
                ClientText.escape(client.principal()),
                client.address(),
                context.podAt(client.address()).orElse(null),
                QueryContext.text(last),
                check.isIgnored(client))
            : new Client(
                action,
                "(more than the guard can name)",
                null,
                "",
                null,
                QueryContext.text(last),
                false));
  }

  private List<ClientUse> seen(String topic) {
    return use == null ? List.of() : use.clients(topic);
  }
}
