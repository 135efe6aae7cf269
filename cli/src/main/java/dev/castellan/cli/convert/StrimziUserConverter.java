package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserAcls;
import dev.castellan.crds.user.Grant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts one of Strimzi's KafkaUsers. It never grants more than the original did. */
final class StrimziUserConverter {
  private static final Set<String> NAMED_RESOURCES = Set.of("topic", "group", "transactionalId");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> OPERATIONS =
      Arrays.stream(Grant.Operation.values())
          .map(operation -> JSON.convertValue(operation, String.class))
          .toList();

  private StrimziUserConverter() {}

  static void convert(StrimziResource source, StrimziSetup setup) {
    StrimziField from = source.spec();
    StrimziField acls = from.get("authorization", "acls");
    if (acls.items().stream().anyMatch(acl -> !acl.get("type").text("allow").equals("allow"))) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "spec.authorization.acls has a deny rule, which Castellan lacks. Skipped, since without it the user could do more. Write its access by hand.");
      return;
    }
    if (setup.joinsAnother(source, "Kafka")) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "Skipped: by its namespace and its label strimzi.io/cluster it is no user of a Kafka in the files, but it would get access to one. Correct them, or convert it by itself.");
      return;
    }
    ObjectNode target = setup.start(source);
    ObjectNode spec = target.withObjectProperty("spec");
    String secret = secretName(source, setup);
    if (!authentication(from.get("authentication"), logins(source, setup), secret, spec)) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "spec.authentication is none of scram-sha-512, tls and tls-external. Skipped, since a KafkaUser would get credentials that it does not have now.");
      return;
    }
    from.get("authorization", "type").take();
    if (setup.kafkaOf(source).filter(StrimziKafkaConverter::ignoresAcls).isPresent()) {
      acls.unsupported("its Kafka's authorizer does not read ACLs, so they granted nothing.");
    } else {
      acls.items().forEach(acl -> grant(acl, spec));
    }
    quota(from.get("quotas", "producerByteRate"), spec, "produceRate");
    quota(from.get("quotas", "consumerByteRate"), spec, "consumeRate");
    quota(from.get("quotas", "requestPercentage"), spec, "requestPercentage");
    StrimziField mutations = from.get("quotas", "controllerMutationRate");
    if (mutations.node().asDouble() > 0) {
      spec.withObjectProperty("quotas").put("controllerMutationRate", mutations.take().asDouble());
    }
    secretTemplate(from.get("template", "secret"), spec);
    if (!secret.equals(source.name()) && !spec.path("authentication").asText().equals("none")) {
      // A Secret has its KafkaUser's name.
      target.withObjectProperty("metadata").put("name", secret);
      spec.put("principalName", source.name());
      source
          .metadata()
          .get("name")
          .changed(
              "it is %s, so that its Secret keeps the secretPrefix. The principal is the same."
                  .formatted(secret));
    }
  }

  /** The name of the Secret that Strimzi makes for it. */
  static String secretName(StrimziResource user, StrimziSetup setup) {
    return setup
            .kafkaOf(user)
            .map(kafka -> kafka.spec().get("entityOperator", "userOperator", "secretPrefix").peek())
            .orElse("")
        + user.name();
  }

  /** The type of its authentication; empty if it has none. */
  static String login(StrimziResource user) {
    return user.spec().get("authentication", "type").peek();
  }

  /** Its name in Strimzi's Kafka. */
  static String principal(StrimziResource user) {
    return (login(user).startsWith("tls") ? "CN=" : "") + user.name();
  }

  /** The authentication of each listener of its converted Kafka. */
  private static List<String> logins(StrimziResource user, StrimziSetup setup) {
    return setup.kafkaOf(user).stream()
        .flatMap(kafka -> kafka.targets.stream())
        .flatMap(
            cluster -> cluster.at("/spec/listeners").findValuesAsText("authentication").stream())
        .toList();
  }

  private static void secretTemplate(StrimziField template, ObjectNode spec) {
    if (spec.path("authentication").asText().equals("none")) {
      template.leaveOut("this user has no Secret.");
      return;
    }
    for (String map : List.of("labels", "annotations")) {
      template
          .get("metadata", map)
          .entries()
          .forEach(
              (key, value) ->
                  spec.withObjectProperty("secretTemplate")
                      .withObjectProperty(map)
                      .put(key, value.text()));
    }
  }

  private static boolean authentication(
      StrimziField authentication, List<String> logins, String oldSecret, ObjectNode spec) {
    String name = authentication.source().name();
    String type = authentication.get("type").text();
    if (!authentication.exists()) {
      spec.put("authentication", "none");
      return true;
    }
    // With none, a token of the same name would get the certificate's access.
    if (type.equals("tls-external") && !logins.contains("oauth")) {
      spec.put("authentication", "none");
      authentication.changed(
          "its principal is %s, where Strimzi's was CN=%1$s. The certificate's CA must be in the listener's clientCaSecret."
              .formatted(name));
      return true;
    }
    if (type.equals("scram-sha-512") && logins.contains("oauth") && !logins.contains(type)) {
      spec.put("authentication", "none");
      authentication.unsupported(
          "no listener takes the password, so it gets no Secret. Its access is for tokens of this name.");
      return true;
    }
    if (type.equals("tls") || type.equals("tls-external")) {
      spec.put("authentication", "mtls");
      authentication.changed(
          "the certificate is not carried over. Castellan issues one to the principal %s, where Strimzi's was CN=%1$s. To keep the old one, put its CA in the listener's clientCaSecret."
              .formatted(name));
      return true;
    }
    if (!type.equals("scram-sha-512")) {
      return false;
    }
    spec.put("authentication", type);
    if (logins.contains("oauth")) {
      authentication.changed(
          "a token of this name is now denied everything. If its clients use tokens and not the password, set authentication to none.");
    }
    StrimziField reference = authentication.get("password", "valueFrom", "secretKeyRef");
    String secret = reference.get("name").text(oldSecret);
    String key = reference.get("key").text("password");
    if (key.equals("password") && !secret.equals(oldSecret)) {
      spec.put("passwordSecret", secret);
    } else {
      // Left to itself, Castellan would set a new password and lock the running clients out.
      spec.put("passwordSecret", name + "-password");
      authentication.changed(
          "to keep the password, copy the key %s of the Secret %s to the key password of a new Secret, %s-password."
              .formatted(key, secret, name));
    }
    return true;
  }

  private static void grant(StrimziField acl, ObjectNode spec) {
    if (acl.get("host").node().isContainerNode() || !acl.get("host").text("*").equals("*")) {
      acl.unsupported("Castellan cannot limit a rule to a host.");
      return;
    }
    ObjectNode grant = resource(acl.get("resource"));
    if (grant == null) {
      acl.take();
      return;
    }
    List<String> allowed = new ArrayList<>();
    Stream.concat(acl.get("operations").items().stream(), Stream.of(acl.get("operation")))
        .filter(StrimziField::exists)
        .map(StrimziField::text)
        .forEach(operation -> allow(acl, grant, operation).ifPresent(allowed::add));
    if (!allowed.isEmpty()) {
      grant.set("allow", JSON.valueToTree(allowed.stream().distinct().toList()));
      spec.withArrayProperty("access").add(grant);
    }
  }

  private static Optional<String> allow(StrimziField acl, ObjectNode resource, String operation) {
    String start = "%s: the operation %s is not carried over: ".formatted(acl.path(), operation);
    Optional<String> ours = OPERATIONS.stream().filter(operation::equalsIgnoreCase).findFirst();
    if (ours.isEmpty()) {
      acl.source().note(ConversionNote.Kind.AFFECTS_CLIENTS, start + "no KafkaUser may have it.");
      return ours;
    }
    ObjectNode alone = resource.deepCopy();
    alone.putArray("allow").add(ours.get());
    try {
      UserAcls.of("", JSON.convertValue(alone, Grant.class), "any");
      return ours;
    } catch (InvalidAccessException meaningless) {
      acl.source()
          .note(
              ConversionNote.Kind.LEFT_OUT, start + "in Kafka it allows nothing on this resource.");
      return Optional.empty();
    }
  }

  private static @Nullable ObjectNode resource(StrimziField resource) {
    String type = resource.get("type").text();
    String name = resource.get("name").text();
    boolean prefix = resource.get("patternType").text().equals("prefix");
    if (type.equals("cluster")) {
      return JSON.createObjectNode().put("cluster", true);
    }
    boolean everything = name.equals("*") && !prefix;
    if (!NAMED_RESOURCES.contains(type) || name.isEmpty() || name.contains("*") && !everything) {
      // No topic has a * in its name, so such a rule allowed nothing.
      resource
          .source()
          .note(
              type.equals("topic")
                  ? ConversionNote.Kind.LEFT_OUT
                  : ConversionNote.Kind.AFFECTS_CLIENTS,
              resource.path()
                  + " is not carried over: it must be the cluster, or a topic, group or transactionalId whose name is * or has no *.");
      return null;
    }
    return JSON.createObjectNode().put(type, prefix ? name + "*" : name);
  }

  private static void quota(StrimziField rate, ObjectNode spec, String name) {
    if (rate.node().asLong() > 0) {
      spec.withObjectProperty("quotas").put(name, rate.take().asLong());
    }
  }
}
