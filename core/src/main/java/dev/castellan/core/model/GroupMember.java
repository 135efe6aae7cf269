package dev.castellan.core.model;

import dev.castellan.core.marker.ClientAddress;
import java.util.Set;

/**
 * One member of a group.
 *
 * @param address its IP address
 * @param topics those it reads now; none during some rebalances
 */
public record GroupMember(String group, String clientId, String address, Set<String> topics) {

  public GroupMember {
    address = ClientAddress.canonical(address);
  }
}
