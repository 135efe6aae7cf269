package dev.castellan.bench;

import static dev.castellan.e2e.harness.Wait.result;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.core.marker.FormFields;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.core.marker.UseReport;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.e2e.harness.Kubernetes;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.ConfigBuilder;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * The floor's calls to Kafka, one per batch. It uses the operator's certificate and listener, since
 * no one else may write markers.
 */
final class FloorKafka {
  private static final String KEY = "retention.ms";

  private final Admin admin;
  private final HttpClient guard;
  private final URI useOfTopics;
  private final Map<String, Uuid> ids = new ConcurrentHashMap<>();

  FloorKafka(ClusterNames names) {
    Map<String, String> files =
        Kubernetes.get(Secret.class, names.namespace(), names.cluster() + "-operator-tls")
            .getData();
    UnaryOperator<String> pem =
        file -> new String(Base64.getDecoder().decode(files.get(file)), UTF_8);
    admin =
        Admin.create(
            Map.of(
                "bootstrap.servers",
                names.bootstrapHost() + ":" + ClusterNames.INTERNAL_PORT,
                "security.protocol",
                "SSL",
                "ssl.keystore.type",
                "PEM",
                "ssl.keystore.key",
                pem.apply("tls.key"),
                "ssl.keystore.certificate.chain",
                pem.apply("tls.crt"),
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.certificates",
                pem.apply("ca.crt"),
                // The default would make it notice a new leader 100 ms late.
                "retry.backoff.ms",
                2,
                "retry.backoff.max.ms",
                100));
    guard =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .sslContext(
                ApiServerClient.tls(
                    new ConfigBuilder()
                        .withAutoConfigure(false)
                        .withCaCertData(files.get("ca.crt"))
                        .withClientCertData(files.get("tls.crt"))
                        .withClientKeyData(files.get("tls.key"))
                        .withClientKeyAlgo("EC")
                        .withClientKeyPassphrase("unused")
                        .build()))
            .build();
    useOfTopics =
        URI.create(
            "https://"
                + names.podHost(names.pod("nodes", 0))
                + ":"
                + ClusterNames.GUARD_PORT
                + "/v1/use");
  }

  Uuid id(String topic) {
    return ids.get(topic);
  }

  void markOwned(List<String> topics) {
    result(admin.createAcls(topics.stream().map(FloorKafka::owner).toList()).all());
  }

  void create(List<String> topics) {
    var created =
        admin.createTopics(
            topics.stream()
                .map(
                    topic ->
                        new NewTopic(topic, 1, (short) 1)
                            .configs(Map.of(KEY, Team.FIRST_RETENTION)))
                .toList());
    topics.forEach(topic -> ids.put(topic, result(created.topicId(topic))));
  }

  void awaitLeaders(List<String> topics) {
    long start = System.nanoTime();
    while (true) {
      try {
        result(admin.listOffsets(ends(topics)).all());
        return;
      } catch (UnknownTopicOrPartitionException brokerLags) {
        // So it notices the leaders a sixteenth late at most, and does not flood a slow broker.
        Rig.pause(Duration.ofNanos(System.nanoTime() - start).dividedBy(16).plusMillis(1));
      }
    }
  }

  void alter(List<String> topics) {
    Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
    topics.forEach(
        topic ->
            changes.put(
                new ConfigResource(ConfigResource.Type.TOPIC, topic),
                List.of(
                    new AlterConfigOp(
                        new ConfigEntry(KEY, Team.SECOND_RETENTION), AlterConfigOp.OpType.SET))));
    result(admin.incrementalAlterConfigs(changes).all());
  }

  void checkUnusedAndEmpty(List<String> topics) {
    var groups = admin.listGroups().all();
    var ends = admin.listOffsets(ends(topics)).all();
    if (!use(topics).clients().isEmpty()
        || !result(groups).isEmpty()
        || result(ends).values().stream().anyMatch(end -> end.offset() > 0)) {
      throw new IllegalStateException("Something has used one of " + topics);
    }
  }

  void markDeleted(List<String> topics) {
    result(admin.createAcls(topics.stream().map(this::tombstone).toList()).all());
  }

  void delete(List<String> topics) {
    result(
        admin
            .deleteTopics(TopicCollection.ofTopicIds(topics.stream().map(this::id).toList()))
            .all());
  }

  /** Removes the markers, or the operator would tidy up after them. Nobody waits for this. */
  void forget(List<String> topics) {
    List<AclBindingFilter> markers =
        topics.stream()
            .flatMap(topic -> Stream.of(owner(topic), tombstone(topic)))
            .map(
                acl -> new AclBindingFilter(acl.pattern().toFilter(), AccessControlEntryFilter.ANY))
            .toList();
    result(admin.deleteAcls(markers).all());
  }

  private UseReport use(List<String> topics) {
    HttpRequest request =
        HttpRequest.newBuilder(useOfTopics)
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    new FormFields().with("topics", topics).toString()))
            .build();
    try {
      return UseReport.parse(guard.send(request, HttpResponse.BodyHandlers.ofString()).body());
    } catch (IOException | InterruptedException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static Map<TopicPartition, OffsetSpec> ends(List<String> topics) {
    return topics.stream()
        .collect(
            Collectors.toMap(topic -> new TopicPartition(topic, 0), topic -> OffsetSpec.latest()));
  }

  private AclBinding tombstone(String topic) {
    return acl(
        new Marker.Tombstone(topic, id(topic).toString(), Instant.now(), false, false, List.of()));
  }

  private static AclBinding owner(String topic) {
    return acl(new Marker.Owner(topic, Floor.NAMESPACE, topic, null, Set.of(KEY), false, false));
  }

  private static AclBinding acl(Marker marker) {
    StoredMarker stored = StoredMarker.of(marker, 1);
    return new AclBinding(
        new ResourcePattern(
            ResourceType.DELEGATION_TOKEN, stored.resourceName(), PatternType.LITERAL),
        new AccessControlEntry(
            stored.principal(), "*", AclOperation.DESCRIBE, AclPermissionType.DENY));
  }
}
