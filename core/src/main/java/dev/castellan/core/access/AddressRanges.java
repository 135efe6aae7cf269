package dev.castellan.core.access;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import io.fabric8.kubernetes.api.model.networking.v1.IPBlock;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The addresses that the ipBlocks of an allowFrom stand for. */
final class AddressRanges {
  /** A load balancer without source ranges admits everyone, and no client has this address. */
  private static final String NOBODY = "255.255.255.255/32";

  private AddressRanges() {}

  static boolean isCidr(@Nullable String text) {
    return text != null
        && text.matches("((\\d+\\.){3}\\d+|[0-9a-fA-F]*:[0-9a-fA-F:.]+)/\\d+")
        && new IPAddressString(text).isIPAddress();
  }

  static boolean isInside(String inner, String outer) {
    return block(outer).contains(block(inner));
  }

  /** The value of a Service's loadBalancerSourceRanges, which has no way to say "except". */
  static List<String> sourceRanges(List<NetworkPolicyPeer> peers) {
    List<String> ranges =
        peers.stream()
            .map(NetworkPolicyPeer::getIpBlock)
            .filter(Objects::nonNull)
            .flatMap(block -> withoutExceptions(block).stream())
            .distinct()
            .toList();
    return ranges.isEmpty() ? List.of(NOBODY) : ranges;
  }

  static boolean contain(List<String> cidrs, String address) {
    IPAddress client = new IPAddressString(address).getAddress();
    return client != null && cidrs.stream().anyMatch(cidr -> block(cidr).contains(client));
  }

  static List<String> withoutExceptions(IPBlock block) {
    List<IPAddress> left = List.of(block(block.getCidr()));
    for (String except : block.getExcept()) {
      left =
          left.stream()
              .flatMap(range -> Stream.ofNullable(range.subtract(block(except))))
              .flatMap(Arrays::stream)
              .toList();
    }
    return left.stream()
        .flatMap(range -> Arrays.stream(range.spanWithPrefixBlocks()))
        .sorted()
        .map(IPAddress::toCanonicalString)
        .toList();
  }

  private static IPAddress block(String cidr) {
    return new IPAddressString(cidr).getAddress().toPrefixBlock();
  }
}
