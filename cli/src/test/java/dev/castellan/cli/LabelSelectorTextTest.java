package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.cli.kube.LabelSelectorText;
import dev.castellan.core.tenant.LabelSelectors;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelSelectorTextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      team=shop                              | true
      team == shop, example.com/tier=        | true
      team!=shop                             | false
      other!=shop                            | true
      team in (ads, shop),!other             | true
      team notin (ads,shop),example.com/tier | false
      other                                  | false
      """)
  void selectsAsKubectlDoes(String text, boolean selected) {
    Map<String, String> labels = Map.of("team", "shop", "example.com/tier", "");

    assertThat(LabelSelectors.selects(LabelSelectorText.parse(text), labels)).isEqualTo(selected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"=shop", "team=shop,", "team in shop", "team in ()", "size>1"})
  void refusesWhatItCannotRead(String text) {
    assertThatThrownBy(() -> LabelSelectorText.parse(text)).hasMessageContaining("--selector has");
  }
}
