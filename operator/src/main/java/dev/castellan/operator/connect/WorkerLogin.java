package dev.castellan.operator.connect;

import dev.castellan.core.access.ExternalSettings;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.connect.ConnectPlan;
import dev.castellan.core.connect.WorkerListener;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.CommonClientConfigs;
import org.jspecify.annotations.Nullable;

/**
 * How the workers connect to Kafka.
 *
 * @param settings a Kafka client's, with the secrets inline; null while the KafkaUser has none
 * @param user null on an external cluster, or on a listener without a login
 */
record WorkerLogin(@Nullable Map<String, String> settings, @Nullable KafkaUser user) {
  /** Makes the KafkaUser, where one is needed. */
  static WorkerLogin ensure(ConnectKafkaResources resources, List<String> tokenUrls) {
    ConnectPlan plan = resources.plan();
    OwnedResourceWriter objects = resources.objects();
    KafkaClusterSpec.External external = plan.cluster().spec().external();
    if (external != null) {
      return new WorkerLogin(external(objects, plan, external, tokenUrls), null);
    }
    var chosen = WorkerListener.choose(plan.cluster(), plan.connect().spec().listener());
    KafkaUserSpec.Authentication login = chosen.login().orElse(null);
    if (login == null) {
      return new WorkerLogin(anonymous(objects.client(), plan, chosen), null);
    }
    KafkaUser user = resources.ensureUser(login, chosen.listener().name());
    Secret secret =
        objects
            .client()
            .secrets()
            .inNamespace(user.getMetadata().getNamespace())
            .withName(user.getMetadata().getName())
            .get();
    String text =
        secret != null && secret.hasOwnerReferenceFor(user)
            ? Secrets.text(secret).get(WorkerPodLayout.CLIENT_PROPERTIES)
            : null;
    return new WorkerLogin(text == null ? null : PropertiesText.read(text), user);
  }

  Optional<ReadyCondition> notReady() {
    return Optional.ofNullable(user)
        .flatMap(own -> ConnectKafkaResources.notReady(own, own.status().conditions()));
  }

  @Override
  public String toString() {
    return "the workers' login";
  }

  private static Map<String, String> external(
      OwnedResourceWriter objects,
      ConnectPlan plan,
      KafkaClusterSpec.External external,
      List<String> tokenUrls) {
    String name = plan.connect().spec().clientSecret();
    if (name == null && external.clientSecret() != null && !plan.tenancy().home()) {
      throw new SpecRefusedException(
          "spec.clientSecret is missing, and a tenant's workers do not get the operator's login to an external cluster. Name a Secret in this namespace with a login of their own.");
    }
    String field =
        name != null ? "spec.clientSecret" : "The KafkaCluster's spec.external.clientSecret";
    name = name != null ? name : external.clientSecret();
    Map<String, String> secret = name == null ? Map.of() : objects.namedSecret(field, name);
    try {
      return at(external.bootstrapServers(), ExternalSettings.of(secret, tokenUrls));
    } catch (InvalidAccessException unusable) {
      throw new SpecRefusedException(
          "%s names the Secret %s, which cannot be used. %s"
              .formatted(field, name, unusable.getMessage()));
    }
  }

  private static Map<String, String> anonymous(
      KubernetesClient client, ConnectPlan plan, WorkerListener chosen) {
    Map<String, String> files =
        new TreeMap<>(
            Map.of(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, chosen.listener().protocol()));
    String caSecret = chosen.address().caSecret();
    if (caSecret != null) {
      String namespace = plan.cluster().getMetadata().getNamespace();
      String pem =
          Secrets.named(client, namespace, "The cluster's listener", caSecret).get(Secrets.CA_CRT);
      // Only certificates are passed on, whatever else the key holds.
      files.put(Secrets.CA_CRT, Pem.of(Pem.certificates(pem)));
    }
    return at(
        Objects.requireNonNull(chosen.address().bootstrapServers()), ExternalSettings.of(files));
  }

  private static Map<String, String> at(String bootstrapServers, Map<String, String> others) {
    Map<String, String> settings = new TreeMap<>(others);
    settings.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
    return settings;
  }
}
