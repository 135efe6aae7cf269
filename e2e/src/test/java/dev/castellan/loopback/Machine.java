package dev.castellan.loopback;

import java.util.List;

/** The machine behind a Node. Its addresses are all on this one's loopback interface. */
public record Machine(String name, String zone, int number) {
  /** An annotation on a Node. While it is there, the Node runs nothing and reports nothing. */
  public static final String POWERED_OFF = "loopback.castellan.dev/powered-off";

  static final String ZONE_LABEL = "topology.kubernetes.io/zone";

  static final List<Machine> ALL =
      List.of(
          new Machine("node-a", "zone-a", 1),
          new Machine("node-b", "zone-b", 2),
          new Machine("node-c", "zone-c", 3));

  String internalAddress() {
    return "127.200.1." + number;
  }

  String externalAddress() {
    return "127.200.2." + number;
  }

  /** The address of the Node's nth pod. None is used twice within 16,000 pods. */
  String podAddress(int nth) {
    return "127.244.%d.%d".formatted((number - 1) * 64 + nth / 250 % 64, nth % 250 + 2);
  }
}
