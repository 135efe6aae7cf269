package dev.castellan.core.tenant;

import dev.castellan.core.access.UserAcls;
import dev.castellan.core.marker.AclNames;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TopicNamespace;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.topic.KafkaTopicSpec;
import dev.castellan.crds.topic.TopicShare;
import dev.castellan.crds.user.Grant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * Which ACLs a tenant may have, given whose each topic is. Made for one plan.
 *
 * <p>An ACL that names one topic is decided here. One on a prefix is granted whole, and the guard
 * keeps it from other namespaces' topics.
 */
public final class TopicSharing {
  private static final String ALL = Grant.Operation.ALL.name();

  private final MarkerSet markers;
  private final boolean complete;
  private final Map<List<String>, List<String>> foreignByPrefix = new HashMap<>();
  private @Nullable NavigableSet<String> names;

  /**
   * @param complete false if a topic without a marker may yet have an owner who shares it
   */
  public TopicSharing(MarkerSet markers, boolean complete) {
    this.markers = markers;
    this.complete = complete;
  }

  /** spec.sharedWith, as an owner marker holds it. */
  public static Map<String, Set<String>> declared(KafkaTopicSpec spec) {
    Map<String, Set<String>> shares = new HashMap<>();
    for (TopicShare share : Objects.requireNonNullElse(spec.sharedWith(), List.<TopicShare>of())) {
      for (Grant.Operation operation :
          Objects.requireNonNullElse(share.allow(), List.<Grant.Operation>of())) {
        shares.computeIfAbsent(share.namespace(), any -> new HashSet<>()).add(operation.name());
      }
    }
    return shares;
  }

  /** The marker without the shares that the spec no longer lists. It adds none. */
  public static Marker.Owner narrowed(Marker.Owner owner, KafkaTopicSpec spec) {
    Map<String, Set<String>> shares = declared(spec);
    shares.forEach(
        (namespace, operations) -> {
          Set<String> held = owner.sharedWith().getOrDefault(namespace, Set.of());
          if (held.contains(ALL)) {
            return;
          }
          if (operations.contains(ALL)) {
            operations.addAll(held);
          }
          operations.retainAll(held);
        });
    shares.values().removeIf(Set::isEmpty);
    return owner.withShares(shares);
  }

  /** The topic that an ACL names in full, if it does. */
  public static Optional<String> topicOf(AclBinding acl) {
    ResourcePattern resource = acl.pattern();
    return resource.resourceType() == ResourceType.TOPIC && prefixOf(resource) == null
        ? Optional.of(resource.name())
        : Optional.empty();
  }

  /** Whether Kafka holds the principal for a KafkaUser of this name, as after a restore. */
  public boolean isRecordedFor(String principal, String namespace, String name) {
    Marker.User user = markers.user(principal);
    return user != null
        && !user.isRevoked()
        && user.namespace().equals(namespace)
        && user.name().equals(name);
  }

  public boolean permits(AclBinding acl, String namespace, Tenancy tenancy) {
    String topic = topicOf(acl).orElse(null);
    if (tenancy.home() || topic == null) {
      return UserAcls.within(acl, tenancy);
    }
    TopicNamespace owner = TopicNamespace.of(topic, markers);
    if (owner == null) {
      return tenancy.covers(topic) || !complete;
    }
    return owner.namespace().equals(namespace)
        ? tenancy.covers(topic)
        : owner.allows(namespace, acl.entry().operation().name());
  }

