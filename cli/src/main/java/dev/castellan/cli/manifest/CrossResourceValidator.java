package dev.castellan.cli.manifest;

import dev.castellan.core.access.ClusterSecret;
import dev.castellan.core.access.UserAcls;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.tenant.ExternalTopicOwners;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The operator's rules that take several resources: tenants' prefixes, shared topics, and names
 * that two resources want. They apply to the topics and users whose KafkaCluster is in the files.
 *
 * <p>A namespace's labels are known only if its Namespace is in the files. Otherwise each rule of
 * spec.tenants is tried, and a resource fails only if it does under all of them.
 */
final class CrossResourceValidator {
  private final Map<HasMetadata, Manifest> manifests = new IdentityHashMap<>();
  private final List<KafkaCluster> clusters;
  private final List<KafkaTopic> topics;
  private final List<KafkaUser> users;
  private final Map<String, Map<String, String>> labels = new HashMap<>();

  /**
   * @param valid Castellan's resources that have no error of their own
   * @param all for the Namespaces among them
   * @param namespace for the resources that name none
   */
  CrossResourceValidator(List<Manifest> valid, List<Manifest> all, String namespace) {
    clusters = read(valid, KafkaCluster.class, namespace);
    topics = clusters.isEmpty() ? List.of() : read(valid, KafkaTopic.class, namespace);
    users = read(valid, KafkaUser.class, namespace);
    for (Manifest manifest : all) {
      if (manifest.apiVersion().equals("v1") && manifest.kind().equals("Namespace")) {
        Map<String, String> own = labels.computeIfAbsent(manifest.name(), any -> new HashMap<>());
        manifest
            .at("/metadata/labels")
            .properties()
            .forEach(label -> own.put(label.getKey(), label.getValue().asText()));
        own.put(Tenancy.NAME_LABEL, manifest.name());
      }
    }
  }

  Map<Manifest, List<LintFinding>> check() {
    Map<Manifest, List<LintFinding>> findings = new IdentityHashMap<>();
    for (KafkaCluster cluster : clusters) {
      Map<Manifest, LintFinding> underAll = check(cluster, 0);
      int rules = cluster.spec().tenants() == null ? 0 : cluster.spec().tenants().size();
      for (int choice = 1; choice < rules; choice++) {
        Map<Manifest, LintFinding> other = check(cluster, choice);
        underAll.keySet().retainAll(other.keySet());
        underAll.replaceAll(
            (manifest, first) -> {
              LintFinding second = Objects.requireNonNull(other.get(manifest));
              return first.fails() && !second.fails() ? second : first;
            });
      }
      underAll.forEach((manifest, finding) -> add(findings, manifest, finding));
    }
    for (KafkaUser user : users) {
      reservedName(user).ifPresent(finding -> add(findings, manifest(user), finding));
    }
    return findings;
  }

  /**
   * @param choice which of the rules that may select it each namespace falls under
   */
  private Map<Manifest, LintFinding> check(KafkaCluster cluster, int choice) {
    Function<String, Optional<Tenancy>> tenancies =
        namespace -> tenancy(cluster, namespace, choice);
    Map<Manifest, LintFinding> findings = new IdentityHashMap<>();
    MarkerSet owners = new MarkerSet();
    for (KafkaTopic topic : topics) {
      if (isOf(cluster, topic, topic.spec().cluster())) {
        TopicValidation.tenancyProblem(
                TopicValidation.check(topic), tenancies.apply(namespaceOf(topic)).orElse(null))
            .ifPresentOrElse(
                problem -> findings.put(manifest(topic), manifest(topic).error(problem)),
                () -> owners.add(owners.successor(ExternalTopicOwners.owner(topic))));
      }
    }
    List<KafkaUser> own =
        users.stream().filter(user -> isOf(cluster, user, user.spec().cluster())).toList();
    for (UserPlanner.Planned planned :
        new UserPlanner(cluster, tenancies, new TopicSharing(owners, false)).plan(own)) {
      Manifest manifest = manifest(planned.user());
      if (planned.decision() instanceof UserDecision.Refuse refuse) {
        findings.put(manifest, manifest.error(refuse.message()));
      } else if (planned.decision() instanceof UserDecision.Apply apply) {
        Tenancy tenancy = tenancies.apply(namespaceOf(planned.user())).orElseThrow();
        unknownTopic(apply, tenancy, owners, namespaceOf(planned.user()))
            .or(() -> Optional.ofNullable(apply.exclusions()))
            .ifPresent(warning -> findings.put(manifest, manifest.warning(warning)));
      } else if (!(planned.decision() instanceof UserDecision.Release)) {
        // The other decisions need a status, and a manifest is read without one.
        throw new IllegalStateException("Unexpected decision: " + planned.decision());
      }
    }
    return findings;
  }

