package dev.castellan.cli.report;

import static dev.castellan.cli.report.MessageRedactor.HIDDEN;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.log.SecretRedactor;
import dev.castellan.crds.Api;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.server.config.AbstractKafkaConfig;
import org.apache.kafka.storage.internals.log.LogConfig;

/**
 * Takes credentials and records out of resources. Where users write what they like, a value stays
 * only if it is known to be harmless.
 */
final class ResourceRedactor {
  /** A shorter value is likely a plain word, and hiding that everywhere would garble the logs. */
  private static final int SHORTEST_UNNAMED_SECRET = 8;

  private static final Pattern SECRET_NAME = Pattern.compile("(?i)" + MessageRedactor.SECRET_WORDS);
  private static final Pattern AMOUNT_NAME =
      Pattern.compile(
          ".*[._](?:ms|seconds|timeout|bytes|size|max|port|count|factor|partitions|records|retries)");
  private static final Pattern AMOUNT = Pattern.compile("-?\\d+");
  private static final Pattern CONNECT_SETTING =
      Pattern.compile(
          "topics?(?:\\.regex|\\.prefix)?|(?:key|value|header)\\.converter|(?:transforms|predicates)(?:\\.[^.]+\\.type)?"
              + "|errors\\.(?:tolerance|deadletterqueue\\.topic\\.name)|(?:.*\\.)?(?:acks|auto\\.offset\\.reset|compression\\.type|isolation\\.level|security\\.protocol|sasl\\.mechanism)");
  private static final Pattern OWN_VARIABLE =
      Pattern.compile(
          "CASTELLAN_(?:NAME|NAMESPACE|WATCH_NAMESPACES|IMAGE_REGISTRY|LOG_FORMAT|\\w+_REVISION)");
  private static final Pattern ONE_WORD = Pattern.compile("[\\w:.,/-]{0,100}");
  private static final Set<String> FREE_FIELDS =
      Set.of("command", "args", "options", "mountOptions", "volumeAttributes");
  private static final Set<String> MESSAGES = Set.of("message", "error");

  private final Set<String> hidden = new HashSet<>();

  /** The first step, for every resource: its settings, variables, commands and annotations. */
  void hideSettings(JsonNode resource) {
    // What the operator writes into pods is no secret, unless its name says so.
    hideSettings(resource, resource.path("apiVersion").asText().startsWith(Api.GROUP));
  }

  /** Knows the values that the first step has hidden. */
  MessageRedactor messages() {
    return new MessageRedactor(hidden);
  }

  /** The second step: its messages, and the URLs in any field. */
  static void hideInMessages(JsonNode node, MessageRedactor messages) {
    if (node instanceof ArrayNode list) {
      for (int i = 0; i < list.size(); i++) {
        if (list.get(i).isTextual()) {
          list.set(i, MessageRedactor.urls(list.get(i).asText()));
        } else {
          hideInMessages(list.get(i), messages);
        }
      }
    }
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      String text = field.getValue().textValue();
      if (text == null) {
        hideInMessages(field.getValue(), messages);
      } else if (field.getKey().equals("cause")) {
        field.setValue(TextNode.valueOf(MessageRedactor.exceptionsOf(text)));
      } else if (MESSAGES.contains(field.getKey())) {
        field.setValue(TextNode.valueOf(messages.redact(text)));
      } else {
        field.setValue(TextNode.valueOf(MessageRedactor.urls(text)));
      }
    }
  }

  private void hideSettings(JsonNode node, boolean usersText) {
    if (!(node instanceof ObjectNode object)) {
      node.forEach(item -> hideSettings(item, usersText));
      return;
    }
    object.remove("managedFields");
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      String name = field.getKey();
      JsonNode value = field.getValue();
      if (name.equals("config")) {
        hideValues(value, ResourceRedactor::isHarmlessSetting, usersText);
      } else if (name.equals("annotations") || name.endsWith("Annotations")) {
        hideValues(value, ResourceRedactor::isOwnAnnotation, false);
      } else if (name.equals("env") || name.equals("httpHeaders")) {
        value.forEach(variable -> hideVariable(variable, usersText));
      } else if (FREE_FIELDS.contains(name)) {
        field.setValue(TextNode.valueOf(HIDDEN));
      } else if (name.equals("terminated") && value instanceof ObjectNode end) {
        // The end of the log, which the archive has in a form that can be redacted.
        end.remove("message");
      } else {
        hideSettings(value, usersText);
      }
    }
  }

  private void hideValues(JsonNode map, BiPredicate<String, String> harmless, boolean usersText) {
    for (Map.Entry<String, JsonNode> entry : map.properties()) {
      String value = entry.getValue().asText();
      if (!harmless.test(entry.getKey(), value)) {
        remember(entry.getKey(), value, usersText);
        entry.setValue(TextNode.valueOf(HIDDEN));
      }
    }
  }

  private void hideVariable(JsonNode variable, boolean usersText) {
    String name = variable.path("name").asText();
    if (variable instanceof ObjectNode object
        && object.has("value")
        && !OWN_VARIABLE.matcher(name).matches()) {
      remember(name, object.get("value").asText(), usersText);
      object.put("value", HIDDEN);
    }
  }

  private void remember(String name, String value, boolean usersText) {
    if (SECRET_NAME.matcher(name).find()
        ? value.length() >= SecretRedactor.SHORTEST
        : usersText && value.length() >= SHORTEST_UNNAMED_SECRET) {
      hidden.add(value);
    }
  }

  private static boolean isOwnAnnotation(String name, String value) {
    return name.equals(PersistedClusterState.ANNOTATION)
        || (name.startsWith(Api.GROUP + "/") && ONE_WORD.matcher(value).matches());
  }

  private static boolean isHarmlessSetting(String name, String value) {
    if (LogConfig.configKeys().containsKey(name) || List.of("true", "false").contains(value)) {
      return true;
    }
    ConfigDef.ConfigKey ofBroker = AbstractKafkaConfig.CONFIG_DEF.configKeys().get(name);
    if (ofBroker != null) {
      return ofBroker.type != ConfigDef.Type.PASSWORD;
    }
    return !SECRET_NAME.matcher(name).find()
        && (CONNECT_SETTING.matcher(name).matches()
            || (AMOUNT_NAME.matcher(name).matches() && AMOUNT.matcher(value).matches()));
  }
}
