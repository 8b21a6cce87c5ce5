package ai.rondo.benchmark;

import ai.rondo.conformance.ConformanceCase;
import ai.rondo.conformance.Engine;
import ai.rondo.graph.Model;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Every row of the table. */
final class Rows {
  static final String ONNXRUNTIME = "onnxruntime";
  static final String REAL = "real/";
  private static final Map<String, Double> REAL_TARGETS =
      Map.of("silero_vad_v6", 2.0, "gtcrn_stream", 1.5);

  private final List<Row> rows = new ArrayList<>();

  private Rows() {}

  /**
   * Lists the rows.
   *
   * @param models a folder of backend-test cases, or {@code ""}
   * @param python a Python with torch and numpy, or {@code ""}
   */
  static List<Row> all(String models, String python) {
    Rows all = new Rows();
    all.layers();
    all.oddSizes();
    if (!models.isEmpty()) {
      ConformanceCase.find(Path.of(models)).forEach(all::real);
    }
    if (!python.isEmpty()) {
      for (String cell : List.of("LSTM", "GRU", "RNN")) {
        all.training(new Layer(cell, 50, 8, 64), cell.equals("LSTM") ? 1.2 : 3, python);
        all.training(new Layer(cell, 100, 32, 256), 1, python);
      }
    }
    all.threads(new Layer("LSTM", 100, 1, 256));
    all.threads(new Layer("LSTM", 100, 1, 256, 2));
    all.threads(new Layer("LSTM", 64, 32, 512));
    all.scalar(new Layer("LSTM", 1, 1, 128));
    all.scalar(new Layer("LSTM", 100, 16, 128));
    all.rows.add(
        new Row(
            "stream/silence",
            "LSTM stream step, H 128, after long silence",
            "the same on noise",
            0,
            () -> new Duel(StreamStep.afterSilence(), StreamStep.onNoise())));
    return all.rows;
  }

  private void layers() {
    layer("layer", new Layer("LSTM", 1, 1, 32), 10);
    for (String cell : List.of("LSTM", "GRU")) {
      layer("layer", new Layer(cell, 1, 1, 128), 3);
      layer("layer", new Layer(cell, 100, 1, 64), 1.1);
      layer("layer", new Layer(cell, 100, 1, 256), 1.1);
      layer("layer", new Layer(cell, 100, 16, 128), 0.9);
      layer("layer", new Layer(cell, 64, 32, 512), 0.9);
    }
    layer("layer", new Layer("RNN", 100, 1, 64), 2);
    layer("layer", new Layer("RNN", 100, 16, 128), 2);
    layer("layer", new Layer("SRU", 100, 1, 256), 2);
  }

  /** Neighbours of the sizes above that no vector width divides. */
  private void oddSizes() {
    layer("odd", new Layer("LSTM", 1, 1, 33), 10);
    layer("odd", new Layer("GRU", 1, 1, 125), 3);
    layer("odd", new Layer("LSTM", 100, 1, 67), 1.1);
    layer("odd", new Layer("GRU", 100, 1, 250), 1.1);
    layer("odd", new Layer("GRU", 100, 17, 131), 0.9);
    layer("odd", new Layer("LSTM", 64, 31, 500), 0.9);
    layer("odd", new Layer("RNN", 100, 15, 123), 2);
    layer("odd", new Layer("SRU", 100, 1, 251), 2);
  }

  private void layer(String group, Layer layer, double target) {
    String against = layer.cell().equals("SRU") ? ONNXRUNTIME + ", portable form" : ONNXRUNTIME;
    rows.add(
        new Row(
            group + "/" + layer.id(),
            layer.title(),
            against,
            target,
            () -> Duel.of(layer.model(), layer.inputs(), Duel.ONE_THREAD)));
  }

  private void real(ConformanceCase found) {
    rows.add(
        new Row(
            REAL + found.name(),
            found.name(),
            ONNXRUNTIME,
            REAL_TARGETS.getOrDefault(found.name(), 0.8),
            () -> {
              Model model = ModelFiles.read(found.folder().resolve(CaseFiles.MODEL));
              Map<String, Tensor> inputs = new LinkedHashMap<>();
              CaseFiles.inputs(CaseFiles.dataSets(found.folder()).get(0), model.graph())
                  .forEach((name, value) -> inputs.put(name, (Tensor) value));
              Duel.requireAgreement(
                  Engine.rondo().run(model, inputs),
                  Engine.onnxruntime().run(model, inputs),
                  CaseFiles.tolerance(found.folder()));
              return new Duel(
                  Duel.rondo(model, inputs, Duel.ONE_THREAD), Duel.onnxruntime(model, inputs, 1));
            }));
  }

  private void training(Layer layer, double target, String python) {
    rows.add(
        new Row(
            "training/" + layer.id(),
            layer.title() + ", forward and backward",
            "PyTorch",
            target,
            TorchProcess.repeats(layer),
            () -> TorchProcess.duel(layer, python)));
  }

  private void threads(Layer layer) {
    rows.add(
        new Row(
            "threads/rondo-" + layer.id(),
            layer.title() + ", Rondo on 2 threads",
            "Rondo on 1",
            0,
            () ->
                Duel.checked(
                    Duel.rondo(layer.model(), layer.inputs(), Duel.ONE_THREAD.withThreads(2)),
                    Duel.rondo(layer.model(), layer.inputs(), Duel.ONE_THREAD))));
    rows.add(
        new Row(
            "threads/onnxruntime-" + layer.id(),
            layer.title() + ", onnxruntime on 2 threads",
            "onnxruntime on 1",
            0,
            () ->
                Duel.checked(
                    Duel.onnxruntime(layer.model(), layer.inputs(), 2),
                    Duel.onnxruntime(layer.model(), layer.inputs(), 1))));
  }

  private void scalar(Layer layer) {
    rows.add(
        new Row(
            "scalar/" + layer.id(),
            layer.title() + ", scalar kernels",
            ONNXRUNTIME,
            0,
            () ->
                Duel.of(layer.model(), layer.inputs(), Duel.ONE_THREAD.withVectorKernels(false))));
  }
}