  /**
   * Why an entry of spec.access is not granted, and whom to ask for what. It tells a tenant whose a
   * topic is only if its owner shares it with them, and outside their prefix not even whether it
   * has an owner.
   *
   * @param refused those of its ACLs that are not permitted; at least one
   * @param cluster the KafkaCluster, as namespace/name
   */
  public String refusal(
      String field, List<AclBinding> refused, String namespace, Tenancy tenancy, String cluster) {
    String beyond =
        "%s is outside this namespace's prefix. Name only topics, groups and transactional ids that start with \"%s\""
            .formatted(field, tenancy.prefix());
    String topic = topicOf(refused.get(0)).orElse(null);
    if (topic == null) {
      return refused.get(0).pattern().resourceType() == ResourceType.TOPIC
          ? beyond + ", and name a shared topic in full."
          : beyond + ".";
    }
    String operations =
        refused.stream()
            .map(acl -> AclNames.camel(acl.entry().operation()))
            .collect(Collectors.joining(", "));
    String entry = "{namespace: %s, allow: [%s]}".formatted(namespace, operations);
    TopicNamespace owner = TopicNamespace.of(topic, markers);
    if (owner != null && owner.namespace().equals(namespace)) {
      return beyond + ", which the topic " + topic + " does not.";
    }
    if (owner != null && owner.sharedWith().containsKey(namespace)) {
      return "%s asks for %s on the topic %s, which is more than its owner shares. Ask that team to add %s to spec.sharedWith of its KafkaTopic %s/%s."
          .formatted(field, operations, topic, entry, owner.namespace(), owner.resource());
    }
    return "%s. To use the topic %s, ask its team, or the owner of the KafkaCluster %s, for a KafkaTopic that manages it and has %s in spec.sharedWith."
        .formatted(
            tenancy.covers(topic) ? field + " names a topic of another namespace" : beyond,
            topic,
            cluster,
            entry);
  }

  /**
   * Says which of a tenant's grants on prefixes leave topics out; empty if none does. Those topics'
   * names are not the tenant's to see.
   */
  public Optional<String> exclusions(Collection<AclBinding> acls, String namespace) {
    Set<String> limited =
        acls.stream()
            .filter(acl -> !withheld(acl, namespace).isEmpty())
            .map(acl -> prefixOf(acl.pattern()) + "*")
            .collect(Collectors.toCollection(TreeSet::new));
    return limited.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "spec.access gives no more than their owners share on other namespaces' topics within %s. For more, ask the owner to add the namespace %s and the operations to spec.sharedWith."
                .formatted(NameList.some(limited), namespace));
  }

  /**
   * Other namespaces' topics that an ACL on a prefix covers, and that do not share its operation.
   */
  public Map<String, TopicNamespace> withheld(AclBinding acl, String namespace) {
    Map<String, TopicNamespace> withheld = new HashMap<>();
    String prefix = prefixOf(acl.pattern());
    if (prefix != null && acl.pattern().resourceType() == ResourceType.TOPIC) {
      for (String topic : foreign(prefix, namespace)) {
        TopicNamespace owner = TopicNamespace.of(topic, markers);
        if (owner != null && !owner.allows(namespace, acl.entry().operation().name())) {
          withheld.put(topic, owner);
        }
      }
    }
    return withheld;
  }

  private List<String> foreign(String prefix, String namespace) {
    return foreignByPrefix.computeIfAbsent(
        List.of(prefix, namespace),
        any ->
            names().tailSet(prefix).stream()
                .takeWhile(topic -> topic.startsWith(prefix))
                .filter(
                    topic -> {
                      TopicNamespace owner = TopicNamespace.of(topic, markers);
                      return owner != null && !owner.namespace().equals(namespace);
                    })
                .toList());
  }

  private NavigableSet<String> names() {
    if (names == null) {
      names =
          Stream.of(Marker.Owner.class, Marker.Closed.class, Marker.Declared.class)
              .<Marker>flatMap(kind -> markers.all(kind).stream())
              .map(Marker::subject)
              .collect(Collectors.toCollection(TreeSet::new));
    }
    return names;
  }

  private static @Nullable String prefixOf(ResourcePattern resource) {
    if (resource.patternType() == PatternType.PREFIXED) {
      return resource.name();
    }
    return resource.name().equals(ResourcePattern.WILDCARD_RESOURCE) ? "" : null;
  }
}
