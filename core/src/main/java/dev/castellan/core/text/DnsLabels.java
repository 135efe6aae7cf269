package dev.castellan.core.text;

/** The lower-case labels of RFC 1123, which are a host name's parts and a namespace's name. */
public final class DnsLabels {
  /** A regular expression for one. */
  public static final String PATTERN = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";

  private DnsLabels() {}
}
