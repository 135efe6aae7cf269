package dev.castellan.core.access;

import dev.castellan.core.tenant.LabelSelectors;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.Map;

/** The pod behind a client's address, with what a NetworkPolicy selects it by. */
public record ClientPod(
    String namespace,
    String name,
    Map<String, String> labels,
    Map<String, String> namespaceLabels) {

  /**
   * @param policyNamespace the one that a peer without a namespaceSelector means
   */
  boolean isSelectedBy(NetworkPolicyPeer peer, String policyNamespace) {
    return peer.getIpBlock() == null
        && (peer.getNamespaceSelector() == null
            ? namespace.equals(policyNamespace)
            : LabelSelectors.selects(peer.getNamespaceSelector(), namespaceLabels))
        && (peer.getPodSelector() == null || LabelSelectors.selects(peer.getPodSelector(), labels));
  }
}
