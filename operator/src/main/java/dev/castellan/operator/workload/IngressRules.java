package dev.castellan.operator.workload;

import dev.castellan.core.tenant.Tenancy;
import dev.castellan.operator.kubernetes.OperatorSettings;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRule;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRuleBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeerBuilder;
import java.util.List;
import java.util.Map;

/** The parts of a NetworkPolicy. */
public final class IngressRules {
  private IngressRules() {}

  /** A workload's own pods, and the operator's. */
  public static List<NetworkPolicyPeer> podsAndOperator(
      LabelSelector pods, String operatorNamespace) {
    return List.of(
        new NetworkPolicyPeerBuilder().withPodSelector(pods).build(),
        new NetworkPolicyPeerBuilder()
            .withNamespaceSelector(
                new LabelSelector(List.of(), Map.of(Tenancy.NAME_LABEL, operatorNamespace)))
            .withPodSelector(new LabelSelector(List.of(), OperatorSettings.OPERATOR_LABELS))
            .build());
  }

  /**
   * @param from empty for everyone
   */
  public static NetworkPolicyIngressRule allow(List<NetworkPolicyPeer> from, int... ports) {
    var rule = new NetworkPolicyIngressRuleBuilder().withFrom(from);
    for (int port : ports) {
      rule.addNewPort().withProtocol("TCP").withNewPort(port).endPort();
    }
    return rule.build();
  }
}
