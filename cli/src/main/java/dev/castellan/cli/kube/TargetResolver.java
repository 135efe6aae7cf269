package dev.castellan.cli.kube;

import dev.castellan.cli.manifest.MetadataValidator;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.cluster.VolumeRecord;
import dev.castellan.core.report.ReleasedVolume;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Works out which cluster and topic the user means, from the options and what the namespace holds.
 */
public final class TargetResolver {
  private final KubernetesClient client;
  private final TopicResourceFinder finder;
  private final String namespace;
  private final boolean allNamespaces;
  private final @Nullable ClusterRef named;

  /** A topic in Kafka. */
  public record TopicTarget(ClusterTarget target, String topic) {}

  public TargetResolver(
      KubernetesClient client,
      ConditionWaiter waiting,
      String namespace,
      boolean allNamespaces,
      @Nullable ClusterRef named) {
    this.client = client;
    this.finder = new TopicResourceFinder(client, waiting, namespace);
    this.namespace = namespace;
    this.allNamespaces = allNamespaces;
    this.named = named;
  }

  /** The named cluster; else those of the namespace; else those that its KafkaTopics use. */
  public List<ClusterTarget> clusters() {
    if (named != null && (!allNamespaces || named.namespace() != null)) {
      return List.of(
          ClusterTarget.of(
              allNamespaces ? Objects.requireNonNull(named.namespace()) : namespace, named));
    }
    List<ClusterTarget> found =
        list(KafkaCluster.class).stream()
            .map(HasMetadata::getMetadata)
            .filter(cluster -> named == null || named.name().equals(cluster.getName()))
            .map(
                cluster ->
                    new ClusterTarget(
                        cluster.getNamespace(), cluster.getNamespace(), cluster.getName()))
            .toList();
    if (found.isEmpty() && !allNamespaces) {
      found = topics().stream().flatMap(topic -> targetOf(topic).stream()).distinct().toList();
    }
    if (found.isEmpty()) {
      throw new CommandException(
          allNamespaces
              ? "No KafkaCluster was found in any namespace. Check --context."
              : "No KafkaCluster was found in the namespace "
                  + namespace
                  + ". Give -n, -A or --cluster NAMESPACE/NAME.");
    }
    return found;
  }

  public ClusterTarget cluster() {
    return theOnly(clusters());
  }

  /** The topic of the KafkaTopic of this name, or else the topic of this name in Kafka. */
  public TopicTarget topic(String name) {
    List<TopicTarget> found =
        resourcesNamed(name).stream()
            .flatMap(
                resource ->
                    targetOf(resource)
                        .map(target -> new TopicTarget(target, resource.topicName()))
                        .stream())
            .filter(topic -> named == null || isNamed(topic.target(), named))
            .toList();
    if (found.size() > 1) {
      theOnly(found.stream().map(TopicTarget::target).distinct().toList());
    }
    return found.isEmpty() ? new TopicTarget(cluster(), name) : found.get(0);
  }

  /** The cluster that a KafkaTopic is bound to, or names. */
  public static Optional<ClusterTarget> targetOf(KafkaTopic topic) {
    return Optional.ofNullable(topic.status().cluster())
        .or(() -> Optional.ofNullable(topic.spec().cluster()))
        .map(cluster -> ClusterTarget.of(topic.getMetadata().getNamespace(), cluster));
  }

  public List<KafkaTopic> topics() {
    return list(KafkaTopic.class);
  }

  public boolean allNamespaces() {
    return allNamespaces;
  }

  /** The volumes that clusters in scope have left, whether or not those clusters still exist. */
  public List<ReleasedVolume> releasedVolumes() {
    String home = named == null ? null : named.namespace();
    var volumes =
        home == null && allNamespaces
            ? client.persistentVolumes().withLabel(VolumeRecord.NAMESPACE_LABEL)
            : client
                .persistentVolumes()
                .withLabel(
                    VolumeRecord.NAMESPACE_LABEL, Objects.requireNonNullElse(home, namespace));
    return volumes.list().getItems().stream()
        .flatMap(volume -> ReleasedVolume.of(volume).stream())
        .filter(volume -> named == null || named.name().equals(volume.cluster().name()))
        .sorted(
            Comparator.comparing((ReleasedVolume volume) -> volume.cluster().namespace())
                .thenComparing(ReleasedVolume::claim))
        .toList();
  }

  /** Listing ten thousand resources is slow, so the usual case of one name for both goes first. */
  public List<KafkaTopic> resourcesNamed(String name) {
    try {
      KafkaTopic direct =
          allNamespaces || !MetadataValidator.isName(name) ? null : finder.get(name);
      if (direct != null && direct.topicName().equals(name)) {
        return List.of(direct);
      }
      List<KafkaTopic> candidates = allNamespaces ? topics() : finder.candidatesFor(name);
      List<KafkaTopic> byTopicName =
          candidates.stream().filter(topic -> topic.topicName().equals(name)).toList();
      if (!byTopicName.isEmpty()) {
        return byTopicName;
      }
      return direct != null
          ? List.of(direct)
          : candidates.stream()
              .filter(topic -> topic.getMetadata().getName().equals(name))
              .toList();
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN && named != null) {
        return List.of();
      }
      throw e;
    }
  }

  private static boolean isNamed(ClusterTarget target, ClusterRef named) {
    return target.clusterName().equals(named.name())
        && (named.namespace() == null || named.namespace().equals(target.clusterNamespace()));
  }

  private static ClusterTarget theOnly(List<ClusterTarget> targets) {
    if (targets.size() > 1) {
      throw new CommandException(
          "This could mean any of the clusters " + targets + ". Choose one with -n and --cluster.");
    }
    return targets.get(0);
  }

  /**
   * The resources that are bound to one of the clusters, or to none yet, which may be their fault.
   * Empty if the role or the operator knows nothing of the kind.
   */
  public <R extends HasMetadata> List<R> boundTo(
      List<ClusterRef> clusters, Class<R> type, Function<R, @Nullable ClusterRef> binding) {
    try {
      return list(type).stream()
          .filter(
              one -> {
                ClusterRef bound = binding.apply(one);
                return bound == null
                    || clusters.contains(
                        ClusterTarget.of(one.getMetadata().getNamespace(), bound).cluster());
              })
          .toList();
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN
          || failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return List.of();
      }
      throw failure;
    }
  }

  /** The namespaces that hold this kind, beyond the known ones, whose resources are not read. */
  public <R extends HasMetadata> List<String> namespacesWith(Class<R> type, Set<String> known) {
    var elsewhere = client.resources(type).inAnyNamespace().withNewFilter();
    known.forEach(one -> elsewhere.withoutField("metadata.namespace", one));
    return elsewhere.endFilter().list().getItems().stream()
        .map(one -> one.getMetadata().getNamespace())
        .distinct()
        .toList();
  }

  public <R extends HasMetadata> List<R> list(Class<R> type) {
    var resources = client.resources(type);
    return (allNamespaces
            ? resources.inAnyNamespace().list()
            : resources.inNamespace(namespace).list())
        .getItems();
  }
}
