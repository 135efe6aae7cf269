package dev.castellan.crds;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Generates a type's CRD, and mends what fabric8's generator has no annotation for. */
final class Definitions {
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private static final String QUANTITY = "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE]|[eE][0-9]+)?$";

  private Definitions() {}

  static ObjectNode of(Class<? extends HasMetadata> type, Path scratch) {
    AtomicReference<HasMetadata> generated = new AtomicReference<>();
    new CRDGenerator()
        .inOutputDir(scratch.toFile())
        .customResourceClasses(List.of(type))
        .withPostProcessor(
            new CRDPostProcessor() {
              @Override
              public HasMetadata process(HasMetadata definition, String version) {
                generated.set(definition);
                return definition;
              }
            })
        .generate();
    ObjectNode definition = JSON.convertValue(generated.get(), ObjectNode.class);
    // Deleting a CRD deletes every resource of its kind, so neither Helm nor Argo CD may.
    definition
        .withObject("/metadata/annotations")
        .put("helm.sh/resource-policy", "keep")
        .put("kustomize.toolkit.fluxcd.io/prune", "disabled")
        .put("argocd.argoproj.io/sync-options", "Delete=false,Prune=false");
    orderColumns(type, (ObjectNode) definition.at("/spec/versions/0"));
    ObjectNode schema = schema(definition);
    walk(schema, Definitions::tidy);
    walk(schema.at("/properties/spec"), Definitions::keepReadable);
    if (schema.at("/properties/status/properties").has("observedGeneration")) {
      // Without it, kstatus takes a resource that the operator has not seen yet for a healthy one.
      schema.withObject("/properties/status/default").put("observedGeneration", 0);
    }
    return definition;
  }

  static ObjectNode schema(JsonNode definition) {
    return (ObjectNode) definition.at("/spec/versions/0/schema/openAPIV3Schema");
  }

  private static void orderColumns(Class<?> type, ObjectNode version) {
    List<String> declared =
        Stream.of(type.getAnnotationsByType(AdditionalPrinterColumn.class))
            .map(AdditionalPrinterColumn::name)
            .toList();
    List<JsonNode> columns =
        version
            .path("additionalPrinterColumns")
            .valueStream()
            .sorted(Comparator.comparing(column -> declared.indexOf(column.get("name").asText())))
            .toList();
    version.putArray("additionalPrinterColumns").addAll(columns);
  }

  /** One resource that cannot be deserialized would stop the informer for all of them. */
  private static void keepReadable(ObjectNode schema) {
    if (schema.path("type").asText().equals("integer")) {
      schema.putIfAbsent("maximum", schema.numberNode(Integer.MAX_VALUE));
      schema.putIfAbsent("minimum", schema.numberNode(Integer.MIN_VALUE));
    }
    if (schema.at("/additionalProperties/x-kubernetes-int-or-string").asBoolean()) {
      schema.withObject("/additionalProperties").put("pattern", QUANTITY);
    }
  }

  private static void tidy(ObjectNode schema) {
    if (schema.path("type").asText().equals("object") && schema.size() == 1) {
      schema.removeAll().put("x-kubernetes-preserve-unknown-fields", true);
    }
    for (String bound : List.of("minimum", "maximum")) {
      if (schema.has(bound)) {
        schema.put(bound, schema.get(bound).asLong());
      }
    }
    if (schema.has("x-kubernetes-validations")) {
      List<JsonNode> rules =
          schema.get("x-kubernetes-validations").valueStream().distinct().toList();
      schema.putArray("x-kubernetes-validations").addAll(rules);
    }
  }

  private static void walk(JsonNode schema, Consumer<ObjectNode> visitor) {
    if (schema instanceof ObjectNode object) {
      visitor.accept(object);
      schema.path("properties").forEach(child -> walk(child, visitor));
      walk(schema.path("items"), visitor);
      walk(schema.path("additionalProperties"), visitor);
    }
  }
}
