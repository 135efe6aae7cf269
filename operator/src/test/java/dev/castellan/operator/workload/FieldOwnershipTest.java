package dev.castellan.operator.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FieldOwnershipTest {
  private static final String OURS =
      "manager: castellan, operation: Apply, apiVersion: v1, fieldsType: FieldsV1";

  @Test
  void thePreviousReleasesFieldsAreTakenOnceButNotAStatus() {
    String status =
        "{manager: fabric8-kubernetes-client, subresource: status, fieldsV1: {'f:status': {}}}";
    String fields = "{'f:metadata': {'f:annotations': {'f:old': {}}}}";
    String client = "{manager: fabric8-kubernetes-client, fieldsV1: %s}".formatted(fields);
    String ours = "{%s, fieldsV1: %s}".formatted(OURS, fields);

    assertThat(takeOver(ConfigMap.class, "", client + "," + status))
        .contains(entries(ours + "," + status));
    assertThat(takeOver(ConfigMap.class, "", ours + "," + client)).isEmpty();
  }

  @Test
  void anothersDataIsTakenAndItsLabelsAreNot() {
    assertThat(
            takeOver(
                ConfigMap.class,
                "",
                """
                {%s, fieldsV1: {'f:data': {'f:a': {}}}},
                {manager: kubectl, fieldsV1: {'f:data': {'f:b': {}}, 'f:metadata': {'f:labels': {'f:c': {}}}}}
                """
                    .formatted(OURS)))
        .contains(
            entries(
                """
                {%s, fieldsV1: {'f:data': {'f:a': {}, 'f:b': {}}}},
                {manager: kubectl, fieldsV1: {'f:metadata': {'f:labels': {'f:c': {}}}}}
                """
                    .formatted(OURS)));
  }

  @Test
  void sourceRangesSetByHandStayWhileTheServiceIsALoadBalancer() {
    String ranges = "{'f:spec': {'f:loadBalancerSourceRanges': {}}}";
    String live = "{%s, fieldsV1: {}}, {manager: kubectl, fieldsV1: %s}".formatted(OURS, ranges);

    assertThat(takeOver(Service.class, ", spec: {type: LoadBalancer}", live)).isEmpty();
    assertThat(takeOver(Service.class, ", spec: {type: NodePort}", live))
        .contains(
            entries(
                "{%s, fieldsV1: %s}, {manager: kubectl, fieldsV1: {'f:spec': {}}}"
                    .formatted(OURS, ranges)));
  }

  private static Optional<JsonNode> takeOver(
      Class<? extends HasMetadata> kind, String more, String entries) {
    HasMetadata object =
        Serialization.unmarshal(
            "---\n{metadata: {managedFields: [%s]}%s}".formatted(entries, more), kind);
    return FieldOwnership.takeOver(object, object);
  }

  private static JsonNode entries(String yaml) {
    return Serialization.unmarshal("entries: [" + yaml + "]", JsonNode.class).get("entries");
  }
}
