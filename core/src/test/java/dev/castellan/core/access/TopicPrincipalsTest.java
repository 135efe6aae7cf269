package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.AclNames;
import dev.castellan.core.report.TopicAccessReport.Principal;
import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.apache.kafka.common.network.ClientInformation;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.RequestContext;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.junit.jupiter.api.Test;

class TopicPrincipalsTest {
  private static final ResourcePattern TOPIC = topic("order.paid", PatternType.LITERAL);
  private static final List<ResourcePattern> PATTERNS =
      List.of(
          TOPIC,
          topic("*", PatternType.LITERAL),
          topic("order.", PatternType.PREFIXED),
          topic("order.paid", PatternType.PREFIXED),
          topic("order.", PatternType.LITERAL),
          topic("order.paid.", PatternType.PREFIXED),
          new ResourcePattern(ResourceType.GROUP, "order.paid", PatternType.LITERAL));
  private static final List<AclOperation> OPERATIONS =
      Stream.of("READ", "WRITE", "DESCRIBE", "ALTER", "DELETE", "DESCRIBE_CONFIGS", "ALTER_CONFIGS")
          .map(AclOperation::valueOf)
          .toList();

  @Test
  void everyClientsEntryIsWhatKafkasAuthorizerAllowsIt() throws Exception {
    KafkaCluster cluster = new KafkaCluster();
    cluster.setMetadata(new ObjectMetaBuilder().withNamespace("kafka").withName("main").build());
    for (int seed = 0; seed < 300; seed++) {
      List<AclBinding> acls = acls(new Random(seed));
      var permissions = new TopicPermissions(TOPIC.name(), acls, false, Set.of("User:root"), null);
      List<Principal> entries =
          new TopicPrincipals(cluster, permissions, List.of(), Map.of(), List.of())
              .visibleTo(seed % 2 == 0 ? "kafka" : "tenant");

      try (Metrics metrics = new Metrics();
          StandardAuthorizer kafka = new StandardAuthorizer()) {
        kafka.configure(Map.of(StandardAuthorizer.SUPER_USERS_CONFIG, "User:root"));
        kafka.withPluginMetrics(new PluginMetricsImpl(metrics, Map.of()));
        acls.forEach(acl -> kafka.addAcl(Uuid.randomUuid(), StandardAcl.fromAclBinding(acl)));
        kafka.completeInitialLoad();
        for (String principal : List.of("User:ann", "User:bob", "User:root", "User:stranger")) {
          for (String host : List.of("10.0.0.1", "10.0.0.2", "10.0.0.3")) {
            assertThat(lookUp(entries, principal, host))
                .as("seed %d: %s at %s in %s", seed, principal, host, entries)
                .isEqualTo(allowed(kafka, principal, host));
          }
        }
      }
    }
  }

  private static List<String> lookUp(List<Principal> entries, String principal, String host) {
    return Stream.of(principal + host, principal + "*", "User:*" + host, "User:**")
        .flatMap(key -> entries.stream().filter(one -> key.equals(one.principal() + one.host())))
        .map(Principal::operations)
        .findFirst()
        .orElse(List.of());
  }

  private static List<String> allowed(StandardAuthorizer kafka, String principal, String host)
      throws Exception {
    var request =
        new RequestContext(
            new RequestHeader(ApiKeys.METADATA, (short) 1, "", 0),
            "",
            InetAddress.getByName(host),
            new KafkaPrincipal("User", principal.substring("User:".length())),
            new ListenerName("APPS"),
            SecurityProtocol.PLAINTEXT,
            ClientInformation.EMPTY,
            false);
    return OPERATIONS.stream()
        .filter(
            operation ->
                kafka
                    .authorize(request, List.of(new Action(operation, TOPIC, 1, false, false)))
                    .contains(AuthorizationResult.ALLOWED))
        .map(AclNames::camel)
        .toList();
  }

  private static List<AclBinding> acls(Random random) {
    List<AclBinding> acls = new ArrayList<>();
    for (int left = random.nextInt(10); left > 0; left--) {
      acls.add(
          new AclBinding(
              pick(random, PATTERNS),
              new AccessControlEntry(
                  pick(random, List.of("User:ann", "User:bob", "User:root", "User:*")),
                  pick(random, List.of("*", "*", "10.0.0.1", "10.0.0.2")),
                  random.nextInt(4) == 0 ? AclOperation.ALL : pick(random, OPERATIONS),
                  random.nextInt(3) == 0 ? AclPermissionType.DENY : AclPermissionType.ALLOW)));
    }
    return acls.stream().distinct().toList();
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static ResourcePattern topic(String name, PatternType type) {
    return new ResourcePattern(ResourceType.TOPIC, name, type);
  }
}
