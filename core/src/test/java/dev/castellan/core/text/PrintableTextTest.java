package dev.castellan.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrintableTextTest {
  @Test
  void whatYamlOrATerminalCannotTakeIsEscaped() {
    for (int unit :
        List.of(
            0, 9, 10, 0x1b, 0x7f, 0x85, 0x9b, 0x2028, 0x202e, 0xd800, 0xdfff, 0xfeff, 0xfffe,
            0xffff)) {
      String escaped = PrintableText.of("a" + (char) unit + "b");

      assertThat(escaped).isEqualTo("a\\u%04xb".formatted(unit));
      assertThat(PrintableText.of(escaped)).isSameAs(escaped);
    }
  }

  @Test
  void ordinaryNamesStayAsTheyAre() {
    for (String name :
        List.of("größe", "注文", "orders 😀", "CORP\\user", "a" + (char) 0x200c + "b")) {
      assertThat(PrintableText.name(name)).isEqualTo(name);
    }
  }

  @Test
  void twoNamesNeverBecomeOne() {
    List<String> pieces = List.of("\\", "u", "007f", "005c", String.valueOf((char) 0x7f));
    List<String> names = new ArrayList<>(List.of(""));
    for (int i = 0; names.size() < 4_000; i++) {
      for (String piece : pieces) {
        names.add(names.get(i) + piece);
      }
    }

    assertThat(names.stream().map(PrintableText::name).distinct().count()).isEqualTo(names.size());
  }

  @Test
  void aCutSplitsNoCharacterAndAQuoteEndsNoName() {
    assertThat(PrintableText.shorten("😀".repeat(6), 5)).isEqualTo("😀😀...");
    assertThat(PrintableText.quote("a\"b")).isEqualTo("\"a\\u0022b\"");
  }
}
