package dev.castellan.operator.query;

import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.report.UsageReport;
import dev.castellan.core.report.UsageReport.Usage;
import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.TrafficReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.jspecify.annotations.Nullable;

/**
 * When each topic was last used. Clients in inUseIgnore do not count, or a mirror would hide every
 * idle topic.
 */
final class UsageAnswer {
  private UsageAnswer() {}

  static UsageReport usage(Inquiry inquiry) {
    List<TopicState> topics = inquiry.listed();
    Map<String, Long> sizes = new TrafficReader(inquiry.admin()).sizes(inquiry.brokers());
    Audience audience = Audience.read(inquiry, List.of());
    Map<String, Instant> newestRecords =
        inquiry.rules.guarded() ? Map.of() : newestRecords(inquiry, topics);
    List<Usage> usage = new ArrayList<>();
    for (TopicState topic : topics) {
      Holding holding = inquiry.holdings().get(topic.name());
      List<ClientUse> clients = audience.counted(topic.name());
      // A topic cannot have been idle for longer than it has existed.
      Instant knownSince =
          audience
              .knownSince(topic)
              .map(
                  since ->
                      holding != null && holding.created().isAfter(since)
                          ? holding.created()
                          : since)
              .orElse(null);
      usage.add(
          new Usage(
              topic.name(),
              holding == null ? null : holding.resource(),
              sizes.get(topic.name()),
              audience.members(topic.name()),
              Inquiry.text(latest(clients, ClientUse::lastRead).orElse(null)),
              Inquiry.text(
                  latest(clients, ClientUse::lastWrite).orElse(newestRecords.get(topic.name()))),
              Inquiry.text(knownSince)));
    }
    return new UsageReport(inquiry.reference(), usage, inquiry.gaps());
  }

  private static Optional<Instant> latest(
      List<ClientUse> clients, Function<ClientUse, @Nullable Instant> time) {
    return clients.stream().map(time).filter(Objects::nonNull).max(Comparator.naturalOrder());
  }

  /** Without a guard, the records' own timestamps are the only sign of a producer. */
  private static Map<String, Instant> newestRecords(Inquiry inquiry, List<TopicState> topics) {
    Map<String, Instant> newest = new HashMap<>();
    Offsets.read(inquiry.admin(), topics, OffsetSpec.maxTimestamp())
        .forEach(
            (partition, record) -> {
              if (record.timestamp() > 0) {
                newest.merge(
                    partition.topic(),
                    Instant.ofEpochMilli(record.timestamp()),
                    (a, b) -> a.isAfter(b) ? a : b);
              }
            });
    return newest;
  }
}
