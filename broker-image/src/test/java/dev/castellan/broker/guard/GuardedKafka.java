package dev.castellan.broker.guard;

import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.ChangeReport;
import dev.castellan.core.marker.ClientReport;
import dev.castellan.core.marker.FormFields;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.RefusalReport;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.core.marker.UseReport;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.awaitility.core.ConditionFactory;

/** The operator's part in the guard's tests. */
record GuardedKafka(EmbeddedKafka kafka) {
  static final AclBindingFilter MARKERS =
      new AclBindingFilter(
          new ResourcePatternFilter(MarkerAcls.TYPE, null, PatternType.ANY),
          AccessControlEntryFilter.ANY);

  private static final HttpClient HTTP = HttpClient.newHttpClient();

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(90)).pollInSameThread().ignoreExceptions();
  }

  /** Returns the topic's id. */
  String create(String topic) throws Exception {
    return create(new NewTopic(topic, 1, (short) kafka.brokerIds().size()));
  }

  String create(NewTopic topic) throws Exception {
    String id = kafka.admin().createTopics(List.of(topic)).topicId(topic.name()).get().toString();
    eventually().until(() -> topics().contains(topic.name()));
    return id;
  }

  Set<String> topics() throws Exception {
    return kafka.admin().listTopics(new ListTopicsOptions().listInternal(true)).names().get();
  }

  AclBinding mark(Marker marker) throws Exception {
    AclBinding binding = MarkerAcls.binding(markers().successor(marker));
    kafka.admin().createAcls(List.of(binding)).all().get();
    eventually().until(() -> kafka.admin().describeAcls(MARKERS).values().get().contains(binding));
    return binding;
  }

  MarkerSet markers() throws Exception {
    MarkerSet markers = new MarkerSet();
    for (AclBinding acl : kafka.admin().describeAcls(MARKERS).values().get()) {
      StoredMarker.parse(acl.pattern().name(), acl.entry().principal()).ifPresent(markers::add);
    }
    return markers;
  }

  UseReport use(int node, String topic) throws Exception {
    return UseReport.parse(ask(node, "/v1/use", new FormFields().with("topics", List.of(topic))));
  }

  ClientReport clients(int node, Duration within) throws Exception {
    return ClientReport.parse(
        ask(node, "/v1/clients", new FormFields().with("within", within.toMillis())));
  }

  ChangeReport changes(int node, String cursor) throws Exception {
    return ChangeReport.parse(ask(node, "/v1/changes", new FormFields().with("cursor", cursor)));
  }

  RefusalReport refusals(int node, String cursor) throws Exception {
    return RefusalReport.parse(ask(node, "/v1/refusals", new FormFields().with("cursor", cursor)));
  }

  /** How many records partition 0 holds. */
  long records(String topic) throws Exception {
    return offset(topic, OffsetSpec.latest()) - offset(topic, OffsetSpec.earliest());
  }

  private long offset(String topic, OffsetSpec which) throws Exception {
    TopicPartition partition = new TopicPartition(topic, 0);
    return kafka
        .admin()
        .listOffsets(Map.of(partition, which))
        .partitionResult(partition)
        .get()
        .offset();
  }

  private String ask(int node, String path, FormFields query) throws Exception {
    URI uri = URI.create("http://127.0.0.1:" + kafka.guardPort(node) + path);
    return HTTP.send(
            HttpRequest.newBuilder(uri)
                .POST(HttpRequest.BodyPublishers.ofString(query.toString()))
                .build(),
            HttpResponse.BodyHandlers.ofString())
        .body();
  }
}
