package dev.castellan.core.marker;

import java.util.Comparator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Writes clients' addresses as Kubernetes writes its pods', so that the two can be compared. */
public final class ClientAddress {
  private static final Pattern ZERO_GROUPS = Pattern.compile("(^|:)0(:0)+(:|$)");

  private ClientAddress() {}

  /**
   * Java spells out all eight groups of an IPv6 address, and may add a scope. This drops the scope
   * and the first of the longest runs of zeros (RFC 5952). The broker image has no library for it.
   */
  public static String canonical(String address) {
    if (!address.contains(":")) {
      return address;
    }
    String bare = address.replaceFirst("%.*", "");
    return bare.contains("::")
        ? bare
        : ZERO_GROUPS
            .matcher(bare)
            .results()
            .min(
                Comparator.comparingInt((MatchResult run) -> -run.group().replace(":", "").length())
                    .thenComparingInt(MatchResult::start))
            .map(run -> bare.substring(0, run.start()) + "::" + bare.substring(run.end()))
            .orElse(bare);
  }
}
