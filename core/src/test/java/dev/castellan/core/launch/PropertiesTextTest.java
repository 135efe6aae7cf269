package dev.castellan.core.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PropertiesTextTest {
  @Test
  void anyTextReadsBackAsItWasWritten() {
    Random random = new Random(1);
    String alphabet = "ab =:#!\\\n\r\t\fu\u00e9\u4e16";
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(8), 0, alphabet.length())
                .mapToObj(i -> "" + alphabet.charAt(i))
                .collect(Collectors.joining());
    for (int round = 0; round < 2000; round++) {
      Map<String, String> settings = Map.of(text.get() + "k", text.get(), "last", text.get());
      assertThat(PropertiesText.read(PropertiesText.write(settings))).isEqualTo(settings);
    }
  }
}