  private static Optional<String> unknownTopic(
      UserDecision.Apply apply, Tenancy tenancy, MarkerSet owners, String namespace) {
    return apply.wanted().acls().stream()
        .filter(acl -> !UserAcls.within(acl, tenancy))
        .flatMap(acl -> TopicSharing.topicOf(acl).stream())
        .filter(topic -> owners.owner(topic) == null)
        .sorted()
        .findFirst()
        .map(
            topic ->
                "spec.access names the topic %s, which is outside the prefix \"%s\". It is granted only if its KafkaTopic has the namespace %s in spec.sharedWith. Add that KafkaTopic to the files to check it."
                    .formatted(topic, tenancy.prefix(), namespace));
  }

  /** Without that cluster it is a warning, since a user from release 0.1.0 keeps such a name. */
  private Optional<LintFinding> reservedName(KafkaUser user) {
    String name = user.getMetadata().getName();
    ClusterRef named = user.spec().cluster();
    return ClusterSecret.clusterOf(name)
        .map(
            cluster -> {
              boolean exists =
                  (named != null && refersTo(named, user, namespaceOf(user), cluster))
                      || clustersBeside(user).stream()
                          .anyMatch(one -> one.getMetadata().getName().equals(cluster));
              String refusal = ClusterSecret.refusal(name, cluster);
              return exists ? manifest(user).error(refusal) : manifest(user).warning(refusal);
            });
  }

  private Optional<Tenancy> tenancy(KafkaCluster cluster, String namespace, int choice) {
    Map<String, String> known = labels.get(namespace);
    if (known != null) {
      return Tenancy.of(cluster, namespace, known);
    }
    List<Tenancy> possible = Tenancy.possible(cluster, namespace);
    return possible.isEmpty()
        ? Optional.empty()
        : Optional.of(possible.get(Math.min(choice, possible.size() - 1)));
  }

  private boolean isOf(KafkaCluster cluster, HasMetadata resource, @Nullable ClusterRef named) {
    return named == null
        ? namespaceOf(resource).equals(namespaceOf(cluster)) && clustersBeside(resource).size() == 1
        : refersTo(named, resource, namespaceOf(cluster), cluster.getMetadata().getName());
  }

  private static boolean refersTo(
      ClusterRef named, HasMetadata from, String namespace, String name) {
    return named.name().equals(name)
        && Objects.requireNonNullElse(named.namespace(), namespaceOf(from)).equals(namespace);
  }

  private List<KafkaCluster> clustersBeside(HasMetadata resource) {
    return clusters.stream().filter(one -> namespaceOf(one).equals(namespaceOf(resource))).toList();
  }

  private <R extends HasMetadata> List<R> read(
      List<Manifest> valid, Class<R> type, String namespace) {
    List<R> resources = new ArrayList<>();
    for (Manifest manifest : valid) {
      if (manifest.is(type)) {
        R resource = manifest.as(type);
        resource.getMetadata().setNamespace(manifest.namespace(namespace));
        manifests.put(resource, manifest);
        resources.add(resource);
      }
    }
    return resources;
  }

  private Manifest manifest(HasMetadata resource) {
    return Objects.requireNonNull(manifests.get(resource));
  }

  private static String namespaceOf(HasMetadata resource) {
    return resource.getMetadata().getNamespace();
  }

  private static void add(
      Map<Manifest, List<LintFinding>> all, Manifest manifest, LintFinding finding) {
    all.computeIfAbsent(manifest, any -> new ArrayList<>()).add(finding);
  }
}
