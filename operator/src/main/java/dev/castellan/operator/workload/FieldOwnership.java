package dev.castellan.operator.workload;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.Service;
import java.util.List;
import java.util.Optional;

/**
 * Server-side apply removes only fields that no other manager owns. This gives the operator those
 * that it must be able to remove, as kubectl does on a switch from client-side apply.
 */
final class FieldOwnership {
  static final String MANAGER = "castellan";

  /** The manager of the client's plain writes: creations, and all of release 0.1.0's. */
  private static final String CLIENT = "fabric8-kubernetes-client";

  private static final String OWNERS = "/f:metadata/f:ownerReferences";
  private static final ObjectMapper JSON = new ObjectMapper();

  private FieldOwnership() {}

  /** The managedFields that the live object should have; empty if it has them. */
  static Optional<JsonNode> takeOver(HasMetadata live, HasMetadata wanted) {
    List<ManagedFieldsEntry> before = live.getMetadata().getManagedFields();
    boolean applied = before.stream().anyMatch(entry -> MANAGER.equals(entry.getManager()));
    boolean changed = !applied && !before.isEmpty();
    ArrayNode entries = JSON.createArrayNode();
    ObjectNode ours =
        entries
            .addObject()
            .put("manager", MANAGER)
            .put("operation", "Apply")
            .put("apiVersion", live.getApiVersion())
            .put("fieldsType", "FieldsV1")
            .putObject("fieldsV1");
    for (ManagedFieldsEntry entry : before) {
      JsonNode copy = JSON.valueToTree(entry);
      JsonNode fields = copy.path("fieldsV1");
      if (entry.getSubresource() == null
          && (applied ? MANAGER : CLIENT).equals(entry.getManager())) {
        addAll(ours, fields);
        continue;
      }
      for (String path : exclusive(wanted)) {
        JsonPointer field = JsonPointer.compile(path);
        if (fields.at(field.head()) instanceof ObjectNode parent && fields.at(field).isObject()) {
          addAll(ours.withObject(field), parent.remove(field.last().getMatchingProperty()));
          changed = true;
        }
      }
      entries.add(copy);
    }
    return changed ? Optional.of(entries) : Optional.empty();
  }

  /** Where nothing of another's may stay. People and clouds may tune the rest of a Service. */
  private static List<String> exclusive(HasMetadata wanted) {
    if (!(wanted instanceof Service service)) {
      return List.of(OWNERS, "/f:spec", "/f:data");
    }
    // A selector is atomic, so apply replaces it whole. Only a load balancer may have ranges.
    return "LoadBalancer".equals(service.getSpec().getType())
        ? List.of(OWNERS, "/f:spec/f:ports")
        : List.of(OWNERS, "/f:spec/f:ports", "/f:spec/f:loadBalancerSourceRanges");
  }

  private static void addAll(ObjectNode fields, JsonNode more) {
    more.properties()
        .forEach(field -> addAll(fields.withObjectProperty(field.getKey()), field.getValue()));
  }
}
