package dev.castellan.connect.guard;

import dev.castellan.core.connect.pod.ConnectorConfigRules;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.connect.runtime.ConnectorConfig;
import org.apache.kafka.connect.runtime.rest.entities.ConfigInfo;
import org.apache.kafka.connect.runtime.rest.entities.ConfigInfos;
import org.apache.kafka.connect.runtime.rest.entities.ConfigValueInfo;
import org.apache.kafka.connect.runtime.rest.errors.BadRequestException;
import org.apache.kafka.connect.util.Callback;

/** Runs the guard before a connector's own validation, which often already uses the settings. */
record ConfigValidation(ConfigGuard guard) {
  void validate(
      Map<String, String> stored,
      Predicate<Map<String, String>> isSource,
      BiConsumer<Map<String, String>, Callback<ConfigInfos>> byConnect,
      Callback<ConfigInfos> answer) {
    Map<String, String> resolved = guard.resolve(stored);
    SortedMap<String, String> problems = guard.problems(resolved);
    String tolerance = String.valueOf(resolved.get(ConnectorConfig.ERRORS_TOLERANCE_CONFIG));
    if (tolerance.strip().equalsIgnoreCase("all") && isSource.test(resolved)) {
      problems.put(
          ConnectorConfig.ERRORS_TOLERANCE_CONFIG, ConnectorConfigRules.SOURCE_DROPS_RECORDS);
    }
    if (!problems.isEmpty()) {
      answer.onCompletion(null, refusal(stored, problems));
      return;
    }
    byConnect.accept(
        resolved,
        (error, result) ->
            answer.onCompletion(
                error == null ? null : redacted(error),
                result == null ? null : complete(result, stored, resolved)));
  }

  /** Runs on Connect's thread for validations, so it may wait for the network. */
  private ConfigInfos complete(
      ConfigInfos result, Map<String, String> stored, Map<String, String> resolved) {
    return result.errorCount() > 0
        ? redacted(result, stored)
        : MirrorSourceCheck.problem(resolved)
            .map(problem -> refusal(stored, Map.of(MirrorSourceCheck.KEY, problem)))
            .orElseGet(() -> redacted(result, stored));
  }

  private ConfigInfos refusal(Map<String, String> stored, Map<String, String> problems) {
    return new ConfigInfos(
        stored.get(ConnectorConfig.CONNECTOR_CLASS_CONFIG),
        problems.size(),
        List.of(),
        problems.entrySet().stream()
            .map(
                problem ->
                    new ConfigValueInfo(
                        problem.getKey(),
                        stored.get(problem.getKey()),
                        List.of(),
                        redacted(List.of(problem.getValue())),
                        true))
            .map(value -> new ConfigInfo(null, value))
            .toList());
  }

  private Throwable redacted(Throwable error) {
    String message = String.valueOf(error.getMessage());
    String hidden = guard.secrets().redact(message);
    return hidden.equals(message) ? error : new BadRequestException(hidden);
  }

  private ConfigInfos redacted(ConfigInfos result, Map<String, String> stored) {
    return new ConfigInfos(
        result.name(),
        result.errorCount(),
        result.groups(),
        result.configs().stream()
            .map(
                info ->
                    info.configValue() == null
                        ? info
                        : new ConfigInfo(info.configKey(), redacted(info.configValue(), stored)))
            .toList());
  }

  private ConfigValueInfo redacted(ConfigValueInfo value, Map<String, String> stored) {
    String given = stored.get(value.name());
    return new ConfigValueInfo(
        value.name(),
        given != null && ConnectorSecrets.hasPlaceholder(given) ? given : value.value(),
        redacted(value.recommendedValues()),
        redacted(value.errors()),
        value.visible());
  }

  private List<String> redacted(List<String> texts) {
    return texts.stream().map(text -> guard.secrets().redact(String.valueOf(text))).toList();
  }
}
