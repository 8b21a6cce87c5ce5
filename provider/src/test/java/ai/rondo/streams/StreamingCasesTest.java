package ai.rondo.streams;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Exports of real networks, each with the verdict and the time axes in its {@code stream.txt}. */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class StreamingCasesTest {
  private static final int[][] CUTS = {{1}, {2}, {7}, {0, 3, 1, 0, 0, 5}, {1000, 0}};

  static List<Path> folders() throws IOException {
    List<Path> all = new ArrayList<>();
    for (String kind : List.of("streaming", "delayed", "cells")) {
      try (Stream<Path> folders = Files.list(Path.of(System.getProperty("rondo.cases"), kind))) {
        all.addAll(folders.filter(Files::isDirectory).sorted().toList());
      }
    }
    return all;
  }

  @ParameterizedTest
  @MethodSource("folders")
  void meetsItsVerdict(Path folder) throws IOException {
    List<String> lines = Files.readAllLines(folder.resolve("stream.txt"));
    Map<String, Integer> axes = new HashMap<>();
    for (String line : lines.subList(1, lines.size())) {
      List<String> words = List.of(line.split(" "));
      axes.put(
          words.get(1),
          words.get(2).equals("last") ? Feeding.LAST : Integer.parseInt(words.get(2)));
    }
    Session session = Session.open(folder.resolve("model.onnx"));
    try {
      session.stream();
    } catch (UnsupportedModelException e) {
      assertThat(lines.get(0)).as(e.getMessage()).isIn("refused", "either");
      assertThat(e).hasMessageContainingAll("cannot be streamed", "run the whole sequence");
      return;
    }
    assertThat(lines.get(0)).isNotEqualTo("refused");
    if (lines.get(0).equals("streams")) {
      assertThat(session.stream().timing().isImmediate()).isTrue();
    }
    check(folder, session, axes, CUTS);
  }

  @Test
  void deepFilterNetsEncoderStreams() {
    Path folder = Path.of(System.getProperty("rondo.cases"), "deployed", "dfn3_enc");
    Map<String, Integer> axes = new HashMap<>(Map.of("emb", 1, "lsnr", 1));
    Stream.of("feat_erb", "feat_spec", "e0", "e1", "e2", "e3", "c0")
        .forEach(name -> axes.put(name, 2));
    check(folder, Session.open(folder.resolve("model.onnx")), axes, new int[][] {{1, 0, 4, 2}});
  }

  private static void check(Path folder, Session session, Map<String, Integer> axes, int[][] cuts) {
    Map<String, Tensor> inputs = read(folder, "input", session.inputs());
    Map<String, Tensor> whole = read(folder, "output", session.outputs());
    for (int[] cut : cuts) {
      Feeding.check(session::stream, inputs, whole, axes, cut);
    }
    if (session.inputs().stream().anyMatch(input -> hasFixedTime(input, axes))) {
      // A file keeps the length that the model declares.
      return;
    }
    Feeding.check(
        Feeding.exposed(ModelFiles.read(folder.resolve("model.onnx"))),
        inputs,
        whole,
        axes,
        1,
        4,
        2);
  }

  private static boolean hasFixedTime(ValueInfo input, Map<String, Integer> axes) {
    Integer axis = axes.get(input.name());
    return axis != null && axis >= 0 && Inputs.declaredAxes(input).get(axis).isFixed();
  }

  private static Map<String, Tensor> read(Path folder, String role, List<ValueInfo> values) {
    Map<String, Tensor> tensors = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      tensors.put(
          values.get(i).name(),
          TensorFiles.read(folder.resolve("test_data_set_0/" + role + "_" + i + ".pb")));
    }
    return tensors;
  }
}
