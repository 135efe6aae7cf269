package dev.castellan.core.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.report.TopReport.PartitionLoad;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionSkewTest {
  /** Each figure is both a partition's KiB per second and its size in KiB; ? is not known. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          9000            | ''
          0 0 0           | ''
          1000 1900 1000  | ''
          1000 2000 1000  | IN [1] 50/33; SIZE [1] 50/33
          0 900           | IN [1] 100/50; SIZE [1] 100/50
          900 0 900 0 0 0 | IN [0, 2] 100/33; SIZE [0, 2] 100/33
          900 ? ? 800     | ''
          2 0 0           | ''
          20 0 0          | IN [0] 100/33
          """)
  void pointsOutPartitionsWithTwiceTheOthersMeanUnlessThatIsAFewBatches(
      String figures, String expected) {
    String[] each = figures.split(" ");
    List<PartitionLoad> partitions =
        IntStream.range(0, each.length)
            .mapToObj(
                id -> {
                  Long bytes = each[id].equals("?") ? null : Long.parseLong(each[id]) << 10;
                  return new PartitionLoad(id, null, bytes, null, bytes);
                })
            .toList();

    assertThat(
            PartitionSkew.among(partitions, 20).stream()
                .map(s -> s.of() + " " + s.partitions() + " " + s.percent() + "/" + s.evenPercent())
                .collect(Collectors.joining("; ")))
        .isEqualTo(expected);
  }
}
