package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.settings.Globs;
import dev.castellan.crds.Annotations;
import java.util.List;

/** Carries a resource's labels and annotations over. */
final class StrimziMetadata {
  /** The conversion itself answers these. */
  private static final List<String> BOOKKEEPING =
      List.of(
          StrimziResource.CLUSTER_LABEL,
          "strimzi.io/managed",
          StrimziNodeIds.ANNOTATION,
          "strimzi.io/kraft",
          "strimzi.io/node-pools",
          "strimzi.io/use-connector-resources",
          "kubectl.kubernetes.io/last-applied-configuration");

  /** A copy of these would make Helm or Argo CD claim the new resource, and prune it. */
  private static final List<String> TOOL_METADATA =
      List.of(
          "strimzi.io/*",
          "meta.helm.sh/*",
          "argocd.argoproj.io/tracking-id",
          "kustomize.toolkit.fluxcd.io/name*",
          "app.kubernetes.io/instance",
          "app.kubernetes.io/managed-by");

  private StrimziMetadata() {}

  static void copy(StrimziResource source) {
    for (String map : List.of("labels", "annotations")) {
      source.metadata().get(map).entries().forEach((key, value) -> copy(source, map, key, value));
    }
  }

  private static void copy(
      StrimziResource source, String map, String original, StrimziField value) {
    String key = original.equals("strimzi.io/pause-reconciliation") ? Annotations.PAUSED : original;
    if (BOOKKEEPING.contains(key)) {
      return;
    }
    if (Globs.anyMatches(TOOL_METADATA, key)) {
      value.leaveOut("it belongs to the tool that set it.");
    } else if (source.targets.isEmpty()) {
      value.leaveOut("a pool is no resource of its own.");
    } else {
      for (ObjectNode target : source.targets) {
        target.withObjectProperty("metadata").withObjectProperty(map).put(key, value.text());
      }
    }
  }
}
