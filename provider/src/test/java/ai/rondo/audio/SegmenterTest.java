package ai.rondo.audio;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SegmenterTest {
  /** Each digit is the probability of one second, in tenths. */
  @ParameterizedTest
  @CsvSource({
    "0049440900, 0, 0, 0, 3-6 7-8, 0001110100",
    "0090090000, 0, 2, 0, 2-6, 0011111100",
    "0900099000, 2, 1, 0, 5-7, 0000001100",
    "9000009000, 0, 0, 1, 0-2 5-8, 1110001110",
    "0900900009, 0, 0, 1, 0-6 8-10, 0111111001",
    "0099000000, 0, 9, 0, 2-4, 0011111111"
  })
  void findsSegments(
      String digits, int minSpeech, int minSilence, int padding, String expected, String speaking) {
    List<String> found = new ArrayList<>();
    StringBuilder during = new StringBuilder();
    Segmenter segmenter =
        new Segmenter(
            SegmentOptions.defaults()
                .withMinSpeech(ofSeconds(minSpeech))
                .withMinSilence(ofSeconds(minSilence))
                .withPadding(ofSeconds(padding)),
            1,
            (start, end) -> found.add((int) start + "-" + (int) end));
    for (int i = 0; i < digits.length(); i++) {
      segmenter.accept(i, i + 1, (digits.charAt(i) - '0') / 10f);
      during.append(segmenter.isSpeaking() ? 1 : 0);
    }
    segmenter.finish(digits.length());
    assertThat(String.join(" ", found)).isEqualTo(expected);
    assertThat(during.toString()).isEqualTo(speaking);
  }

  @Test
  void aLowThresholdStillEndsSpeechAndNonsenseIsRefused() {
    List<Double> ends = new ArrayList<>();
    SegmentOptions low = SegmentOptions.defaults().withThreshold(0.1).withHysteresis(0.15);
    Segmenter segmenter = new Segmenter(low, 1, (start, end) -> ends.add(end));
    segmenter.accept(0, 1, 1);
    segmenter.accept(1, 2, 0.005f);
    segmenter.accept(2, 3, 0.005f);
    assertThat(ends).containsExactly(1.03);
    assertThatThrownBy(() -> low.withThreshold(50)).hasMessageContaining("from 0 to 1");
    assertThatThrownBy(() -> low.withPadding(ofSeconds(-1))).hasMessageContaining("negative");
  }
}
