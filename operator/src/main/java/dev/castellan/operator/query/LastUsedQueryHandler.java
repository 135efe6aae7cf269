package dev.castellan.operator.query;

import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.UsageReport;
import dev.castellan.core.report.UsageReport.Usage;
import dev.castellan.operator.kafka.TopicSizeReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * When each topic was last used. Clients in inUseIgnore do not count, or a mirror would hide every
 * idle topic.
 */
final class LastUsedQueryHandler {
  private LastUsedQueryHandler() {}

  static UsageReport usage(QueryContext context) {
    List<TopicState> topics = context.listed();
    Map<String, Long> sizes = new TopicSizeReader(context.admin()).sizes(context.brokers());
    TopicClientsReader seen = TopicClientsReader.read(context, List.of());
    Map<String, Instant> newestRecords = context.source.newestRecords(topics);
    List<Usage> usage = new ArrayList<>();
    for (TopicState topic : topics) {
      TopicOwnerSummary owner = context.topicOwners().get(topic.name());
      List<ClientUse> clients = seen.counted(topic.name());
      // A topic cannot have been idle for longer than it has existed.
      Instant knownSince =
          seen.knownSince(topic)
              .map(
                  since ->
                      owner != null && owner.created().isAfter(since) ? owner.created() : since)
              .orElse(null);
      usage.add(
          new Usage(
              topic.name(),
              owner == null ? null : owner.resource(),
              sizes.get(topic.name()),
              seen.members(topic.name()),
              QueryContext.text(latest(clients, ClientUse::lastRead).orElse(null)),
              QueryContext.text(
                  latest(clients, ClientUse::lastWrite).orElse(newestRecords.get(topic.name()))),
              QueryContext.text(knownSince)));
    }
    return new UsageReport(context.reference(), usage, context.gaps());
  }

  private static Optional<Instant> latest(
      List<ClientUse> clients, Function<ClientUse, @Nullable Instant> time) {
    return clients.stream().map(time).filter(Objects::nonNull).max(Comparator.naturalOrder());
  }
}
