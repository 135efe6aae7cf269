package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.user.Grant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts the spec of one Strimzi KafkaUser. It never grants more than the original did. */
record StrimziUserConverter(String name, ObjectNode spec, Consumer<String> note) {
  private static final Set<String> NAMED_RESOURCES = Set.of("topic", "group", "transactionalId");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> OPERATIONS =
      Arrays.stream(Grant.Operation.values())
          .map(operation -> JSON.convertValue(operation, String.class))
          .toList();

  /** Moves what it can from Strimzi's spec to ours; false if the user must be skipped. */
  boolean convert(ObjectNode rest) {
    JsonNode acls = rest.at("/authorization/acls");
    if (acls.valueStream().anyMatch(acl -> !acl.path("type").asText("allow").equals("allow"))) {
      note.accept(
          "spec.authorization.acls has a deny rule, which Castellan lacks. Skipped, since without it the user could do more. Write its access by hand.");
      return false;
    }
    if (!(rest.get("authentication") instanceof ObjectNode authentication)
        || !authentication(authentication)) {
      note.accept(
          "spec.authentication is neither scram-sha-512 nor tls. Skipped, since a KafkaUser would get credentials that it does not have now.");
      return false;
    }
    if (rest.get("authorization") instanceof ObjectNode authorization) {
      for (int i = 0; i < acls.size(); i++) {
        if (acls.get(i) instanceof ObjectNode acl) {
          grant("spec.authorization.acls[" + i + "]", acl);
        }
      }
      authorization.remove(acls.isArray() ? List.of("type", "acls") : List.of("type"));
    }
    if (rest.get("quotas") instanceof ObjectNode quotas) {
      quota(quotas, "producerByteRate", "produceRate");
      quota(quotas, "consumerByteRate", "consumeRate");
    }
    return true;
  }

  private boolean authentication(ObjectNode authentication) {
    String type = authentication.path("type").asText();
    authentication.remove("type");
    if (type.equals("tls") || type.equals("tls-external")) {
      spec.put("authentication", "mtls");
      note.accept(
          "spec.authentication: the certificate is not carried over. Castellan issues one to the principal %s, where Strimzi's was CN=%1$s. To keep the old one, put its CA in the listener's clientCaSecret."
              .formatted(name));
      return true;
    }
    if (!type.equals("scram-sha-512")) {
      return false;
    }
    spec.put("authentication", type);
    JsonNode reference = authentication.at("/password/valueFrom/secretKeyRef");
    String secret = reference.path("name").asText(name);
    String key = reference.path("key").asText("password");
    authentication.remove("password");
    if (key.equals("password") && !secret.equals(name)) {
      spec.put("passwordSecret", secret);
    } else {
      // Left to itself, Castellan would set a new password and lock the running clients out.
      spec.put("passwordSecret", name + "-password");
      note.accept(
          "spec.authentication: to keep the password, copy the key %s of the Secret %s to the key password of a new Secret, %s-password."
              .formatted(key, secret, name));
    }
    return true;
  }

  private void grant(String path, ObjectNode acl) {
    if (!acl.path("host").asText("*").equals("*")) {
      note.accept(path + " is not carried over: Castellan cannot limit a rule to a host.");
      return;
    }
    ObjectNode grant = resource(path, acl.path("resource"));
    if (grant == null) {
      return;
    }
    ArrayNode allow = grant.putArray("allow");
    Stream.concat(acl.path("operations").valueStream(), Stream.ofNullable(acl.get("operation")))
        .map(JsonNode::asText)
        .distinct()
        .forEach(operation -> allow(path, operation, allow));
    if (!allow.isEmpty()) {
      spec.withArrayProperty("access").add(grant);
    }
    StrimziConverter.leftOver(
        path, acl.without(List.of("host", "type", "resource", "operation", "operations")), note);
  }

  private void allow(String path, String operation, ArrayNode allow) {
    Optional<String> ours = OPERATIONS.stream().filter(operation::equalsIgnoreCase).findFirst();
    if (ours.isPresent()) {
      allow.add(ours.get());
    } else {
      note.accept(
          "%s: the operation %s is not carried over: no KafkaUser may have it."
              .formatted(path, operation));
    }
  }

  private @Nullable ObjectNode resource(String path, JsonNode resource) {
    String type = resource.path("type").asText();
    String resourceName = resource.path("name").asText();
    boolean prefix = resource.path("patternType").asText().equals("prefix");
    if (type.equals("cluster")) {
      return JSON.createObjectNode().put("cluster", true);
    }
    boolean everything = resourceName.equals("*") && !prefix;
    if (!NAMED_RESOURCES.contains(type)
        || resourceName.isEmpty()
        || resourceName.contains("*") && !everything) {
      note.accept(
          path
              + ".resource is not carried over: it must be the cluster, or a topic, group or transactionalId whose name is * or has no *.");
      return null;
    }
    return JSON.createObjectNode().put(type, prefix ? resourceName + "*" : resourceName);
  }

  private void quota(ObjectNode quotas, String field, String newField) {
    if (quotas.path(field).asLong() > 0) {
      spec.withObjectProperty("quotas").put(newField, quotas.remove(field).asLong());
    }
  }
}
