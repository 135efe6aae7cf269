package dev.castellan.core.marker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.model.GroupMember;
import inet.ipaddr.IPAddressString;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientAddressTest {
  @ParameterizedTest
  @CsvSource({
    "10.0.0.7, 10.0.0.7",
    "'', ''",
    "fd00:10:244:0:0:0:0:5, fd00:10:244::5",
    "fd00:10:244::5, fd00:10:244::5",
    "fd00:0:0:1::, fd00:0:0:1::",
    "0:0:0:0:0:0:0:1, ::1",
    "fe80:0:0:0:0:0:0:a%eth0, fe80::a",
    "fd00:0:0:0:0:0:0:a%0, fd00::a",
    "2001:db8:0:1:1:1:1:1, 2001:db8:0:1:1:1:1:1"
  })
  void everyClientsAddressReadsAsKubernetesWritesIt(String seen, String written) {
    assertThat(
            List.of(
                new ClientUse("t", "c", "p", seen, null, null).address(),
                new DeniedRequest("t", "c", "p", seen, Instant.EPOCH).address(),
                new ChangeRefusal("change", "reason", "c", "p", seen).address(),
                new SeenClient("l", "p", "c", seen, false, List.of()).address(),
                new GroupMember("g", "c", seen, Set.of()).address()))
        .containsOnly(written);
  }

  @Test
  void zerosAreLeftOutAsRfc5952Says() {
    Random random = new Random(1);
    for (int round = 0; round < 1000; round++) {
      String full =
          random
              .ints(8, 0, 2)
              .mapToObj(bit -> bit == 0 ? "0" : "a0")
              .collect(Collectors.joining(":"));
      assertThat(new GroupMember("g", "c", full, Set.of()).address())
          .isEqualTo(new IPAddressString(full).getAddress().toCanonicalString());
    }
  }
}
