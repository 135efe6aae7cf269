package dev.castellan.core.tenant;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Tenant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which a namespace uses a cluster.
 *
 * @param home whether this is the cluster's own namespace, which no rule binds
 * @param prefix what its topics, groups and transactional ids must start with; may be empty
 * @param overlaps whether the prefix can also begin another namespace's names
 */
public record Tenancy(
    boolean home,
    String prefix,
    @Nullable Integer maxPartitions,
    boolean ephemeral,
    boolean overlaps) {
  public static final Tenancy HOME = new Tenancy(true, "", null, false, false);

  /** The label that Kubernetes gives every namespace. */
  public static final String NAME_LABEL = "kubernetes.io/metadata.name";

  private static final String PLACEHOLDER = "{namespace}";

  /** The terms of the first rule in spec.tenants that selects the namespace; empty if none does. */
  public static Optional<Tenancy> of(
      KafkaCluster cluster, String namespace, Map<String, String> labels) {
    if (namespace.equals(cluster.getMetadata().getNamespace())) {
      return Optional.of(HOME);
    }
    return rules(cluster)
        .filter(rule -> LabelSelectors.selects(rule.namespaceSelector(), labels))
        .findFirst()
        .map(rule -> under(rule, cluster, namespace));
  }

  /** The terms that a namespace may get when nothing but its name is known, one for each rule. */
  public static List<Tenancy> possible(KafkaCluster cluster, String namespace) {
    if (namespace.equals(cluster.getMetadata().getNamespace())) {
      return List.of(HOME);
    }
    return rules(cluster)
        .filter(
            rule ->
                LabelSelectors.selects(
                    rule.namespaceSelector(), Map.of(NAME_LABEL, namespace), NAME_LABEL::equals))
        .map(rule -> under(rule, cluster, namespace))
        .toList();
  }

  private static Tenancy under(Tenant rule, KafkaCluster cluster, String namespace) {
    return new Tenancy(
        false,
        template(rule).replace(PLACEHOLDER, namespace),
        rule.maxPartitions(),
        Boolean.TRUE.equals(rule.ephemeral()),
        overlaps(cluster, template(rule), namespace));
  }

  /**
   * Under "{namespace}-", the names of "shop-eu" would lie within the prefix of "shop". Across
   * rules, "team-a" under "{namespace}." would get the names of "a" under "team-{namespace}.";
   * there the rule with less text before the placeholder gives way.
   */
  private static boolean overlaps(KafkaCluster cluster, String template, String namespace) {
    int start = template.indexOf(PLACEHOLDER);
    if (start < 0) {
      return false;
    }
    String prefix = template.replace(PLACEHOLDER, namespace);
    return template.substring(start).replace(PLACEHOLDER, "").matches("[-a-z0-9]*")
        || rules(cluster)
            .map(Tenancy::template)
            .filter(other -> other.indexOf(PLACEHOLDER) > start)
            .map(other -> other.substring(0, other.indexOf(PLACEHOLDER)))
            .anyMatch(head -> prefix.startsWith(head) || head.startsWith(prefix));
  }

  private static Stream<Tenant> rules(KafkaCluster cluster) {
    return Stream.ofNullable(cluster.spec().tenants()).flatMap(List::stream);
  }

  private static String template(Tenant rule) {
    return Objects.requireNonNullElse(rule.prefix(), PLACEHOLDER + ".");
  }

  /** Whether a name lies within the prefix. */
  public boolean covers(String name) {
    return name.startsWith(prefix);
  }
}
