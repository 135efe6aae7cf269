package dev.castellan.operator.pki;

import java.util.Set;

/**
 * Whom a certificate is for.
 *
 * @param hosts the DNS names and IP addresses that it serves
 */
public record Subject(String commonName, Use use, Set<String> hosts) {
  public static final Subject OPERATOR = client("castellan:operator");

  /** Which end of a connection may present it. */
  public enum Use {
    SERVER,
    CLIENT,
    BOTH
  }

  public static Subject client(String name) {
    return new Subject(name, Use.CLIENT, Set.of());
  }

  public static Subject node(Set<String> hosts) {
    return new Subject("castellan:node", Use.BOTH, hosts);
  }

  /** Never valid as a client, so it opens no internal listener although the cluster CA signs it. */
  public static Subject listener(String name, Set<String> hosts) {
    return new Subject("listener " + name, Use.SERVER, hosts);
  }
}
