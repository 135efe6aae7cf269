package dev.castellan.core.traffic;

import dev.castellan.core.marker.FormFields;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** What one broker has measured. Replicas without traffic are left out. */
public record TrafficReport(List<Replica> replicas) {
  public static final String PATH = "/v1/traffic";

  /**
   * One replica's rates. Followers see what is written too.
   *
   * @param seconds for how long it has been in sync, and so has measured what is written
   */
  public record Replica(TopicPartition partition, ByteRates rates, long seconds) {}

  public static TrafficReport parse(String text) {
    return new TrafficReport(
        FormFields.lines(text)
            .map(
                line ->
                    new Replica(
                        new TopicPartition(line.text("topic"), (int) line.number("partition")),
                        new ByteRates(line.number("in"), line.number("out")),
                        line.number("seconds")))
            .toList());
  }

  public String format() {
    return new FormFields()
        .with("replicas", replicas.size())
        .withLines(
            replicas,
            replica ->
                new FormFields()
                    .with("topic", replica.partition().topic())
                    .with("partition", replica.partition().partition())
                    .with("in", replica.rates().in())
                    .with("out", replica.rates().out())
                    .with("seconds", replica.seconds()));
  }
}
